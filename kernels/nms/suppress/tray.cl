// Up to TRAY boxes in local memory, for a group's items to test theirs against.
#include "nms/suppress/screen.cl"
#include "nms/suppress/segment.cl"

typedef struct {
  float4 bounds[TRAY];
  int labels[TRAY];
  float4 shapes[SHAPES ? TRAY : 1];
  float twists[SHAPES ? TRAY : 1];
  ulong keys[TRAY];
  Screen screen;
} Tray;

INLINE Box tray_box(__local const Tray* tray, uint row) {
  const Box box = {tray->keys[row], GEOMETRY_AT(*tray, row)};
  return box;
}

INLINE void put_on_tray(__local Tray* tray, Ruler ruler, uint row, Box box) {
  tray->keys[row] = box.key;
  PUT_GEOMETRY(*tray, row, box);
  mark_row(&tray->screen, row, edge_bins(ruler, box.bounds),
           is_empty(box) ? NO_LABEL_BIN : (uint)box.label % SCREEN_BINS);
}

INLINE void leave_empty(__local Tray* tray, uint row) {
  const Box none = no_box();
  tray->keys[row] = none.key;
  PUT_GEOMETRY(*tray, row, none);
  mark_row(&tray->screen, row, 0, NO_LABEL_BIN);
}

// Takes `count` boxes from `first` on, and ends with a barrier.
INLINE void fill_tray(__local Tray* tray, Ruler ruler, Boxes boxes, uint first, uint count) {
  const uint words = ceil_div(count, 32);
  FOR_EACH_IN_GROUP(i, 32 * words) {
    Box box = no_box();
    if (i < count) box = box_at(boxes, first + i);
    put_on_tray(tray, ruler, i, box);
  }
  tabulate(&tray->screen, words);
}

// A box, prepared for finding its matches on a tray.
typedef struct {
  Box box;
  uint query;
  float threshold;
} TrayProbe;

// Of the boxes of one word, those that the screen does not rule out.
INLINE uint near_on_tray(__local const Tray* tray, TrayProbe probe, uint word) {
  return screened_bits(&tray->screen, probe.query, probe.box.label, word);
}

// Words that are screened without a branch between them, so that their look-ups overlap.
#define WORDS_AT_ONCE 5

// A bit for each word that has a near box among the tray's first `count`.
INLINE uint near_words(__local const Tray* tray, TrayProbe probe, uint count) {
  uint words = 0;
#pragma unroll
  for (uint first = 0; first < TRAY_WORDS; first += WORDS_AT_ONCE) {
    if (32 * first >= count) break;
#pragma unroll
    for (uint word = first; word < first + WORDS_AT_ONCE && word < TRAY_WORDS; ++word) {
      words |= near_on_tray(tray, probe, word) != 0 ? 1u << word : 0;
    }
  }
  return words & bits_before(ceil_div(count, 32), 0);  // The table's other words are stale.
}

// Of some near boxes of one word, those that suppress a probe that is not empty.
INLINE uint suppressors_among(const Metric* metric, __local const Tray* tray, TrayProbe probe,
                              uint word, uint bits) {
  FOR_EACH_BIT(i, bits) {
    const bool does = matches(metric, tray_box(tray, 32 * word + i), probe.box, probe.threshold);
    bits ^= does ? 0 : 1u << i;
  }
  return bits;
}

#define NO_ROW UINT_MAX

// A row of the tray's `count` that suppresses the probe, the first such if it `wants_first`, or
// NO_ROW. Each item moves on to its next word by itself, so items that run in step take only as
// many turns as the busiest needs.
INLINE uint cover_on_tray(const Metric* metric, __local const Tray* tray, TrayProbe probe,
                          uint count, bool wants_first) {
  if (is_empty(probe.box)) return NO_ROW;
  uint words = near_words(tray, probe, count);
  uint word = 0;
  uint bits = 0;
  while ((words | bits) != 0) {
    if (bits == 0) {
      word = wants_first ? take_lowest_bit(&words) : take_bit(&words);
      bits = near_on_tray(tray, probe, word);
    }
    const uint row = 32 * word + (wants_first ? take_lowest_bit(&bits) : take_bit(&bits));
    if (matches(metric, tray_box(tray, row), probe.box, probe.threshold)) return row;
  }
  return NO_ROW;
}
