#include "nms/filter.cl"

// Groups: parts of an image, by images.
KERNEL void filter(JOB_ARGUMENTS, uint units_per_group) {
  const Job job = JOB_FROM_ARGUMENTS;
  const uint first = get_group_id(0) * units_per_group;
  filter_units(&job, get_group_id(1), first + ITEM, first + units_per_group);
}
