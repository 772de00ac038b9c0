// Appends the key of every candidate to its segment's list, in no fixed order.
#include "nms/load_boxes.cl"
#include "nms/load_scores.cl"

INLINE bool is_background(const Job* job, int class_id) {
  return job->p->has_background && class_id == job->p->background;
}

// Applies the rules that depend on the class to a score that has passed the threshold.
OUTLINED bool passes_class_rules(const Job* job, uint image, uint index, uint score_bits) {
  const Params* p = job->p;
  if (p->has_background && is_background(job, class_of(job, image, index))) return false;
  if (!IS_PRESENT(p->class_thresholds)) return true;
  const float bar =
      job->class_thresholds[AT(p->class_thresholds, class_index_of(job, index), 0, 0)];
  return !isnan(bar) && score_bits + (p->score_at_least ? 1 : 0) > ordered_bits(bar);
}

// Room for `count` keys of a class.
INLINE __global ulong* reserve_keys(const Job* job, uint image, uint class_index, uint count) {
  const uint per_image = job->p->segments_per_image;
  const uint segment = image * per_image + (per_image > 1 ? class_index : 0);
  return list_keys(job, job->p->candidates, segment) +
         atomic_add(&state_of(job, segment)[STATE_CANDIDATES], count);
}

// Takes a score that has passed the threshold through all that remains.
OUTLINED void append_score(const Job* job, uint image, uint index, float score) {
  if (!passes_class_rules(job, image, index, ordered_bits(score))) return;
  *reserve_keys(job, image, class_index_of(job, index), 1) = make_key(score, index);
  if (!job->p->offset_classes) return;
  const float4 corners = load_corners(job, image, index);
  const float most = fmax(fmax(corners.x, corners.y), fmax(corners.z, corners.w));
  if (!isnan(most)) atomic_max(&state_of(job, image)[STATE_MAX_CORNER], ordered_bits(most));
}

// The scores of a chunk have the indices from `index` on, 2^shift apart.
OUTLINED void append_chunk(const Job* job, uint image, uint index, uint shift,
                           const float16* chunk) {
  const Params* p = job->p;
  float scores[CHUNK];
  vstore16(*chunk, 0, scores);
  uint bits = 0;
#pragma unroll
  for (uint i = 0; i < CHUNK; ++i) {
    bits |= !isnan(scores[i]) && ordered_bits(scores[i]) >= p->score_floor ? 1u << i : 0;
  }
  if (p->appends_singly) {
    FOR_EACH_BIT(i, bits) {
      const uint own = index + (i << shift);
      append_score(job, image, own,
                   load_score(job, image, class_index_of(job, own), box_of(job, own)));
    }
  } else if (bits != 0) {
    const uint any_index = index + ((31 - clz(bits)) << shift);
    __global ulong* to = reserve_keys(job, image, class_index_of(job, any_index), popcount(bits));
    uint at = 0;
#pragma unroll
    for (uint i = 0; i < CHUNK; ++i) {
      if (bits >> i & 1) to[at++] = make_key(scores[i], index + (i << shift));
    }
  }
}

// PoCL's any() takes a branch for every lane.
INLINE bool any_set(int16 flags) {
  const int8 eight = flags.lo | flags.hi;
  const int4 four = eight.lo | eight.hi;
  return (four.x | four.y | four.z | four.w) != 0;
}

// Passes over NaN in `b`, and is one instruction on a CPU, which fmax is not.
INLINE float16 greater_of(float16 a, float16 b) {
  return select(a, b, b > a);
}

// A lone item gains much by skimming over scores in a loop that does nothing else.
#define SKIMS (GROUP_SIZE == 1 && !SCORE_FACTORS)
#define SKIMMED_CHUNKS 8

// Of `count` aligned chunks that lie `step` scores apart, whether none can hold a candidate.
INLINE bool are_barren(const Job* job, uint at, uint step, uint count) {
  float16 most = -INFINITY;
#pragma unroll 8
  for (uint i = 0; i < count; ++i) {
    most = greater_of(most, load_aligned_chunk(job->scores, at + i * step));
  }
  return !any_set(DEQUANTIZED(job, most) >= job->p->score_bound);
}

