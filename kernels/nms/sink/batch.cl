// Where an image's detections go when the batch shares its slots, and which is the lowest.
#include "group/collectives.cl"
#include "nms/order/lists.cl"
#include "nms/sink/slot.cl"

// The last detection by rank or, for the other filler, the last of the first class that has the
// lowest score. `work` has three entries.
INLINE ulong find_lowest(const Sink* sink, const Detections* detections, int order,
                         __local uint* work) {
  const Job* job = sink->source->job;
  // A list in score order has it at the end.
  const bool is_last = order == BY_SCORE && !USES(job, FIRST_BOX_FILLER);
  const bool takes_last = is_last || sink->p->padding != PAD_MIN_SCORE;
  const uint first = takes_last ? excess(detections->count, 1u) : 0;
  // CPU compilers take long over barriers that may be skipped.
  if (!CPU_DEVICE && takes_last) return detections->count != 0 ? detections->keys[first] : NO_KEY;
  uint3 least = UINT_MAX;
#pragma unroll 1
  for (uint i = first + ITEM; i < detections->count; i += GROUP_SIZE) {
    uint3 reversed = ~rank_of(job, detections->image, detections->keys[i]);
    if (USES(job, FIRST_BOX_FILLER))
      reversed.y = class_order_of(job, detections->image, ~reversed.z);
    if (is_less(reversed, least)) least = reversed;
  }
  least = group_least(least, work);
  return detections->count != 0 ? ~upsample(least.x, least.z) : NO_KEY;
}

// The place of a batch key in the sorted list of them.
OUTLINED uint merged_place(__global const ulong* batch, uint count, ulong key) {
  uint low = 0;
  while (low < count) {
    const uint middle = (low + count) / 2;
    const bool is_before = batch[middle] < key;
    low = is_before ? middle + 1 : low;
    count = is_before ? count : middle;
  }
  return low;
}
