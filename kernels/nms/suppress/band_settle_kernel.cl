// Decides a band's rows in rounds: a row is dropped if a rival is kept, and kept if all its rivals
// are dropped. The best open row is always decided, and real inputs take few rounds.
// Needs BAND_STEPS: the most rows in a band for each item, up to 32. Groups have 32 items or more.
#include "group/collectives.cl"
#include "nms/suppress/band.cl"

#define BAND_ROWS (BAND_STEPS * GROUP_SIZE)
#define BAND_WORDS ((BAND_ROWS + 31) / 32)
#define BATCH 8  // Words of rivals that are loaded together, as each load waits long.

// A band that is still open after these rounds has a long chain. Items then look only at their
// best open row, and only when the word that it awaits has been decided.
#define WIDE_ROUNDS 32

typedef struct {
  uint2 settled[BAND_WORDS];  // The kept rows and the dropped ones, before this round.
  uint kept[BAND_WORDS];
  uint dropped[BAND_WORDS];
  ushort open_rows[BAND_ROWS];
  uint last_open_round;
  uint work[SCAN_WORDS];
} Verdicts;

// Makes the latest verdicts those that rows are judged by. It stands between two barriers.
INLINE void publish(__local Verdicts* v) {
  if (ITEM < BAND_WORDS) v->settled[ITEM] = (uint2)(v->kept[ITEM], v->dropped[ITEM]);
}

// Of a word of rivals, those that are kept, and those that are not dropped.
INLINE uint2 standing_rivals(__local const Verdicts* v, uint2 word) {
  const uint2 settled = v->settled[word.x];
  return word.y & (uint2)(settled.x, ~settled.y);
}

INLINE bool stays_open(uint2 standing) {
  return standing.x == 0 && standing.y != 0;
}

// The standing rivals of a batch of words. The row `awaits` a word that has some, if there is one.
INLINE uint2 standing_in_batch(const Band* band, __local const Verdicts* v, uint row, uint first,
                               uint count, uint2* awaits) {
  uint2 words[BATCH];
#pragma unroll
  for (uint i = 0; i < BATCH; ++i) {
    words[i] = first + i < count ? rival_word(band, row, first)[32 * i] : 0;
  }
  uint2 standing = 0;
#pragma unroll
  for (uint i = 0; i < BATCH; ++i) {
    const uint2 own = standing_rivals(v, words[i]);
    if (own.y != 0) *awaits = words[i];
    standing |= own;
  }
  return standing;
}

// Decides the rows before `end` that are covered or have no rival, and then those that have such a
// kept row among their first rivals. That leaves few.
INLINE void settle_easy_rows(const Band* band, __local Verdicts* v, uint end) {
  if (ITEM < BAND_WORDS) v->kept[ITEM] = v->dropped[ITEM] = 0;
  uint statuses[BAND_STEPS];
#pragma unroll
  for (uint step = 0; step < BAND_STEPS; ++step) {
    const uint row = step * GROUP_SIZE + ITEM;
    statuses[step] = row < end ? band->status[row] : STATUS_COVERED;
  }
  sync_local();
#pragma unroll
  for (uint step = 0; step < BAND_STEPS; ++step) {
    update_flags(v->kept, step * GROUP_SIZE, statuses[step] == 0, false);
    update_flags(v->dropped, step * GROUP_SIZE, statuses[step] >= STATUS_COVERED, false);
  }
  sync_local();
  publish(v);
  sync_local();
#pragma unroll 1
  for (uint first = 0; first < end; first += GROUP_SIZE) {
    const uint row = first + ITEM;
    const uint status = row < end ? band->status[row] : STATUS_COVERED;
    const bool covered = status >= STATUS_COVERED;
    uint2 awaits;
    const bool dropped =
        covered || (status != 0 && standing_in_batch(band, v, row, 0, status, &awaits).x != 0);
    update_flags(v->dropped, first, dropped, covered);
  }
  sync_local();
}

// Lists the open rows in order, and returns how many there are.
INLINE uint list_open_rows(__local Verdicts* v) {
  const uint open = ITEM < BAND_WORDS ? ~(v->kept[ITEM] | v->dropped[ITEM]) : 0;
  const uint2 sums = prefix_sum(popcount(open), v->work);
  uint at = sums.x + popcount(open);
  FOR_EACH_BIT(bit, open) v->open_rows[--at] = 32 * ITEM + bit;
  return sums.y;
}

INLINE void settle_open_rows(const Band* band, __local Verdicts* v) {
  if (ITEM == 0) v->last_open_round = 0;
  // A bit for each of the item's places in the list.
  uint open = bits_before(ceil_div(excess(list_open_rows(v), ITEM), GROUP_SIZE), 0);
  uint2 awaits = 0;
  uint round = 0;
  bool any_open;
  do {
    ++round;
    if (open != 0) v->last_open_round = round;
    sync_local();
    any_open = v->last_open_round == round;
    publish(v);
    sync_local();
    const bool is_wide = round <= WIDE_ROUNDS;
    const uint2 awaited = is_wide ? 0 : standing_rivals(v, awaits);
    // The best row comes last, and so leaves `awaits` as its own or as 0.
    FOR_EACH_BIT(step, is_wide ? open : stays_open(awaited) ? 0 : open & -open) {
      const uint row = v->open_rows[step * GROUP_SIZE + ITEM];
      const uint count = band->status[row];
      uint2 standing = awaited;
      for (uint first = 0; first < count && standing.x == 0; first += BATCH) {
        standing |= standing_in_batch(band, v, row, first, count, &awaits);
      }
      if (stays_open(standing)) continue;
      local_xor(standing.x == 0 ? &v->kept[row / 32] : &v->dropped[row / 32], 1u << row % 32);
      open ^= 1u << step;
      awaits = 0;
    }
  } while (any_open);
}

// Each group adds the kept boxes among its own GROUP_SIZE rows. To wait for no other, it decides
// the rows before those as well.
KERNEL void settle_band(BAND_ARGUMENTS) {
  __local Verdicts verdicts;
  __local uint used_octaves[4];
  const Job job = JOB_FROM_ARGUMENTS;
  const Segment s = SEGMENT_FROM_ARGUMENTS(&job);
  const Band band = open_band(&s, &staged_params, &band_params, s.state[STATE_KEPT_BEFORE]);
  const uint begin = get_group_id(0) * GROUP_SIZE;
  const uint end = begin < band.count ? min(begin + GROUP_SIZE, band.count) : 0;
  FOR_EACH_IN_GROUP(i, 4) used_octaves[i] = NO_OCTAVES;
  Box box = no_box();
  if (begin + ITEM < end) box = box_at(band.rows, begin + ITEM);

  settle_easy_rows(&band, &verdicts, end);
  settle_open_rows(&band, &verdicts);

  const uint earlier = ITEM < begin / 32 ? popcount(verdicts.kept[ITEM]) : 0;
  const uint before = band.kept.count + prefix_sum(earlier, verdicts.work).y;
  __local const uint* flags = verdicts.kept + begin / 32;
  const uint2 counts = count_flags(flags);
  if (is_flagged(flags, ITEM)) add_kept(&s, &band.kept, used_octaves, before + counts.x, box);
  sync_local();
  FOR_EACH_IN_GROUP(i, 4) atomic_min(&s.state[STATE_OCTAVES + i], used_octaves[i]);
  if (ITEM == 0 && end != 0 && end == band.count) {
    s.state[STATE_KEPT] = min(before + counts.y, s.p->keep_limit);
  }
}
