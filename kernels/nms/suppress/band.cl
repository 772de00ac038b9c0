// Greedy NMS by the whole device, a band of sorted candidates at a time. One launch tests the band
// against the kept boxes. The next settles it, which takes few groups, while the others test the
// following band against itself. The work is linear in the candidates, and the memory for rivals
// has a fixed size.
#include "common/vendors.cl"
#include "nms/suppress/kept.cl"

// A row's status starts at 0 and counts its words of rivals. This bit says that a kept box covers
// it.
#define STATUS_COVERED 0x80000000u

typedef struct {
  Boxes rows;
  uint room;   // The rows that exist, in use or not.
  uint count;  // 0 once the segment is finished.
  __global uint* status;
  __global uint2* rivals;
  Kept kept;
} Band;

#define BAND_ARGUMENTS SEGMENT_ARGUMENTS, StagedParams staged_params, BandParams band_params

INLINE Band open_band(const Segment* s, const StagedParams* staged, const BandParams* p,
                      uint kept_count) {
  const bool is_whole = s->candidates <= s->job->p->candidates_stride;  // Else the sweep does all.
  const Band band = {
      open_staged(s, staged, p->first),
      staged->boxes.stride - p->first,
      is_whole && kept_count < s->p->keep_limit ? min(excess(s->entrants, p->first), p->rows) : 0,
      row_values_of(s, staged) + p->first,
      SCRATCH(uint2, s->job, p->rivals, s->number, rival_words(p->rows)),
      open_kept(s, reopen_grid(s), kept_count)};
  return band;
}

INLINE void fetch_row_early(const Band* band, uint row) {
  FETCH_EARLY(band->rows.bounds, row, band->room);
  FETCH_EARLY(band->rows.labels, row, band->room);
}

// A row lists only its words that are not 0, in any order: x is the word's number and y its bits.
INLINE __global uint2* rival_word(const Band* band, uint row, uint entry) {
  return band->rivals + (rival_words(row / 32 * 32) + row % 32) + (size_t)entry * 32;
}
