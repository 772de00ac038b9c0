// One group decides a block of candidates in rank order, one an item. The best that are still
// alive form a tile and are settled among themselves. The others then meet only the boxes that
// were just kept, which on real inputs removes most before they cost any more pair tests.
// Needs PLAIN: see `assume_plain`.
#include "nms/kept.cl"

// The most that fits beside the selection, in 48 KiB for 512 items and in 16 KiB for fewer.
#define TILE (GROUP_SIZE >= 512 ? 320 : GROUP_SIZE >= 256 ? 96 : GROUP_SIZE >= 128 ? 64 : 32)
#include "nms/settle_tile.cl"

// More kept boxes than this are found sooner through the grid.
#define SCREENED_KEPT (12 * TILE)

typedef struct {
  Tile tile;
  Settlement settlement;
  uint extent[4];  // Of the candidates so far.
  uint used_levels[4];
  uint alive[FLAG_WORDS];
  uint end;  // The rows of the tile whose verdicts hold.
} BlockMemory;

// A barrier must follow.
INLINE void reset_block(__local BlockMemory* m) {
  FOR_EACH_IN_GROUP(i, 4) m->extent[i] = UINT_MAX;
}

// Eta may lower the threshold later, so with eta the query is for threshold 0.
INLINE Visitor make_visitor(const Segment* s, Frame frame, const Kept* kept, Box box) {
  const float threshold = strict_threshold(s->job->p, kept->threshold);
  const Visitor visitor = {box, query_bins(s, frame, box, s->job->p->eta < 1.0f ? 0.0f : threshold),
                           threshold};
  return visitor;
}

// Whether a candidate that is `alive` stays so, once it has met the kept boxes from `met` on.
// All items call it together.
INLINE bool survives(const Segment* s, __local BlockMemory* m, Frame frame, const Kept* kept,
                     uint met, Visitor visitor, bool alive) {
  if (GRID && kept->count - met > SCREENED_KEPT) {
    const Probe probe = make_probe(s, visitor.box, visitor.threshold);
    alive = alive && !is_covered(s, kept, vload4(0, m->used_levels), &probe, 0, 1);
    met = kept->count;
  }
  // CPU compilers take long over barriers that may be skipped.
  if (CPU_DEVICE || met < kept->count) {
    do {
      const uint count = min(kept->count - met, (uint)TILE);
      fill_tile(&m->tile, frame, kept->boxes, met, count);
      alive = alive && !tile_covers(s, &m->tile, visitor, count);
      sync_local();  // All have read the tile before it is filled again.
      met += count;
    } while (met < kept->count);
  }
  return alive && !is_class_full(s, kept, visitor.box);
}

// Whether the kept boxes so far let a candidate be kept. All items call it together.
INLINE bool can_be_kept(const Segment* s, __local BlockMemory* m, const Kept* kept, bool exists,
                        ulong key) {
  const Frame frame = make_frame(vload4(0, m->extent));
  return survives(s, m, frame, kept, 0, make_visitor(s, frame, kept, load_box(s, key)), exists);
}

// Near the limit, a full tile would be mostly wasted.
INLINE uint tile_rows(uint alive, uint room) {
  return min(min(alive, (uint)TILE), max(min(room, (uint)TILE) * 3 / 2 / 32 * 32, 128u));
}

// `row` is this item's, if it is below `rows`.
INLINE void enter_rows(__local BlockMemory* m, Frame frame, uint rows, uint row, Visitor visitor) {
  if (row < rows) {
    put_in_tile(&m->tile, frame, row, visitor.box);
    m->settlement.queries[row] = visitor.query;
  }
  FOR_EACH_IN_GROUP(i, -rows % 32) {
    put_in_tile(&m->tile, frame, rows + i, no_box());
    m->settlement.queries[rows + i] = 0;
  }
  if (!PLAIN && ITEM == 0) m->end = rows;
}

// Verdicts hold only until a kept box changes the rules, by lowering the threshold or filling its
// class. Returns how many rows they hold for, as far as this kept row tells.
INLINE uint rows_unaffected(const Segment* s, __local const BlockMemory* m, const Kept* kept,
                            uint row) {
  const Params* p = s->job->p;
  if (threshold_adapts(p, kept)) return row + 1;
  if (p->class_quota == 0) return TILE;
  const int class_id = class_of(s->job, s->image, (uint)m->tile.keys[row]);
  uint count = kept_of_class(s, kept, class_id);
#pragma unroll 1
  for (uint i = 0; i < row; ++i) {
    count += is_flagged(m->settlement.kept[0], i) &&
             class_of(s->job, s->image, (uint)m->tile.keys[i]) == class_id;
  }
  return count >= p->class_quota ? row : TILE;
}

// Adds the kept rows up to where the rules change, leaves only those in the tile's screen, and
// returns how many rows that decides.
INLINE uint keep_rows(const Segment* s, __local BlockMemory* m, Kept* kept, uint rows, bool keeps) {
  __local uint* flags = m->settlement.kept[0];
  uint end = rows;
  if (!PLAIN) {
    if (keeps) local_min(&m->end, rows_unaffected(s, m, kept, ITEM));
    sync_local();
    end = m->end;
    update_flags(flags, 0, keeps && ITEM < end, keeps);
    keeps &= ITEM < end;
    sync_local();
  }
  const uint2 counts = count_flags(flags);
  if (keeps) add_kept(s, kept, m->used_levels, kept->count + counts.x, tile_box(&m->tile, ITEM));
  narrow_screen(&m->tile.screen, flags, ceil_div(rows, 32));
  count_kept(s->job->p, kept, counts.y);
  sync_all();
  return end;
}

INLINE void decide_block(const Segment* s, __local BlockMemory* m, Kept* kept, bool alive,
                         ulong key) {
  const Params* p = s->job->p;
  Box box = no_box();
  if (alive) box = load_box(s, key);
  if (!is_empty(box)) local_min4(m->extent, extent_of(box));
  FOR_EACH_IN_GROUP(i, FLAG_WORDS) m->alive[i] = 0;
  sync_local();
  const Frame frame = make_frame(vload4(0, m->extent));
  Visitor visitor = make_visitor(s, frame, kept, box);

  uint met = 0;
  bool was_alive = false;
  bool goes_on;
  do {
    alive = survives(s, m, frame, kept, met, visitor, alive);
    update_flags(m->alive, 0, alive, was_alive);
    was_alive = alive;
    if (GRID) sync_all();  // All have searched the grid before any adds to it.
    if (!GRID) sync_local();
    const uint2 counts = count_flags(m->alive);
    const uint rows = tile_rows(counts.y, p->keep_limit - kept->count);
    const uint row = alive ? counts.x : UINT_MAX;
    enter_rows(m, frame, rows, row, visitor);

    const bool adapts = threshold_adapts(p, kept);
    const bool keeps = settle_tile(s, &m->tile, &m->settlement, rows, visitor.threshold);
    const uint end = keep_rows(s, m, kept, rows, keeps);
    visitor.threshold = strict_threshold(p, kept->threshold);
    met = adapts ? 0 : kept->count;
    goes_on = (end < counts.y) & (kept->count < p->keep_limit);
    alive = goes_on && alive && row >= end && !tile_covers(s, &m->tile, visitor, rows);
    if (!PLAIN) sync_local();  // All have read the tile before the older kept boxes fill it.
  } while (goes_on);
}
