// The filter for scores that mean what they say and are each a candidate or not by themselves. It
// reads them CHUNK at a time, with wide loads where it can.
#include "nms/source/candidates.cl"

// Scores of other types go box by box.
#define HAS_CHUNKS (SCORE_TYPE != TYPE_MIXED && SCORE_TYPE <= TYPE_U8)

#define SCORE_BYTES (SCORE_TYPE == TYPE_F32 ? 4 : SCORE_TYPE == TYPE_F16 ? 2 : 1)

// The elements between the last 16-byte boundary and the strip's start.
INLINE uint past_alignment(Strip strip) {
  return ((uint)(size_t)strip.data / SCORE_BYTES + strip.at) % (16 / SCORE_BYTES);
}

// CHUNK stored values from a 16-byte boundary on.
INLINE float16 load_aligned_chunk(__global const void* data, uint at) {
  __global const uint4* words =
      (__global const uint4*)((__global const uchar*)data + (size_t)at * SCORE_BYTES);
  return SCORE_TYPE == TYPE_F16  ? (float16)(unpack_halves(words[0]), unpack_halves(words[1]))
         : SCORE_TYPE == TYPE_I8 ? convert_float16(as_char16(words[0]))
         : SCORE_TYPE == TYPE_U8 ? convert_float16(as_uchar16(words[0]))
                                 : as_float16((uint16)(words[0], words[1], words[2], words[3]));
}

INLINE float load_single(Strip strip, int at, int2 range) {
  const bool inside = (uint)(at - range.x) < (uint)(range.y - range.x);
  return inside ? load_float(SCORE_TYPE, strip.data, strip.at + at * strip.step) : NAN;
}

INLINE float4 load_singles(Strip strip, int first, int2 range) {
  return (float4)(load_single(strip, first, range), load_single(strip, first + 1, range),
                  load_single(strip, first + 2, range), load_single(strip, first + 3, range));
}

// For loops that unroll. Intel's compiler would put an array in memory.
INLINE float score_in(float16 chunk, uint i) {
  const float8 eight = i & 8 ? chunk.hi : chunk.lo;
  const float4 four = i & 4 ? eight.hi : eight.lo;
  return i & 2 ? (i & 1 ? four.w : four.z) : (i & 1 ? four.y : four.x);
}

// The values from `first` on, which is at a boundary if the strip is dense; NaN outside `range`.
INLINE float16 load_chunk(Strip strip, int first, int2 range) {
  float16 values;
  if (strip.step == 1 && first >= range.x && first + CHUNK <= range.y) {
    values = load_aligned_chunk(strip.data, strip.at + first);
  } else {
    values =
        (float16)(load_singles(strip, first, range), load_singles(strip, first + 4, range),
                  load_singles(strip, first + 8, range), load_singles(strip, first + 12, range));
  }
  return DEQUANTIZED(SCORE_TYPE, strip, values);
}

// PoCL's any() takes a branch for every lane.
INLINE bool any_set(int16 flags) {
  const int8 eight = flags.lo | flags.hi;
  const int4 four = eight.lo | eight.hi;
  return (four.x | four.y | four.z | four.w) != 0;
}

// Of `count` aligned chunks that lie `apart` scores apart, whether none can hold a candidate. A
// lone item gains much by skimming over scores in a loop that does nothing else.
INLINE bool are_barren(const Filter* f, Strip strip, uint first, uint apart, uint count) {
  float16 most = -INFINITY;
#pragma unroll 8
  for (uint i = 0; i < count; ++i) {
    const float16 chunk = load_aligned_chunk(strip.data, strip.at + first + i * apart);
    most = select(most, chunk, chunk > most);  // One instruction on a CPU, which fmax is not.
  }
  return !any_set(DEQUANTIZED(SCORE_TYPE, strip, most) >= f->p->score_bound);
}

#define SKIMMED_CHUNKS 8

