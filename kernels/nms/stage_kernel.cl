#include "nms/grid.cl"

// Loads the boxes of the leading candidates once, for kernels that read each many times, and starts
// the segment with nothing kept.
KERNEL void stage_boxes(JOB_ARGUMENTS) {
  const Job job = JOB_FROM_ARGUMENTS;
  const Segment s = open_segment(&job);
  const Boxes staged = open_staged(&s);
  __global uint* row_values =
      SCRATCH(uint, &job, params.row_values, s.number, params.staged.stride);
  for (uint i = get_global_id(0); i < min(s.entrants, params.staged.stride);
       i += get_global_size(0)) {
    const Box box = load_box(&s, staged.keys[i]);
    staged.bounds[i] = box.bounds;
    staged.labels[i] = box.label;
    row_values[i] = 0;
  }
  clear_grid(open_grid(&s), get_global_id(0), get_global_size(0));
  if (get_global_id(0) == 0) {
    __global uint* own_state = state_of(&job, s.number);
    own_state[STATE_KEPT] = 0;
    vstore4((uint4)(NO_LEVELS), 0, own_state + STATE_LEVELS);
  }
}
