// What every NMS kernel is told. This file and each stage's params.h are compiled as both C++ and
// OpenCL C. Structs are whole words without gaps, and HAS_WORDS holds both compilers to one size.
// NOLINTBEGIN(modernize-*,performance-enum-size)

#define HAS_WORDS(Struct, words) \
  typedef char Struct##Size[sizeof(Struct) == sizeof(int[words]) ? 1 : -1]

// What a plan may do without. A program is compiled for one set of them, or else tests for each.
enum {
  FEATURE_TILES = 1 << 0,
  FEATURE_CLASS_SEGMENTS = 1 << 1,  // Each class of an image is a segment.
  FEATURE_IDS_BREAK_TIES = 1 << 2,
  FEATURE_MERGING = 1 << 3,
  FEATURE_SHARED_SLOTS = 1 << 4,  // The images' detections may leave their own blocks.
  JOB_FEATURES = (1 << 5) - 1,

  FEATURE_VALID_BOXES = 1 << 5,
  FEATURE_OBJECTNESS = 1 << 6,
  FEATURE_SIGMOID = 1 << 7,
  FEATURE_LATE_SIGMOID = 1 << 8,  // Keys hold logits.
  FEATURE_SOFTMAX = 1 << 9,
  FEATURE_NORMALIZED = 1 << 10,
  FEATURE_IMAGE_SIZES = 1 << 11,
  SOURCE_FEATURES = (1 << 12) - (1 << 5),

  FEATURE_FILTER_BY_BOX = 1 << 12,
  FEATURE_OBJECTNESS_FIRST = 1 << 13,
  FEATURE_BEST_CLASS = 1 << 14,
  FEATURE_CLASS_RULES = 1 << 15,  // A background, thresholds for each class or allowed classes.
  FEATURE_CLASS_OFFSETS = 1 << 16,
  FILTER_FEATURES = (1 << 17) - (1 << 12),

  FEATURE_PLUS_ONE = 1 << 17,
  FEATURE_PRODUCT_TEST = 1 << 18,
  FEATURE_ETA = 1 << 19,
  FEATURE_CLASS_QUOTA = 1 << 20,
  SUPPRESS_FEATURES = (1 << 21) - (1 << 16),  // With the offsets.

  FEATURE_LETTERBOX = 1 << 21,
  FEATURE_UNIT_CLIP = 1 << 22,
  FEATURE_FIRST_BOX_FILLER = 1 << 23,
  FEATURE_STORED_BOXES = 1 << 24,  // Output boxes mean what the input's bits do.
  FEATURE_KEYPOINTS = 1 << 25,
  FEATURE_RECORDS = 1 << 26,
  SINK_FEATURES = (1 << 27) - (1 << 21),

  FEATURE_SWEEP_FILTERS = 1 << 27,
  FEATURE_SWEEP_PRUNES = 1 << 28,
  FEATURE_SWEEP_WRITES = 1 << 29,
  FEATURE_SWEEP_REFILTERS = 1 << 30,
  SWEEP_FEATURES = 15 << 27
};

// A tensor's place in its buffer, in elements. One that has a single type needs only this.
typedef struct {
  unsigned offset;
  unsigned stride[2];
} Placement;

typedef struct {
  int type;  // A cldet::Type, or ABSENT.
  unsigned offset;
  unsigned stride[2];
} Matrix;

typedef struct {
  int type;
  unsigned offset;
  unsigned stride[3];
} Cube;

enum { ABSENT = -1 };

// The values of cldet::BoxFormat.
enum { FORMAT_CORNER, FORMAT_CENTER, FORMAT_CORNER_SIZE, FORMAT_ROTATED };

// The words of a segment's state. The first three are zero between runs.
enum {
  STATE_CANDIDATES,
  STATE_MAX_CORNER,  // As ordered bits.
  STATE_ARRIVALS,    // Groups of the sweep that have filtered their share.
  STATE_KEPT,
  STATE_MEMBERS,       // The length of the list of members.
  STATE_KEPT_BEFORE,   // The word above as the current band found it.
  STATE_LEAST_OCTAVE,  // This word and the next four are the grid's.
  STATE_OCTAVES,
  STATE_WORDS = STATE_OCTAVES + 4,

  // The same words, where there are no bands or after suppression.
  STATE_USES_GRID = STATE_KEPT_BEFORE,  // Soft-NMS does.
  STATE_COLLECTED = STATE_KEPT_BEFORE,  // Kept by all the image's segments; held by its first.
  STATE_EARLIER = STATE_OCTAVES,        // The detections of the images before; likewise.
  STATE_BATCH_COUNT                     // Those of all; held by the very first segment.
};

typedef struct {
  unsigned features;
  unsigned segments_per_image;
  unsigned box_count;  // Of an input image, which may be a tile.

  // The fields of a key's index.
  unsigned class_shift;
  unsigned class_mask;
  unsigned box_shift;
  unsigned box_mask;

  // The candidates' keys. Arrays in the scratch go by their starts, in units of 128 bytes, and have
  // a stride of entries for each segment. Candidates beyond this stride are only counted.
  unsigned candidates;
  unsigned candidates_stride;

  Matrix class_ids;
} JobParams;
HAS_WORDS(JobParams, 13);

// NOLINTEND(modernize-*,performance-enum-size)
