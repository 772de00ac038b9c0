#include "nms/suppress/grid.cl"

// Enters all staged boxes in the grid, for the methods in which a dropped box still counts or that
// look for worse boxes. The worst go first, so that a cell's list starts with its best.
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
