// Appends the key of every candidate to its segment's list, in no fixed order.
#include "nms/load_boxes.cl"
#include "nms/load_scores.cl"

#define SCORE_BYTES (SCORE_TYPE == TYPE_F32 ? 4 : SCORE_TYPE == TYPE_F16 ? 2 : 1)

INLINE bool is_background(const Job* job, int class_id) {
  return job->p->has_background && class_id == job->p->background;
}

// `score` is not NaN.
INLINE bool is_candidate(const Job* job, uint image, uint index, float score) {
  const Params* p = job->p;
  if (ordered_bits(score) < p->score_floor) return false;
  if (p->has_background && is_background(job, class_of(job, image, index))) return false;
  if (!IS_PRESENT(p->class_thresholds)) return true;
  const float bar =
      job->class_thresholds[AT(p->class_thresholds, class_index_of(job, index), 0, 0)];
  return !isnan(bar) && ordered_bits(score) + (p->score_at_least ? 1 : 0) > ordered_bits(bar);
}

// Room for `count` keys of a class.
INLINE __global ulong* reserve_keys(const Job* job, uint image, uint class_index, uint count) {
  const uint per_image = job->p->segments_per_image;
  const uint segment = image * per_image + (per_image > 1 ? class_index : 0);
  return list_keys(job, job->p->candidates, segment) +
         atomic_add(&state_of(job, segment)[STATE_CANDIDATES], count);
}

// The ordered bits of what class offsets are measured by; 0 if there are none or all is NaN.
INLINE uint max_corner_bits(const Job* job, uint image, uint index) {
  if (!job->p->offset_classes) return 0;
  const float4 corners = load_corners(job, image, index);
  const float most = fmax(fmax(corners.x, corners.y), fmax(corners.z, corners.w));
  return isnan(most) ? 0 : ordered_bits(most);
}

INLINE void report_max_corner(const Job* job, uint image, uint bits) {
  if (bits != 0) atomic_max(&state_of(job, image)[STATE_MAX_CORNER], bits);
}

// `address` is a multiple of 16.
INLINE float16 load_aligned_chunk(__global const uchar* address) {
  __global const uint4* words = (__global const uint4*)address;
  if (SCORE_TYPE == TYPE_F16) return (float16)(unpack_halves(words[0]), unpack_halves(words[1]));
  if (SCORE_TYPE == TYPE_I8) return convert_float16(as_char16(words[0]));
  if (SCORE_TYPE == TYPE_U8) return convert_float16(as_uchar16(words[0]));
  return as_float16((uint16)(words[0], words[1], words[2], words[3]));
}

// A row runs along the scores' inner axis: the boxes of a class, or the classes of a box.
typedef struct {
  uint image;
  uint number;
  uint address;
  uint stride;
  int2 range;  // The positions in use.
} Row;

INLINE uint index_in_row(const Job* job, const Row* row, uint position) {
  return job->p->classes_are_inner ? make_index(job, position, row->number)
                                   : make_index(job, row->number, position);
}

INLINE float score_in_row(const Job* job, const Row* row, uint position, float stored) {
  return score_from(job, row->image, job->p->classes_are_inner ? row->number : position, stored);
}

INLINE float load_from_row(const Job* job, const Row* row, uint position) {
  return score_in_row(job, row, position,
                      load_float(SCORE_TYPE, job->scores, row->address + position * row->stride));
}

// A bit for each of the CHUNK positions from `first` whose score is not below the bound.
OUTLINED uint screen_chunk(const Job* job, const Row* row, int first) {
  const float bound = job->p->score_bound;
  uint bits = 0;
  if (row->stride == 1 && first >= row->range.x && first + CHUNK <= row->range.y) {
    float stored[CHUNK];
    vstore16(load_aligned_chunk((__global const uchar*)job->scores +
                                (size_t)(row->address + first) * SCORE_BYTES),
             0, stored);
#pragma unroll
    for (uint i = 0; i < CHUNK; ++i) {
      bits |= (uint)(score_in_row(job, row, first + i, stored[i]) >= bound) << i;
    }
  } else {
    for (int i = max(first, row->range.x); i < min(first + CHUNK, row->range.y); ++i) {
      bits |= (uint)(load_from_row(job, row, i) >= bound) << (i - first);
    }
  }
  return bits;
}

