// Needs BLOCK: the group size of settle_band.
#include "nms/band.cl"

// Along dimension 0, items cover 32 rows in BAND_PARTS parts, then the next 32 rows. They do so
// first against the kept boxes, then once for each block of columns.
KERNEL void test_band(JOB_ARGUMENTS, uint first) {
  const Job job = JOB_FROM_ARGUMENTS;
  const Segment s = open_segment(&job);
  const Band band = open_band(&s, first, BLOCK);
  const uint item = (uint)get_global_id(0) % (params.band_rows * BAND_PARTS);
  const uint task = (uint)get_global_id(0) / (params.band_rows * BAND_PARTS);
  const uint row = item / (32 * BAND_PARTS) * 32 + item % 32;
  const uint part = item / 32 % BAND_PARTS;
  if (row >= band.count || task > row / BLOCK + 1) return;

  const Probe probe =
      make_probe(&s, box_at(band.rows, row), strict_threshold(&params, params.iou_threshold));
  if (task == 0) {
    const uint4 used_levels = vload4(0, state_of(&job, s.number) + STATE_LEVELS);
    if (is_covered(&s, &band.kept, used_levels, &probe, part, BAND_PARTS)) {
      atomic_or(&band.status[row], STATUS_COVERED);
    }
    return;
  }
  __global uint2* words = rivals_of_row(&band, row, BLOCK);
  const uint end = min(task * (BLOCK / 32), row / 32 + 1);
  for (uint w = (task - 1) * (BLOCK / 32) + part; w < end; w += BAND_PARTS) {
    uint bits = near_bits(&probe, band.rows, 32 * w, band.count) & bits_before(row, 32 * w);
    FOR_EACH_BIT(i, bits) {
      if (!suppresses(&s, &probe, box_at(band.rows, 32 * w + i))) bits ^= 1u << i;
    }
    if (bits == 0) continue;
    const bool is_own = task - 1 == row / BLOCK;
    const uint status = atomic_add(&band.status[row], is_own ? STATUS_OWN : STATUS_EARLIER);
    const uint entry = is_own ? own_words(status) : BLOCK / 32 + earlier_words(status);
    words[entry * BLOCK] = (uint2)(is_own ? w % (BLOCK / 32) : w, bits);
  }
}
