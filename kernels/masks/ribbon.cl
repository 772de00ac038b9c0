// Resizes and thresholds a ribbon of a mask: eight columns, row after row.
// Defines: RESIZES_TWICE, PACKS.
#include "masks/slots.cl"

#define RIBBON_COLUMNS 8

// How the pixels along one axis of a mask lie among the sums.
typedef struct {
  float gain, pad, scale;
  float least, most;  // Of a position on the grid that is sampled: the sums, or their enlargement.
  float step;         // Between that grid's pixels, in those of the sums.
  float last;         // Of the sums.
} Sampler;

// A pixel is s[0] + first * (s[1] - s[0]) + second * (s[2] - s[1]), of the sums from `low` on.
typedef struct {
  float low, first, second;
} Tap;

INLINE float2 photo_edges(const MaskAxis* axis, AxisParams given) {
  return (float2)(axis->pad, axis->photo_side * axis->gain + axis->pad) * given.sums_scale;
}

INLINE bool are_whole(float4 edges) {
  return all(fabs(edges - rint(edges)) < 0x1p-6f);
}

INLINE Sampler make_sampler(const MaskAxis* axis, AxisParams given, float factor, float step) {
  const float side = given.sums_side;
  Sampler sampler = {axis->gain, axis->pad, given.sums_scale * factor, 0, side - 1, step, side - 1};
  if (RESIZES_TWICE) {
    const float2 edges = rint(photo_edges(axis, given) * factor);
    sampler.least = fmin(fmax(edges.x, 0.0f), side * factor - 1);
    sampler.most = fmax(fmin(edges.y, side * factor) - 1, sampler.least);
  }
  return sampler;
}

INLINE Tap tap_of(const Sampler* s, float pixel) {
  const float centre = ((pixel + 0.5f) * s->gain + s->pad) * s->scale;
  const float at = fmin(fmax(centre - 0.5f, s->least), s->most);
  const float whole = floor(at);
  Tap tap = {whole, at - whole, 0};
  if (RESIZES_TWICE) {
    const float before = (whole + 0.5f) * s->step - 0.5f;
    const float from = fmin(fmax(before, 0.0f), s->last);
    tap.low = floor(from);
    const float to = fmin(fmax(before + s->step, 0.0f), s->last) - tap.low;
    tap.second = tap.first * fmax(to - 1, 0.0f);
    tap.first = (from - tap.low) + tap.first * (fmin(to, 1.0f) - (from - tap.low));
  }
  return tap;
}

typedef struct {
  __global const float* sums;
  Sampler x, y;
  float column, last_column;
  float threshold;

  // The rows of the sums from `low` on, at the ribbon's columns.
  float low;
  float8 lowest;                 // The last of them.
  float8 margin;                 // The threshold less the first.
  float8 first_fall, next_fall;  // Each less the one below it.
  float8 middle;
} Ribbon;

// `sums` are the slot's. The pixels after `last_column` repeat it.
INLINE Ribbon open_ribbon(const SlotParams* p, __global const float* sums, const MaskAxis* x,
                          const MaskAxis* y, uint column, uint last_column) {
  const float4 edges = (float4)(photo_edges(x, p->axes[0]), photo_edges(y, p->axes[1]));
  const float factor = !RESIZES_TWICE || are_whole(edges) ? 1 : are_whole(edges * 2.0f) ? 2 : 4;
  const float step = factor == 1 ? 1.0f : factor == 2 ? 0.5f : 0.25f;
  const float8 zeros = 0.0f;
  const Ribbon ribbon = {sums,
                         make_sampler(x, p->axes[0], factor, step),
                         make_sampler(y, p->axes[1], factor, step),
                         (float)column,
                         (float)last_column,
                         p->threshold,
                         -INFINITY,
                         zeros,
                         zeros,
                         zeros,
                         zeros,
                         zeros};
  return ribbon;
}

INLINE float8 load_row(const Ribbon* ribbon, float row) {
  const uint last = ribbon->x.last;
  __global const float* sums = ribbon->sums + (uint)fmin(row, ribbon->y.last) * (last + 1);
  float values[RIBBON_COLUMNS];
#pragma unroll
  for (uint i = 0; i < RIBBON_COLUMNS; ++i) {
    const Tap tap = tap_of(&ribbon->x, fmin(ribbon->column + (float)i, ribbon->last_column));
    const uint low = tap.low;
    const float left = sums[low];
    const float right = sums[min(low + 1, last)];
    values[i] = left + tap.first * (right - left);
    if (RESIZES_TWICE) values[i] += tap.second * (sums[min(low + 2, last)] - right);
  }
  return vload8(0, values);
}

// It cannot move up again.
INLINE void move_down(Ribbon* ribbon, float low) {
  const float rows = RESIZES_TWICE ? 3 : 2;
#pragma unroll 1
  for (float row = fmax(ribbon->low + rows, low); row < low + rows; ++row) {
    const float8 loaded = load_row(ribbon, row);
    const float8 upper = RESIZES_TWICE ? ribbon->middle : ribbon->lowest;
    ribbon->margin = ribbon->threshold - upper;
    ribbon->first_fall = upper - (RESIZES_TWICE ? ribbon->lowest : loaded);
    ribbon->next_fall = ribbon->lowest - loaded;
    ribbon->middle = ribbon->lowest;
    ribbon->lowest = loaded;
  }
  ribbon->low = low;
}

INLINE uint append_signs(uint bits, float4 values) {
  const uint4 signs = as_uint4(values) >> 31;
  if (!PACKS) return (((bits << 1 | signs.w) << 1 | signs.z) << 1 | signs.y) << 1 | signs.x;
  return (((bits << 1 | signs.x) << 1 | signs.y) << 1 | signs.z) << 1 | signs.w;
}

// A bit for each negative lane: lowest first, or as a packed byte has them.
INLINE uint signs_of(float8 values) {
  return append_signs(append_signs(0, PACKS ? values.lo : values.hi),
                      PACKS ? values.hi : values.lo);
}

// For a row at which the ribbon stands. A sign decides, which takes half the time of a comparison:
// the sums are finite, so there is no NaN.
INLINE uint draw_row(const Ribbon* ribbon, Tap row) {
  const float8 margin = mad((float8)row.first, ribbon->first_fall, ribbon->margin);
  return signs_of(RESIZES_TWICE ? mad((float8)row.second, ribbon->next_fall, margin) : margin);
}
