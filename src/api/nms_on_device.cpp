#include "api/nms_on_device.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "core/integers.hpp"
#include "core/views.hpp"
#include "spec/names.hpp"
#include "spec/spec.hpp"

namespace cldet::api {
namespace {

constexpr std::int64_t word = 4;

/// A row holds image, class and box number, the score, then the box, and what else there is.
constexpr std::int64_t score_word = 3;
constexpr std::int64_t box_word = 4;

/// A read of this many bytes takes about as long as one of none.
constexpr std::int64_t free_bytes = 8192;

NmsOptions without_gaps(const HostNmsInputs& largest, NmsOptions options) {
  const Spec spec = resolve(largest, options);
  if (spec.images <= 1) {
    options.batch_layout = BatchLayout::blocks;  // The same thing, and it can save a launch.
  } else if (options.batch_layout == BatchLayout::blocks) {
    options.batch_layout = BatchLayout::packed;
  }
  options.max_total = std::min(spec.slots, spec.classes * spec.boxes);
  return options;
}

/// The inputs with each view replaced by `convert(view)`. Results on the host have no records.
template <class Convert>
NmsInputs on_device(const HostNmsInputs& inputs, const Convert& convert) {
  NmsInputs tensors;
  if (inputs.head) {
    tensors.head = Head{inputs.head->model, {}, inputs.head->allowed_classes};
    for (const auto& [view, part, quantization] : inputs.head->tensors) {
      tensors.head->tensors.push_back({convert(view), part, quantization});
    }
  } else {
    tensors.boxes = convert(inputs.boxes);
    tensors.scores = convert(inputs.scores);
  }
  for_each_optional_input(
      [&](const char* /*name*/, const auto& view, auto& tensor) {
        if (view) tensor = convert(*view);
      },
      inputs, tensors);
  tensors.records.reset();
  return tensors;
}

NmsInputs without_memory(const HostNmsInputs& inputs) {
  return on_device(inputs, [](const HostTensor& view) {
    return Tensor(nullptr, view.type, view.shape, view.strides);
  });
}

template <class Value>
Value word_at(const std::byte* words, std::int64_t index) {
  Value value{};
  std::memcpy(&value, words + index * word, sizeof value);
  return value;
}

/// Appends `width` words from `first` on of each of `count` rows.
void append_columns(std::vector<float>& target, const std::byte* rows, std::int64_t count,
                    std::int64_t row_words, std::int64_t first, std::int64_t width) {
  target.resize(target.size() + count * width);
  float* next = target.data() + target.size() - count * width;
  for (std::int64_t row = 0; row < count; ++row) {
    for (std::int64_t i = 0; i < width; ++i)
      *next++ = word_at<float>(rows, row * row_words + first + i);
  }
}

}  // namespace

NmsOnDevice::Layout::Layout(const NmsOutputs& shapes, std::int64_t plan_slots)
    : images(shapes.count->shape[0]),
      slots(plan_slots),
      box_values(shapes.boxes->shape[2]),
      network_values(shapes.network_boxes ? 4 : 0) {
  if (shapes.keypoints) {
    keypoint_shape = {shapes.keypoints->shape[2], shapes.keypoints->shape[3]};
    keypoint_values = element_count(keypoint_shape);
  }
  row_words = box_word + box_values + network_values + keypoint_values;
  rows_start = round_up(images + 1, 4);
  owners_start = saturating_add(rows_start, saturating_multiply(images * slots, row_words));
  if (shapes.owners) owners_shape = shapes.owners->shape;
  words = saturating_add(owners_start, owners_shape ? element_count(*owners_shape) : 0);
}

NmsOutputs NmsOnDevice::Layout::outputs(cl_mem buffer) const {
  const auto columns = [&](Type type, std::int64_t first, std::int64_t count) {
    return Tensor(buffer, type, {images, slots, count}, {slots * row_words, row_words, 1},
                  rows_start + first);
  };
  NmsOutputs outputs;
  outputs.count = Tensor(buffer, Type::i32, {images});
  outputs.rows = columns(Type::i32, 0, 3);
  outputs.scores = columns(Type::f32, score_word, 1).select(2, 0);
  outputs.boxes = columns(Type::f32, box_word, box_values);
  if (network_values > 0) {
    outputs.network_boxes = columns(Type::f32, box_word + box_values, network_values);
  }
  if (keypoint_values > 0) {
    outputs.keypoints =
        Tensor(buffer, Type::f32, {images, slots, keypoint_shape[0], keypoint_shape[1]},
               {slots * row_words, row_words, keypoint_shape[1], 1},
               rows_start + row_words - keypoint_values);
  }
  if (owners_shape) {
    outputs.owners = Tensor(buffer, Type::i32, *owners_shape);
    outputs.owners->offset = owners_start;
  }
  return outputs;
}

void NmsOnDevice::Layout::append(const std::byte* rows, std::int64_t count,
                                 HostNmsResult& result) const {
  for (std::int64_t i = 0; i < count; ++i) {
    const std::byte* row = rows + i * row_words * word;
    Detection& found = result.detections.emplace_back();
    found.image = word_at<std::int32_t>(row, 0);
    found.class_id = word_at<std::int32_t>(row, 1);
    found.index = word_at<std::int32_t>(row, 2);
    found.score = word_at<float>(row, score_word);
    found.box = word_at<decltype(found.box)>(row, box_word);
    if (box_values == 5) found.angle = word_at<float>(row, box_word + 4);
  }
  append_columns(result.network_boxes, rows, count, row_words, box_word + box_values,
                 network_values);
  append_columns(result.keypoints, rows, count, row_words, row_words - keypoint_values,
                 keypoint_values);
}

NmsOnDevice::NmsOnDevice(const Device& device, const HostNmsInputs& largest,
                         const NmsOptions& options, Use use)
    : options_(without_gaps(largest, options)),
      plan_(device, without_memory(largest), options_),
      transfer_(device, use) {
  const Layout layout(nms_output_shapes(largest, options_), plan_.slots());
  transfer_.reserve_output(saturating_multiply(layout.words, word));
}

std::int64_t NmsOnDevice::bytes() const {
  return static_cast<std::int64_t>(plan_.scratch_bytes()) + transfer_.bytes();
}

void NmsOnDevice::add_inputs(const HostNmsInputs& inputs, const Borrowed& borrowed) {
  transfer_.begin(borrowed);
  const auto add = [&](const char* name, const HostTensor& view) {
    if (!inputs.records || &view != &*inputs.records) transfer_.add(name, view);
  };
  for_each_input(add, inputs);
}

void NmsOnDevice::reserve_inputs(const HostNmsInputs& largest) {
  const Borrowed nothing;
  add_inputs(largest, nothing);
  transfer_.reserve_inputs();
}

HostNmsResult NmsOnDevice::run(const HostNmsInputs& inputs, const Borrowed& borrowed) {
  const Layout layout(nms_output_shapes(inputs, options_), plan_.slots());
  add_inputs(inputs, borrowed);
  cl_mem results = transfer_.reserve_output(saturating_multiply(layout.words, word));
  transfer_.run([&](cl_command_queue queue) {
    const auto uploaded = [&](const HostTensor& view) { return transfer_.tensor_of(view); };
    plan_.enqueue(queue, on_device(inputs, uploaded), layout.outputs(results), borrowed.options());
  });
  return read(layout);
}

/// One read takes the counts and about as many rows as the last run had; a second takes any more.
HostNmsResult NmsOnDevice::read(const Layout& layout) {
  const std::int64_t row_bytes = layout.row_words * word;
  const std::int64_t rows_start = layout.rows_start * word;
  const std::int64_t guess = std::min(layout.images * layout.slots,
                                      last_total_ + last_total_ / 4 + free_bytes / row_bytes);
  const std::byte* first = transfer_.read(0, rows_start + guess * row_bytes);
  std::int64_t total = 0;
  for (std::int64_t image = 0; image < layout.images; ++image) {
    total += word_at<std::int32_t>(first, image);
  }
  last_total_ = total;

  HostNmsResult result;
  result.detections.reserve(total);
  result.network_boxes.reserve(total * layout.network_values);
  result.keypoints.reserve(total * layout.keypoint_values);
  layout.append(first + rows_start, std::min(total, guess), result);
  if (const std::int64_t rest = total - guess; rest > 0) {
    layout.append(transfer_.read(rows_start + guess * row_bytes, rest * row_bytes), rest, result);
  }
  result.owners.resize(layout.words - layout.owners_start);
  transfer_.read_into(layout.owners_start * word, (layout.words - layout.owners_start) * word,
                      result.owners.data());
  transfer_.end_reading();
  return result;
}

}  // namespace cldet::api
