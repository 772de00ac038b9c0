// One group decides a block of candidates in rank order, one an item. The best that are still
// alive go on a tray and are settled among themselves. The others then meet only the boxes that
// were just kept, which on real inputs removes most before they cost any more pair tests.
// Needs TRAY: the rows that fit beside the selection.
#include "nms/suppress/kept.cl"
#include "nms/suppress/settle_tray.cl"

// More kept boxes than this are found sooner through the grid.
#define SCREENED_KEPT (12 * TRAY)

typedef struct {
  Tray tray;
  SettleMemory settlement;
  uint extent[4];  // Of the candidates so far.
  uint used_octaves[4];
  uint alive[FLAG_WORDS];
  uint end;  // The rows of the tray whose verdicts hold.
} BlockMemory;

// A barrier must follow.
INLINE void reset_block(__local BlockMemory* m) {
  FOR_EACH_IN_GROUP(i, 4) m->extent[i] = UINT_MAX;
}

// Whether keeping a box may change the rules.
#define RULES_MAY_CHANGE (MAY_USE(ETA) || MAY_USE(CLASS_QUOTA))

// Eta may lower the threshold later, so with eta the query is for threshold 0.
INLINE TrayProbe make_tray_probe(const Segment* s, Ruler ruler, const Kept* kept, Box box) {
  const float threshold = strict_threshold(&s->metric, kept->threshold);
  const TrayProbe probe = {
      box, query_bins(&s->metric, ruler, box, USES(s->job, ETA) ? 0.0f : threshold), threshold};
  return probe;
}

INLINE uint owner_on_tray(const Segment* s, __local const BlockMemory* m, uint row) {
  return USES(s->job, SWEEP_OWNS) && row != NO_ROW ? (uint)m->tray.keys[row] : NO_OWNER;
}

// Whether a candidate that is `alive` stays so, once it has met the `on_tray` boxes that are there
// and the kept boxes from `met` on. If not, it sets the `owner`. All items call it together.
INLINE bool survives(const Segment* s, __local BlockMemory* m, Ruler ruler, const Kept* kept,
                     uint on_tray, uint met, TrayProbe probe, bool alive, uint* owner) {
  if (GRID && kept->count - met > SCREENED_KEPT) {
    if (alive) {
      const uint cover = find_cover(s, kept, vload4(0, m->used_octaves), probe.box, 0, 1);
      *owner = owner_at(s, kept, cover);
      alive = cover == NO_BOX;
    }
    met = kept->count;
  }
  // CPU compilers take long over barriers that may be skipped.
  if (CPU_DEVICE || on_tray != 0 || met < kept->count) {
    do {
      const uint added = on_tray != 0 ? 0 : min(kept->count - met, (uint)TRAY);
      if (CPU_DEVICE || added != 0) fill_tray(&m->tray, ruler, kept->boxes, met, added);
      if (alive) {
        const uint cover =
            cover_on_tray(&s->metric, &m->tray, probe, on_tray + added, USES(s->job, SWEEP_OWNS));
        *owner = owner_on_tray(s, m, cover);
        alive = cover == NO_ROW;
      }
      met += added;
      on_tray = 0;
      sync_local();  // All have read the tray before it is filled again.
    } while (met < kept->count);
  }
  return alive && !is_class_full(s, probe.box.key);
}

// Whether the kept boxes so far let a candidate be kept. All items call it together.
INLINE bool can_be_kept(const Segment* s, __local BlockMemory* m, const Kept* kept, bool exists,
                        Box box) {
  const Ruler ruler = make_ruler(vload4(0, m->extent));
  uint owner;
  return survives(s, m, ruler, kept, 0, 0, make_tray_probe(s, ruler, kept, box),
                  exists & (box.key != NO_KEY), &owner);
}

// A tray's pairs grow as the square of its rows, so where two are needed anyway the first takes
// half, but no fewer than is quick. Near the limit, a full tray would be mostly wasted.
INLINE uint tray_rows(uint alive, uint room) {
  const uint wanted = alive <= TRAY ? alive : max(ceil_div(alive, 64) * 32, 160u);
  return min(min(wanted, (uint)TRAY), max(min(room, (uint)TRAY) * 3 / 2 / 32 * 32, 128u));
}

