#include "api/mask_calls.hpp"

#include <cmath>
#include <numeric>

#include "api/array_calls.hpp"
#include "api/elements.hpp"
#include "api/nms_call.hpp"
#include "cpu/source.hpp"
#include "spec/checks.hpp"
#include "spec/masks.hpp"

namespace cldet::api {
namespace {

bool is_stored(Type type) {
  return type == Type::f32 || type == Type::f16 || size_of(type) == 1;
}

/// Of a view on the host.
std::vector<float> dequantized(const HostTensor& view, Quantization quantization) {
  std::vector<float> values = elements_of<float>(view);
  if (is_float(view.type)) return values;
  const auto zero = static_cast<float>(quantization.zero_point);
  for (float& value : values) value = (value - zero) * quantization.scale;
  return values;
}

/// `prototypes` is [1,P,H,W], wherever the call has it.
Masks masks_from(Runner& runner, const Call& call, MaskRecipe recipe, HostTensor prototypes) {
  if (recipe.rows.empty()) {
    Masks none(recipe.options.size.value(), {});
    none.fits_boxes = recipe.fits_boxes;
    return none;
  }
  std::vector<HostArray> copies;
  prototypes = on_host(runner, call, prototypes, copies);
  std::vector<float> narrowed;
  if (!is_stored(prototypes.type)) {
    narrowed = dequantized(prototypes, recipe.options.prototype_quantization);
    prototypes = {narrowed.data(), Type::f32, prototypes.shape};
  }
  Masks masks(recipe.inputs(prototypes), recipe.options, 0, recipe.threads);
  masks.fits_boxes = recipe.fits_boxes;
  return masks;
}

/// `prototypes` is [B,P,H,W]. Those on a device stay there if the call can allocate a copy.
std::vector<ImageMasks> keep_inputs(Runner& runner, const Call& call,
                                    std::vector<MaskRecipe> recipes, const HostTensor& prototypes) {
  const bool stays = call.allocate && !call.is_on_host(prototypes) && is_stored(prototypes.type);
  std::vector<ImageMasks> images;
  for (MaskRecipe& recipe : recipes) {
    const HostTensor own = prototypes.slice(0, recipe.image, 1);
    HostTensor narrow = own;
    if (!is_stored(own.type)) narrow.type = Type::f32;
    masking::check_arguments(recipe.inputs(narrow), recipe.options);
    images.push_back(stays ? ImageMasks(std::move(recipe))
                           : masks_from(runner, call, std::move(recipe), own));
  }
  if (stays && !images.empty()) copy_of(runner, call, prototypes);
  return images;
}

/// [M,P]: the rows of `all`, [B,N,P], that belong to the detections.
std::vector<float> kept_coefficients(Runner& runner, const Call& call, const HostTensor& all,
                                     Quantization quantization,
                                     const std::vector<Detection>& detections) {
  if (detections.empty()) return {};
  std::vector<std::int32_t> pairs;
  for (const Detection& one : detections) pairs.insert(pairs.end(), {one.image, one.index});
  const HostTensor indices(pairs.data(), Type::i32, {std::int64_t(detections.size()), 2});
  Call gather{{{"data", all}, {"indices", indices}}};
  OptionSet options(Operation::gather_nd);
  if (call.is_on_host(all)) {
    options.set("device", host_name);
  } else {
    gather.borrowed = call.borrowed;
  }
  return dequantized(run_gather(runner, options, gather).arrays.front().second.view(),
                     quantization);
}

/// The same from `HeadPart::coefficients`.
std::vector<float> kept_from_levels(Runner& runner, const Call& call, const NmsResult& result) {
  if (result.found.detections.empty()) return {};
  HostNmsInputs inputs = result.problem->inputs;
  std::vector<HostArray> copies;
  for (auto& [view, part, quantization] : inputs.head->tensors) {
    if (part == HeadPart::coefficients) view = on_host(runner, call, view, copies);
  }
  const Spec spec = resolve(inputs, result.problem->settings.nms);
  const cpu::Reader reader(spec, inputs);
  std::vector<float> values;
  for (const Detection& one : result.found.detections) {
    const cpu::Row row = reader.row(&LevelLayout::coefficients, {one.image, one.index});
    for (std::int64_t i = 0; i < spec.source.coefficients; ++i) values.push_back(row[i]);
  }
  return values;
}

}  // namespace

HostMaskInputs MaskRecipe::inputs(const HostTensor& prototypes) const {
  const auto count = static_cast<std::int64_t>(rows.size());
  const std::int64_t planes = std::max<std::int64_t>(prototypes.shape[1], 1);
  const std::int64_t row_count = static_cast<std::int64_t>(coefficients.size()) / planes;
  HostMaskInputs all{prototypes,
                     {coefficients.data(), Type::f32, {1, row_count, planes}},
                     {rows.data(), Type::i32, {1, count}},
                     {boxes.data(), Type::f32, {1, count, 4}}};
  if (letterbox) all.letterbox = {letterbox->data(), Type::f32, {1, 6}};
  return all;
}

MaskRecipe MaskRecipe::select(const std::vector<std::size_t>& numbers) const {
  MaskRecipe chosen = *this;
  chosen.rows.clear();
  chosen.boxes.clear();
  for (const std::size_t number : numbers) {
    chosen.rows.push_back(rows.at(number));
    chosen.boxes.push_back(boxes.at(number));
  }
  return chosen;
}

void add_masks(Runner& runner, const Call& call, const HeadReading& reading,
               const HostTensor& prototypes, NmsResult& result) {
  const HostNmsInputs& inputs = result.problem->inputs;
  const InputSize input_size = inputs.head->model.input_size;
  const std::int64_t images = result.problem->spec.images;
  require(prototypes.shape[0] == images, "prototypes: expected shape [", images, ",P,H,W], got ",
          prototypes.shape);
  check_layout("prototypes", prototypes);
  check_memory("prototypes", prototypes);

  std::vector<HostArray> copies;
  std::optional<HostTensor> letterboxes = reading.mask_letterbox(inputs);
  if (letterboxes) letterboxes = on_host(runner, call, *letterboxes, copies);
  const MaskOptions options = reading.mask_options(prototypes.shape, inputs);
  std::vector<MaskRecipe> recipes(images, {options});
  for (std::int64_t image = 0; image < images; ++image) {
    MaskRecipe& recipe = recipes[image];
    InputSize frame = input_size;
    if (letterboxes) {
      copy_elements(letterboxes->select(0, image), recipe.letterbox.emplace().data());
      for (const std::size_t axis : {0, 1}) {
        const double side = std::ceil((*recipe.letterbox)[4 + axis]);
        check_whole("letterbox", side, 1, 0x1p31);
        frame[axis] = static_cast<std::int32_t>(side);
      }
    }
    recipe.options.size = options.size.value_or(frame);
    if (letterboxes) check_mask_size(options.size.value_or(frame), frame);
    recipe.fits_boxes = recipe.options.size == frame && (letterboxes || !inputs.letterbox);
    recipe.image = image;
    recipe.threads = runner.control(reading.settings, call).threads;
  }

  const std::vector<Detection>& detections = result.found.detections;
  const std::int64_t planes = options.per_box ? 0 : prototypes.shape[1];
  std::vector<float> coefficients;
  if (const std::int64_t on_levels = result.problem->spec.source.coefficients; on_levels > 0) {
    require(on_levels == planes, "prototypes: expected shape [B,", on_levels,
            ",H,W] to match the coefficients, got ", prototypes.shape);
    coefficients = kept_from_levels(runner, call, result);
  } else if (!options.per_box) {
    const HostTensor all = mask_coefficients(*inputs.head);
    require(all.shape[2] == planes, "prototypes: expected shape [B,", all.shape[2],
            ",H,W] to match the coefficients, got ", prototypes.shape);
    coefficients =
        kept_coefficients(runner, call, all, options.coefficient_quantization, detections);
  }
  for (std::size_t i = 0; i < detections.size(); ++i) {
    MaskRecipe& recipe = recipes[detections[i].image];
    const auto row = coefficients.begin() + static_cast<std::int64_t>(i) * planes;
    recipe.coefficients.insert(recipe.coefficients.end(), row, row + planes);
    recipe.rows.push_back(options.per_box ? detections[i].index
                                          : static_cast<std::int32_t>(recipe.rows.size()));
    std::copy_n(&result.found.network_boxes[4 * i], 4, recipe.boxes.emplace_back().begin());
  }
  result.masks = keep_inputs(runner, call, std::move(recipes), prototypes);
}

std::pair<ImageMasks, HostArray> masks_for_boxes(Runner& runner, const Call& call,
                                                 const MaskFit& fit, const Settings& settings,
                                                 const IsStated& is_stated) {
  for (const auto& [name, view] : call.inputs) {
    check_layout(name.data(), view);  // NOLINT(*-stringview-data-usage): they are literals.
    check_memory(name.data(), view);  // NOLINT(*-stringview-data-usage)
  }
  HostTensor prototypes = call.inputs.at(0).view;
  const HostTensor& coefficients = call.inputs.at(1).view;
  const HostTensor& boxes = call.inputs.at(2).view;
  if (prototypes.shape.size() == 3) prototypes = prototypes.expand(0);
  require(prototypes.shape.size() == 4 && prototypes.shape[0] == 1,
          "prototypes: expected shape [P,H,W] for one image, got ", call.inputs[0].view.shape);
  require(boxes.shape.size() == 2 && boxes.shape[1] == 4, "boxes: expected shape [K,4], got ",
          boxes.shape);
  check_walkable("boxes", boxes.shape);
  const Dims rows{boxes.shape[0], prototypes.shape[1]};
  require(coefficients.shape == rows, "coefficients: expected shape ", rows, " for boxes ",
          boxes.shape, " and prototypes ", call.inputs[0].view.shape, ", got ", coefficients.shape);
  for (const auto& [name, type] : {std::pair{"prototype_quantization", prototypes.type},
                                   {"coefficient_quantization", coefficients.type}}) {
    require(!is_quantized(type) || is_stated(name), name,
            ": expected a scale and a zero point for ", type, ", got none");
  }

  MaskRecipe recipe{settings.masks};
  MaskOptions& options = recipe.options;
  require(!options.per_box, "per_box: expected prototypes with coefficients, got it set");
  const auto four_times = [&](std::size_t axis) {
    return static_cast<std::int32_t>(4 *
                                     std::clamp<std::int64_t>(prototypes.shape[axis], 1, 1 << 20));
  };
  const InputSize input_size = fit.input_size.value_or(InputSize{four_times(3), four_times(2)});
  options.size = fit.photo_size.value_or(input_size);
  const std::array<float, 6> letterbox =
      letterbox_of(*options.size, input_size, fit.fit.value_or(fit_of(fit.model)));
  if (fit.photo_size) recipe.letterbox = letterbox;
  options.scale_x = static_cast<double>(prototypes.shape[3]) / input_size[0];
  options.scale_y = static_cast<double>(prototypes.shape[2]) / input_size[1];
  options.resizes_twice = fit.photo_size && model_of(fit.model).resizes_masks_twice;
  recipe.threads = runner.control(settings, call).threads;

  std::vector<HostArray> copies;
  recipe.coefficients =
      dequantized(on_host(runner, call, coefficients, copies), options.coefficient_quantization);
  const HostArray corners(Type::f32, boxes.shape);
  copy_elements(on_host(runner, call, boxes, copies), corners.data<float>());
  recipe.rows.resize(rows[0]);
  std::iota(recipe.rows.begin(), recipe.rows.end(), 0);
  recipe.boxes.resize(rows[0]);
  for (std::int64_t i = 0; i < 4 * rows[0]; ++i) {
    recipe.boxes[i / 4][i % 4] = corners.data<float>()[i] * letterbox[i % 2] + letterbox[2 + i % 2];
  }
  return {keep_inputs(runner, call, {std::move(recipe)}, prototypes).front(), corners};
}

Masks masks_on_host(Runner& runner, const Call& call, const MaskRecipe& recipe) {
  return masks_from(runner, call, recipe, call.inputs.at(0).view.slice(0, recipe.image, 1));
}

Result frames_on_device(Runner& runner, const Call& call, const MaskRecipe& recipe) {
  Settings settings;
  settings.operation = Operation::masks;
  settings.masks = recipe.options;
  return make_masks(runner, settings, call,
                    recipe.inputs(call.inputs.at(0).view.slice(0, recipe.image, 1)));
}

}  // namespace cldet::api

cldet::Masks cldet::masks_for_boxes(const HostTensor& prototypes, const HostTensor& coefficients,
                                    const HostTensor& boxes, const MaskFit& fit,
                                    const MaskOptions& options) {
  Settings settings;
  settings.masks = options;
  api::Runner runner({});
  const api::Call call{
      {{"prototypes", prototypes}, {"coefficients", coefficients}, {"boxes", boxes}}};
  const auto is_stated = [&](std::string_view name) {
    return !is_identity(name == "prototype_quantization" ? options.prototype_quantization
                                                         : options.coefficient_quantization);
  };
  return std::get<Masks>(api::masks_for_boxes(runner, call, fit, settings, is_stated).first);
}
