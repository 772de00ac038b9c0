#include "nms/order/sort_parallel.cl"
#include "nms/suppress/entrant.cl"

INLINE void stage_box(const Segment* s, const StagedParams* p, uint row, Box box) {
  const Boxes staged = open_staged(s, p, 0);
  PUT_GEOMETRY(staged, row, box);
  row_values_of(s, p)[row] = 0;
}

// Loads the boxes of the leading candidates once, for kernels that read each many times, and starts
// the segment with nothing kept and an empty grid. To save a launch it also does the last pass of
// their sort, unless that has no fan.
KERNEL void stage_boxes(SEGMENT_ARGUMENTS, StagedParams staged_params, JoinParams join,
                        SOURCE_ARGUMENTS) {
  __local uint tally;
  __local uint counts[GROUP_SIZE];
  const Job job = JOB_FROM_ARGUMENTS;
  const Source source = SOURCE_FROM_ARGUMENTS(&job);
  const Segment s = SEGMENT_FROM_ARGUMENTS(&job);
  FETCH_EARLY(list_keys(&job, join.lists, s.number),
              (uint)get_group_id(0) * keys_of(join) + (ITEM & (keys_of(join) - 1)),
              join.lists.stride);
  const uint rows = min(s.entrants, staged_params.boxes.stride);
  for (uint row = get_global_id(0); row < (join.fan == 0 ? rows : 0); row += get_global_size(0)) {
    stage_box(&s, &staged_params, row, load_box(&s, &source, candidates_of(&job, s.number)[row]));
  }
  const SortPass pass = make_pass(&job, join.lists, join.spare);
  FOR_EACH_STRETCH(begin, 0, SERIAL_DEVICE || join.fan == 0 ? 0 : pass.length, keys_of(join)) {
    const ulong key = own_key(&pass, begin, keys_of(join));
    // One lane loads the box while the others search.
    Box box = no_box();
    if (is_last_lane(keys_of(join))) box = load_box(&s, &source, key);
    const uint row = join_key(&pass, counts, begin, key, join);
    if (row < rows) stage_box(&s, &staged_params, row, box);
  }
  clear_grid(open_grid(&s, 0), get_global_id(0), get_global_size(0));
  const uint least_octave =
      SIZED_CELLS ? 0
                  : sample_octave(&s, &source, &tally, get_group_id(0) == 0 ? OCTAVE_SAMPLES : 0);
  if (get_global_id(0) == 0) {
    s.state[STATE_KEPT] = s.state[STATE_KEPT_BEFORE] = s.state[STATE_MEMBERS] = 0;
    s.state[STATE_LEAST_OCTAVE] = least_octave;
    vstore4((uint4)(NO_OCTAVES), 0, s.state + STATE_OCTAVES);
  }
}
