// The arguments that every NMS kernel takes, and the meaning of its keys.
// Needs CLASS_IDS: 1 if each box brings its class id.
#include "common/key.cl"
#include "common/storage.cl"
#include "nms/params.h"

typedef struct {
  __global const void* boxes;
  __global const void* scores;
  __global const void* classes;
  __global const void* valid_boxes;
  __global const float* class_thresholds;
  __global const void* objectness;
  __global const void* anchors;
  __global const float* image_sizes;
  __global const float* letterbox;
  __global const void* records;
  __global uchar* scratch;
  __global uint* state;
  const Params* p;
} Job;

#define JOB_ARGUMENTS                                                                    \
  __global const void *boxes, __global const void *scores, __global const void *classes, \
      __global const void *valid_boxes, __global const float *class_thresholds,          \
      __global const void *objectness, __global const void *anchors,                     \
      __global const float *image_sizes, __global const float *letterbox,                \
      __global const void *records, __global uchar *scratch, __global uint *state, Params params

// Without a buffer of its own, the state lies at the start of the scratch.
#define JOB_FROM_ARGUMENTS                                                                   \
  {                                                                                          \
    boxes, scores, classes, valid_boxes, class_thresholds, objectness, anchors, image_sizes, \
        letterbox, records, scratch, state != 0 ? state : (__global uint*)scratch, &params   \
  }

#define IS_PRESENT(layout) ((layout).type != ABSENT)
#define AT(layout, i, j, k) \
  ((layout).offset + (i) * (layout).stride[0] + (j) * (layout).stride[1] + (k) * (layout).stride[2])

// Part `index` of the scratch array at `start`, which has `stride` entries for each.
#define SCRATCH(Entry, job, start, index, stride) \
  ((__global Entry*)((job)->scratch + (size_t)(start)*128) + (size_t)(index) * (stride))

INLINE __global uint* state_of(const Job* job, uint segment) {
  return job->state + (size_t)segment * STATE_WORDS;
}

INLINE __global ulong* list_keys(const Job* job, KeyLists lists, uint list) {
  return SCRATCH(ulong, job, lists.keys, list, lists.stride);
}

INLINE uint list_length(const Job* job, KeyLists lists, uint list) {
  const uint segment = lists.per_image == 1 ? list * job->p->segments_per_image : list;
  return min(state_of(job, segment)[lists.length_word], lists.limit);
}

INLINE uint make_index(const Job* job, uint class_index, uint box) {
  return class_index << job->p->class_shift | box << job->p->box_shift;
}

INLINE uint box_of(const Job* job, uint index) {
  return index >> job->p->box_shift & job->p->box_mask;
}

// The position on the scores' class axis.
INLINE uint class_index_of(const Job* job, uint index) {
  return index >> job->p->class_shift & job->p->class_mask;
}

INLINE int class_of(const Job* job, uint image, uint index) {
  if (!CLASS_IDS) return (int)class_index_of(job, index);
  const int type = job->p->classes.type;
  const uint at = AT(job->p->classes, image, box_of(job, index), 0);
  if (type == TYPE_I32 || type == TYPE_I64) return (int)load_integer(type, job->classes, at);
  const float id = load_float(type, job->classes, at);
  return isnan(id) ? 0 : convert_int_sat(id);
}

// Rises with the class id.
INLINE uint class_order_of(const Job* job, uint image, uint index) {
  return (uint)class_of(job, image, index) ^ 0x80000000u;
}

// A key's place in the Order rule. A class id does not fit the key, so it is looked up.
INLINE uint3 place_of(const Job* job, uint image, ulong key) {
  const bool needs_id = CLASS_IDS && job->p->ids_break_ties;
  return (uint3)(high_word(key), needs_id ? class_order_of(job, image, (uint)key) : 0, (uint)key);
}
