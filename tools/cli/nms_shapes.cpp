#include "cli/nms_shapes.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "cldet/error.hpp"
#include "support/array.hpp"

namespace cldet::cli {
namespace {

void check_boxes(const Dims& shape, BoxFormat format) {
  const std::int64_t values = box_values(format);
  const std::size_t rank = shape.size();
  if (rank >= 2 && rank <= 4 && shape[rank - 1] == values) return;
  std::string cure;
  if (rank >= 2 && shape[rank - 2] == values) {
    cure = "; they look transposed, so save boxes.swapaxes(-1, -2)";
  } else if (rank >= 2 && shape[rank - 1] == 5 && values == 4) {
    cure = "; use --box-format rotated if the fifth value is an angle, or packed-nms if a score";
  } else if (rank >= 2 && shape[rank - 1] > values) {
    cure = "; use packed-nms for rows that also hold scores, or detect for a raw head";
  }
  throw Error("--boxes: expected shape [B,N," + std::to_string(values) + "], got " +
              to_string(shape) + cure);
}

bool fits(const HostNmsInputs& inputs) {
  const Dims& boxes = inputs.boxes.shape;
  const Dims& scores = inputs.scores.shape;
  return scores.size() == 3 && boxes.size() >= 3 && boxes[0] == scores[0] &&
         boxes[1] == scores[2] && (boxes.size() == 3 || boxes[2] == scores[1]);
}

/// The first reading of the two shapes under which they fit each other.
std::optional<HostNmsInputs> match_axes(const HostTensor& boxes, const HostTensor& scores,
                                        bool classes_last) {
  const std::size_t rank = scores.shape.size();
  if (rank < 1 || rank > 3) return std::nullopt;
  const bool swap = classes_last && rank > 1;
  HostTensor by_class = swap ? scores.transpose(rank - 2, rank - 1) : scores;
  while (by_class.shape.size() < 3) by_class = by_class.expand(0);
  std::vector<HostNmsInputs> readings = {{with_batch_axis(boxes, 3), by_class}};
  if (rank == 2 && boxes.shape.size() == 3) {
    readings.push_back({boxes, scores.expand(1)});    // [B,N] scores of one class.
    readings.push_back({boxes.expand(0), by_class});  // [N,C,V] boxes of one image.
  }
  for (const HostNmsInputs& reading : readings) {
    if (fits(reading)) return reading;
  }
  return std::nullopt;
}

}  // namespace

HostTensor with_batch_axis(const HostTensor& view, std::size_t rank, std::int64_t images) {
  return view.shape.size() + 1 == rank ? view.expand(0, images) : view;
}

std::array<std::int32_t, 2> largest_photo(const HostTensor& letterbox) {
  const support::Array rows(letterbox);
  std::array<std::int32_t, 2> size = {1, 1};
  for (std::int64_t i = 0; i < rows.size(); ++i) {
    if (i % 6 < 4) continue;
    const double side = std::fmin(std::fmax(std::ceil(rows.get(i)), 0), INT32_MAX);
    size.at(i % 2) = std::max(size.at(i % 2), static_cast<std::int32_t>(side));
  }
  return size;
}

HostNmsInputs multiclass_inputs(const HostTensor& boxes, const HostTensor& scores, BoxFormat format,
                                bool classes_last) {
  check_boxes(boxes.shape, format);
  if (const auto inputs = match_axes(boxes, scores, classes_last)) return *inputs;
  std::string message = std::string("--scores: expected shape ") +
                        (classes_last ? "[B,N,C]" : "[B,C,N]") + " to go with boxes " +
                        to_string(boxes.shape) + ", got " + to_string(scores.shape);
  if (match_axes(boxes, scores, !classes_last)) {
    message += std::string("; they look transposed, so ") + (classes_last ? "drop" : "pass") +
               " --classes-last or save scores.swapaxes(-1, -2)";
  }
  throw Error(message);
}

HostNmsInputs batched_inputs(const HostTensor& boxes, const HostTensor& scores,
                             const HostTensor& classes, BoxFormat format) {
  check_boxes(boxes.shape, format);
  const HostTensor batch = with_batch_axis(boxes, 3);
  const Dims expected = {batch.shape[0], batch.shape[1]};
  const auto one_a_box = [&](const std::string& flag, const HostTensor& view) {
    const HostTensor result = with_batch_axis(view, 2);
    if (result.shape == expected) return result;
    const bool transposed = view.shape == Dims{expected[1], expected[0]};
    throw Error(flag + ": expected shape " + to_string(expected) + ", one value a box, got " +
                to_string(view.shape) +
                (transposed ? "; it looks transposed, so save its .T" : ""));
  };
  return {batch, one_a_box("--scores", scores), one_a_box("--classes", classes)};
}

HostNmsInputs roi_inputs(const HostTensor& boxes, const HostTensor& scores,
                         const HostTensor& roisnum) {
  if (roisnum.shape.size() != 1 || scores.shape.size() != 2 ||
      boxes.shape != Dims{scores.shape[0], scores.shape[1], 4}) {
    throw Error("--roisnum: expected shape [B] beside boxes [C,R,4] and scores [C,R], got " +
                to_string(roisnum.shape) + ", " + to_string(boxes.shape) + " and " +
                to_string(scores.shape));
  }
  const std::int64_t images = roisnum.shape[0];
  std::int64_t rows = 0;
  for (std::int64_t image = 0; image < images; ++image) {
    const auto count = static_cast<std::int64_t>(support::value_at(roisnum, {image}));
    if (count < 0) throw Error("--roisnum: expected counts, got " + std::to_string(count));
    rows += count;
  }
  if (rows != scores.shape[1]) {
    throw Error("--roisnum: expected counts that add up to " + std::to_string(scores.shape[1]) +
                ", got a sum of " + std::to_string(rows));
  }
  HostNmsInputs inputs{boxes.transpose(0, 1).expand(0, images), scores.expand(0, images)};
  inputs.valid_boxes = roisnum;
  return inputs;
}

}  // namespace cldet::cli
