// Decides a band's rows in rounds: a row is dropped if a rival is kept, and kept if all its rivals
// are dropped. The best open row is always decided, and real inputs take few rounds.
// Needs BAND_STEPS: the most rows in a band for each item, a power of two up to 32. Groups have 32
// items or more.
// Needs TRAY for band_pairs.cl.
#include "group/collectives.cl"
#include "nms/suppress/band_pairs.cl"

#define BAND_ROWS (BAND_STEPS * GROUP_SIZE)
#define BAND_WORDS ((BAND_ROWS + 31) / 32)
#define BATCH 8  // Words of rivals that are loaded together, as each load waits long.

// A band with a long chain is finished in order. It shows by being open still after MOST_ROUNDS, or
// sooner if its first rounds decide less than one in LEAST_PROGRESS of the open rows.
#define MOST_ROUNDS 24
#define TRIAL_ROUNDS 3
#define LEAST_PROGRESS 32

typedef struct {
  uint2 settled[BAND_WORDS];  // The kept rows and the dropped ones, before this round.
  uint kept[BAND_WORDS];
  uint dropped[BAND_WORDS];
  ushort open_rows[BAND_ROWS];
  uint last_open_round;
  uint decided_in_trial;
  uint inner_rivals[32] __attribute__((aligned(16)));  // Of one word's rows, within that word.
  uint work[SCAN_WORDS];
} BandMemory;

// Makes the latest verdicts those that rows are judged by. It stands between two barriers.
INLINE void publish(__local BandMemory* v) {
  if (ITEM < BAND_WORDS) v->settled[ITEM] = (uint2)(v->kept[ITEM], v->dropped[ITEM]);
}

// Of a word of rivals, those that are kept, and those that are not dropped.
INLINE uint2 standing_rivals(__local const BandMemory* v, uint2 word) {
  const uint2 settled = v->settled[word.x];
  return word.y & (uint2)(settled.x, ~settled.y);
}

INLINE bool stays_open(uint2 standing) {
  return standing.x == 0 && standing.y != 0;
}

INLINE uint2 standing_in_batch(const Band* band, __local const BandMemory* v, uint row, uint first,
                               uint count) {
  uint2 words[BATCH];
#pragma unroll
  for (uint i = 0; i < BATCH; ++i) {
    words[i] = first + i < count ? rival_word(band, row, first)[32 * i] : 0;
  }
  uint2 standing = 0;
#pragma unroll
  for (uint i = 0; i < BATCH; ++i) standing |= standing_rivals(v, words[i]);
  return standing;
}

// Decides the rows before `end` that are covered or have no rival. Each item takes neighbouring
// rows, whose flags share a word.
INLINE void settle_lone_rows(const Band* band, __local BandMemory* v, uint end) {
  if (ITEM < BAND_WORDS) v->kept[ITEM] = v->dropped[ITEM] = 0;
  uint2 flags = 0;
#pragma unroll
  for (uint step = 0; step < BAND_STEPS; ++step) {
    const uint row = ITEM * BAND_STEPS + step;
    const uint status = row < end ? band->status[row] : STATUS_COVERED;
    flags |= (uint2)(status == 0 ? 1 : 0, status / STATUS_COVERED) << row % 32;
  }
  sync_local();
  local_xor(&v->kept[ITEM * BAND_STEPS / 32], flags.x);
  local_xor(&v->dropped[ITEM * BAND_STEPS / 32], flags.y);
  sync_local();
}

// Drops the rows before `end` that have a kept row among their first rivals. In the first band,
// where no row is covered, that leaves few.
INLINE void drop_easy_rows(const Band* band, __local BandMemory* v, uint end) {
  // CPU compilers take long over barriers that may be skipped.
  if (!CPU_DEVICE && end == 0) return;
  publish(v);
  sync_local();
#pragma unroll 1
  for (uint first = 0; first < end; first += GROUP_SIZE) {
    const uint row = first + ITEM;
    const uint status = row < end ? band->status[row] : STATUS_COVERED;
    const bool covered = status >= STATUS_COVERED;
    const bool dropped =
        covered || (status != 0 && standing_in_batch(band, v, row, 0, status).x != 0);
    update_flags(v->dropped, first, dropped, covered);
  }
  sync_local();
}

// Lists the open rows in order, and returns how many there are.
INLINE uint list_open_rows(__local BandMemory* v) {
  const uint open = ITEM < BAND_WORDS ? ~(v->kept[ITEM] | v->dropped[ITEM]) : 0;
  const uint2 sums = prefix_sum(popcount(open), v->work);
  uint at = sums.x + popcount(open);
  FOR_EACH_BIT(bit, open) v->open_rows[--at] = 32 * ITEM + bit;
  return sums.y;
}

// Returns whether rows may still be open.
INLINE bool settle_in_rounds(const Band* band, __local BandMemory* v) {
  if (ITEM == 0) v->last_open_round = v->decided_in_trial = 0;
  if (ITEM < 32) v->inner_rivals[ITEM] = 0;
  const uint listed = list_open_rows(v);
  const uint steps = ceil_div(excess(listed, ITEM), GROUP_SIZE);
  uint open = bits_before(steps, 0);  // A bit for each of the item's places in the list.
  uint round = 0;
  bool any_open;
  bool goes_on;
  do {
    ++round;
    if (open != 0) v->last_open_round = round;
    const bool ends_trial = round == TRIAL_ROUNDS + 1;
    if (ends_trial) local_add(&v->decided_in_trial, steps - popcount(open));
    sync_local();
    any_open = v->last_open_round == round;
    goes_on = any_open & (round < MOST_ROUNDS) &
              !(ends_trial & (v->decided_in_trial < listed / LEAST_PROGRESS));
    publish(v);
    sync_local();
    FOR_EACH_BIT(step, goes_on ? open : 0) {
      const uint row = v->open_rows[step * GROUP_SIZE + ITEM];
      const uint count = band->status[row];
      uint2 standing = 0;
      for (uint first = 0; first < count && standing.x == 0; first += BATCH) {
        standing |= standing_in_batch(band, v, row, first, count);
      }
      if (stays_open(standing)) continue;
      local_xor(standing.x == 0 ? &v->kept[row / 32] : &v->dropped[row / 32], 1u << row % 32);
      open ^= 1u << step;
    }
  } while (goes_on);
  return any_open;
}

