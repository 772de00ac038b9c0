#include "nms/source/level_limit.cl"

// Groups: one, by images of the outputs.
KERNEL void limit_levels(JOB_ARGUMENTS, SOURCE_ARGUMENTS, FILTER_ARGUMENTS) {
  __local LimitMemory memory;
  const Job job = JOB_FROM_ARGUMENTS;
  const Source source = SOURCE_FROM_ARGUMENTS(&job);
  const Filter f = FILTER_FROM_ARGUMENTS(&source, get_group_id(1));
  limit_list(&f, &memory);
}
