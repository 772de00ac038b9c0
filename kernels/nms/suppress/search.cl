// Finds a box's match in a list.
#include "nms/suppress/walk.cl"

// A search that `wants_first` goes on until it has the first match, and any other stops at once.
struct Errand {
  bool wants_first;
  bool has_found;
};

INLINE bool meet_box(const Segment* s, Walk* walk, uint i) {
  const Probe* probe = walk->probe;
  if (!matches(&s->metric, box_at(walk->boxes, i), probe->box, probe->threshold)) return false;
  walk->end = i;
  walk->errand->has_found = true;
  return !walk->errand->wants_first;
}

// A match among the first `count` boxes, the first such if it `wants_first`, or NO_BOX. `parts`
// items may share the search; the answer is then the least of theirs.
OUTLINED uint find_match(const Segment* s, const Boxes* boxes, uint count, const Grid* grid,
                         uint4 used_octaves, const Probe* probe, bool wants_first, uint part,
                         uint parts) {
  if (is_empty(probe->box)) return NO_BOX;
  Errand errand = {wants_first, false};
  Walk walk = {probe, *boxes, count, &errand};
  bool is_over = false;
  if (is_worth_a_grid(count, parts)) {
    is_over = walk_grid(s, *grid, used_octaves, &walk, count, part, parts);
    // The four parts of an octave give up together, but the others may not have.
    parts = min(parts, 4u);
    part %= 4;
  }
  if (!is_over) walk_list(s, &walk, part, parts);
  return errand.has_found ? walk.end : NO_BOX;
}