// A row runs along the scores' inner axis: the boxes of a class, or the classes of a box. Its
// chunks follow the memory's 16-byte grid, so it may touch one more than its length needs.
INLINE void filter_chunks(const Job* job, uint image, uint begin, uint end) {
  const Params* p = job->p;
  const bool by_box = p->classes_are_inner;
  const uint2 valid = box_range(job, image);
  const uint2 rows = by_box ? valid : (uint2)(0, p->class_count);
  const uint2 positions = by_box ? (uint2)(0, p->class_count) : valid;
  const uint per_row = ceil_div(by_box ? p->class_count : p->box_count, CHUNK) + 1;
  const uint shift = by_box ? p->class_shift : p->box_shift;
  const bool is_dense = (by_box ? p->scores.stride[1] : p->scores.stride[2]) == 1;
  const float bound = p->score_bound;

  end = min(end, rows.y * per_row);
#pragma unroll 1
  for (uint unit = begin; unit < end;) {
    const uint row = unit / per_row;
    const uint class_index = by_box ? 0 : row;
    const uint box = by_box ? row : 0;
    const uint start = AT(p->scores, image, class_index, box);
    const uint lead = past_alignment(job->scores, start);
#pragma unroll 1
    for (; unit < min(end, (row + 1) * per_row); unit += GROUP_SIZE) {
      if (row < rows.x) continue;
      const int first = (unit - row * per_row) * CHUNK - lead;
      if (SKIMS && is_dense && (unit - row * per_row) % SKIMMED_CHUNKS == 1 &&
          first + SKIMMED_CHUNKS * CHUNK <= positions.y &&
          are_barren(job, start + first, CHUNK, SKIMMED_CHUNKS)) {
        unit += SKIMMED_CHUNKS - 1;
        continue;
      }
      const float16 scores =
          load_score_chunk(job, image, class_index, box, by_box, first, positions);
      if (!any_set(scores >= bound)) continue;
      const float16 passing = scores;  // Only these need a place in memory.
      append_chunk(job, image, make_index(job, class_index, box) + ((uint)first << shift), shift,
                   &passing);
    }
  }
}

// The ordered bits of a box's best score, or 0 if it has none, and its class.
OUTLINED uint2 best_class_of(const Job* job, uint image, uint box) {
  uint2 best = 0;
#pragma unroll 16
  for (uint c = 0; c < job->p->class_count; ++c) {
    const float score = load_score(job, image, c, box);
    const uint bits = !isnan(score) && !is_background(job, (int)c) ? ordered_bits(score) : 0;
    best = bits > best.x ? (uint2)(bits, c) : best;
  }
  return best;
}

INLINE void filter_best_classes(const Job* job, uint image, uint begin, uint end) {
  const uint2 valid = box_range(job, image);
  const Layout scores = job->p->scores;
  const bool skims = SKIMS && scores.stride[2] == 1 && scores.stride[1] * SCORE_BYTES % 16 == 0;
#pragma unroll 1
  for (uint box = begin; box < min(end, valid.y); box += GROUP_SIZE) {
    const uint at = AT(scores, image, 0, box);
    if (skims && past_alignment(job->scores, at) == 0 && box + CHUNK <= valid.y &&
        are_barren(job, at, scores.stride[1], job->p->class_count)) {
      box += CHUNK - 1;
      continue;
    }
    const uint2 best = box >= valid.x ? best_class_of(job, image, box) : 0;
    if (best.x >= max(job->p->score_floor, 1u)) {
      append_score(job, image, make_index(job, best.y, box), from_ordered_bits(best.x));
    }
  }
}

// Takes every GROUP_SIZE-th unit of an image from `first` to before `end`: boxes if only their best
// class counts, else chunks.
OUTLINED void filter_units(const Job* job, uint image, uint first, uint end) {
  if (job->p->best_class_only) {
    filter_best_classes(job, image, first, end);
  } else {
    filter_chunks(job, image, first, end);
  }
}
