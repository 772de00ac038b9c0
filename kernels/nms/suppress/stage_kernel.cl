#include "nms/suppress/entrant.cl"

// Loads the boxes of the leading candidates once, for kernels that read each many times, and starts
// the segment with nothing kept and an empty grid.
KERNEL void stage_boxes(SEGMENT_ARGUMENTS, StagedParams staged_params, SOURCE_ARGUMENTS) {
  __local uint tally;
  const Job job = JOB_FROM_ARGUMENTS;
  const Source source = SOURCE_FROM_ARGUMENTS(&job);
  const Segment s = SEGMENT_FROM_ARGUMENTS(&job);
  const Boxes staged = open_staged(&s, &staged_params, 0);
  for (uint i = get_global_id(0); i < min(s.entrants, staged_params.boxes.stride);
       i += get_global_size(0)) {
    const Box box = load_box(&s, &source, staged.keys[i]);
    PUT_GEOMETRY(staged, i, box);
    row_values_of(&s, &staged_params)[i] = 0;
  }
  clear_grid(open_grid(&s, 0), get_global_id(0), get_global_size(0));
  const uint least_octave =
      SIZED_CELLS ? 0
                  : sample_octave(&s, &source, &tally, get_group_id(0) == 0 ? OCTAVE_SAMPLES : 0);
  if (get_global_id(0) == 0) {
    s.state[STATE_KEPT] = s.state[STATE_MEMBERS] = 0;
    s.state[STATE_LEAST_OCTAVE] = least_octave;
    vstore4((uint4)(NO_OCTAVES), 0, s.state + STATE_OCTAVES);
  }
}
