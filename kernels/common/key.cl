// A key is 64 bits that rise as a candidate gets worse: the inverted score, then an index that
// makes it unique. So no sort needs to be stable, and the order of atomics never shows.
#include "common/prelude.cl"

#define NO_KEY ULONG_MAX

// Rises with the value, -0 equal to +0. Being integer work, it is blind to flushed denormals.
INLINE uint ordered_bits(float value) {
  const uint bits = as_uint(value);
  return bits > 0x80000000u ? ~bits : bits | 0x80000000u;
}

INLINE float from_ordered_bits(uint bits) {
  return as_float(bits >= 0x80000000u ? bits & 0x7FFFFFFFu : ~bits);
}

INLINE ulong make_key(float score, uint index) {
  return upsample(~ordered_bits(score), index);
}

INLINE uint high_word(ulong key) {
  return (uint)(key >> 32);
}

INLINE float key_score(ulong key) {
  return from_ordered_bits(~high_word(key));
}
