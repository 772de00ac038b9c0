// NOLINTBEGIN(modernize-*,performance-enum-size)

// The values of cldet::Padding and BatchLayout.
enum { PAD_MIN_SCORE, PAD_MINUS_ONE, PAD_ZERO };
enum { LAYOUT_BLOCKS, LAYOUT_PACKED, LAYOUT_MERGED };

// Output scores mean what the input's bits do, or are decoded from them, or are only in the keys.
enum { SCORES_STORED, SCORES_DECODED, SCORES_DECAYED };

// The outputs that the sweep can write too.
typedef struct {
  UntypedView count;
  UntypedView indices;
  UntypedView classes;
  View2 scores;
  View3 boxes;
  View3 rows;
  View3 network_boxes;
  unsigned slots;
  unsigned count_copies;
  float blank;  // What a blank slot has for scores and coordinates.
  unsigned char padding;
  unsigned char filler_class;
  unsigned char score_origin;
  unsigned char box_format;
} SinkParams;
HAS_WORDS(SinkParams, 32);

// The others.
typedef struct {
  int batch_layout;
  unsigned batch_keys;  // Sorted, for LAYOUT_MERGED.
  View3 stored_records;
  View3 records;
  unsigned record_width;
  View3 keypoints;
  unsigned keypoint_value_stride;
  unsigned keypoint_count;
  unsigned short keypoint_values;
  unsigned short keypoint_coding;
} ExtraParams;
HAS_WORDS(ExtraParams, 21);

// NOLINTEND(modernize-*,performance-enum-size)
