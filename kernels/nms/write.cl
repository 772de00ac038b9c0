// From kept keys to the caller's output tensors.
#include "nms/load_boxes.cl"
#include "nms/load_scores.cl"

typedef struct {
  __global int* count;
  __global int* indices;
  __global int* classes;
  __global void* scores;
  __global void* boxes;
  __global void* rows;
  __global int* batch_count;
  __global void* records;
  const WriteParams* p;
} Outputs;

#define OUTPUT_ARGUMENTS                                                            \
  __global int *out_count, __global int *out_indices, __global int *out_classes,    \
      __global void *out_scores, __global void *out_boxes, __global void *out_rows, \
      __global int *out_batch_count, __global void *out_records, WriteParams write_params

#define OUTPUTS_FROM_ARGUMENTS                                                             \
  {                                                                                        \
    out_count, out_indices, out_classes, out_scores, out_boxes, out_rows, out_batch_count, \
        out_records, &write_params                                                         \
  }

#define BOX_VALUES (ROTATED ? 5 : 4)

// An image's detections.
typedef struct {
  uint image;
  __global const ulong* keys;
  uint count;
  ulong lowest;  // NO_KEY if there is none.
} Result;

// What a slot holds: a (class, box) of an image or, if `is_blank`, constants.
typedef struct {
  uint image;
  ulong key;
  bool is_kept;
  bool is_blank;
} Entry;

INLINE Entry kept_entry(uint image, ulong key) {
  const Entry entry = {image, key, true, false};
  return entry;
}

OUTLINED Entry padding_entry(const Job* job, const WriteParams* w, const Result* result) {
  const Params* p = job->p;
  const uint2 valid = box_range(job, result->image);
  const bool skips_class = !w->filler_from_first_box && !CLASS_IDS && p->has_background &&
                           p->background == 0 && p->class_count > 1;
  const Entry first_box = {
      result->image, make_index(job, skips_class, valid.x), false,
      w->padding != PAD_MIN_SCORE || valid.x == valid.y || p->class_count == 0};
  if (first_box.is_blank || result->lowest == NO_KEY) return first_box;
  if (w->filler_from_first_box &&
      !(key_score(result->lowest) < load_score(job, result->image, 0, valid.x))) {
    return first_box;
  }
  return kept_entry(result->image, result->lowest);
}

OUTLINED float4 output_box(const Job* job, const WriteParams* w, uint image, uint index) {
  const Params* p = job->p;
  float4 box = load_corners(job, image, index);
  if (IS_PRESENT(p->letterbox)) {
    const uint at = AT(p->letterbox, image, 0, 0);
    const uint step = p->letterbox.stride[1];
    const float4 scale_and_pad = load_four(TYPE_F32, job->letterbox, at, step);
    box = clip_corners((box - scale_and_pad.zwzw) / scale_and_pad.xyxy,
                       (float2)(job->letterbox[at + 4 * step], job->letterbox[at + 5 * step]));
  }
  if (w->clip_to_unit) box = clip_corners(box, 1.0f);
  if (w->box_format == FORMAT_CORNER) return box;
  return (float4)(w->box_format == FORMAT_CENTER ? (box.xy + box.zw) * 0.5f : box.xy,
                  box.zw - box.xy);
}

// A slot's numbers are all loaded before any is stored, so that the loads overlap. Each is held as
// bits: those of FP32 or, if it `is_copy`, of the type that input and output share.
typedef struct {
  uint bits[BOX_VALUES];
  bool is_copy;
} BoxBits;

typedef struct {
  uint bits;
  bool is_copy;
} ScoreBits;

INLINE BoxBits box_bits(const Job* job, const WriteParams* w, Entry entry, float blank) {
  BoxBits box;
  box.is_copy = !entry.is_blank && w->boxes_are_stored && w->boxes.type == BOX_TYPE;
#pragma unroll
  for (uint i = 0; i < BOX_VALUES; ++i) box.bits[i] = as_uint(blank);
  if (entry.is_blank || !IS_PRESENT(w->boxes)) return box;
  if (!w->boxes_are_stored) {
    vstore4(as_uint4(output_box(job, w, entry.image, (uint)entry.key)), 0, box.bits);
    return box;
  }
#pragma unroll
  for (uint i = 0; i < BOX_VALUES; ++i) {
    const uint at = box_address(job, entry.image, (uint)entry.key) + i * job->p->boxes.stride[3];
    box.bits[i] = box.is_copy ? load_float_bits(BOX_TYPE, job->boxes, at)
                              : as_uint(load_float(BOX_TYPE, job->boxes, at));
  }
  return box;
}

