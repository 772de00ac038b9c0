// Joins consecutive lists of keys. Each group takes `share` of them.
#include "group/atomics.cl"
#include "nms/order/lists.cl"

// Of the lists from `first` to before `end`. All items call it together.
INLINE uint total_length(const Job* job, KeyLists lists, uint first, uint end, __local uint* sum) {
  if (ITEM == 0) *sum = 0;
  uint own = 0;
  FOR_EACH_IN_GROUP(i, end - first) own += list_length(job, lists, first + i);
  sync_local();
  local_add(sum, own);
  sync_local();
  return *sum;
}

// The kept keys of an image's classes, in class order. Groups: shares of the classes, by images.
KERNEL void collect_classes(JOB_ARGUMENTS, KeyLists by_class, KeyLists by_image, uint share) {
  __local uint sum;
  const Job job = JOB_FROM_ARGUMENTS;
  const uint image = get_group_id(1);
  const uint first = image * by_class.per_image;
  const uint begin = first + get_group_id(0) * share;
  const uint end = min(begin + share, first + by_class.per_image);
  uint start = total_length(&job, by_class, first, begin, &sum);
  for (uint list = begin; list < end; ++list) {
    const uint count = list_length(&job, by_class, list);
    __global const ulong* from = list_keys(&job, by_class, list);
    FOR_EACH_IN_GROUP(i, count) list_keys(&job, by_image, image)[start + i] = from[i];
    start += count;
  }
  if (ITEM == 0 && end == first + by_class.per_image)
    state_of(&job, first)[STATE_COLLECTED] = start;
}

// Counts the batch's detections and, if `batch` has room for them, lists their batch keys there.
KERNEL void collect_images(JOB_ARGUMENTS, KeyLists by_image, KeyLists batch, uint images,
                           uint share, __global int* out_batch_count, uint batch_count_at) {
  __local uint sum;
  const Job job = JOB_FROM_ARGUMENTS;
  const uint begin = get_group_id(0) * share;
  const uint end = min(begin + share, images);
  uint start = total_length(&job, by_image, 0, begin, &sum);
  for (uint image = begin; image < end; ++image) {
    const uint count = list_length(&job, by_image, image);
    if (USES(&job, SHARED_SLOTS)) {
      if (ITEM == 0) state_of(&job, image * segments_per_image(&job))[STATE_EARLIER] = start;
      FOR_EACH_IN_GROUP(i, batch.limit != 0 ? count : 0) {
        list_keys(&job, batch, 0)[start + i] = batch_key(&job, by_image, image, i);
      }
    }
    start += count;
  }
  if (ITEM != 0 || end != images) return;
  if (images != 0) state_of(&job, 0)[STATE_BATCH_COUNT] = start;
  if (out_batch_count != 0) out_batch_count[batch_count_at] = (int)start;
}

// After a run that was cut short, and so has not left the counters at zero.
KERNEL void reset_counters(JOB_ARGUMENTS, uint segments) {
  const Job job = JOB_FROM_ARGUMENTS;
  FOR_EACH_IN_GROUP(segment, segments) clear_counters(state_of(&job, segment));
}