OUTLINED void append_chunk(const Job* job, const Row* row, int first, uint bits) {
  uint corner = 0;
  FOR_EACH_BIT(i, bits) {
    const uint index = index_in_row(job, row, first + i);
    if (is_candidate(job, row->image, index, load_from_row(job, row, first + i))) {
      corner = max(corner, max_corner_bits(job, row->image, index));
    } else {
      bits ^= 1u << i;
    }
  }
  if (bits == 0) return;
  report_max_corner(job, row->image, corner);

  const bool one_segment = !job->p->classes_are_inner || job->p->segments_per_image == 1;
  __global ulong* to = one_segment ? reserve_keys(job, row->image, row->number, popcount(bits)) : 0;
  FOR_EACH_BIT(i, bits) {
    if (!one_segment) to = reserve_keys(job, row->image, first + i, 1);
    *to++ = make_key(load_from_row(job, row, first + i), index_in_row(job, row, first + i));
  }
}

// Chunks follow the memory's 16-byte grid, so a row may touch one more than its length needs.
INLINE void filter_chunks(const Job* job, uint image, uint begin, uint end) {
  const Params* p = job->p;
  const uint2 valid = box_range(job, image);
  const uint2 all_classes = (uint2)(0, p->class_count);
  const uint2 rows = p->classes_are_inner ? valid : all_classes;
  const uint per_row = ceil_div(p->classes_are_inner ? p->class_count : p->box_count, CHUNK) + 1;

  Row row = {image, begin / per_row, 0,
             p->classes_are_inner ? p->scores.stride[1] : p->scores.stride[2],
             as_int2(p->classes_are_inner ? all_classes : valid)};
  uint chunk = begin % per_row;
  for (uint done = begin; done < end; done += GROUP_SIZE, chunk += GROUP_SIZE) {
    if (chunk >= per_row) {
      row.number += chunk / per_row;
      chunk %= per_row;
    }
    if (row.number < rows.x || row.number >= rows.y) continue;
    row.address = p->classes_are_inner ? AT(p->scores, image, 0, row.number)
                                       : AT(p->scores, image, row.number, 0);
    const uint lead = ((uint)(size_t)job->scores / SCORE_BYTES + row.address) % (16 / SCORE_BYTES);
    const int first = (int)(chunk * CHUNK - lead);
    const uint bits = screen_chunk(job, &row, first);
    if (bits != 0) append_chunk(job, &row, first, bits);
  }
}

INLINE void filter_best_classes(const Job* job, uint image, uint begin, uint end) {
  const uint2 valid = box_range(job, image);
  for (uint box = begin; box < min(end, valid.y); box += GROUP_SIZE) {
    if (box < valid.x) continue;
    uint best_bits = 0;
    uint best_class = 0;
#pragma unroll 16
    for (uint c = 0; c < job->p->class_count; ++c) {
      const float score = load_score(job, image, c, box);
      const bool counts = !isnan(score) & !is_background(job, (int)c);
      const uint bits = counts ? ordered_bits(score) : 0;
      best_class = bits > best_bits ? c : best_class;
      best_bits = max(bits, best_bits);
    }
    const float best = from_ordered_bits(best_bits);
    const uint index = make_index(job, best_class, box);
    if (best_bits == 0 || !is_candidate(job, image, index, best)) continue;
    report_max_corner(job, image, max_corner_bits(job, image, index));
    *reserve_keys(job, image, best_class, 1) = make_key(best, index);
  }
}

// The group takes `count` units of an image from `first` on: boxes if only their best class
// counts, else chunks.
INLINE void filter_units(const Job* job, uint image, uint first, uint count) {
  if (job->p->best_class_only) {
    filter_best_classes(job, image, first + ITEM, first + count);
  } else {
    filter_chunks(job, image, first + ITEM, first + count);
  }
}
