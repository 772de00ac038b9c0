// Writes lists of detections that are already in their order, in any batch layout.
#include "group/collectives.cl"
#include "nms/write.cl"

// The last detection by the Order rule or, for the other filler, the last of the first class that
// has the lowest score.
INLINE ulong find_lowest(const Job* job, const WriteParams* w, const Result* result, bool by_class,
                         __local uint* work) {
  // A list in score order has it at the end.
  const bool is_last = !by_class && !w->filler_from_first_box;
  const uint first = is_last || w->padding != PAD_MIN_SCORE ? excess(result->count, 1u) : 0;
  uint3 least = UINT_MAX;
  for (uint i = first + ITEM; i < result->count; i += GROUP_SIZE) {
    uint3 reversed = ~place_of(job, result->image, result->keys[i]);
    if (w->filler_from_first_box) reversed.y = class_order_of(job, result->image, ~reversed.z);
    if (is_less(reversed, least)) least = reversed;
  }
  least = group_least(least, work);
  return result->count != 0 ? ~upsample(least.x, least.z) : NO_KEY;
}

// What orders detections before their image does, when a batch is merged.
INLINE ulong merge_order(const Job* job, KeyLists lists, uint image, ulong key) {
  return upsample(lists.by_class ? class_order_of(job, image, (uint)key) : high_word(key), image);
}

// The detections of other images that come before this one.
INLINE uint merged_before(const Job* job, KeyLists lists, uint image, ulong key) {
  const ulong own = merge_order(job, lists, image, key);
  uint before = 0;
  for (uint other = 0; other < job->p->images; ++other) {
    __global const ulong* keys = list_keys(job, lists, other);
    uint low = 0;
    for (uint high = other == image ? 0 : list_length(job, lists, other); low < high;) {
      const uint middle = (low + high) / 2;
      if (merge_order(job, lists, other, keys[middle]) < own) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    before += low;
  }
  return before;
}

// The detections of the images before this one, and of all, as far as the outputs need them. `sums`
// has two entries.
INLINE uint2 count_detections(const Job* job, const WriteParams* w, KeyLists lists, uint image,
                              __local uint* sums) {
  const bool is_needed =
      w->batch_layout != LAYOUT_BLOCKS || (IS_PRESENT(w->batch_count) && image == 0);
  FOR_EACH_IN_GROUP(i, 2) sums[i] = 0;
  sync_local();
  FOR_EACH_IN_GROUP(other, is_needed ? job->p->images : 0) {
    const uint count = list_length(job, lists, other);
    if (other < image) local_add(&sums[0], count);
    local_add(&sums[1], count);
  }
  sync_local();
  return vload2(0, sums);
}

// Moves the image's detections to their places in the batch, and pads what is left of its block.
INLINE void write_into_batch(const Job* job, const Outputs* out, const Result* result,
                             KeyLists lists, uint earlier, uint all) {
  const uint slots = out->p->slots;
  const uint image = result->image;
  const uint filled = excess(all, image * slots);
  // The first `count` turns are detections, the others padding.
  for (uint i = get_global_id(0); i < result->count + excess(slots, filled);
       i += get_global_size(0)) {
    uint place = image * slots + filled + (i - result->count);
    Entry entry = padding_entry(job, out->p, result);
    if (i < result->count) {
      entry = kept_entry(image, result->keys[i]);
      place =
          i + (out->p->batch_layout == LAYOUT_MERGED ? merged_before(job, lists, image, entry.key)
                                                     : earlier);
    }
    write_slot(job, out, place / slots, place % slots, entry);
  }
  close_image(job, out, result, get_global_id(0), get_global_size(0));
}

// Groups: parts of the slots, by images. An empty batch gets one, for its batch_count.
KERNEL void write_results(JOB_ARGUMENTS, KeyLists lists, OUTPUT_ARGUMENTS) {
  __local uint work[3];
  __local uint sums[2];
  const Job job = JOB_FROM_ARGUMENTS;
  const Outputs outputs = OUTPUTS_FROM_ARGUMENTS;
  const uint image = get_group_id(1);
  const bool exists = image < params.images;
  Result result = {image, list_keys(&job, lists, image),
                   exists ? list_length(&job, lists, image) : 0, NO_KEY};
  result.lowest = find_lowest(&job, &write_params, &result, lists.by_class, work);
  const uint2 counts = count_detections(&job, &write_params, lists, image, sums);

  if (IS_PRESENT(write_params.batch_count) && image == 0 && get_global_id(0) == 0) {
    out_batch_count[write_params.batch_count.offset] = (int)counts.y;
  }
  if (exists && write_params.batch_layout == LAYOUT_BLOCKS) {
    write_block(&job, &outputs, &result, get_global_id(0), get_global_size(0));
  } else if (exists) {
    write_into_batch(&job, &outputs, &result, lists, counts.x, counts.y);
  }
}
