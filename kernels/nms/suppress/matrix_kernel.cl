// Matrix NMS on sorted candidates, in two launches of one kernel. The first finds each row's
// largest overlap with a better box. The second decays its score, and appends those that stay to
// the kept keys in no order. Boxes that are apart would decay by a factor of 1 or more, so are
// skipped.
#include "group/atomics.cl"
#include "nms/suppress/segment.cl"

#define ROWS (GROUP_SIZE < 32 ? GROUP_SIZE : 32)
#define PARTS (GROUP_SIZE / ROWS)

INLINE float decay_factor(const DecayParams* p, float overlap, float own_overlap) {
  return p->gaussian ? exp((own_overlap * own_overlap - overlap * overlap) * p->sigma_factor)
                     : (1.0f - overlap) / (1.0f - own_overlap + 1e-10f);
}

KERNEL void matrix_nms(SEGMENT_ARGUMENTS, StagedParams staged_params, DecayParams decay_params,
                       int decays) {
  __local uint least_of_row[ROWS];
  const Job job = JOB_FROM_ARGUMENTS;
  const Segment s = SEGMENT_FROM_ARGUMENTS(&job);
  const Boxes staged = open_staged(&s, &staged_params, 0);
  __global float* own_overlaps = (__global float*)row_values_of(&s, &staged_params);

  for (uint start = get_group_id(0) * ROWS; start < s.entrants; start += get_num_groups(0) * ROWS) {
    const uint row = min(start + ITEM % ROWS, s.entrants - 1);
    const Probe probe = make_probe(&s.metric, box_at(staged, row), 0.0f);
    // The largest overlap is found as the least of the negated ones.
    float least = decays ? 1.0f : 0.0f;
    if (ITEM < ROWS) least_of_row[ITEM] = UINT_MAX;
    for (uint first = ITEM / ROWS * 32; first < row; first += PARTS * 32) {
      FOR_EACH_BIT(i, near_bits(&probe, staged, first, s.entrants) & bits_before(row, first)) {
        const Box better = box_at(staged, first + i);
        const float overlap = overlap_of(&s.metric, better, probe.box);
        least = fmin(least, decays ? decay_factor(&decay_params, overlap, own_overlaps[first + i])
                                   : -overlap);
      }
    }
    sync_local();
    local_min(&least_of_row[ITEM % ROWS], ordered_bits(least));
    sync_local();

    if (ITEM < ROWS && start + ITEM < s.entrants) {
      least = from_ordered_bits(least_of_row[ITEM]);
      const float score = key_score(probe.box.key) * least;
      if (!decays) {
        own_overlaps[row] = -least;
      } else if (!isnan(score) && ordered_bits(score) >= decay_params.floor) {
        const uint at = atomic_inc(&s.state[STATE_KEPT]);
        open_boxes(&s, s.p->kept, 0).keys[at] = make_key(score, (uint)probe.box.key);
      }
    }
  }
}
