// x over a guarded y. Defines: X_TYPE, Y_TYPE, OUTPUT_TYPE, and FORM, a value of cldet::DivideForm.
#include "strided/lanes.cl"

enum { FORM_PLAIN, FORM_SQRT, FORM_POWER };
enum { OUTPUT, X, Y };

INLINE float8 quotient(float8 x, float8 divisor, float exponent) {
  if (FORM == FORM_POWER) return x * pow(divisor, (float8)exponent);
  return x / (FORM == FORM_SQRT ? sqrt(divisor) : divisor);
}

// Without the branch, NVIDIA's OpenCL takes 6% longer than a copy.
INLINE float8 saturated(float8 values, float limit) {
  if (limit == INFINITY) return values;
  return select(values, copysign((float8)limit, values), fabs(values) > limit);
}

// `limit` is infinite unless results saturate. Comparisons let NaN through, as fmax would not.
// A chunk is read before it is written, so `output` may be `x` or `y`.
KERNEL void divide(Walk walk, __global void* output, __global const void* x, __global const void* y,
                   float eps, int adds_eps, float exponent, float limit) {
  FOR_EACH_TASK(number, walk) {
    for (Task task = locate(&walk, number); task.column < task.end; task.column += LANES) {
      const float8 dividend = load_lanes(X_TYPE, x, &task, X);
      const float8 bare = load_lanes(Y_TYPE, y, &task, Y);
      const float8 divisor = adds_eps ? bare + eps : select(bare, (float8)eps, bare <= eps);
      store_lanes(OUTPUT_TYPE, output, &task, OUTPUT,
                  saturated(quotient(dividend, divisor, exponent), limit));
    }
  }
}
