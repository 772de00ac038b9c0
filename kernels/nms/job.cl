// What all stages share: the plan's features, the scratch, and the meaning of a key's index.
// Needs CLASS_IDS: 1 if each box brings its class id; and a FEATURE_NAME for each feature.
#include "common/key.cl"
#include "common/storage.cl"
#include "nms/params.h"

typedef struct {
  __global uchar* scratch;
  __global uint* state;
  __global const void* class_ids;
  const JobParams* p;
} Job;

// A buffer argument that exists only if the macro `has` is 1, and its value. Even null ones slow
// a launch down.
#define PASTE(a, b) a##b
#define OPTIONAL_ARGUMENT(has, Type, name) PASTE(ARGUMENT_IF_, has)(Type, name)
#define ARGUMENT_IF_0(Type, name)
#define ARGUMENT_IF_1(Type, name) __global const Type *name,
#define OPTIONAL_VALUE(has, name) PASTE(VALUE_IF_, has)(name)
#define VALUE_IF_0(name) 0
#define VALUE_IF_1(name) name

#define JOB_ARGUMENTS                            \
  __global uchar *scratch, __global uint *state, \
      OPTIONAL_ARGUMENT(CLASS_IDS, void, class_ids) JobParams job_params

// Without a buffer of its own, the state lies at the start of the scratch.
#define JOB_FROM_ARGUMENTS                                                                       \
  {                                                                                              \
    scratch, state != 0 ? state : (__global uint*)scratch, OPTIONAL_VALUE(CLASS_IDS, class_ids), \
        &job_params                                                                              \
  }

// A feature is code that a plan may do without; src/device/nms/variant.cpp lists them. Its macro is
// 0 or 1 or, in a program that serves any plan, 2 + the number of its bit among the job's.
#define USES(job, name) \
  (FEATURE_##name < 2 ? FEATURE_##name == 1 : has_bit((job)->p->features, FEATURE_##name - 2))

INLINE bool has_bit(const uint* words, uint bit) {
  return (words[bit / 32] >> bit % 32 & 1) != 0;
}

// For code with barriers, which CPU compilers take long over if they may be skipped. It must do
// nothing in a run that lacks the feature.
#define MAY_USE(name) (FEATURE_##name != 0)

#define IS_PRESENT(view) ((view).type != ABSENT)
#define AT(view, i, j) ((view).offset + (i) * (view).stride[0] + (j) * (view).stride[1])
#define AT3(view, i, j, k) (AT(view, i, j) + (k) * (view).stride[2])

// Part `index` of the scratch array at `start`, which has `stride` entries for each.
#define SCRATCH(Entry, job, start, index, stride) \
  ((__global Entry*)((job)->scratch + (size_t)(start)*128) + (size_t)(index) * (stride))

INLINE uint segments_per_image(const Job* job) {
  return USES(job, CLASS_SEGMENTS) ? job->p->segments_per_image : 1;
}

INLINE __global uint* state_of(const Job* job, uint segment) {
  return job->state + (size_t)segment * STATE_WORDS;
}

// The filter's. Doing that at the end of a run saves the next a launch.
INLINE void clear_counters(__global uint* state) {
  state[STATE_CANDIDATES] = 0;
  state[STATE_MAX_CORNER] = 0;
}

INLINE __global ulong* candidates_of(const Job* job, uint segment) {
  return SCRATCH(ulong, job, job->p->candidates, segment, job->p->candidates_stride);
}

INLINE uint make_index(const Job* job, uint class_index, uint box) {
  return class_index << job->p->class_shift | box << job->p->box_shift;
}

// The box's number in the outputs.
INLINE uint box_of(const Job* job, uint index) {
  return index >> job->p->box_shift & job->p->box_mask;
}

// Where a candidate lies in the inputs.
typedef struct {
  uint image;
  uint class_index;  // On the scores' class axis.
  uint box;
} Position;

INLINE Position position_of(const Job* job, uint image, uint index) {
  Position at = {image, index >> job->p->class_shift & job->p->class_mask, box_of(job, index)};
  if (USES(job, TILES)) {
    at.image = at.box / job->p->box_count;
    at.box -= at.image * job->p->box_count;
  }
  return at;
}

// A whole number that may be stored as a float.
INLINE int load_id(int type, __global const void* data, uint element) {
  if (type == TYPE_I32 || type == TYPE_I64) return (int)load_integer(type, data, element);
  const float id = load_float(type == TYPE_F16 ? TYPE_F16 : TYPE_F32, data, element);
  return isnan(id) ? 0 : convert_int_sat(id);
}

INLINE int class_at(const Job* job, Position at) {
  if (!CLASS_IDS) return (int)at.class_index;
  return load_id(job->p->class_ids.type, job->class_ids, AT(job->p->class_ids, at.image, at.box));
}

INLINE int class_of(const Job* job, uint image, uint index) {
  return class_at(job, position_of(job, image, index));
}
