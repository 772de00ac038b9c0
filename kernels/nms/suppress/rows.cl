// For kernels that judge each entrant by itself, with several items sharing its search. Of a
// stretch of ROWS entrants, an item has number ITEM % ROWS.
#include "group/atomics.cl"
#include "nms/suppress/segment.cl"

#define PARTS (GROUP_SIZE >= ROW_PARTS ? ROW_PARTS : 1)
#define ROWS (GROUP_SIZE / PARTS)
#define PART (ITEM / ROWS)

// For the item of part 0: the least of its row's values. `work` has GROUP_SIZE entries. All items
// call it together.
INLINE uint least_of_parts(uint value, __local uint* work) {
  work[ITEM] = value;
  sync_local();
  for (uint part = 1; part < (PART == 0 ? PARTS : 0); ++part) {
    value = min(value, work[part * ROWS + ITEM]);
  }
  sync_local();
  return value;
}
