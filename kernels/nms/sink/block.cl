// The sink of the sweep: one group writes an image into its own block of slots.
#include "nms/sink/keypoints.cl"

OUTLINED void write_block(const Sink* sink, const Detections* detections) {
  FOR_EACH_IN_GROUP(slot, sink->p->slots) {
    const Occupant occupant = occupant_of(sink, detections, slot);
    // Padding that is kept repeats the last detection.
    const bool has_corners =
        BOX_CODING != CODING_FORMAT && detections->corners != 0 && occupant.is_kept;
    const float4 corners =
        has_corners ? detections->corners[min(slot, detections->count - 1)] : EMPTY_BOX;
    const SlotNumbers numbers = numbers_of(sink, occupant, corners);
    store_slot(sink, detections->image, slot, occupant, &numbers);
  }
  const uint keypoints = USES(sink->source->job, KEYPOINTS) ? sink->p->keypoint_count : 0;
  FOR_EACH_IN_GROUP(i, sink->p->slots * keypoints) {
    const uint slot = i / keypoints;
    const Occupant occupant = occupant_of(sink, detections, slot);
    const Members alone = {sink->source, occupant.image, occupant.key};
    write_keypoint(sink, detections->image, slot, occupant, &alone, false, i - slot * keypoints);
  }
  close_image(sink, detections, ITEM, GROUP_SIZE);
}
