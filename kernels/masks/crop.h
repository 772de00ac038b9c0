// The parameters of the crop kernel. Shared by the host and the kernel.

enum {
  PATCH_COLUMNS = 16,      // One wide store.
  RESIZED_PATCH_ROWS = 8,  // Neighbouring rows of an enlarged mask read the same sums.
};

// The views of its walk, over [B,K,patches down a mask,width]. For X, Y and SLOT the offsets are
// those coordinates; for MASKS the start of a row, and for SUMS of a slot.
enum {
  CROP_ORDER,
  CROP_X,
  CROP_Y,
  CROP_SLOT,
  CROP_MASKS,
  CROP_SUMS,
  CROP_BOX,
  CROP_INDEX,
  CROP_COUNT,
  CROP_LETTERBOX
};

// A point that lies at p in a mask lies at p * gain + pad in the frame where boxes are tested.
// Gain and pad come from the letterbox; without one they are 1 and 0.
typedef struct {
  uint side;    // Of a mask, in pixels.
  uint stride;  // Of a mask, in bytes.
  uint sums_side;
  float box_scale;   // From the boxes' values to that frame.
  float sums_scale;  // From that frame to the sums' pixels.
} CropAxis;

typedef struct {
  CropAxis axes[2];  // x, y
  float threshold;   // Of a sum.
  uint box_stride;
  uint letterbox_stride;
  int index_type;
  int count_type;
} CropParams;
