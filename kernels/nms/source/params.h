// NOLINTBEGIN(modernize-*,performance-enum-size)

enum { PART_BOXES, PART_SCORES, PART_OBJECTNESS, PART_KEYPOINTS, PARTS_OF_A_BOX };

// Of rotated distances, which have no keypoints.
enum { PART_ANGLES = PART_KEYPOINTS };

// Only levels have these.
enum { PART_COEFFICIENTS = PARTS_OF_A_BOX, PARTS_OF_A_LEVEL };

// What a box's stored values mean: a `box_format`, or as in cldet::BoxCoding. Without levels,
// deltas are to a tensor of anchors.
enum {
  CODING_FORMAT,
  CODING_DELTAS,
  CODING_OFFSETS,
  CODING_DISTANCES,
  CODING_ANCHORS,
  CODING_SHIFTS
};

// In place of a type that kernels are compiled for: each part of each level tells its own.
enum { TYPE_MIXED = -1 };

enum { MOST_LEVELS = 6, MOST_BOXES_PER_CELL = 16, BITS_OF_A_CELL = 5 };

// Where the values of one part lie, in elements, and how integers are decoded.
typedef struct {
  unsigned short tensor;  // Which of a head's buffers.
  unsigned short type;
  unsigned offset;
  unsigned image_stride;
  unsigned cell_stride;  // Without levels, each box is a cell.
  // Between a cell's boxes or, without levels, a box's classes or keypoints.
  unsigned variant_stride;
  unsigned value_stride;
  float scale;
  float zero;
} PartView;

typedef struct {
  unsigned class_count;
  unsigned angle_value;  // Its position among a box's values.
  float to_radians;
  float input_size[2];
  unsigned short box_format;
  unsigned short consecutive_images;
  View2 valid_boxes;
  UntypedView image_sizes;
  UntypedView tiles;
  UntypedView letterbox;
} SourceParams;
HAS_WORDS(SourceParams, 19);

// A source without levels: one tensor for each part.
typedef struct {
  PartView parts[PARTS_OF_A_BOX];
  View3 anchors;
  int anchor_format;
  float variances[4];
  float max_log_scale;
} FlatParams;
HAS_WORDS(FlatParams, 43);

// A source with levels. They would not fit the arguments, and lie in a buffer of the plan's.
typedef struct {
  unsigned level_starts[MOST_LEVELS - 1];  // Of each but the first; `find_cell` names them all.
  unsigned boxes_per_cell;                 // With UNEVEN_CELLS, BITS_OF_A_CELL for each level.
  unsigned bins;
  float cell_offset;
  float pixel_offset;
} PyramidParams;
HAS_WORDS(PyramidParams, 9);

typedef struct {
  PartView parts[PARTS_OF_A_LEVEL];
  unsigned columns;
  float unit;        // Of a box's values, in pixels.
  float spacing[2];  // Of the cells. Without OWN_SPACING, the unit.
  float variances[4];
  float max_log_scale;
  float anchors[2 * MOST_BOXES_PER_CELL];
} Level;
HAS_WORDS(Level, 81);

// Scores that one item takes at a time, unless the filter goes by box.
enum { CHUNK = 16 };

// See cutoff_kernel.cl.
enum { CUTOFF_TEAMS = 16 };

typedef struct {
  unsigned images;       // Of the input.
  unsigned share;        // The boxes or chunks that each group takes.
  float score_bound;     // No candidate is below it.
  unsigned score_floor;  // The ordered bits of the lowest candidate.
  unsigned level_limit;
  int background;
  UntypedView class_thresholds;
  unsigned threshold_count;          // Classes beyond these have none.
  unsigned allowed_count;            // Entries of the table of allowed classes, or 0 if all are.
  unsigned short lane_bits;          // By box: 2^this items share a box's classes.
  unsigned short classes_are_inner;  // A box's scores lie closer together than a class's.
  unsigned char score_at_least;
  unsigned char has_background;
  unsigned short finds_max_corner;
} FilterParams;
HAS_WORDS(FilterParams, 13);

// NOLINTEND(modernize-*,performance-enum-size)
