// Needs MAX_BAND: the most rows in a band.
#include "nms/band.cl"
#include "nms/settle.cl"

// Entries from `count` on read as having no rivals.
INLINE uint2 rival_word(__global const uint2* words, uint i, uint count) {
  return i < count ? words[i * GROUP_SIZE] : 0;
}

// One group a segment.
KERNEL void settle_band(JOB_ARGUMENTS, uint first) {
  __local Verdicts verdicts;
  __local uint kept_words[MAX_BAND / 32];
  __local uint used_levels[4];
  __local uint work[GROUP_SIZE];
  const Job job = JOB_FROM_ARGUMENTS;
  const Segment s = open_segment(&job);
  __global uint* own_state = state_of(&job, s.number);
  Band band = open_band(&s, first, GROUP_SIZE);
  if (ITEM < 4) used_levels[ITEM] = own_state[STATE_LEVELS + ITEM];

  uint next_status = ITEM < band.count ? band.status[ITEM] : STATUS_COVERED;
  for (uint start = 0; start < band.count && band.kept.count < params.keep_limit;
       start += GROUP_SIZE) {
    const uint row = start + ITEM;
    const bool covered = next_status >= STATUS_COVERED;
    const uint status = covered ? 0 : next_status;
    next_status = row + GROUP_SIZE < band.count ? band.status[row + GROUP_SIZE] : STATUS_COVERED;
    const Box box = box_at(band.rows, min(row, band.count - 1));

    __global const uint2* words = rivals_of_row(&band, row, GROUP_SIZE);
    Rivals rivals;
#pragma unroll
    for (uint i = 0; i < HELD_WORDS; ++i) rivals.held[i] = rival_word(words, i, own_words(status));
    rivals.more = words + HELD_WORDS * GROUP_SIZE;
    rivals.more_count = sub_sat(own_words(status), (uint)HELD_WORDS);

    // Eight loads at a time, as each waits long.
    uint kept_rivals = 0;
    for (uint at = 0; at < earlier_words(status) && kept_rivals == 0; at += 8) {
#pragma unroll
      for (uint i = 0; i < 8; ++i) {
        const uint2 word =
            rival_word(words + VERDICT_WORDS * GROUP_SIZE, at + i, earlier_words(status));
        kept_rivals |= word.y & kept_words[word.x];
      }
    }
    reset_verdicts(&verdicts);
    sync_local();

    const bool keeps = settle(&verdicts, GROUP_SIZE, &rivals, !covered && kept_rivals == 0);
    if (ITEM < VERDICT_WORDS) kept_words[start / 32 + ITEM] = verdicts.kept[ITEM];
    const uint2 sums = prefix_sum(keeps, work);
    if (keeps) add_kept(&s, &band.kept, used_levels, band.kept.count + sums.x, box);
    count_kept(&params, &band.kept, sums.y);
  }

  sync_all();  // All have read the state before it changes.
  if (ITEM == 0) own_state[STATE_KEPT] = band.kept.count;
  if (ITEM < 4) own_state[STATE_LEVELS + ITEM] = used_levels[ITEM];
}
