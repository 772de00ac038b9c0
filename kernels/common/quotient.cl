// Compares a quotient with a threshold as IEEE FP32 would, without dividing: many devices round
// their division incorrectly, and a > t * b decides some pairs the other way.
#include "common/prelude.cl"

// A non-negative float is significand * 2^exponent.
INLINE uint significand_of(float value) {
  const uint bits = as_uint(value);
  return bits < 0x800000u ? bits : (bits & 0x7FFFFFu) | 0x800000u;
}

INLINE int exponent_of(float value) {
  return max((int)(as_uint(value) >> 23), 1) - 150;
}

// a / b > t, for positive finite a and b, and t in [0, 1].
// The quotient rounds to a float above t exactly when it passes the midpoint between t and the
// next float. That midpoint times b has at most 49 bits, so integers settle it.
OUTLINED bool quotient_exceeds(float a, float b, float t) {
  const ulong left = significand_of(a);
  const ulong right = (ulong)(2 * significand_of(t) + 1) * significand_of(b);
  const int left_zeros = (int)clz(left);
  const int right_zeros = (int)clz(right);
  const int left_scale = exponent_of(a) - left_zeros;
  const int right_scale = exponent_of(t) - 1 + exponent_of(b) - right_zeros;
  if (left_scale != right_scale) return left_scale > right_scale;
  const ulong tie_rounds_up = significand_of(t) & 1;
  return (left << left_zeros) + tie_rounds_up > right << right_zeros;
}

// Whether a > product, for product = t * b, is too clear for rounding to make a / b > t differ.
INLINE bool product_decides(float a, float product) {
  return fabs(a - product) > product * 0x1p-20f + 0x1p-100f;
}