// The chunk starts at a class and a box, and runs along the scores' inner axis.
OUTLINED void append_chunk(const Filter* f, uint class_index, uint box, const float16* chunk) {
  const Job* job = f->source->job;
  const bool along_classes = f->p->classes_are_inner;
  uint bits = 0;
#pragma unroll
  for (uint i = 0; i < CHUNK; ++i) {
    bits |= score_bits_of(score_in(*chunk, i)) >= f->p->score_floor ? 1u << i : 0;
  }
  if (USES(job, CLASS_RULES) || (USES(job, CLASS_OFFSETS) && f->p->finds_max_corner) ||
      (USES(job, CLASS_SEGMENTS) && along_classes) || is_repeat(f)) {
    FOR_EACH_BIT(i, bits) {
      const Position at = {f->image, along_classes ? class_index + i : class_index,
                           along_classes ? box : box + i};
      const Strip strip = open_strip(&f->source->tensors, PART_SCORES, at);
      append_score(f, at.class_index, at.box,
                   ordered_bits(strip_value(SCORE_TYPE, strip, at.class_index)));
    }
    return;
  }
  FOR_EACH_BIT(i, USES(job, DROPS_INFINITE) ? bits : 0) {
    const Position at = {f->image, along_classes ? class_index + i : class_index,
                         along_classes ? box : box + i};
    if (!is_usable(f->source, at)) bits ^= 1u << i;
  }
  if (bits != 0) {
    // A chunk may start before its strip, so the index is a sum.
    uint index =
        (class_index << job->p->class_shift) + ((first_box_number(f) + box) << job->p->box_shift);
    const uint step = 1u << (along_classes ? job->p->class_shift : job->p->box_shift);
    const Room room = reserve_keys(f, class_index, popcount(bits));
#pragma unroll 1
    while (popcount(bits) > room.count) bits &= bits - 1;
    // Steps this short need no branches.
    __global ulong* next = room.keys;
#pragma unroll
    for (uint i = 0; i < CHUNK; ++i, index += step) {
      if (bits >> i & 1) *next++ = make_key(score_in(*chunk, i), index);
    }
  }
}

// Takes every GROUP_SIZE-th chunk from `begin` to before `end`. A line runs along the scores' inner
// axis: the boxes of a class, or the classes of a box. Its chunks follow the memory's 16-byte grid,
// so it may touch one more than its length needs.
OUTLINED void filter_chunks(const Filter* f, uint begin, uint end) {
  const Source* source = f->source;
  const bool along_classes = f->p->classes_are_inner;
  const uint2 valid = box_range(source, f->image);
  const uint2 classes = (uint2)(0, source->p->class_count);
  const uint2 lines = along_classes ? valid : classes;
  const uint2 range = along_classes ? classes : valid;
  const uint per_line = ceil_div(along_classes ? classes.y : source->job->p->box_count, CHUNK) + 1;
  const Position first_box = {f->image, 0, 0};
  const Position second_box = {f->image, 0, 1};
  const Strip start = open_strip(&source->tensors, PART_SCORES, first_box);
  const uint box_step = open_strip(&source->tensors, PART_SCORES, second_box).at - start.at;

  end = min(end, lines.y * per_line);
#pragma unroll 1
  for (uint unit = begin; unit < end;) {
    const uint line = unit / per_line;
    Strip strip = start;
    strip.at += line * (along_classes ? box_step : start.step);
    strip.step = along_classes ? start.step : box_step;
    const uint lead = past_alignment(strip);
#pragma unroll 1
    for (; unit < min(end, (line + 1) * per_line); unit += GROUP_SIZE) {
      if (line < lines.x) continue;
      const int first = (unit - line * per_line) * CHUNK - lead;
      if (GROUP_SIZE == 1 && strip.step == 1 && (unit - line * per_line) % SKIMMED_CHUNKS == 1 &&
          first + SKIMMED_CHUNKS * CHUNK <= range.y &&
          are_barren(f, strip, first, CHUNK, SKIMMED_CHUNKS)) {
        unit += SKIMMED_CHUNKS - 1;
        continue;
      }
      if (first >= (int)range.y) continue;
      const float16 scores = load_chunk(strip, first, as_int2(range));
      if (!any_set(scores >= f->p->score_bound)) continue;
      const float16 passing = scores;  // Only these need a place in memory.
      append_chunk(f, along_classes ? first : line, along_classes ? line : first, &passing);
    }
  }
}
