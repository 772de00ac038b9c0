// Needs MAX_BAND: the most rows in a band.
#include "nms/band.cl"

#define ROWS GROUP_SIZE
#define MASK_SPACE __global
#include "nms/settle.cl"

// One group a segment.
KERNEL void settle_band(JOB_ARGUMENTS, uint first) {
  __local Verdicts verdicts;
  __local uint kept_words[MAX_BAND / 32];
  __local uint used_levels[4];
  const Job job = JOB_FROM_ARGUMENTS;
  const Segment s = open_segment(&job);
  __global uint* own_state = state_of(&job, s.number);
  Band band = open_band(&s, first, ROWS);
  FOR_EACH_IN_GROUP(i, 4) used_levels[i] = own_state[STATE_LEVELS + i];

  for (uint start = 0; start < band.count && band.kept.count < params.keep_limit; start += ROWS) {
    const uint row = min(start + ITEM, band.count - 1);
    const Box box = box_at(band.rows, row);
    __global const uint* words = mask_of_row(&band, row, ROWS);
    uint covered = band.covered[row];
#pragma unroll 16
    for (uint w = 0; w < start / 32; ++w) covered |= words[w * ROWS] & kept_words[w];
    reset_verdicts(&verdicts);
    sync_local();

    if (settle(&verdicts, words + start / 32 * ROWS, start + ITEM < band.count && covered == 0)) {
      const uint rank = band.kept.count + kept_before(&verdicts, ITEM);
      if (rank < params.keep_limit) add_kept(&s, &band.kept, used_levels, rank, box);
    }
    band.kept.count = min(band.kept.count + kept_before(&verdicts, ROWS), params.keep_limit);
    FOR_EACH_IN_GROUP(w, ROW_WORDS) kept_words[start / 32 + w] = verdicts.kept[w];
    sync_local();
  }

  sync_all();  // All have read the state before it changes.
  if (ITEM == 0) own_state[STATE_KEPT] = band.kept.count;
  FOR_EACH_IN_GROUP(i, 4) own_state[STATE_LEVELS + i] = used_levels[i];
}
