// Where an image's detections go when the batch shares its slots, and which is the lowest.
#include "group/collectives.cl"
#include "nms/order/lists.cl"
#include "nms/sink/slot.cl"

// The last detection by rank or, for the other filler, the last of the first class that has the
// lowest score. `work` has three entries.
INLINE ulong find_lowest(const Sink* sink, const Result* result, int order, __local uint* work) {
  const Job* job = sink->source->job;
  // A list in score order has it at the end.
  const bool is_last = order == BY_SCORE && !USES(job, FIRST_BOX_FILLER);
  const uint first = is_last || sink->p->padding != PAD_MIN_SCORE ? excess(result->count, 1u) : 0;
  uint3 least = UINT_MAX;
#pragma unroll 1
  for (uint i = first + ITEM; i < result->count; i += GROUP_SIZE) {
    uint3 reversed = ~rank_of(job, result->image, result->keys[i]);
    if (USES(job, FIRST_BOX_FILLER)) reversed.y = class_order_of(job, result->image, ~reversed.z);
    if (is_less(reversed, least)) least = reversed;
  }
  least = group_least(least, work);
  return result->count != 0 ? ~upsample(least.x, least.z) : NO_KEY;
}

// What orders detections before their image does, in LAYOUT_MERGED.
INLINE ulong batch_order(const Job* job, KeyLists lists, uint image, ulong key) {
  return upsample(lists.order == BY_CLASS ? class_order_of(job, image, (uint)key) : high_word(key),
                  image);
}

// The detections of other images that come before this one.
OUTLINED uint ordered_before(const Job* job, KeyLists lists, uint images, uint image, ulong key) {
  const ulong own = batch_order(job, lists, image, key);
  uint before = 0;
  for (uint other = 0; other < images; ++other) {
    __global const ulong* keys = list_keys(job, lists, other);
    uint low = 0;
    for (uint high = other == image ? 0 : list_length(job, lists, other); low < high;) {
      const uint middle = (low + high) / 2;
      if (batch_order(job, lists, other, keys[middle]) < own) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    before += low;
  }
  return before;
}

// Of the first `images` images: the detections of those before this one, and of all. `sums` has two
// entries.
INLINE uint2 count_detections(const Job* job, KeyLists lists, uint images, uint image,
                              __local uint* sums) {
  FOR_EACH_IN_GROUP(i, 2) sums[i] = 0;
  sync_local();
  FOR_EACH_IN_GROUP(other, images) {
    const uint count = list_length(job, lists, other);
    if (other < image) local_add(&sums[0], count);
    local_add(&sums[1], count);
  }
  sync_local();
  return vload2(0, sums);
}
