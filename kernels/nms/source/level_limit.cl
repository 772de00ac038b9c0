// Cuts the filter's list down to the best candidates of each level. Their boxes are judged only
// after that: here, or by the sweep.
#include "nms/source/filter.cl"

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };

// A search for each level's last key, digit by digit from the top.
typedef struct {
  ulong prefixes[MOST_LEVELS];  // The digits found so far, and at last the key.
  uint wanted[MOST_LEVELS];     // Of the keys that have those. 0 once the search is over.
  uint counts[MOST_LEVELS * DIGITS];
  uint open_searches;
  uint length;
} LimitMemory;

INLINE uint level_of(const Source* source, ulong key) {
  return find_cell(&source->tensors, position_of(source->job, 0, (uint)key).box).level_number;
}

// One item's step, from the counts of the digit at `shift`.
INLINE void choose_digit(__local LimitMemory* m, uint level, uint shift) {
  uint wanted = m->wanted[level];
  if (wanted == 0) return;
  __local const uint* counts = m->counts + level * DIGITS;
  uint digit = 0;
  for (; digit < DIGITS - 16; digit += 16) {
    const uint4 sums = vload4(0, counts + digit) + vload4(1, counts + digit) +
                       vload4(2, counts + digit) + vload4(3, counts + digit);
    const uint sum = sums.x + sums.y + sums.z + sums.w;
    if (sum >= wanted) break;
    wanted -= sum;
  }
  for (; digit < DIGITS - 1 && counts[digit] < wanted; ++digit) wanted -= counts[digit];
  const bool takes_all = counts[digit] <= wanted;
  m->prefixes[level] |= (ulong)digit << shift | (takes_all ? ((ulong)1 << shift) - 1 : 0);
  m->wanted[level] = takes_all ? 0 : wanted;
  if (!takes_all) local_add(&m->open_searches, 1);
}

INLINE void find_last_keys(const Source* source, __local LimitMemory* m, __global const ulong* keys,
                           uint length, uint limit) {
  FOR_EACH_IN_GROUP(level, MOST_LEVELS) {
    m->prefixes[level] = length > limit ? 0 : NO_KEY;
    m->wanted[level] = limit;
  }
  if (ITEM == 0) m->open_searches = length > limit;
  sync_local();
#pragma unroll 1
  for (uint shift = 64 - DIGIT_BITS; m->open_searches != 0; shift -= DIGIT_BITS) {
    FOR_EACH_IN_GROUP(i, MOST_LEVELS * DIGITS) m->counts[i] = 0;
    sync_local();
    if (ITEM == 0) m->open_searches = 0;
    FOR_EACH_IN_GROUP(i, length) {
      const uint level = level_of(source, keys[i]);
      const ulong rest = (keys[i] ^ m->prefixes[level]) >> shift;
      if (rest < DIGITS) local_add(&m->counts[level * DIGITS + (uint)rest], 1);
    }
    sync_local();
    FOR_EACH_IN_GROUP(level, MOST_LEVELS) choose_digit(m, level, shift);
    sync_local();
  }
}

// Returns the new length. A key moves only to where one has been read already.
INLINE uint drop_later_keys(const Source* source, __local LimitMemory* m, __global ulong* keys,
                            uint length, bool judges_boxes) {
  if (ITEM == 0) m->length = 0;
#pragma unroll 1
  for (uint first = 0; first < length; first += GROUP_SIZE) {
    const ulong key = keys[min(first + ITEM, length - 1)];
    const bool stays =
        first + ITEM < length && key <= m->prefixes[level_of(source, key)] &&
        (!judges_boxes || is_usable(source, position_of(source->job, get_group_id(1), (uint)key)));
    sync_all();
    if (stays) keys[local_add(&m->length, 1)] = key;
  }
  sync_all();
  return m->length;
}

// Appends the candidates of some boxes, in the numbering of the outputs.
OUTLINED void filter_again(const Filter* first, uint begin, uint count) {
  const Job* job = first->source->job;
  Filter f = *first;
  FOR_EACH_IN_GROUP(i, count) {
    const Position at = position_of(job, first->image, make_index(job, 0, begin + i));
    f.image = at.image;
    if (!is_worth_reading(&f, box_range(f.source, at.image), at.box)) continue;
    const uint2 best = read_classes(&f, at.box, 0, 1);
    if (best.x >= f.p->score_floor) append_score(&f, best.y, at.box, best.x);
  }
}

// A list that has overflowed is made anew, from as many boxes at a time as it surely has room for:
// that is at least one beside all levels' best. All items of one group call it together.
INLINE void limit_list(const Filter* f, __local LimitMemory* m) {
  const Source* source = f->source;
  const Job* job = source->job;
  volatile __global uint* counter = &state_of(job, f->image)[STATE_CANDIDATES];
  __global ulong* keys = candidates_of(job, f->image);
  const uint room = job->p->candidates_stride;
  const uint boxes = job->p->box_count * (USES(job, TILES) ? f->p->images : 1);
  const bool judges_boxes = USES(job, DROPS_INFINITE);
  uint length = *counter;
  // CPU compilers take long over barriers that may be skipped.
  if (!CPU_DEVICE && !judges_boxes && length <= f->p->level_limit) return;
  uint done = length > room ? 0 : boxes;
  if (length > room) length = 0;
  sync_all();
  do {
    if (ITEM == 0) *counter = length;
    sync_all();
    const uint count = min(boxes - done, (room - length) / source->p->class_count);
    filter_again(f, done, count);
    done += count;
    sync_all();
    length = *counter;
    find_last_keys(source, m, keys, length, f->p->level_limit);
    length = drop_later_keys(source, m, keys, length, judges_boxes && done == boxes);
  } while (done < boxes);
  if (ITEM == 0) *counter = length;
  sync_all();
}
