// Needs BLOCK: the group size of settle_band.
#include "nms/band.cl"

#define TILE BAND_COLUMNS
#include "nms/tile.cl"

INLINE void list_rivals(const Band* band, uint row, uint word, uint bits) {
  const bool is_own = word * 32 / BLOCK == row / BLOCK;
  const uint status = atomic_add(&band->status[row], is_own ? STATUS_OWN : STATUS_EARLIER);
  const uint entry = is_own ? own_words(status) : BLOCK / 32 + earlier_words(status);
  rivals_of_row(band, row, BLOCK)[entry * BLOCK] =
      (uint2)(is_own ? word % (BLOCK / 32) : word, bits);
}

// A group has a row for each item, and a task: one of the BAND_PARTS parts of the search among the
// kept boxes or, after those, a tile of columns. Groups along dimension 0: rows, then tasks.
KERNEL void test_band(JOB_ARGUMENTS, uint first) {
  __local Tile columns;
  const uint row_groups = ceil_div(params.band_rows, GROUP_SIZE);
  const uint first_row = (uint)get_group_id(0) % row_groups * GROUP_SIZE;
  const uint task = (uint)get_group_id(0) / row_groups;
  if (task < BAND_PARTS ? first == 0 : (task - BAND_PARTS) * TILE >= first_row + GROUP_SIZE) return;

  const Job job = JOB_FROM_ARGUMENTS;
  const Segment s = open_segment(&job);
  const Band band = open_band(&s, first, BLOCK);
  const uint row = first_row + ITEM;
  const uint end = first_row < band.count ? min(first_row + GROUP_SIZE, band.count) : 0;
  const uint first_column = task < BAND_PARTS ? end : (task - BAND_PARTS) * TILE;
  const uint column_count = min(sub_sat(end, first_column), (uint)TILE);

  const bool has_work = row < end && (task < BAND_PARTS || first_column < row);
  Box box = no_box();
  if (has_work) box = box_at(band.rows, row);
  FOR_EACH_IN_GROUP(i, column_count) put_in_tile(&columns, i, box_at(band.rows, first_column + i));
  sync_local();
  if (!has_work) return;

  const Probe probe = make_probe(&s, box, strict_threshold(&params, params.iou_threshold));
  if (task < BAND_PARTS) {
    const uint4 used_levels = vload4(0, state_of(&job, s.number) + STATE_LEVELS);
    if (is_covered(&s, &band.kept, used_levels, &probe, task, BAND_PARTS)) {
      atomic_or(&band.status[row], STATUS_COVERED);
    }
    return;
  }
#pragma unroll 1
  for (uint at = 0; at < column_count && first_column + at < row; at += 32) {
    const uint bits = suppressors_in_tile(&s, &probe, &columns, at, column_count,
                                          bits_before(row, first_column + at));
    if (bits != 0) list_rivals(&band, row, (first_column + at) / 32, bits);
  }
}
