// Fast NMS on sorted candidates. No verdict depends on another, so all entrants go into the grid,
// and each then looks for a better one that matches it.
#include "nms/suppress/rows.cl"

// The worst go first, so that a cell's list starts with its best, which most others match.
KERNEL void enter_boxes(SEGMENT_ARGUMENTS, StagedParams staged_params) {
  __local uint used_octaves[4];
  const Job job = JOB_FROM_ARGUMENTS;
  const Segment s = SEGMENT_FROM_ARGUMENTS(&job);
  const Boxes staged = open_staged(&s, &staged_params, 0);
  const Grid grid = reopen_grid(&s);
  FOR_EACH_IN_GROUP(i, 4) used_octaves[i] = NO_OCTAVES;
  sync_local();
  for (uint i = get_global_id(0); i < s.entrants; i += get_global_size(0)) {
    insert_box(&s, grid, used_octaves, s.entrants - 1 - i, box_at(staged, s.entrants - 1 - i));
  }
  sync_local();
  FOR_EACH_IN_GROUP(i, 4) atomic_min(&s.state[STATE_OCTAVES + i], used_octaves[i]);
}

// Appends those that stay to the kept keys, in no order.
KERNEL void fast_nms(SEGMENT_ARGUMENTS, StagedParams staged_params) {
  __local uint work[GROUP_SIZE];
  const Job job = JOB_FROM_ARGUMENTS;
  const Segment s = SEGMENT_FROM_ARGUMENTS(&job);
  const Boxes staged = open_staged(&s, &staged_params, 0);
  const Grid grid = reopen_grid(&s);
  const uint4 used_octaves = vload4(0, s.state + STATE_OCTAVES);
  FOR_EACH_GROUP_OF_ROWS(first, s) {
    const uint row = min(first + ITEM % ROWS, s.entrants - 1);
    const Probe probe = make_probe(&s.metric, box_at(staged, row), first_threshold(&s));
    const uint match = least_of_parts(
        find_match(&s, &staged, row, &grid, used_octaves, &probe, false, PART, PARTS), work);
    if (PART == 0 && first + ITEM < s.entrants && match == NO_BOX) {
      open_boxes(&s, s.p->kept, 0).keys[atomic_inc(&s.state[STATE_KEPT])] = probe.box.key;
    }
  }
}
