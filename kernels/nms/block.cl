// One group decides a tile of candidates in rank order: it tests them against the kept boxes and
// against each other, settles them, and keeps the survivors.
#include "nms/kept.cl"

#define ROWS (GROUP_SIZE > 128 ? GROUP_SIZE / 4 : GROUP_SIZE > 32 ? 32 : GROUP_SIZE)
#define PARTS (GROUP_SIZE / ROWS)
#define MASK_SPACE __local
#include "nms/settle.cl"

typedef struct {
  uint mask[ROW_WORDS * ROWS];
  uint covered[ROWS];
  uint used_levels[4];
  uint end;
  Verdicts verdicts;
} TileMemory;

// The detections that a candidate's class already has.
OUTLINED uint kept_of_class(const Segment* s, const Kept* kept, int class_id) {
  uint count = 0;
  for (uint i = 0; i < kept->count; ++i) {
    count += class_of(s->job, s->image, (uint)kept->boxes.keys[i]) == class_id;
  }
  return count;
}

INLINE bool threshold_adapts(const Params* p, float threshold) {
  return p->eta < 1.0f && threshold > 0.5f;
}

// Verdicts hold only until a kept box changes the rules, by lowering the threshold or filling its
// class. Returns how many rows they hold for, as far as this item's kept box tells.
INLINE uint rows_unaffected(const Segment* s, __local const TileMemory* m,
                            __local const ulong* keys, float threshold, uint earlier_of_class) {
  const Params* p = s->job->p;
  if (threshold_adapts(p, threshold)) return ITEM + 1;
  if (p->class_quota == 0) return ROWS;
  const int class_id = class_of(s->job, s->image, (uint)keys[ITEM]);
  for (uint i = 0; i < ITEM; ++i) {
    const bool is_kept = m->verdicts.kept[i / 32] >> i % 32 & 1;
    earlier_of_class += is_kept && class_of(s->job, s->image, (uint)keys[i]) == class_id;
  }
  return earlier_of_class >= p->class_quota ? ITEM : ROWS;
}

// Decides the leading candidates of `count`, at most ROWS, and returns how many: at least one.
INLINE uint decide_tile(const Segment* s, __local TileMemory* m, __local const ulong* keys,
                        uint count, Kept* kept, float* threshold) {
  const Params* p = s->job->p;
  const Boxes tile = open_boxes(s, p->tile);
  const uint row = ITEM % ROWS;
  const uint part = ITEM / ROWS;
  const Box box = load_box(s, keys[min(row, count - 1)]);
  if (ITEM < count) {
    if (ROWS > 1) store_box(tile, row, box);
    m->covered[row] = 0;
  }
  if (ITEM == 0) m->end = count;
  reset_verdicts(&m->verdicts);
  sync_all();

  if (row < count) {
    const Probe probe = make_probe(s, box, strict_threshold(p, *threshold));
    // The parts with the least of the triangle start first on the kept boxes.
    if (is_covered(s, kept, vload4(0, m->used_levels), &probe, PARTS - 1 - part, PARTS)) {
      m->covered[row] = 1;
    }
    for (uint w = part; w <= row / 32; w += PARTS) {
      m->mask[w * ROWS + row] = ROWS > 1 ? suppressor_bits(s, &probe, tile, row, 32 * w, count) : 0;
    }
  }
  sync_local();

  bool alive = ITEM < count && !m->covered[row];
  uint earlier_of_class = 0;
  if (alive && p->class_quota != 0) {
    earlier_of_class = kept_of_class(s, kept, class_of(s->job, s->image, (uint)box.key));
    alive = earlier_of_class < p->class_quota;
  }
  const bool keep = settle(&m->verdicts, m->mask + row, alive);
  if (keep && (p->class_quota != 0 || p->eta < 1.0f)) {
    local_min(&m->end, rows_unaffected(s, m, keys, *threshold, earlier_of_class));
  }
  sync_local();

  const uint end = m->end;
  if (keep && row < end) {
    const uint rank = kept->count + kept_before(&m->verdicts, row);
    if (rank < p->keep_limit) add_kept(s, kept, m->used_levels, rank, box);
  }
  const uint added = kept_before(&m->verdicts, end);
  kept->count = min(kept->count + added, p->keep_limit);
  if (added != 0 && threshold_adapts(p, *threshold)) *threshold *= p->eta;
  sync_all();
  return end;
}
