// Writes lists of detections that are already in their order, to any outputs in any batch layout.
#include "nms/sink/batch.cl"
#include "nms/sink/keypoints.cl"
#include "nms/sink/records.cl"

typedef struct {
  __global const void* stored_records;
  __global void* records;
  __global void* keypoints;
  const ExtraParams* p;
  const MergeParams* merge;
} Extras;

// Part 0 is all but the keypoints, and each further part one of those.
OUTLINED void write_part(const Sink* sink, const Extras* extras, uint block, uint slot,
                         Occupant occupant, uint part) {
  const Source* source = sink->source;
  const ExtraParams* p = extras->p;
  const bool merges = USES(source->job, MERGING) && occupant.is_kept;
  Members members = {source, occupant.image, occupant.key};
  if (merges) members = open_members(source, extras->merge, occupant.image, occupant.key);
  if (USES(source->job, KEYPOINTS) && part != 0) {
    const bool averages = merges && (extras->merge->rules & MERGE_WEIGHTED);
    write_keypoint(sink, p, extras->keypoints, block, slot, occupant, &members, averages, part - 1);
    return;
  }

  SlotNumbers numbers = numbers_of(sink, occupant, EMPTY_BOX);
  if (merges && ROTATED) {
    const RotatedBox box = output_rotated_box(sink, occupant.image, enclose_rotated(&members));
    numbers.box = as_uint4((float4)(box.center, box.size));
    numbers.angle = as_uint(box.angle);
  } else if (merges) {
    const Merged merged = merge_members(&members, extras->merge);
    numbers.network_box = as_uint4(merged.corners);
    numbers.box = output_box(sink, occupant.image, merged.corners);
    if (merged.score != key_score(occupant.key)) {
      numbers.score = as_uint(merged.score);
      numbers.score_is_copy = false;
    }
  }
  if (USES(source->job, RECORDS)) {
    write_record(sink, p, extras->stored_records, extras->records, block, slot, occupant);
  }
  store_slot(sink, block, slot, occupant, &numbers);
}

// Groups: shares of the slots, by images.
KERNEL void write_results(JOB_ARGUMENTS, KeyLists lists, SOURCE_ARGUMENTS, SINK_ARGUMENTS,
                          __global const void* stored_records, __global void* out_records,
                          __global void* out_keypoints, ExtraParams p, MergeParams merge_params) {
  __local uint work[3];
  const Job job = JOB_FROM_ARGUMENTS;
  const Source source = SOURCE_FROM_ARGUMENTS(&job);
  const Sink sink = SINK_FROM_ARGUMENTS(&source);
  const Extras extras = {stored_records, out_records, out_keypoints, &p, &merge_params};
  const uint image = get_group_id(1);
  Detections detections = {image, list_keys(&job, lists, image), list_length(&job, lists, image),
                           NO_KEY};
  FETCH_EARLY(detections.keys, get_global_id(0), lists.stride);
  detections.lowest = find_lowest(&sink, &detections, lists.order, work);
  const bool shares_slots = USES(&job, SHARED_SLOTS) && p.batch_layout != LAYOUT_BLOCKS;
  const uint total = shares_slots ? state_of(&job, 0)[STATE_BATCH_COUNT] : 0;

  // The first `count` entries are detections. The others pad what is left of the image's block.
  const uint slots = sink_params.slots;
  const uint filled = shares_slots ? excess(total, image * slots) : detections.count;
  const uint end = detections.count + excess(slots, filled);
  // Keypoints come after all else, so that items that run in step do the same work.
  const uint per_slot = USES(&job, KEYPOINTS) ? p.keypoint_count : 0;
#pragma unroll 1
  FOR_EACH_STRETCH(first, 0, end * (1 + per_slot), GROUP_SIZE) {
    const uint task = first + ITEM;
    if (task >= end * (1 + per_slot)) break;
    const bool is_keypoint = per_slot != 0 && task >= end;
    const uint i = is_keypoint ? (task - end) / per_slot : task;
    const Occupant occupant = occupant_of(&sink, &detections, i);
    uint block = image;
    uint slot = i - detections.count + filled;
    if (shares_slots && i < detections.count) {
      slot = p.batch_layout == LAYOUT_MERGED
                 ? merged_place(SCRATCH(ulong, &job, p.batch_keys, 0, 0), total,
                                batch_key(&job, lists, image, i))
                 : state_of(&job, image * segments_per_image(&job))[STATE_EARLIER] + i;
      block = slot / slots;
      slot -= block * slots;
    }
    write_part(&sink, &extras, block, slot, occupant,
               is_keypoint ? 1 + task - end - i * per_slot : 0);
  }
  close_image(&sink, &detections, get_global_id(0), get_global_size(0));
}
