// Greedy NMS by the whole device, a band of sorted candidates at a time. One launch tests the band
// against the kept boxes and against itself, and the next settles it. The work is linear in the
// candidates, and the memory for rivals has a fixed size.
#include "nms/kept.cl"

// A row's status starts at 0 and counts its words of rivals. This bit says that a kept box covers
// it.
#define STATUS_COVERED 0x80000000u

typedef struct {
  Boxes rows;
  uint count;  // 0 once the segment is finished.
  __global uint* status;
  __global uint2* rivals;
  Kept kept;
} Band;

INLINE Band open_band(const Segment* s, uint first, uint kept_count) {
  const Params* p = s->job->p;
  const Boxes staged = open_staged(s);
  const Band band = {{staged.keys + first, staged.bounds + first, staged.labels + first},
                     kept_count < p->keep_limit ? min(excess(s->entrants, first), p->band_rows) : 0,
                     SCRATCH(uint, s->job, p->row_values, s->number, p->staged.stride) + first,
                     SCRATCH(uint2, s->job, p->band_rivals, s->number, rival_words(p->band_rows)),
                     open_kept(s, kept_count)};
  return band;
}

// A row lists only its words that are not 0, in any order: x is the word's number and y its bits.
INLINE __global uint2* rival_word(const Band* band, uint row, uint entry) {
  return band->rivals + (rival_words(row / 32 * 32) + row % 32) + (size_t)entry * 32;
}
