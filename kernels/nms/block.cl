// One group decides a block of candidates in rank order, one an item. The best that are still
// alive form a tile and are settled among themselves. The others then meet only the boxes that
// were just kept, which on real inputs removes most before they cost any more pair tests.
#include "nms/kept.cl"
#include "nms/settle.cl"

#define TILE_WORDS (GROUP_SIZE >= 512 ? HELD_WORDS : GROUP_SIZE >= 64 ? 2 : 1)
#define TILE (32 * TILE_WORDS)
#include "nms/tile.cl"

typedef struct {
  Tile tile;
  ushort rivals[2 * TILE_WORDS * TILE];  // In halves of words, to occupy more items.
  uint used_levels[4];
  uint end;
  Verdicts verdicts;
} BlockMemory;

// Leaves the tile's verdicts in `m`.
INLINE void settle_tile(const Segment* s, __local BlockMemory* m, uint rows, float threshold) {
  FOR_EACH_IN_GROUP(i, 2 * TILE_WORDS * TILE) {
    const uint row = i % TILE;
    const uint first = i / TILE * 16;
    uint bits = 0;
    if (first < row && row < rows) {
      const Probe probe = make_probe(s, tile_box(&m->tile, row), threshold);
      bits = suppressors_in_tile(s, &probe, &m->tile, first, min(first + 16, rows),
                                 bits_before(row, first));
    }
    m->rivals[i] = (ushort)bits;
  }
  reset_verdicts(&m->verdicts);
  sync_local();
  Rivals rivals;
  rivals.more = 0;
  rivals.more_count = 0;
#pragma unroll
  for (uint w = 0; w < HELD_WORDS; ++w) {
    __local const ushort* low = &m->rivals[2 * w * TILE + ITEM % TILE];
    rivals.held[w] = w < TILE_WORDS ? (uint2)(w, upsample(low[TILE], low[0])) : 0;
  }
  settle(&m->verdicts, rows, &rivals, true);
}

INLINE bool is_kept(__local const BlockMemory* m, uint row) {
  return m->verdicts.kept[row / 32] >> row % 32 & 1;
}

INLINE uint kept_before(__local const BlockMemory* m, uint row) {
  uint count = 0;
#pragma unroll
  for (uint w = 0; w < TILE_WORDS; ++w) {
    if (32 * w < row) count += popcount(m->verdicts.kept[w] & bits_before(row, 32 * w));
  }
  return count;
}

// Verdicts hold only until a kept box changes the rules, by lowering the threshold or filling its
// class. Returns how many rows they hold for, as far as this kept row tells.
INLINE uint rows_unaffected(const Segment* s, __local const BlockMemory* m, const Kept* kept,
                            uint row) {
  const Params* p = s->job->p;
  if (threshold_adapts(p, kept)) return row + 1;
  const int class_id = class_of(s->job, s->image, (uint)m->tile.keys[row]);
  uint count = kept_of_class(s, kept, class_id);
#pragma unroll 1
  for (uint i = 0; i < row; ++i) {
    count += is_kept(m, i) && class_of(s->job, s->image, (uint)m->tile.keys[i]) == class_id;
  }
  return count >= p->class_quota ? row : TILE;
}

// `work` is as for `prefix_sum`.
INLINE void decide_block(const Segment* s, __local BlockMemory* m, __local uint* work, Kept* kept,
                         bool alive, ulong key) {
  const Params* p = s->job->p;
  Box box = {key, EMPTY_BOX, 0};
  if (alive) box = load_box(s, key);
  bool meets_all_kept = kept->count != 0;
  uint fresh = 0;  // The boxes just kept, which the tile then holds.
  bool any_alive = false;
  do {
    const float threshold = strict_threshold(p, kept->threshold);
    if (alive) {
      const Probe probe = make_probe(s, box, threshold);
      if (meets_all_kept) alive = can_be_kept(s, kept, vload4(0, m->used_levels), &probe);
#pragma unroll 1
      for (uint first = 0; alive && first < fresh; first += 32) {
        alive = suppressors_in_tile(s, &probe, &m->tile, first, fresh, UINT_MAX) == 0;
      }
    }
#if GROUP_SIZE == 1
    if (alive) add_kept(s, kept, m->used_levels, kept->count, box);
    count_kept(p, kept, alive);
#else
    const uint2 sums = prefix_sum(alive, work);
    const uint row = alive ? sums.x : UINT_MAX;
    const uint rows = min(sums.y, (uint)TILE);
    if (row < rows) put_in_tile(&m->tile, row, box);
    if (ITEM == 0) m->end = rows;
    sync_local();
    settle_tile(s, m, rows, threshold);

    meets_all_kept = p->class_quota != 0 || threshold_adapts(p, kept);
    const bool keeps = row < rows && is_kept(m, row);
    if (keeps && meets_all_kept) local_min(&m->end, rows_unaffected(s, m, kept, row));
    sync_local();
    const uint end = m->end;
    if (keeps && row < end) {
      const uint place = kept_before(m, row);
      put_in_tile(&m->tile, place, box);
      add_kept(s, kept, m->used_levels, kept->count + place, box);
    }
    fresh = kept_before(m, end);
    count_kept(p, kept, fresh);
    alive &= row >= end;
    sync_all();
    any_alive = end < sums.y;
#endif
  } while (any_alive & (kept->count < p->keep_limit));
}
