// Finds the candidates. Where a box's scores depend on each other, on its objectness or on its
// level, the filter goes box by box, and several items share the classes of each.
#include "group/atomics.cl"
#include "nms/source/chunks.cl"

INLINE bool goes_by_box(const Job* job) {
  return HEAD_TENSORS != 0 || USES(job, FILTER_BY_BOX);
}

INLINE bool is_worth_reading(const Filter* f, uint2 valid, uint box) {
  if (box < valid.x || box >= valid.y) return false;
  const Position at = {f->image, 0, box};
  return !USES(f->source->job, OBJECTNESS_FIRST) ||
         score_bits_of(load_objectness(f->source, at, true)) >= f->p->score_floor;
}

// A bit for each of LOADS_AT_ONCE classes, `lanes` apart from `first` on, that its stored value v
// does not rule out. A sigmoid is at most exp(v), a geometric mean of two exp(v / 2), and a softmax
// exp(v - `base`), if that is another of its values.
INLINE uint hopeful_classes(const Filter* f, Strip strip, float base, uint first, uint lanes) {
  const Job* job = f->source->job;
  const uint count = f->source->p->class_count;
  const bool is_bounded = USES(job, SIGMOID) || (USES(job, SOFTMAX) && !USES(job, OBJECTNESS));
  const float least = log(f->p->score_bound) * (USES(job, GEOMETRIC_MEAN) ? 2.0f : 1.0f) - 0.01f;
  uint bits = 0;
#pragma unroll
  for (uint i = 0; i < LOADS_AT_ONCE; ++i) {
    // Past the end it reads the last class again, so that no load waits for a branch.
    const uint c = first + i * lanes;
    const float value = strip_value(SCORE_TYPE, strip, min(c, count - 1));
    bits |= (c < count) & !(is_bounded & (value - base < least)) ? 1u << i : 0;
  }
  return bits;
}

// Whether that rules out every `lanes`-th class from `lane` on, where it saves much more.
INLINE bool are_hopeless(const Filter* f, Position at, uint lane, uint lanes) {
  const Job* job = f->source->job;
  const bool is_softmax = USES(job, SOFTMAX) && !USES(job, OBJECTNESS);
  if (!is_softmax && !(USES(job, GEOMETRIC_MEAN) && USES(job, BEST_CLASS))) return false;
  const Strip strip = open_strip(&f->source->tensors, PART_SCORES, at);
  const uint count = f->source->p->class_count;
  const uint background = USES(job, BACKGROUND_FIRST)        ? ~0u
                          : USES(job, BACKGROUND_IS_A_CLASS) ? 0
                                                             : count;
  const float base = is_softmax ? strip_value(SCORE_TYPE, strip, background) : 0.0f;
  uint bits = 0;
#pragma unroll 1
  for (uint first = lane + (is_softmax && lane == background ? lanes : 0); first < count;
       first += LOADS_AT_ONCE * lanes) {
    bits |= hopeful_classes(f, strip, base, first, lanes);
  }
  return bits == 0;
}

// Reads every `lanes`-th class of a box from `lane` on, and appends its candidates. If only the
// best class counts, it returns the best of those instead: its score's bits, or 0, and its index.
OUTLINED uint2 read_classes(const Filter* f, uint box, uint lane, uint lanes) {
  const Job* job = f->source->job;
  const Position at = {f->image, 0, box};
  if (are_hopeless(f, at, lane, lanes)) return 0;
  const BoxScores scores = open_scores(f->source, at);
  const uint count = f->source->p->class_count;
  uint2 best = 0;
  if (USES(job, BEST_CLASS)) {
#pragma unroll 1
    for (uint first = lane; first < count; first += LOADS_AT_ONCE * lanes) {
#pragma unroll
      for (uint i = 0; i < LOADS_AT_ONCE; ++i) {
        const uint c = min(first + i * lanes, count - 1);
        const uint bits = score_bits_of(score_of(job, &scores, c));
        best = bits > best.x && !is_background(f, (int)c) ? (uint2)(bits, c) : best;
      }
    }
  } else {
#pragma unroll 1
    for (uint first = lane; first < count; first += LOADS_AT_ONCE * lanes) {
      const float base = USES(job, SOFTMAX) ? scores.most : 0.0f;
      FOR_EACH_BIT(i, hopeful_classes(f, scores.strip, base, first, lanes)) {
        const uint bits = score_bits_of(score_of(job, &scores, first + i * lanes));
        if (bits >= f->p->score_floor) append_score(f, first + i * lanes, box, bits);
      }
    }
  }
  return best;
}

typedef struct {
  uint2 best[GROUP_SIZE];
  uint passing_lanes[GROUP_SIZE];
  uint boxes[GROUP_SIZE];
  uint box_count;
} FilterMemory;

#if GROUP_SIZE == 1

