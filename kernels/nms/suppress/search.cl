// Finds a box's match in a list.
// Needs GRID: 1 if the list is also entered in a grid.
#include "nms/suppress/grid.cl"

// A match among the first `count` boxes, the first such if it `wants_first`, or NO_BOX. `parts`
// items may share the search; the answer is then the least of theirs.
OUTLINED uint find_match(const Segment* s, const Boxes* boxes, uint count, const Grid* grid,
                         uint4 used_octaves, const Probe* probe, bool wants_first, uint part,
                         uint parts) {
  if (is_empty(probe->box)) return NO_BOX;
  Search search = {probe, *boxes, count, wants_first, false};
  // Testing all of a short list is quicker than the grid.
  bool is_over = false;
  if (GRID && count > (parts == 1 ? 256 : parts == BAND_PARTS ? 32 * parts : 128 * parts)) {
    is_over = search_grid(s, *grid, used_octaves, &search, count, part, parts);
    // The four parts of an octave give up together, but the others may not have.
    parts = min(parts, 4u);
    part %= 4;
  }
  for (uint first = 32 * part; !is_over && first < search.end; first += 32 * parts) {
    uint near = near_bits(probe, *boxes, first, search.end);
    while (near != 0 && !is_over) is_over = test_box(s, &search, first + take_bit(&near));
  }
  return search.has_found ? search.end : NO_BOX;
}
