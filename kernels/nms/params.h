// What the host tells the NMS kernels. Compiled as both C++ and OpenCL C, so every field has four
// bytes. A segment is what one chain of suppression works on: an image, or one class of an image.
// NOLINTBEGIN(modernize-*,performance-enum-size)

// A tensor's place in its buffer, in elements.
typedef struct {
  int type;  // A cldet::Type, or ABSENT.
  unsigned offset;
  unsigned stride[4];
} Layout;

enum { ABSENT = -1 };

// The values of cldet::BoxFormat, Padding and BatchLayout.
enum { FORMAT_CORNER, FORMAT_CENTER, FORMAT_CORNER_SIZE, FORMAT_ROTATED };
enum { PAD_MIN_SCORE, PAD_MINUS_ONE, PAD_ZERO };
enum { LAYOUT_BLOCKS, LAYOUT_PACKED, LAYOUT_MERGED };

// Two thresholds make geometry irrelevant, and boxes are then loaded so as to say it.
enum { OVERLAP_MEASURED, OVERLAP_NEVER, OVERLAP_ALWAYS };

// The words of a segment's state. The first three are zero between runs.
enum {
  STATE_CANDIDATES,
  STATE_MAX_CORNER,  // As ordered bits.
  STATE_ARRIVALS,    // Groups of the sweep that have filtered their share.
  STATE_KEPT,
  STATE_KEPT_BEFORE,                    // The word above as the current band found it.
  STATE_COLLECTED = STATE_KEPT_BEFORE,  // Later: of all the image's segments; held by its first.
  STATE_LEVELS,                         // Four words of the grid.
  STATE_WORDS = STATE_LEVELS + 4
};

// Scores that one item of the filter takes at a time.
enum { CHUNK = 16 };

// The items that share a band's row in the search among kept boxes: four cells each of three by
// three levels. And the most columns that one group tests its rows against.
enum { BAND_PARTS = 36, BAND_COLUMNS = 128 };

// Room for the rivals of a multiple of 32 rows: a lower triangle of words.
static inline unsigned rival_words(unsigned rows) {
  return rows * (rows / 32 + 1) / 2;
}

// Arrays in the scratch, by their starts in units of 128 bytes, with `stride` entries a segment.
typedef struct {
  unsigned keys;
  unsigned bounds;
  unsigned labels;
  unsigned stride;
} BoxArrays;

// Lists of keys in the scratch, `per_image` to an image. Each is as long as a word of its first
// segment's state says, up to `limit`.
typedef struct {
  unsigned keys;
  unsigned stride;
  unsigned per_image;
  unsigned length_word;
  unsigned limit;
  int by_class;  // The order that they have, or are being given.
} KeyLists;

typedef struct {
  Layout boxes;   // Image, box, class, value.
  Layout scores;  // Image, class, box.
  Layout classes;
  Layout valid_boxes;
  Layout class_thresholds;
  Layout objectness;
  Layout anchors;
  Layout image_sizes;
  Layout letterbox;
  Layout records;
  unsigned images;
  unsigned class_count;
  unsigned box_count;
  unsigned segments_per_image;
  int consecutive_images;

  // The fields of a key's index.
  unsigned class_shift;
  unsigned class_mask;
  unsigned box_shift;
  unsigned box_mask;
  int ids_break_ties;

  // Load and filter.
  float box_scale;
  float box_zero;
  float score_scale;
  float score_zero;
  int sigmoid_on_load;
  int box_format;
  int anchor_format;
  float variances[4];
  float max_log_scale;
  int reorder_corners;
  float score_bound;     // No candidate is below it.
  unsigned score_floor;  // The ordered bits of the lowest candidate.
  int score_at_least;
  int has_background;
  int background;
  int best_class_only;
  int appends_singly;     // A chunk's candidates need more than one shared append.
  int classes_are_inner;  // The filter's chunks run along the classes, not the boxes.

  // Suppress.
  int compare_classes;
  int offset_classes;
  unsigned offset_up_to;
  int overlap;
  float pad;
  float iou_threshold;
  int iou_at_least;
  int iou_as_product;
  float eta;
  unsigned keep_limit;   // Of a segment.
  unsigned class_quota;  // Of each class within a segment; 0 for none.
  int gaussian;
  float sigma_factor;
  unsigned decayed_floor;

  // Scratch.
  KeyLists candidates;  // Its limit is how many may enter suppression.
  BoxArrays staged;     // The leading candidates, with their boxes loaded.
  BoxArrays kept;
  unsigned grid_heads;
  unsigned grid_links;
  unsigned grid_buckets;  // For each segment; 0 for no grid.
  unsigned row_values;    // A word for each staged candidate.
  unsigned band_rivals;
  unsigned band_rows;
} Params;

// What the sweep does besides suppressing.
typedef struct {
  unsigned filter_share;  // The units that each group filters; 0 if the filter has run.
  int sorted;
  unsigned decided;  // Candidates that bands have decided.
  int writes;
} SweepParams;

typedef struct {
  Layout count;
  Layout indices;
  Layout classes;
  Layout scores;
  Layout boxes;
  Layout rows;
  Layout batch_count;
  Layout records;
  unsigned slots;
  unsigned count_copies;
  unsigned record_width;
  int padding;
  float minus_one_value;
  int filler_from_first_box;
  int batch_layout;
  int scores_are_decayed;
  int scores_are_stored;  // They mean what the input's bits do.
  int sigmoid_on_write;
  int boxes_are_stored;
  int box_format;
  int clip_to_unit;
} WriteParams;

// Most plans use none of the rarer options. The host tells by whether this changes anything, and
// the sweep then starts with it, so that the compiler drops their code.
static inline void assume_plain(Params* p, WriteParams* w) {
  p->valid_boxes.type = ABSENT;
  p->class_thresholds.type = ABSENT;
  p->image_sizes.type = ABSENT;
  p->letterbox.type = ABSENT;
  p->records.type = ABSENT;
  p->segments_per_image = 1;
  p->has_background = 0;
  p->appends_singly = 0;
  p->offset_classes = 0;
  p->pad = -0.0F;  // The one addend that changes no value.
  p->iou_as_product = 0;
  p->eta = 1;
  p->class_quota = 0;
  w->record_width = 0;
  w->filler_from_first_box = 0;
  w->scores_are_decayed = 0;
  w->clip_to_unit = 0;
}

// NOLINTEND(modernize-*,performance-enum-size)
