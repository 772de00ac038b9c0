// For groups of one item, which merge two runs at a time by walking both.
#include "nms/sort.cl"

// Moves the keys from `begin` to before `end` into runs of twice the length.
OUTLINED void merge_pairs(const Pass* pass, uint begin, uint end, uint run) {
  for (uint i = begin; i < end;) {
    const uint own = i & ~(run - 1);
    const uint own_end = min(own + run, end);
    const uint sibling = own ^ run;
    const uint sibling_end = min(sibling + run, pass->length);
    uint other = i == own ? sibling : search_run(pass, pass->from[i], sibling, sibling_end);
    while (i < own_end) {
      const ulong key = pass->from[i];
      const bool passed = other < sibling_end && precedes(pass, pass->from[other], key);
      if (!passed) pass->to[i + other - max(own, sibling)] = key;
      other += passed;
      i += !passed;
    }
  }
}

// SORT_TILE is 2 to an odd power, so the tile ends in the other array.
KERNEL void sort_tiles(JOB_ARGUMENTS, KeyLists lists, uint spare) {
  const Job job = JOB_FROM_ARGUMENTS;
  const Pass start = make_pass(&job, lists, spare);
  FOR_EACH_PIECE(begin, SORT_TILE, start) {
    Pass pass = start;
    for (uint run = 1; run < SORT_TILE; run *= 2) {
      merge_pairs(&pass, begin, min(begin + SORT_TILE, pass.length), run);
      __global ulong* emptied = pass.from;
      pass.from = pass.to;
      pass.to = emptied;
    }
  }
}

// `fan` is 2.
KERNEL void merge_runs(JOB_ARGUMENTS, KeyLists lists, uint spare, uint run, uint fan) {
  const Job job = JOB_FROM_ARGUMENTS;
  const Pass pass = make_pass(&job, lists, spare);
  FOR_EACH_PIECE(begin, SORT_TILE, pass) {
    merge_pairs(&pass, begin, min(begin + SORT_TILE, pass.length), run);
  }
}
