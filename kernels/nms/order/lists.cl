// Lists of keys, and the order of rank.
#include "nms/job.cl"
#include "nms/order/params.h"

INLINE __global ulong* list_keys(const Job* job, KeyLists lists, uint list) {
  return SCRATCH(ulong, job, lists.keys, list, lists.stride);
}

INLINE uint list_length(const Job* job, KeyLists lists, uint list) {
  const uint segment = lists.per_image == 1 ? list * segments_per_image(job) : list;
  return min(state_of(job, segment)[lists.length_word], lists.limit);
}

// Rises with the class id.
INLINE uint class_order_of(const Job* job, uint image, uint index) {
  return (uint)class_of(job, image, index) ^ 0x80000000u;
}

// Whether keys alone tell their rank. A class id does not fit a key, and is looked up.
INLINE bool keys_tell_rank(const Job* job) {
  return !CLASS_IDS || !USES(job, IDS_BREAK_TIES);
}

// Rises with the key's rank, by `is_less`.
INLINE uint3 rank_of(const Job* job, uint image, ulong key) {
  return (uint3)(high_word(key), keys_tell_rank(job) ? 0 : class_order_of(job, image, (uint)key),
                 (uint)key);
}

// Orders detection `i` of an image among those of the whole batch.
INLINE ulong batch_key(const Job* job, KeyLists by_image, uint image, uint i) {
  const ulong key = list_keys(job, by_image, image)[i];
  return upsample(
      by_image.order == BY_CLASS ? class_order_of(job, image, (uint)key) : high_word(key),
      image * by_image.limit + i);
}
