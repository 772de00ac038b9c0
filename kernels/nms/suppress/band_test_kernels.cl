// The launches that come before a band is settled.
#define TRAY BAND_COLUMNS
#include "nms/suppress/band_pairs.cl"

// For the first band. Groups along dimension 0: tasks.
KERNEL void pair_band(BAND_ARGUMENTS) {
  __local PairMemory memory;
  if (is_idle(band_params.rows, band_params.width, get_group_id(0))) return;
  const Job job = JOB_FROM_ARGUMENTS;
  const Segment s = SEGMENT_FROM_ARGUMENTS(&job);
  const Band band = open_band(&s, &staged_params, &band_params, 0);
  test_pairs_of_band(&s, &band, &memory, band_params.rows, band_params.width, get_group_id(0));
}

// For the others: marks the rows that a kept box covers. Groups along dimension 0: rows, then the
// BAND_LANES lanes of their search.
KERNEL void cover_band(BAND_ARGUMENTS) {
  const Job job = JOB_FROM_ARGUMENTS;
  const Segment s = SEGMENT_FROM_ARGUMENTS(&job);
  const Band band = open_band(&s, &staged_params, &band_params, s.state[STATE_KEPT]);
  const uint row_groups = ceil_div(band_params.rows, GROUP_SIZE);
  const uint row = (uint)get_group_id(0) % row_groups * GROUP_SIZE + ITEM;
  // These loads need not wait for the count.
  const Box box = box_at(band.rows, min(row, band.room - 1));
  const uint4 used_octaves = vload4(0, s.state + STATE_OCTAVES);
  if (get_global_id(0) == 0) s.state[STATE_KEPT_BEFORE] = band.kept.count;
  if (row < band.count && find_cover(&s, &band.kept, used_octaves, box,
                                     (uint)get_group_id(0) / row_groups, BAND_LANES) != NO_BOX) {
    atomic_or(&band.status[row], STATUS_COVERED);
  }
}
