// NOLINTBEGIN(modernize-*,performance-enum-size)

// The items that share a band's row in the search among kept boxes: four cells each of three by
// three octaves. And the most columns that one group tests its rows against.
enum { BAND_LANES = 36, BAND_COLUMNS = 128 };

// The items that share a row where each is judged by itself.
enum { ROW_LANES = 32 };

// Room for the rivals of a multiple of 32 rows: a lower triangle of words.
static inline unsigned rival_words(unsigned rows) {
  return rows * (rows / 32 + 1) / 2;
}

// Boxes in the scratch.
typedef struct {
  unsigned keys;
  unsigned bounds;
  unsigned labels;
  unsigned shapes;
  unsigned twists;
  unsigned stride;
} BoxArrays;

typedef struct {
  unsigned entrant_limit;
  unsigned keep_limit;
  unsigned class_quota;  // Of each class within a segment.
  float eta;
  unsigned short reorder_corners;
  unsigned short compare_classes;
  unsigned offset_up_to;  // Classes are moved apart if the candidates are at most this many,
  float class_offset;     // by this much, or if it is 0 by the largest corner plus 1.

  BoxArrays kept;
  unsigned grid_heads;
  unsigned grid_links;
  unsigned grid_buckets;
  unsigned grid_stride;  // Of the links.
  unsigned tallies;      // Of the classes under a quota, with twice the kept boxes' stride.
} SuppressParams;
HAS_WORDS(SuppressParams, 18);

// The leading candidates, with their boxes loaded and a word for each.
typedef struct {
  BoxArrays boxes;
  unsigned row_values;
} StagedParams;
HAS_WORDS(StagedParams, 7);

typedef struct {
  unsigned first;
  unsigned rows;
  unsigned rivals;
  unsigned next_rivals;  // Bands take turns with two arrays.
  unsigned width;        // The columns of a task.
  unsigned is_final;     // No later launch searches the kept boxes, so their keys are enough.
} BandParams;
HAS_WORDS(BandParams, 6);

typedef struct {
  int gaussian;
  float sigma_factor;
  unsigned floor;  // The ordered bits of the lowest score that stays.
} DecayParams;
HAS_WORDS(DecayParams, 3);

typedef struct {
  unsigned heaps;  // With the staged boxes' stride.
  unsigned end;
} SoftParams;
HAS_WORDS(SoftParams, 2);

typedef struct {
  unsigned decided;  // Candidates that bands have decided.
  unsigned char sorted;
  unsigned char limits_entrants;      // There can be more candidates than may enter.
  unsigned short bounds_are_corners;  // Unless they are empty, they are the boxes as decoded.
  unsigned members;
  unsigned member_keys;
} SweepParams;
HAS_WORDS(SweepParams, 4);

typedef struct {
  View3 owners;
  unsigned members;  // A list with the candidates' stride, if there is merging.
} OwnerParams;
HAS_WORDS(OwnerParams, 6);

enum {
  MERGE_WEIGHTED = 1,
  MERGE_AVERAGES_SCORES = 2,
  MERGE_REORDERS_CORNERS = 4,
  MERGE_RETESTS_IOU = 8,
  MERGE_RETESTS_IOS = 16
};

typedef struct {
  unsigned members;  // Sorted BY_OWNER.
  unsigned rules;
  float pad;
  float threshold[2];  // Their sum is what a retest must pass.
} MergeParams;
HAS_WORDS(MergeParams, 5);

// NOLINTEND(modernize-*,performance-enum-size)