INLINE ScoreBits score_bits(const Job* job, const WriteParams* w, Entry entry, float blank) {
  const uint class_index = class_index_of(job, (uint)entry.key);
  const uint box = box_of(job, (uint)entry.key);
  ScoreBits score = {as_uint(blank), false};
  if (entry.is_blank || !IS_PRESENT(w->scores)) return score;
  // A key holds its score but for the sign of zero, which saves waiting for a load.
  const float held = key_score(entry.key);
  if (entry.is_kept && (w->scores_are_decayed || (as_uint(held) != 0 && !w->sigmoid_on_write))) {
    score.bits = as_uint(held);
  } else if (w->scores_are_stored && w->scores.type == SCORE_TYPE) {
    score.bits =
        load_float_bits(SCORE_TYPE, job->scores, AT(job->p->scores, entry.image, class_index, box));
    score.is_copy = true;
  } else {
    const float value = load_score(job, entry.image, class_index, box);
    score.bits = as_uint(w->sigmoid_on_write ? SIGMOID(value) : value);
  }
  return score;
}

INLINE void store_number(int type, __global void* data, uint at, uint bits, bool is_copy) {
  if (type == TYPE_F16 && !is_copy) {
    store_float(TYPE_F16, data, at, as_float(bits));
  } else {
    store_float_bits(type, data, at, bits);
  }
}

OUTLINED void write_slot(const Job* job, const Outputs* out, uint block, uint slot, Entry entry) {
  const WriteParams* w = out->p;
  const float blank = w->padding == PAD_ZERO ? 0.0f : w->minus_one_value;
  const BoxBits box = box_bits(job, w, entry, blank);
  const ScoreBits score = score_bits(job, w, entry, blank);
  int3 row = w->padding == PAD_ZERO ? 0 : -1;
  if (!entry.is_blank) {
    row = (int3)(entry.image, class_of(job, entry.image, (uint)entry.key),
                 box_of(job, (uint)entry.key));
  }

#pragma unroll 1
  for (uint i = 0; i < w->record_width; ++i) {
    const uint bits = entry.is_blank ? as_uint(blank)
                                     : load_float_bits(w->records.type, job->records,
                                                       AT(job->p->records, row.x, row.z, i));
    store_number(w->records.type, out->records, AT(w->records, block, slot, i), bits,
                 !entry.is_blank);
  }
  if (IS_PRESENT(w->boxes)) {
#pragma unroll
    for (uint i = 0; i < BOX_VALUES; ++i) {
      store_number(w->boxes.type, out->boxes, AT(w->boxes, block, slot, i), box.bits[i],
                   box.is_copy);
    }
  }
  if (IS_PRESENT(w->scores)) {
    store_number(w->scores.type, out->scores, AT(w->scores, block, slot, 0), score.bits,
                 score.is_copy);
  }
  if (IS_PRESENT(w->indices)) out->indices[AT(w->indices, block, slot, 0)] = row.z;
  if (IS_PRESENT(w->classes)) out->classes[AT(w->classes, block, slot, 0)] = row.y;
  if (IS_PRESENT(w->rows)) {
    store_integer(w->rows.type, out->rows, AT(w->rows, block, slot, 0), row.x);
    store_integer(w->rows.type, out->rows, AT(w->rows, block, slot, 1), row.y);
    store_integer(w->rows.type, out->rows, AT(w->rows, block, slot, 2), row.z);
  }
}

// The items from `first` in steps of `step` share the work of these two.

// Writes the count, and leaves the filter's counters at zero, which saves the next run a launch.
INLINE void close_image(const Job* job, const Outputs* out, const Result* result, uint first,
                        uint step) {
#pragma unroll 1
  for (uint i = first; i < out->p->count_copies; i += step) {
    out->count[AT(out->p->count, result->image, i, 0)] = (int)result->count;
  }
#pragma unroll 1
  for (uint i = first; i < job->p->segments_per_image; i += step) {
    __global uint* state = state_of(job, result->image * job->p->segments_per_image + i);
    state[STATE_CANDIDATES] = 0;
    state[STATE_MAX_CORNER] = 0;
  }
}

// Writes an image into its own block of slots.
OUTLINED void write_block(const Job* job, const Outputs* out, const Result* result, uint first,
                          uint step) {
#pragma unroll 1
  for (uint slot = first; slot < out->p->slots; slot += step) {
    write_slot(job, out, result->image, slot,
               slot < result->count ? kept_entry(result->image, result->keys[slot])
                                    : padding_entry(job, out->p, result));
  }
  close_image(job, out, result, first, step);
}
