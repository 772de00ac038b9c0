// Merge sort of key lists between two arrays. Each key finds its own place by counting those
// before it in the sibling runs, so a pass can merge many runs and no group waits for another.
// Needs TILE_FAN: the runs that a pass within a tile merges. A serial device merges two a pass.
#include "group/collectives.cl"
#include "nms/job.cl"

typedef struct {
  const Job* job;
  uint image;
  bool by_class;
  uint length;
  __global const ulong* from;
  __global ulong* to;
} Pass;

INLINE bool precedes(const Pass* pass, ulong a, ulong b) {
  if (pass->by_class) {
    const int class_a = class_of(pass->job, pass->image, (uint)a);
    const int class_b = class_of(pass->job, pass->image, (uint)b);
    return class_a != class_b ? class_a < class_b : a < b;
  }
  if (!CLASS_IDS || high_word(a) != high_word(b)) return a < b;
  return is_less(place_of(pass->job, pass->image, a), place_of(pass->job, pass->image, b));
}

// The keys before `key` in `ways` runs from `start` on that end by `end`. The searches advance
// together, so that their loads overlap.
#define MAX_WAYS 8
INLINE uint count_before(const Pass* pass, ulong key, uint start, uint end, uint run, uint ways) {
  uint found[MAX_WAYS] = {0};
  for (uint step = 0x80000000u >> clz(run); step != 0; step /= 2) {
    ulong probes[MAX_WAYS];
#pragma unroll
    for (uint way = 0; way < ways; ++way) {
      const uint at = start + way * run + found[way] + step - 1;
      probes[way] = found[way] + step <= run && at < end ? pass->from[at] : key;
    }
#pragma unroll
    for (uint way = 0; way < ways; ++way) {
      if (probes[way] != key && precedes(pass, probes[way], key)) found[way] += step;
    }
  }
  uint sum = 0;
#pragma unroll
  for (uint way = 0; way < ways; ++way) sum += found[way];
  return sum;
}

// Moves the group's keys, from `begin` to before `end`, into runs of `fan` times the length.
INLINE void merge_keys(const Pass* pass, uint begin, uint end, uint run, uint fan, uint ways) {
#if SERIAL_DEVICE && GROUP_SIZE == 1
  // The next key's place is a short walk from the last one's.
  for (uint i = begin; i < end;) {
    const uint own = i - i % run;
    const uint sibling = own ^ run;
    const uint sibling_end = min(sibling + run, pass->length);
    const uint own_end = min(own + run, end);
    uint other = sibling;
    if (i != own) other += count_before(pass, pass->from[i], sibling, sibling_end, run, 1);
    __global ulong* to = pass->to + min(own, sibling);
    while (i < own_end) {
      const ulong key = pass->from[i];
      const bool passed = other < sibling_end && precedes(pass, pass->from[other], key);
      if (!passed) to[i - own + other - sibling] = key;
      other += passed;
      i += !passed;
    }
  }
#else
  for (uint i = begin + ITEM; i < end; i += GROUP_SIZE) {
    const ulong key = pass->from[i];
    const uint first = i / run / fan * fan * run;
    const uint last = (uint)min((ulong)first + (ulong)fan * run, (ulong)pass->length);
    uint place = first;
    for (uint start = first; start < last; start += ways * run) {
      place += count_before(pass, key, start, last, run, ways);
    }
    pass->to[place] = key;
  }
#endif
}

INLINE Pass make_pass(const Job* job, KeyLists lists, uint spare) {
  const uint list = get_group_id(1) * lists.per_image + get_group_id(2);
  const Pass pass = {job,
                     get_group_id(1),
                     lists.by_class,
                     list_length(job, lists, list),
                     list_keys(job, lists, list),
                     SCRATCH(ulong, job, spare, list, lists.stride)};
  return pass;
}

// Groups of both kernels: parts of a list, by images, by an image's lists.

// Sorts each tile, a power of TILE_FAN. The keys change array with each pass.
KERNEL void sort_tiles(JOB_ARGUMENTS, KeyLists lists, uint spare, uint tile) {
  const Job job = JOB_FROM_ARGUMENTS;
  Pass pass = make_pass(&job, lists, spare);
  if (get_group_id(0) * tile >= pass.length) return;
  for (uint run = 1; run < tile; run *= TILE_FAN) {
    for (uint begin = get_group_id(0) * tile; begin < pass.length;
         begin += get_num_groups(0) * tile) {
      merge_keys(&pass, begin, min(begin + tile, pass.length), run, TILE_FAN, TILE_FAN);
    }
    sync_all();
    __global ulong* emptied = (__global ulong*)pass.from;
    pass.from = pass.to;
    pass.to = emptied;
  }
}

KERNEL void merge_runs(JOB_ARGUMENTS, KeyLists lists, uint spare, uint part, uint run, uint fan) {
  const Job job = JOB_FROM_ARGUMENTS;
  const Pass pass = make_pass(&job, lists, spare);
  for (uint begin = get_group_id(0) * part; begin < pass.length;
       begin += get_num_groups(0) * part) {
    merge_keys(&pass, begin, min(begin + part, pass.length), run, fan, MAX_WAYS);
  }
}
