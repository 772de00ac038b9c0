// Soft-NMS by one group a segment: keep the best candidate, decay the others, and again.
#include "group/collectives.cl"
#include "nms/overlap.cl"

// The key of candidate `i` once the probe is kept; NO_KEY if it falls out.
INLINE ulong decay(const Segment* s, const Probe* probe, Boxes staged, uint i, ulong key) {
  const Params* p = s->job->p;
  const Box box = {key, staged.bounds[i], staged.labels[i]};
  if (!is_near(probe, box)) return key;
  if (!p->gaussian && !suppresses(s, probe->box, box, probe->threshold)) return key;
  const float iou = iou_of(measure_overlap(s, box, probe->box));
  const float score = key_score(key);
  const float decayed = score * (p->gaussian ? exp(p->sigma_factor * iou * iou) : 1.0f - iou);
  if (decayed == score) return key;
  const bool stays = !isnan(decayed) && ordered_bits(decayed) >= p->decayed_floor;
  return stays ? make_key(decayed, (uint)key) : NO_KEY;
}

KERNEL void soft_nms(JOB_ARGUMENTS) {
  __local uint work[3];
  __local uint winner;
  const Job job = JOB_FROM_ARGUMENTS;
  const Segment s = open_segment(&job);
  const Boxes staged = open_staged(&s);
  __global ulong* kept_keys = open_boxes(&s, params.kept).keys;
  const float threshold = params.gaussian ? 0.0f : strict_threshold(&params, params.iou_threshold);

  // Each item reads and changes only its own keys.
  Box last = no_box();
  uint kept = 0;
  for (; kept < params.keep_limit; ++kept) {
    const Probe probe = make_probe(&s, last, threshold);
    uint3 best = UINT_MAX;
    uint best_at = 0;
    FOR_EACH_IN_GROUP(i, s.entrants) {
      const ulong before = staged.keys[i];
      if (before == NO_KEY) continue;
      const ulong key = decay(&s, &probe, staged, i, before);
      if (key != before) staged.keys[i] = key;
      if (key == NO_KEY || high_word(key) > best.x) continue;
      const uint3 place = place_of(&job, s.image, key);
      if (is_less(place, best)) {
        best = place;
        best_at = i;
      }
    }
    const uint3 least = group_least(best, work);
    last.key = upsample(least.x, least.z);
    if (last.key == NO_KEY) break;
    if (best.z == least.z) {
      winner = best_at;
      staged.keys[best_at] = NO_KEY;
      kept_keys[kept] = last.key;
    }
    sync_local();
    last.bounds = staged.bounds[winner];
    last.label = staged.labels[winner];
  }
  if (ITEM == 0) state_of(&job, s.number)[STATE_KEPT] = kept;
}
