// Quotients as IEEE FP32 has them. Many devices round their division incorrectly, and a > t * b
// decides some pairs the other way.
#include "common/prelude.cl"

// bits * 2^exponent, with the top bit set.
typedef struct {
  uint bits;
  int exponent;
} Unpacked;

// A non-negative float's significand is given `more_bits` further bits, of the value `tail`.
INLINE Unpacked unpacked(float value, uint more_bits, uint tail) {
  const uint bits = as_uint(value);
  const uint whole = (bits < 0x800000u ? bits : (bits & 0x7FFFFFu) | 0x800000u) << more_bits | tail;
  const Unpacked result = {whole << clz(whole),
                           max((int)(bits >> 23), 1) - 150 - (int)(more_bits + clz(whole))};
  return result;
}

// a / b > t, for finite a > 0, b > 0 and t >= 0.
// The quotient rounds to a float above t exactly when it passes the midpoint between t and the
// next float. That midpoint times b has at most 49 bits, so integers settle it.
OUTLINED bool quotient_exceeds(float a, float b, float t) {
  const Unpacked left = unpacked(a, 0, 0);
  const Unpacked factor = unpacked(b, 0, 0);
  const Unpacked midpoint = unpacked(t, 1, 1);
  const int shift = midpoint.exponent + factor.exponent + 32 - left.exponent;
  if (shift != 0 && shift != 1) return shift < 0;
  const uint tie_rounds_up = as_uint(t) & (midpoint.bits * factor.bits == 0);
  return (left.bits >> shift) + tie_rounds_up > mul_hi(midpoint.bits, factor.bits);
}

// Whether a > product, for product = t * b, is too clear for rounding to make a / b > t differ.
INLINE bool product_decides(float a, float product) {
  return fabs(a - product) > product * 0x1p-20f + 0x1p-100f;
}

#if EXACT_DIVIDE
INLINE float rounded_quotient(float a, float b) {
  return a / b;
}
#else
// OpenCL allows an error of 3 ulp, which is 6 floats just below a power of two.
#define MOST_DIVISION_STEPS 6

// a / b, stepped from the device's own answer to the correctly rounded one, if that is normal.
OUTLINED float rounded_quotient(float a, float b) {
  const float guess = a / b;
  uint bits = as_uint(fabs(guess));
  if (!isnormal(guess)) return guess;
  const bool is_low = quotient_exceeds(fabs(a), fabs(b), as_float(bits));
#pragma unroll 1
  for (uint step = 0; step < MOST_DIVISION_STEPS && bits < as_uint(INFINITY); ++step) {
    if (quotient_exceeds(fabs(a), fabs(b), as_float(is_low ? bits : bits - 1)) != is_low) break;
    bits = is_low ? bits + 1 : bits - 1;
  }
  return copysign(as_float(bits), guess);
}
#endif

INLINE float4 rounded_quotients(float4 a, float b) {
#pragma unroll 1
  for (uint i = 0; i < 4; ++i) a = (float4)(a.yzw, rounded_quotient(a.x, b));
  return a;
}

INLINE float2 rounded_quotient_pair(float2 a, float2 b) {
  return (float2)(rounded_quotient(a.x, b.x), rounded_quotient(a.y, b.y));
}
