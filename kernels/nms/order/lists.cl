// Lists of keys.
#include "nms/job.cl"
#include "nms/order/params.h"
#include "nms/order/rank.cl"

INLINE __global ulong* list_keys(const Job* job, KeyLists lists, uint list) {
  return SCRATCH(ulong, job, lists.keys, list, lists.stride);
}

INLINE uint list_length(const Job* job, KeyLists lists, uint list) {
  const uint segment = lists.per_image == 1 ? list * segments_per_image(job) : list;
  return min(state_of(job, segment)[lists.length_word], lists.limit);
}

// Orders detection `i` of an image among those of the whole batch.
INLINE ulong batch_key(const Job* job, KeyLists by_image, uint image, uint i) {
  const ulong key = list_keys(job, by_image, image)[i];
  return upsample(
      by_image.order == BY_CLASS ? class_order_of(job, image, (uint)key) : high_word(key),
      image * by_image.limit + i);
}