// How many boxes from this one on can be passed over unread.
INLINE uint skim_boxes(const Filter* f, uint box, uint end) {
  const Job* job = f->source->job;
  if (!HAS_CHUNKS || USES(job, OBJECTNESS) || USES(job, SIGMOID) || USES(job, SOFTMAX)) return 0;
  const uint count = f->source->p->class_count;
  const Position at = {f->image, 0, box};
  const Strip strip = open_strip(&f->source->tensors, PART_SCORES, at);
  if (past_alignment(strip) != 0) return 0;
  if (strip.step == 1) return count % CHUNK == 0 && are_barren(f, strip, 0, CHUNK, count / CHUNK);
  const Position last = {f->image, 0, box + CHUNK - 1};
  if (last.box >= end || strip.step * SCORE_BYTES % 16 != 0) return 0;
  const Strip last_strip = open_strip(&f->source->tensors, PART_SCORES, last);
  const bool is_dense =
      lie_side_by_side(&f->source->tensors, box, last.box) && last_strip.at - strip.at == CHUNK - 1;
  return is_dense && are_barren(f, strip, 0, strip.step, count) ? CHUNK : 0;
}

OUTLINED void filter_in_turn(const Filter* f, uint begin, uint end) {
  const uint2 valid = box_range(f->source, f->image);
  end = min(end, valid.y);
  for (uint box = begin; box < end;) {
    const uint skipped = skim_boxes(f, box, end);
    if (skipped == 0 && is_worth_reading(f, valid, box)) {
      const uint2 best = read_classes(f, box, 0, 1);
      if (best.x >= f->p->score_floor) append_score(f, best.y, box, best.x);
    }
    box += max(skipped, 1u);
  }
}

INLINE void filter_boxes(const Filter* f, __local FilterMemory* m, uint number, uint count) {
  filter_in_turn(f, number * count, number * count + count);
}

#else

// Lists the boxes of a share whose objectness passes, and returns how many there are.
INLINE uint list_boxes(const Filter* f, __local FilterMemory* m, uint2 valid, uint number,
                       uint count) {
  // Objects crowd together, so where boxes share no cache lines anyway, the groups take turns.
  const uint box =
      f->p->classes_are_inner ? ITEM * get_num_groups(0) + number : number * count + ITEM;
  if (ITEM == 0) m->box_count = 0;
  const bool is_listed = ITEM < count && is_worth_reading(f, valid, box);
  sync_local();
  if (is_listed) m->boxes[local_add(&m->box_count, 1)] = box;
  sync_local();
  return m->box_count;
}

// Takes share `number`, of `count` boxes. Each has 2^lane_bits items or, if objectness comes first
// and rules out most, as many of those as the group can give it.
INLINE void filter_boxes(const Filter* f, __local FilterMemory* m, uint number, uint count) {
  const Job* job = f->source->job;
  const uint2 valid = box_range(f->source, f->image);
  const bool lists = USES(job, OBJECTNESS_FIRST);
  const uint begin = number * count;
  uint lane_bits = f->p->lane_bits;
  m->passing_lanes[ITEM] = 0;
  if (MAY_USE(OBJECTNESS_FIRST)) {
    const uint listed = list_boxes(f, m, valid, number, lists ? count : 0);
    if (lists) count = listed;
    if (lists) lane_bits = min(lane_bits, clz(max(count, 1u) - 1) - clz(GROUP_SIZE - 1u));
  } else {
    sync_local();
  }

  // Neighbouring items read neighbouring scores.
  const uint lanes = 1u << lane_bits;
  const uint place_bits = popcount(GROUP_SIZE - 1u) - lane_bits;
  const bool lanes_are_inner = f->p->classes_are_inner;
  const uint place = lanes_are_inner ? ITEM >> lane_bits : ITEM & ((1u << place_bits) - 1);
  const uint lane = lanes_are_inner ? ITEM & (lanes - 1) : ITEM >> place_bits;
  const uint box = lists && place < count ? m->boxes[place] : begin + place;
  const bool reads = place < count && box >= valid.x && box < valid.y;
  uint2 best = reads ? read_classes(f, box, lane, lanes) : 0;
  if (!MAY_USE(BEST_CLASS)) return;

  if (lane != 0 && best.x >= f->p->score_floor) {
    m->best[lane << place_bits | place] = best;
    local_xor(&m->passing_lanes[place], 1u << lane);
  }
  sync_local();
  if (lane != 0) return;
  FOR_EACH_BIT(i, m->passing_lanes[place]) {
    const uint2 other = m->best[i << place_bits | place];
    best = other.x > best.x || (other.x == best.x && other.y < best.y) ? other : best;
  }
  if (best.x >= f->p->score_floor) append_score(f, best.y, box, best.x);
}

#endif

// Takes share `number` of the image. All items of a group call it together.
INLINE void filter_share(const Filter* whole, __local FilterMemory* m, uint number) {
  const Job* job = whole->source->job;
  FilterParams p = *whole->p;
  const uint cutoff = USES(job, CUTOFF) ? state_of(job, whole->image)[STATE_CUTOFF] : 0;
  if (cutoff > p.score_floor) {
    p.score_floor = cutoff;
    p.score_bound = from_ordered_bits(cutoff);
  }
  Filter above_cutoff = *whole;
  above_cutoff.p = &p;
  const Filter* f = MAY_USE(CUTOFF) ? &above_cutoff : whole;

  const uint share = f->p->share;
  const bool by_box = goes_by_box(job);
  if (!by_box && ITEM < share) filter_chunks(f, number * share + ITEM, number * share + share);
  if (MAY_USE(FILTER_BY_BOX)) filter_boxes(f, m, number, by_box ? share : 0);
}
