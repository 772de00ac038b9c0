// Greedy NMS by the whole device, a band of sorted candidates at a time. One launch tests the band
// against the kept boxes and against itself; in the next, one group settles it block by block. The
// work is linear in the candidates, and the mask has a fixed size.
#include "nms/kept.cl"

typedef struct {
  Boxes rows;
  uint count;  // 0 once the segment is finished.
  __global uint* covered;
  __global uint* mask;
  Kept kept;
} Band;

// `block` is the rows that settle together.
INLINE Band open_band(const Segment* s, uint first, uint block) {
  const Params* p = s->job->p;
  const uint blocks = p->band_rows / block;
  const Boxes staged = open_staged(s);
  const Kept kept = open_kept(s, state_of(s->job, s->number)[STATE_KEPT]);
  const Band band = {
      {staged.keys + first, staged.bounds + first, staged.labels + first},
      kept.count < p->keep_limit ? min(sub_sat(s->entrants, first), p->band_rows) : 0,
      SCRATCH(uint, s->job, p->row_values, s->number, p->staged.stride) + first,
      SCRATCH(uint, s->job, p->band_mask, s->number,
              blocks * (blocks + 1) / 2 * block * block / 32),
      kept};
  return band;
}

// The mask is the lower triangle of blocks. A row's words lie `block` apart.
INLINE __global uint* mask_of_row(const Band* band, uint row, uint block) {
  const uint above = row / block;
  return band->mask + above * (above + 1) / 2 * (block * block / 32) + row % block;
}
