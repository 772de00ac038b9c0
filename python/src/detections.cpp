// The part of `_core` for masks, and for what takes detections.
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "api/mask_calls.hpp"
#include "api/merge_call.hpp"
#include "cpu/masks.hpp"
#include "python_call.hpp"

namespace cldet::python {
namespace {

/// Draws the masks and returns `form(crop, number)` of each, without the GIL but minding signals.
template <class Form>
auto for_each_mask(const Masks& masks, const Form& form) {
  std::vector<decltype(form(MaskCrop(), 0))> all;
  PythonCall(nb::none()).without_gil([&](const api::Call& call) {
    for (const MaskCrop& crop : masks.crops(call.poll)) all.push_back(form(crop, all.size()));
  });
  return all;
}

void make_masks(Masks* self, Masks::Size frame, const nb::list& given) {
  std::vector<nb::ndarray<const std::uint8_t, nb::ndim<2>, nb::c_contig, nb::device::cpu>> arrays;
  std::vector<MaskCrop> crops;
  for (const nb::handle one : given) {
    const auto& bits = arrays.emplace_back(nb::cast<decltype(arrays)::value_type>(one[3]));
    const auto number = [&](int place) { return nb::cast<std::int32_t>(one[place]); };
    crops.push_back(
        {number(0), number(1), number(2), static_cast<std::int32_t>(bits.shape(0)), bits.data()});
    require(crops.back().bytes() == bits.size(), "masks: expected rows of ceil(width / 8) bytes");
  }
  new (self) Masks(frame, crops);
}

nb::list crops_of(const Masks& masks, bool packed) {
  const auto pixels_of = [&](const MaskCrop& crop, std::size_t /*number*/) {
    const std::int64_t row_bytes =
        packed ? static_cast<std::int64_t>(crop.row_bytes()) : crop.width;
    const HostArray pixels(Type::u8, {crop.height, row_bytes});
    cpu::paste(crop, pixels.data<std::uint8_t>(), row_bytes, packed, crop.x, crop.y);
    return std::pair(crop, pixels);
  };
  nb::list all;
  for (const auto& [crop, pixels] : for_each_mask(masks, pixels_of)) {
    all.append(nb::make_tuple(crop.x, crop.y, crop.width, array_of(pixels)));
  }
  return all;
}

nb::object frames_of(const Masks& masks, bool packed) {
  std::optional<HostArray> frames;
  PythonCall(nb::none()).without_gil([&](const api::Call& call) {
    masks.crops(call.poll);
    frames = masks.frames(packed);
  });
  return array_of(frames.value());
}

nb::list polygons_of(const Masks& masks) {
  nb::list all;
  for (const auto& outlines :
       for_each_mask(masks, [&](auto, auto i) { return masks.polygons(i); })) {
    nb::list own;
    for (const Outline& outline : outlines) {
      const HostArray points(Type::i32, {static_cast<std::int64_t>(outline.size()), 2});
      std::copy(outline.begin(), outline.end(), points.data<Outline::value_type>());
      own.append(array_of(points));
    }
    all.append(own);
  }
  return all;
}

Masks on_host(const api::MaskRecipe& recipe, const nb::list& inputs, nb::handle place) {
  std::optional<Masks> masks;
  PythonCall(inputs, place).with_runner([&](api::Runner& runner, const api::Call& call) {
    masks = api::masks_on_host(runner, call, recipe);
  });
  return masks.value();
}

void draw(const api::MaskRecipe& recipe, const nb::list& inputs, nb::handle place) {
  PythonCall python_call(inputs, place);
  python_call.leave_arrays_in_place();
  python_call.with_runner(
      [&](api::Runner& runner, const api::Call& call) { frames_on_device(runner, call, recipe); });
}

nb::tuple for_boxes(const nb::list& inputs, const nb::tuple& given, const nb::dict& values,
                    nb::handle place) {
  using Size = std::optional<Masks::Size>;
  MaskFit fit{nb::cast<Size>(given[0]), nb::cast<Size>(given[1])};
  assign("model", value_of("model", given[2]), fit.model);
  assign("fit", value_of("fit", given[3]), fit.fit);
  const OptionSet options = option_set(Operation::masks, values);
  PythonCall python_call(inputs, place);
  python_call.leave_arrays_in_place();
  std::optional<std::pair<api::ImageMasks, HostArray>> made;
  python_call.with_runner([&](api::Runner& runner, const api::Call& call) {
    made = api::masks_for_boxes(runner, call, fit, options.settings(),
                                [&](std::string_view name) { return options.states(name); });
  });
  return nb::make_tuple(object_of(std::move(made.value().first)), array_of(made.value().second));
}

nb::tuple merge_tiles(const nb::list& given, const nb::dict& values,
                      std::optional<Masks::Size> photo_size) {
  std::vector<Tile> tiles;
  for (const nb::handle tile : given) {
    tiles.push_back({detections_of(tile[0]), nb::cast<std::array<std::int32_t, 2>>(tile[1])});
  }
  const OptionSet options = option_set(Operation::nms, values);
  const auto merge = [&](api::Runner& runner, const api::Call& call) {
    return api::merge_tiles(runner, options, call, tiles, photo_size);
  };
  return fields_of(PythonCall(nb::none()).run(merge).found);
}

std::string coco_text(nb::handle fields, const std::vector<std::int64_t>& category_ids) {
  const Detections found = detections_of(fields);
  std::string text;
  PythonCall(nb::none()).without_gil([&](const api::Call& call) {
    if (found.masks) found.masks->crops(call.poll);
    text = to_coco(found, 0, category_ids);
  });
  return text;
}

}  // namespace

void define_detections(nb::module_& module) {
  const auto any = nb::arg().none();
  nb::class_<Masks>(module, "Masks")
      .def("__init__", make_masks)
      .def("__len__", &Masks::size)
      .def_prop_ro("frame", &Masks::frame)
      .def_rw("fits_boxes", &Masks::fits_boxes)
      .def("select", &Masks::select)
      .def("crops", crops_of)
      .def("frames", frames_of)
      .def("polygons", polygons_of)
      .def("areas",
           [](const Masks& masks) {
             return for_each_mask(masks, [&](auto, auto i) { return masks.area(i); });
           })
      .def("rle", [](const Masks& masks) {
        return for_each_mask(masks, [&](auto, auto i) { return masks.rle(i); });
      });
  nb::class_<api::MaskRecipe>(module, "MaskRecipe")
      .def("__len__", [](const api::MaskRecipe& recipe) { return recipe.rows.size(); })
      .def("select", &api::MaskRecipe::select)
      .def("on_host", on_host)
      .def("draw", draw);
  module.def("masks_for_boxes", for_boxes, any, any, any, any);
  module.def("merge_tiles", merge_tiles, any, any, any);
  module.def("to_coco", coco_text);
  module.def("coco_category_ids", coco_category_ids);
}

}  // namespace cldet::python
