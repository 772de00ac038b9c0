// One group decides a block of candidates in rank order, one an item. The best that are still
// alive form a tile and are settled among themselves. The others then meet only the boxes that
// were just kept, which on real inputs removes most before they cost any more pair tests.
#include "nms/kept.cl"
#include "nms/settle.cl"

#define TILE_WORDS (GROUP_SIZE >= 512 ? HELD_WORDS : GROUP_SIZE >= 128 ? 2 : 1)
#define TILE (32 * TILE_WORDS)
#include "nms/tile.cl"

typedef struct {
  Tile tile;
  uint rivals[TILE_WORDS * TILE];
  uint used_levels[4];
  uint end;    // The rows of the tile that are decided,
  uint fresh;  // and how many of them are kept.
  Verdicts verdicts;
} BlockMemory;

// The items that share a row take every so many columns: an object's boxes tend to rank together,
// and this spreads their exact tests.
#define ROW_PARTS (GROUP_SIZE > TILE ? GROUP_SIZE / TILE : 1)

// The tile is filled to a multiple of 32.
INLINE void find_rivals(const Segment* s, __local BlockMemory* m, uint row, uint part,
                        float threshold) {
  const Probe probe = make_probe(s, tile_box(&m->tile, row), threshold);
  const uint count = ceil_div(sub_sat(row, part), ROW_PARTS);
  uint far = UINT_MAX;
#pragma unroll 1
  for (int i = (int)((row | 31) / ROW_PARTS) - 3; i >= 0; i -= 4) {
    __local const float4* bounds = m->tile.bounds + i * ROW_PARTS + part;
    __local const int* labels = m->tile.labels + i * ROW_PARTS + part;
    far = push_far_bits(
        far, &probe,
        (float16)(bounds[0], bounds[ROW_PARTS], bounds[2 * ROW_PARTS], bounds[3 * ROW_PARTS]),
        (int4)(labels[0], labels[ROW_PARTS], labels[2 * ROW_PARTS], labels[3 * ROW_PARTS]));
  }
  FOR_EACH_BIT(i, ~far & bits_before(count, 0)) {
    const uint column = i * ROW_PARTS + part;
    if (suppresses(s, &probe, tile_box(&m->tile, column))) {
      local_or(&m->rivals[column / 32 * TILE + row], 1u << column % 32);
    }
  }
}

// Starts from `rivals` of 0, and leaves the tile's verdicts in `m`.
INLINE void settle_tile(const Segment* s, __local BlockMemory* m, uint rows, float threshold) {
  const uint row = ITEM / (32 * ROW_PARTS) * 32 + ITEM % 32;
  if (row < rows) find_rivals(s, m, row, ITEM / 32 % ROW_PARTS, threshold);
  reset_verdicts(&m->verdicts);
  sync_local();
  Rivals rivals;
  rivals.more = 0;
  rivals.more_count = 0;
#pragma unroll
  for (uint w = 0; w < HELD_WORDS; ++w) {
    rivals.held[w] = w < TILE_WORDS ? (uint2)(w, m->rivals[w * TILE + ITEM % TILE]) : 0;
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
  Box box = no_box();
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
    FOR_EACH_IN_GROUP(i, TILE) {
      if (i >= rows) put_in_tile(&m->tile, i, no_box());
#pragma unroll
      for (uint w = 0; w < TILE_WORDS; ++w) m->rivals[w * TILE + i] = 0;
    }
    if (ITEM == 0) m->end = rows;
    sync_local();
    settle_tile(s, m, rows, threshold);

    meets_all_kept = p->class_quota != 0 || threshold_adapts(p, kept);
    const bool keeps = row < rows && is_kept(m, row);
    if (keeps && meets_all_kept) local_min(&m->end, rows_unaffected(s, m, kept, row));
    sync_local();
    const uint end = m->end;
    if (row < end) {
      const uint place = kept_before(m, row);
      if (row == end - 1) m->fresh = place + keeps;
      if (keeps) put_in_tile(&m->tile, place, box);
      if (keeps) add_kept(s, kept, m->used_levels, kept->count + place, box);
    }
    sync_all();
    fresh = end != 0 ? m->fresh : 0;
    count_kept(p, kept, fresh);
    alive &= row >= end;
    any_alive = end < sums.y;
#endif
  } while (any_alive & (kept->count < p->keep_limit));
}
