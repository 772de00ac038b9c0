// Greedy suppression among the rows on a tray. A row's rivals are the better rows that would
// suppress it. Needs TRAY, at most GROUP_SIZE unless that is below 32.
#include "group/collectives.cl"
#include "nms/suppress/tray.cl"

// Room for the near pairs of an ordinary tray.
#define QUEUE (7 * TRAY)

typedef struct {
  uint queries[TRAY];                     // Of the rows.
  uint rivals[TRIANGLE(TRAY_WORDS)][32];  // By word of rows, then word of columns, then row.
  uint pairs[QUEUE];                      // A row in the upper half, a column in the lower.
  uint pair_count;

  // Rounds take turns with these, and so need only one barrier each.
  uint kept[2][FLAG_WORDS] __attribute__((aligned(16)));
  uint last_change[2];
} SettleMemory;

// Rows have very different numbers of near boxes, so they queue those pairs for all items to test.
// What the queue cannot hold, they test by themselves.
INLINE void queue_pairs(const Metric* metric, __local const Tray* tray, __local SettleMemory* m,
                        uint words, float threshold) {
  FOR_EACH_IN_GROUP(i, TRIANGLE(words) * 32) {
    // Inverts TRIANGLE. The result lies far enough from whole numbers for half_sqrt's error.
    const uint row_word = (uint)(half_sqrt((float)(i / 32 * 2 + 1)) - 0.5f);
    const uint word = i / 32 - TRIANGLE(row_word);
    const uint row = row_word * 32 + i % 32;
    const TrayProbe probe = {tray_box(tray, row), m->queries[row], threshold};
    const uint better = word < row_word ? UINT_MAX : (1u << i % 32) - 1;
    uint near = near_on_tray(tray, probe, word) & (is_empty(probe.box) ? 0 : better);
    if (near != 0) {
      const uint first = local_add(&m->pair_count, popcount(near));
      const uint end = min(first + popcount(near), (uint)QUEUE);
#pragma unroll 1
      for (uint at = first; at < end; ++at) m->pairs[at] = row << 16 | 32 * word | take_bit(&near);
    }
    m->rivals[i / 32][i % 32] = suppressors_among(metric, tray, probe, word, near);
  }
}

INLINE __local uint* rivals_of(__local SettleMemory* m, uint row, uint word) {
  return &m->rivals[TRIANGLE(row / 32) + word][row % 32];
}

INLINE void test_pairs(const Metric* metric, __local const Tray* tray, __local SettleMemory* m,
                       float threshold) {
  const uint count = min(m->pair_count, (uint)QUEUE);
  FOR_EACH_IN_GROUP(i, count) {
    const uint row = m->pairs[i] >> 16;
    const uint column = m->pairs[i] & 0xFFFF;
    if (matches(metric, tray_box(tray, column), tray_box(tray, row), threshold)) {
      local_xor(rivals_of(m, row, column / 32), 1u << column % 32);
    }
  }
}

// Each round keeps the rows that have no rival among those that the last round kept. That gets at
// least one more row right for good, and only the greedy result repeats. Real inputs take few
// rounds.
INLINE bool run_rounds(__local SettleMemory* m, uint rows) {
  uint rivals[TRAY_WORDS];
  uint any_rival = 0;
  if (ITEM < rows) {
#pragma unroll
    for (uint word = 0; word < TRAY_WORDS; ++word) {
      rivals[word] = word <= ITEM / 32 ? *rivals_of(m, ITEM, word) : 0;
      any_rival |= rivals[word];
    }
  }
  bool keeps = ITEM < rows && any_rival == 0;
  bool changed = true;
  uint history = 0;  // A bit for what this row said in each of the last rounds.
  uint round = 0;
  bool any_changed;
  do {
    const uint turn = ++round % 2;
    history = history << 1 | keeps;
    // Whole words of items skip this together.
    if (ITEM / 32 * 32 < rows) update_flags(m->kept[turn], 0, keeps, history >> 2 & 1);
    if (changed) m->last_change[turn] = round;
    sync_local();
    any_changed = m->last_change[turn] == round;
    if (any_changed && any_rival != 0) {
      uint kept_rivals = 0;
#pragma unroll
      for (uint word = 0; word < TRAY_WORDS; ++word)
        kept_rivals |= rivals[word] & m->kept[turn][word];
      keeps = kept_rivals == 0;
    }
    changed = keeps != (history & 1);
  } while (any_changed);
  return keeps;
}

// Starts from a tray and queries that have just been filled, to whole words. Returns whether the
// row of this item's number is kept, and leaves the flags of all that are in `m->kept[0]`.
INLINE bool settle_tray(const Metric* metric, __local Tray* tray, __local SettleMemory* m,
                        uint rows, float threshold) {
  FOR_EACH_IN_GROUP(i, FLAG_WORDS) m->kept[0][i] = m->kept[1][i] = 0;
  if (ITEM == 0) m->pair_count = m->last_change[0] = m->last_change[1] = 0;
  tabulate(&tray->screen, ceil_div(rows, 32));
  queue_pairs(metric, tray, m, ceil_div(rows, 32), threshold);
  sync_local();
  test_pairs(metric, tray, m, threshold);
  sync_local();
  return run_rounds(m, rows);
}

// Once the tray is settled: the first of a row's rivals that is kept, or NO_ROW.
INLINE uint first_kept_rival(__local SettleMemory* m, uint row) {
#pragma unroll 1
  for (uint word = 0; word <= row / 32; ++word) {
    uint kept = *rivals_of(m, row, word) & m->kept[0][word];
    if (kept != 0) return 32 * word + take_lowest_bit(&kept);
  }
  return NO_ROW;
}
