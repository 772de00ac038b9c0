// Compares a quotient with a threshold as IEEE FP32 would, without dividing: many devices round
// their division incorrectly, and a > t * b decides some pairs the other way.
#include "common/prelude.cl"

// bits * 2^exponent, with the top bit set.
typedef struct {
  uint bits;
  int exponent;
} Normalized;

// A non-negative float's significand is given `more_bits` further bits, of the value `tail`.
INLINE Normalized normalized(float value, uint more_bits, uint tail) {
  const uint bits = as_uint(value);
  const uint whole = (bits < 0x800000u ? bits : (bits & 0x7FFFFFu) | 0x800000u) << more_bits | tail;
  const Normalized result = {whole << clz(whole),
                             max((int)(bits >> 23), 1) - 150 - (int)(more_bits + clz(whole))};
  return result;
}

// a / b > t, for positive finite a and b, and t in [0, 1].
// The quotient rounds to a float above t exactly when it passes the midpoint between t and the
// next float. That midpoint times b has at most 49 bits, so integers settle it.
OUTLINED bool quotient_exceeds(float a, float b, float t) {
  const Normalized left = normalized(a, 0, 0);
  const Normalized factor = normalized(b, 0, 0);
  const Normalized midpoint = normalized(t, 1, 1);
  const int shift = midpoint.exponent + factor.exponent + 32 - left.exponent;
  if (shift != 0 && shift != 1) return shift < 0;
  const uint tie_rounds_up = as_uint(t) & (midpoint.bits * factor.bits == 0);
  return (left.bits >> shift) + tie_rounds_up > mul_hi(midpoint.bits, factor.bits);
}

// Whether a > product, for product = t * b, is too clear for rounding to make a / b > t differ.
INLINE bool product_decides(float a, float product) {
  return fabs(a - product) > product * 0x1p-20f + 0x1p-100f;
}