// Decides the open rows of a word once all before it are decided. The group reads their rivals,
// and then one item goes through them.
INLINE void settle_word(const Band* band, __local BandMemory* v, uint word, uint open) {
  const uint row = 32 * word + ITEM % 32;
  const uint count = open >> ITEM % 32 & 1 ? band->status[row] : 0;
#pragma unroll 1
  for (uint entry = ITEM / 32; entry < count; entry += GROUP_SIZE / 32) {
    const uint2 rivals = *rival_word(band, row, entry);
    if (rivals.x == word) v->inner_rivals[ITEM % 32] = rivals.y;
    if (rivals.y & v->kept[rivals.x]) atomic_or(&v->dropped[word], 1u << ITEM % 32);
  }
  sync_local();
  if (ITEM == 0) {
    uint kept = v->kept[word] | (open & ~v->dropped[word]);
#pragma unroll
    for (uint i = 0; i < 32; ++i) {
      // Rivals are the bits below i, so subtracting 1 sets bit i only if none of them is kept.
      kept &= ((v->inner_rivals[i] & kept) - 1) | ~(1u << i);
      v->inner_rivals[i] = 0;
    }
    v->kept[word] = kept;
  }
  sync_local();
}

// Of the first `words` words.
INLINE uint next_open_word(__local const BandMemory* v, uint word, uint words) {
  while (word < words && (v->settled[word].x | v->settled[word].y) == UINT_MAX) ++word;
  return word;
}

INLINE void settle_in_order(const Band* band, __local BandMemory* v, uint words) {
  // CPU compilers take long over barriers that may be skipped.
  if (!CPU_DEVICE && words == 0) return;
  uint word = 0;
  do {
    // After the barriers, this search makes PoCL 6's compiler abort.
    const uint next = next_open_word(v, word + 1, words);
    settle_word(band, v, word, ~(v->settled[word].x | v->settled[word].y));
    word = next;
  } while (word < words);
}

// Each of the first groups adds the kept boxes among its own GROUP_SIZE rows. To wait for no other,
// it decides the rows before those as well. Any further groups are the tasks of the next band.
KERNEL void settle_band(BAND_ARGUMENTS) {
  __local union {
    BandMemory verdicts;
    PairMemory pairs;
  } memory;
  __local uint used_octaves[4];
  __local BandMemory* verdicts = &memory.verdicts;
  const uint settlers = ceil_div(band_params.rows, GROUP_SIZE);
  const bool settles = get_group_id(0) < settlers;
  const uint task = get_group_id(0) - settlers;
  if (!settles && is_idle(band_params.rows, band_params.width, task)) return;
  BandParams p = band_params;
  if (!settles) p.first += p.rows;
  if (!settles) p.rivals = p.next_rivals;
  const Job job = JOB_FROM_ARGUMENTS;
  const Segment s = SEGMENT_FROM_ARGUMENTS(&job);
  const Band band = open_band(&s, &staged_params, &p, s.state[STATE_KEPT_BEFORE]);
  if (settles) FETCH_EARLY(band.status, ITEM * BAND_STEPS, band.room);
  // CPU compilers take long over barriers that may be skipped.
  if (CPU_DEVICE || !settles) {
    test_pairs_of_band(&s, &band, &memory.pairs, p.rows, p.width, settles ? NO_TASK : task);
    if (!CPU_DEVICE) return;
    sync_local();  // All have read the tray.
  }

  const uint begin = settles ? get_group_id(0) * GROUP_SIZE : 0;
  const uint end = settles && begin < band.count ? min(begin + GROUP_SIZE, band.count) : 0;
  FOR_EACH_IN_GROUP(i, 4) used_octaves[i] = NO_OCTAVES;
  Box box = no_box();
  if (begin + ITEM < end) box = box_at(band.rows, begin + ITEM);

  settle_lone_rows(&band, verdicts, end);
  drop_easy_rows(&band, verdicts, p.first == 0 ? end : 0);
  const bool is_open = settle_in_rounds(&band, verdicts);
  settle_in_order(&band, verdicts, is_open ? ceil_div(end, 32) : 0);

  const uint earlier = ITEM < begin / 32 ? popcount(verdicts->kept[ITEM]) : 0;
  const uint before = band.kept.count + prefix_sum(earlier, verdicts->work).y;
  __local const uint* flags = verdicts->kept + begin / 32;
  const uint2 counts = count_flags(flags);
  if (is_flagged(flags, ITEM)) {
    if (p.is_final) {
      add_kept_key(&s, &band.kept, before + counts.x, box.key);
    } else {
      add_kept(&s, &band.kept, used_octaves, before + counts.x, box);
    }
  }
  sync_local();
  FOR_EACH_IN_GROUP(i, p.is_final ? 0 : 4) atomic_min(&s.state[STATE_OCTAVES + i], used_octaves[i]);
  if (ITEM == 0 && end != 0 && end == band.count) {
    s.state[STATE_KEPT] = min(before + counts.y, s.p->keep_limit);
  }
}
