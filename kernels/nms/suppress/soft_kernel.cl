// Soft-NMS by one group a segment: keep the best candidate, decay the others, and again.
#include "group/collectives.cl"
#include "nms/order/lists.cl"
#include "nms/suppress/segment.cl"

// The key of candidate `i` once the probe is kept; NO_KEY if it falls out.
INLINE ulong decay(const Metric* m, const DecayParams* p, const Probe* probe, Boxes staged, uint i,
                   ulong key) {
  if (!is_near(probe, staged.bounds[i], staged.labels[i])) return key;
  const Box box = {key, GEOMETRY_AT(staged, i)};
  if (!p->gaussian && !matches(m, probe->box, box, probe->threshold)) return key;
  const float overlap = overlap_of(m, probe->box, box);
  const float score = key_score(key);
  const float decayed =
      score * (p->gaussian ? exp(p->sigma_factor * overlap * overlap) : 1.0f - overlap);
  if (decayed == score) return key;
  const bool stays = !isnan(decayed) && ordered_bits(decayed) >= p->floor;
  return stays ? make_key(decayed, (uint)key) : NO_KEY;
}

KERNEL void soft_nms(SEGMENT_ARGUMENTS, StagedParams staged_params, DecayParams decay_params) {
  __local uint work[3];
  __local uint winner;
  const Job job = JOB_FROM_ARGUMENTS;
  const Segment s = SEGMENT_FROM_ARGUMENTS(&job);
  const Boxes staged = open_staged(&s, &staged_params, 0);
  __global ulong* kept_keys = open_boxes(&s, s.p->kept, 0).keys;
  const float threshold = decay_params.gaussian ? 0.0f : first_threshold(&s);

  // Each item reads and changes only its own keys.
  Box last = no_box();
  uint kept = 0;
  for (; kept < s.p->keep_limit; ++kept) {
    const Probe probe = make_probe(&s.metric, last, threshold);
    uint3 best = UINT_MAX;
    uint best_at = 0;
    FOR_EACH_IN_GROUP(i, s.entrants) {
      const ulong before = staged.keys[i];
      if (before == NO_KEY) continue;
      const ulong key = decay(&s.metric, &decay_params, &probe, staged, i, before);
      if (key != before) staged.keys[i] = key;
      if (key == NO_KEY || high_word(key) > best.x) continue;
      const uint3 rank = rank_of(&job, s.image, key);
      if (is_less(rank, best)) {
        best = rank;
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
    const Box next = {last.key, GEOMETRY_AT(staged, winner)};
    last = next;
  }
  if (ITEM == 0) s.state[STATE_KEPT] = kept;
}
