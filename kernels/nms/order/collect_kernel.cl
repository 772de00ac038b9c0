#include "group/atomics.cl"
#include "nms/order/lists.cl"

// Joins the kept keys of an image's classes into one list, in class order.
// Groups: one, by images, by classes.
KERNEL void collect_classes(JOB_ARGUMENTS, KeyLists by_class, KeyLists by_image) {
  __local uint start;
  const Job job = JOB_FROM_ARGUMENTS;
  const uint image = get_group_id(1);
  const uint class_index = get_group_id(2);
  const uint first = image * by_class.per_image;
  if (ITEM == 0) start = 0;
  uint earlier = 0;
  FOR_EACH_IN_GROUP(c, class_index) earlier += list_length(&job, by_class, first + c);
  sync_local();
  local_add(&start, earlier);
  sync_local();

  const uint count = list_length(&job, by_class, first + class_index);
  __global const ulong* from = list_keys(&job, by_class, first + class_index);
  __global ulong* to = list_keys(&job, by_image, image) + start;
  FOR_EACH_IN_GROUP(i, count) to[i] = from[i];
  if (ITEM == 0 && class_index == by_class.per_image - 1) {
    state_of(&job, first)[STATE_COLLECTED] = start + count;
  }
}
