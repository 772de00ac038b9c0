#include "nms/source/filter.cl"

// Groups: shares of an input image, by those images.
KERNEL void filter(JOB_ARGUMENTS, SOURCE_ARGUMENTS, FILTER_ARGUMENTS) {
  __local FilterMemory memory;
  const Job job = JOB_FROM_ARGUMENTS;
  const Source source = SOURCE_FROM_ARGUMENTS(&job);
  const Filter f = FILTER_FROM_ARGUMENTS(&source, get_group_id(1));
  filter_share(&f, &memory, get_group_id(0));
}
