// The filter again, by one group for its own segment, and for a window of keys.
#include "nms/source/filter.cl"

// Appends to the segment's list. `class_index` is the segment's, if it has one.
OUTLINED void refilter(const Filter* first, uint class_index, Window window) {
  const Job* job = first->source->job;
  FilterParams p = *first->p;
  if (~high_word(window.last) > p.score_floor) p.score_bound = key_score(window.last);
  Filter f = *first;
  f.p = &p;
  f.is_repeat = true;
  f.window = window;
  const bool has_one_class = USES(job, CLASS_SEGMENTS);
  const bool reads_one_class = has_one_class && !USES(job, BEST_CLASS);
#pragma unroll 1
  for (const uint end = USES(job, TILES) ? p.images : f.image + 1; f.image < end; ++f.image) {
    if (!goes_by_box(job) && !has_one_class) {
      filter_chunks(&f, ITEM, UINT_MAX);
      continue;
    }
    const uint2 valid = box_range(f.source, f.image);
    FOR_EACH_IN_GROUP(box, valid.y) {
      if (!is_worth_reading(&f, valid, box)) continue;
      const uint2 best = read_classes(&f, box, reads_one_class ? class_index : 0,
                                      reads_one_class ? f.source->p->class_count : 1);
      if (best.x >= p.score_floor && (!has_one_class || best.y == class_index)) {
        append_score(&f, best.y, box, best.x);
      }
    }
  }
}
