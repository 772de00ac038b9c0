#include "cli/detect/mask_request.hpp"

#include "cldet/head.hpp"
#include "cli/nms_flags.hpp"
#include "cli/nms_shapes.hpp"

namespace cldet::cli {
namespace {

HostTensor read_unscaled(NmsCommand& nms, const InputFile& file) {
  Array array = nms.command.read(file);
  if (size_of(array.type()) == 1) {
    nms.command.warn("--prototype-quantization: not given, though the prototypes have 8 bits");
  }
  return nms.hold(array.type() == Type::f16 ? std::move(array) : array.as(Type::f32));
}

/// [B,P,H,W]
HostTensor as_planes(const HostTensor& saved, bool channels_last, const Dims& coefficients) {
  const HostTensor view = with_batch_axis(saved, 4);
  const std::int64_t count = coefficients[2];
  const bool has_images = view.shape.size() == 4 && view.shape[0] == coefficients[0];
  if (has_images && view.shape[channels_last ? 3 : 1] == count) {
    return channels_last ? view.transpose(1, 3).transpose(2, 3) : view;
  }
  const std::string images = std::to_string(coefficients[0]);
  const std::string planes = std::to_string(count);
  std::string message = "--prototypes: expected shape [" + images +
                        (channels_last ? ",H,W," + planes : ',' + planes + ",H,W") +
                        "], a plane for each of the head's extra channels, got " +
                        to_string(saved.shape);
  if (has_images && view.shape[channels_last ? 1 : 3] == count) {
    message += channels_last ? "; drop --channels-last" : "; pass --channels-last";
  }
  throw Error(message);
}

}  // namespace

void MaskRequest::declare(Flags& flags) {
  const Flag file = flags.add("--prototypes", file_, "[B,P,H,W]; the head has P extra channels");
  declare_quantization(flags, "--prototype-quantization", quantization_, "Of 8-bit prototypes")
      .needs(file);
  file.needs(flags
                 .choose<Frame>("--masks", frame_,
                                {{"input", Frame::input}, {"photo", Frame::photo}},
                                "Also write masks.npy, [B,K,H,W], at this one's size")
                 .sets({"size"})
                 .needs(file));
  flags.add("--mask-threshold", options_.threshold, "A pixel is set above this (default: 0.5)")
      .sets({"threshold"})
      .needs(file);
}

void MaskRequest::read(NmsCommand& nms, const HostNmsInputs& inputs) {
  if (inputs.tiles) throw Error("--masks: expected this or --tiles, got both");
  if (nms.options.batch_layout != BatchLayout::blocks) {
    throw Error("--masks: expected --batch-layout blocks with it, got another");
  }
  if (frame_ == Frame::photo && !inputs.letterbox) {
    throw Error("--masks: expected --letterbox or --photo-size to go with 'photo', got neither");
  }
  const HostHead& head = inputs.head.value();
  if (head.model.rotated) throw Error("--masks: expected upright boxes, got rotated ones");

  const HostTensor saved =
      quantization_ ? nms.hold(nms.command.read_values(file_, true)) : read_unscaled(nms, file_);
  prototypes_ = as_planes(saved, head.model.channels_last, mask_coefficients(head).shape);
  letterbox_ = inputs.letterbox;
  const auto [width, height] = head.model.input_size;
  options_.size = frame_ == Frame::photo ? largest_photo(*letterbox_) : head.model.input_size;
  options_.scale_x = static_cast<double>(prototypes_.shape[3]) / width;
  options_.scale_y = static_cast<double>(prototypes_.shape[2]) / height;
  options_.prototype_quantization = quantization_.value_or(Quantization{});
  options_.coefficient_quantization = head.tensors.front().quantization;
}

#ifndef CLDET_WITH_MASKS
MaskImages MaskRequest::assemble(Command& /*command*/, const NmsRun& /*run*/) const {
  throw Error("--masks: this cldet was built without CLBlast; install it, and build again");
}
#endif

}  // namespace cldet::cli