// `row` is this item's, if it is below `rows`.
INLINE void enter_rows(__local BlockMemory* m, Ruler ruler, uint rows, uint row, TrayProbe probe) {
  if (row < rows) {
    put_on_tray(&m->tray, ruler, row, probe.box);
    m->settlement.queries[row] = probe.query;
  }
  FOR_EACH_IN_GROUP(i, -rows % 32) {
    leave_empty(&m->tray, rows + i);
    m->settlement.queries[rows + i] = 0;
  }
  if (RULES_MAY_CHANGE && ITEM == 0) m->end = rows;
}

// Verdicts hold only until a kept box changes the rules, by lowering the threshold or filling its
// class. Returns how many rows they hold for, as far as this kept row tells.
INLINE uint rows_unaffected(const Segment* s, __local const BlockMemory* m, const Kept* kept,
                            uint row) {
  if (threshold_adapts(s, kept)) return row + 1;
  if (!USES(s->job, CLASS_QUOTA)) return TRAY;
  const int class_id = class_of(s->job, s->image, (uint)m->tray.keys[row]);
  uint count = tally_of(s, m->tray.keys[row], false)->count;
  if (count + row < s->p->class_quota) return TRAY;
#pragma unroll 1
  for (uint i = 0; i < row; ++i) {
    count += is_flagged(m->settlement.kept[0], i) &&
             class_of(s->job, s->image, (uint)m->tray.keys[i]) == class_id;
  }
  return count >= s->p->class_quota ? row : TRAY;
}

// Adds the kept rows up to where the rules change, leaves only those in the tray's screen, and
// returns how many rows that decides.
INLINE uint keep_rows(const Segment* s, __local BlockMemory* m, Kept* kept, uint rows, bool keeps) {
  __local uint* flags = m->settlement.kept[0];
  uint end = rows;
  if (RULES_MAY_CHANGE) {
    if (keeps) local_min(&m->end, rows_unaffected(s, m, kept, ITEM));
    sync_all();  // All have read the tallies before any adds to them.
    end = m->end;
    update_flags(flags, 0, keeps && ITEM < end, keeps);
    keeps &= ITEM < end;
    sync_local();
  }
  const uint2 counts = count_flags(flags);
  if (keeps) add_kept(s, kept, m->used_octaves, kept->count + counts.x, tray_box(&m->tray, ITEM));
  narrow_screen(&m->tray.screen, flags, ceil_div(rows, 32));
  count_kept(s, kept, counts.y);
  sync_all();
  return end;
}

// An item without a candidate brings an empty box. With SWEEP_OWNS it returns the candidate's
// owner, and otherwise NO_OWNER.
INLINE uint decide_block(const Segment* s, __local BlockMemory* m, Kept* kept, bool alive,
                         Box box) {
  if (!is_empty(box)) local_min4(m->extent, extent_of(box));
  FOR_EACH_IN_GROUP(i, FLAG_WORDS) m->alive[i] = 0;
  sync_local();
  const Ruler ruler = make_ruler(vload4(0, m->extent));
  TrayProbe probe = make_tray_probe(s, ruler, kept, box);

  uint rows = 0;
  uint met = 0;
  bool was_alive = false;
  uint owner = NO_OWNER;
  bool goes_on;
  do {
    alive = survives(s, m, ruler, kept, rows, met, probe, alive, &owner);
    update_flags(m->alive, 0, alive, was_alive);
    was_alive = alive;
    if (GRID) sync_all();  // All have searched the grid before any adds to it.
    if (!GRID) sync_local();
    const uint2 counts = count_flags(m->alive);
    rows = tray_rows(counts.y, s->p->keep_limit - kept->count);
    const uint row = alive ? counts.x : UINT_MAX;
    enter_rows(m, ruler, rows, row, probe);

    const bool adapts = threshold_adapts(s, kept);
    const bool keeps = settle_tray(&s->metric, &m->tray, &m->settlement, rows, probe.threshold);
    if (USES(s->job, SWEEP_OWNS) && row < rows) {
      owner = owner_on_tray(s, m, first_kept_rival(&m->settlement, row));
    }
    const uint end = keep_rows(s, m, kept, rows, keeps);
    probe.threshold = strict_threshold(&s->metric, kept->threshold);
    met = adapts ? 0 : kept->count;
    goes_on = (end < counts.y) & (kept->count < s->p->keep_limit);
    alive = alive && row >= end;
  } while (goes_on);
  return owner;
}
