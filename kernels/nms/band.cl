// Greedy NMS by the whole device, a band of sorted candidates at a time. One launch tests the band
// against the kept boxes and against itself; in the next, one group settles it block by block. The
// work is linear in the candidates, and the memory for rivals has a fixed size.
#include "nms/kept.cl"

// A row's status starts at 0. It counts the row's words of rivals in earlier blocks and in its own.
#define STATUS_EARLIER 1u
#define STATUS_OWN 0x10000u
#define STATUS_COVERED 0x80000000u

INLINE uint earlier_words(uint status) {
  return status & 0xFFFF;
}

INLINE uint own_words(uint status) {
  return status >> 16 & 0xFF;
}

typedef struct {
  Boxes rows;
  uint count;  // 0 once the segment is finished.
  __global uint* status;
  __global uint2* rivals;
  Kept kept;
} Band;

// The words of rivals that the rows of `blocks` blocks can have: a lower triangle.
INLINE uint triangle_words(uint blocks, uint block) {
  return blocks * (blocks + 1) / 2 * (block * block / 32);
}

// `block` is the rows that settle together.
INLINE Band open_band(const Segment* s, uint first, uint block) {
  const Params* p = s->job->p;
  const Boxes staged = open_staged(s);
  const Kept kept = open_kept(s, state_of(s->job, s->number)[STATE_KEPT]);
  const Band band = {
      {staged.keys + first, staged.bounds + first, staged.labels + first},
      kept.count < p->keep_limit ? min(sub_sat(s->entrants, first), p->band_rows) : 0,
      SCRATCH(uint, s->job, p->row_values, s->number, p->staged.stride) + first,
      SCRATCH(uint2, s->job, p->band_rivals, s->number,
              triangle_words(p->band_rows / block, block)),
      kept};
  return band;
}

// A row lists only its words that are not 0, in any order and `block` apart: from here those of
// its own block, and from entry block / 32 those of earlier ones.
INLINE __global uint2* rivals_of_row(const Band* band, uint row, uint block) {
  return band->rivals + triangle_words(row / block, block) + row % block;
}
