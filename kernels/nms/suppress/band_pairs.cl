// Lists each row's rivals within its band. Needs TRAY: the most columns that a group takes.
#include "nms/suppress/band.cl"
#include "nms/suppress/tray.cl"

typedef struct {
  Tray columns;
  uint extent[4];
} PairMemory;

// Takes the columns from `first` on onto the tray, and returns the ruler of its screen.
INLINE Ruler load_columns(const Band* band, __local Tray* columns, __local uint* extent, uint first,
                          uint count) {
  FOR_EACH_IN_GROUP(i, 4) extent[i] = UINT_MAX;
  sync_local();
  FOR_EACH_IN_GROUP(i, count) {
    const Box column = box_at(band->rows, first + i);
    if (!is_empty(column)) local_min4(extent, extent_of(column));
  }
  sync_local();
  const Ruler ruler = make_ruler(vload4(0, extent));
  fill_tray(columns, ruler, band->rows, first, count);
  return ruler;
}

INLINE void list_rivals(const Segment* s, const Band* band, __local const Tray* columns, uint first,
                        uint end, uint row, TrayProbe probe) {
#pragma unroll 1
  for (uint word = 0; first + 32 * word < min(end, row); ++word) {
    const uint near = near_on_tray(columns, probe, word) & bits_before(row, first + 32 * word);
    const uint rivals = suppressors_among(&s->metric, columns, probe, word, near);
    if (rivals == 0) continue;
    const uint entry = atomic_inc(&band->status[row]) & ~STATUS_COVERED;
    *rival_word(band, row, entry) = (uint2)(first / 32 + word, rivals);
  }
}

#define NO_TASK UINT_MAX

// A task has a row for each item, and a tray of `width` columns. They count rows, then trays.
INLINE void test_pairs_of_band(const Segment* s, const Band* band, __local PairMemory* m, uint rows,
                               uint width, uint task) {
  const uint row_groups = ceil_div(rows, GROUP_SIZE);
  const uint first_row = task % row_groups * GROUP_SIZE;
  const uint first_column = task / row_groups * width;
  fetch_row_early(band, first_row + ITEM);
  fetch_row_early(band, first_column + min(ITEM, width - 1));
  const bool has_rows = task != NO_TASK && first_row < band->count;
  const uint end = has_rows ? min(first_row + GROUP_SIZE, band->count) : 0;
  // CPU compilers take long over barriers that may be skipped.
  if (!CPU_DEVICE && first_column >= end) return;

  const uint row = first_row + ITEM;
  Box box = no_box();
  if (row < end && first_column < row) box = box_at(band->rows, row);
  const Ruler ruler = load_columns(band, &m->columns, m->extent, first_column,
                                   min(excess(end, first_column), width));
  if (is_empty(box)) return;
  const float threshold = first_threshold(s);
  const TrayProbe probe = {box, query_bins(&s->metric, ruler, box, threshold), threshold};
  list_rivals(s, band, &m->columns, first_column, first_column + width, row, probe);
}

// Whether a task lies above the diagonal, which it can tell without waiting for a load. PoCL
// miscompiles a kernel that returns for that.
INLINE bool is_idle(uint rows, uint width, uint task) {
  const uint row_groups = ceil_div(rows, GROUP_SIZE);
  return !CPU_DEVICE && task / row_groups * width >= (task % row_groups + 1) * GROUP_SIZE;
}
