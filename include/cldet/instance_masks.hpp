#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cldet/head.hpp"
#include "cldet/host_array.hpp"
#include "cldet/masks.hpp"

namespace cldet {

/// A rectangle of a mask, outside which no pixel is set. It does not own its bits.
struct MaskCrop {
  std::int32_t x = 0;
  std::int32_t y = 0;
  std::int32_t width = 0;
  std::int32_t height = 0;

  /// `height` rows, as from `numpy.packbits`: the first pixel is a byte's highest bit.
  const std::uint8_t* bits = nullptr;

  [[nodiscard]] std::size_t row_bytes() const { return (static_cast<std::size_t>(width) + 7) / 8; }
  [[nodiscard]] std::size_t bytes() const { return row_bytes() * static_cast<std::size_t>(height); }
  [[nodiscard]] const std::uint8_t* row(std::int32_t number) const {
    return bits + row_bytes() * static_cast<std::size_t>(number);
  }

  /// `column` and `line` count from the crop's corner, and lie inside it.
  [[nodiscard]] bool is_set(std::int32_t column, std::int32_t line) const {
    return (row(line)[column / 8] & 128 >> column % 8) != 0;
  }
};

/// The x and y of the pixels at which a closed border turns.
using Outline = std::vector<std::array<std::int32_t, 2>>;

/// K masks in one frame, such as a photo. Each is drawn when it is first read, and only inside its
/// box. They keep what they need, so the inputs may change. Threads may share them.
class CLDET_API Masks {
 public:
  using Size = std::array<std::int32_t, 2>;  ///< Width and height.

  /// Those of one image. `threads` is the most that draw at once; 0 is one for each core.
  explicit Masks(const HostMaskInputs& inputs, const MaskOptions& options = {},
                 std::int64_t image = 0, int threads = 0);

  /// Copies crops that lie inside the frame, such as those of a `MaskCropPlan`.
  Masks(Size frame, const std::vector<MaskCrop>& crops);

  /// One mask of others, moved by x and y.
  struct Piece {
    const Masks* masks;
    std::size_t number;
    std::array<std::int32_t, 2> shift;
  };

  /// Each is the union of its pieces, cut to the frame.
  static Masks unions_of(Size frame, const std::vector<std::vector<Piece>>& pieces);

  [[nodiscard]] std::size_t size() const { return masks_.size(); }
  [[nodiscard]] Size frame() const { return frame_; }
  [[nodiscard]] Masks select(const std::vector<std::size_t>& numbers) const;

  /// Its bits last as long as these masks, or a copy or a selection that has it.
  [[nodiscard]] MaskCrop crop(std::size_t number) const;

  /// Of all, on several threads. `poll` is called now and then, and may throw to stop the work.
  std::vector<MaskCrop> crops(const std::function<void()>& poll = {}) const;  // NOLINT(*-nodiscard)

  /// [K,height,width] u8, each 0 or 1; or if `packed`, [K,height,ceil(width / 8)].
  [[nodiscard]] HostArray frames(bool packed = false) const;

  [[nodiscard]] std::int64_t area(std::size_t number) const;

  /// The "counts" of COCO's compressed run-length code.
  [[nodiscard]] std::string rle(std::size_t number) const;

  /// The outer border of each part, topmost first, as from OpenCV's `findContours` with
  /// `RETR_EXTERNAL` and `CHAIN_APPROX_SIMPLE`. Holes have none.
  [[nodiscard]] std::vector<Outline> polygons(std::size_t number) const;

  /// False if their pixels are not the unit of their detections' boxes.
  bool fits_boxes = true;

 private:
  class Mask;

  Size frame_;
  std::vector<std::shared_ptr<Mask>> masks_;
  int threads_ = 0;
};

/// How a model saw a photo.
struct MaskFit {
  /// If absent, four times the prototypes' size.
  std::optional<Masks::Size> input_size{};

  /// If absent, boxes and masks are in the pixels of the input.
  std::optional<Masks::Size> photo_size{};

  /// Brings its authors' way of resizing masks and, unless `fit` is given, of fitting the photo.
  HeadLayout model = HeadLayout::yolov8_seg;
  std::optional<Fit> fit{};
};

/// Masks for boxes that were chosen elsewhere, such as by a tracker. `prototypes` is [P,H,W] or
/// [1,P,H,W], `coefficients` [K,P], and `boxes` [K,4]: corners in the photo. `fit` takes the place
/// of the options' size, scales and way of resizing. Integers of 8 or 16 bits are refused while
/// their quantization is the default.
CLDET_API Masks masks_for_boxes(const HostTensor& prototypes, const HostTensor& coefficients,
                                const HostTensor& boxes, const MaskFit& fit,
                                const MaskOptions& options = {});

}  // namespace cldet
