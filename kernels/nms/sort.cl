// Merge sort of key lists between two arrays: `sort_tiles` makes runs, and each launch of
// `merge_runs` makes them longer. Every key finds its own place, so no group waits for another.
// Groups of both: parts of a list, by images, by an image's lists.
// Needs SORT_TILE: the length of the first runs.
#include "group/collectives.cl"
#include "nms/job.cl"

typedef struct {
  const Job* job;
  uint image;
  bool by_class;
  uint length;
  __global ulong* from;
  __global ulong* to;
} Pass;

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

INLINE uint3 sort_place(const Pass* pass, ulong key) {
  if (!pass->by_class) return place_of(pass->job, pass->image, key);
  return (uint3)(class_order_of(pass->job, pass->image, (uint)key), high_word(key), (uint)key);
}

INLINE bool precedes(const Pass* pass, ulong a, ulong b) {
  const bool keys_decide = !pass->by_class && (!CLASS_IDS || high_word(a) != high_word(b));
  return keys_decide ? a < b : is_less(sort_place(pass, a), sort_place(pass, b));
}

// The first position of a sorted run, from `low` to `high`, whose key does not precede `key`.
INLINE uint search_run(const Pass* pass, ulong key, uint low, uint high) {
  while (low < high) {
    const uint middle = (low + high) / 2;
    const bool is_before = precedes(pass, pass->from[middle], key);
    low = is_before ? middle + 1 : low;
    high = is_before ? high : middle;
  }
  return low;
}

// Each group takes every so many pieces of the list.
#define FOR_EACH_PIECE(begin, piece, pass)                            \
  for (uint begin = get_group_id(0) * (piece); begin < (pass).length; \
       begin += get_num_groups(0) * (piece))
