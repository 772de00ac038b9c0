// The pairs of --growth: each option at a usual size and at ten times that, and the known cliffs.
#include <functional>
#include <string>
#include <utility>

#include "nms/scalable.hpp"
#include "nms/workloads.hpp"
#include "ratios.hpp"
#include "support/scene.hpp"

namespace cldet::bench {
namespace {

/// For ten times the work.
constexpr double linear = 15;

using Source = std::function<Problem(const Size&)>;

/// `source` with one option changed.
template <class Field, class Value>
Source with(Source source, Field NmsOptions::*field, Value value) {
  return [=, source = std::move(source)](const Size& size) {
    Problem problem = source(size);
    problem.options.*field = value;
    return problem;
  };
}

/// Which results are held to the reference. With some options it takes many seconds on the larger.
enum class Check { both, first };

void add_pair(const std::string& name, const MakeProblem& base, const MakeProblem& other,
              std::optional<double> bound, Check check = Check::both) {
  const auto second = [other, check] {
    Problem problem = other();
    problem.is_checked = check == Check::both;
    return problem;
  };
  add_ratio({name, prepare_nms(base), prepare_nms(second), bound});
}

MakeProblem at(const Source& source, const Size& size) {
  return [=] { return source(size); };
}

void add_axes(const std::string& name, const Source& source, Check check = Check::both,
              const Size& usual = {}) {
  for (const auto& [axis, field] :
       {std::pair("/boxes", &Size::boxes), std::pair("/classes", &Size::classes),
        std::pair("/batch", &Size::images)}) {
    Size larger = usual;
    larger.*field *= 10;
    add_pair(name + axis, at(source, usual), at(source, larger), linear, check);
  }
}

Source by_method(NmsMethod method, Source source = upright_boxes) {
  return with(std::move(source), &NmsOptions::method, method);
}

void add_methods() {
  add_axes("method/greedy", upright_boxes);
  add_axes("method/none", by_method(NmsMethod::none));
  add_axes("method/fast", by_method(NmsMethod::fast));
  add_axes("method/soft-linear", by_method(NmsMethod::soft_linear), Check::first);
  add_axes("method/soft-gaussian", by_method(NmsMethod::soft_gaussian), Check::first);
  add_axes("method/matrix-linear", by_method(NmsMethod::matrix_linear), Check::first);
  add_axes("method/matrix-gaussian", by_method(NmsMethod::matrix_gaussian), Check::first);
  add_axes("method/eta",
           with(with(upright_boxes, &NmsOptions::iou_threshold, 0.7), &NmsOptions::eta, 0.99));
  add_axes("merge/enclose", with(boxes_with_ids, &NmsOptions::merge, BoxMerge::enclose));
  add_axes("merge/weighted", with(boxes_with_ids, &NmsOptions::merge, BoxMerge::weighted));
}

void add_measures() {
  add_axes("measure/ios", with(upright_boxes, &NmsOptions::overlap, OverlapMeasure::ios));
  add_axes("measure/diou", with(upright_boxes, &NmsOptions::overlap, OverlapMeasure::diou));
  add_axes("measure/rotated", rotated_boxes, Check::first);
  add_axes("measure/probiou", with(rotated_boxes, &NmsOptions::overlap, OverlapMeasure::probiou),
           Check::first);
}

void add_classes_and_layouts() {
  add_axes("classes/offset", with(boxes_with_ids, &NmsOptions::class_mode, ClassMode::offset),
           Check::first);
  add_axes("classes/agnostic", with(boxes_with_ids, &NmsOptions::class_mode, ClassMode::agnostic),
           Check::first);
  add_axes("layout/by-class", with(upright_boxes, &NmsOptions::order, NmsOrder::by_class));
  for (const auto& [name, layout] :
       {std::pair("packed", BatchLayout::packed), std::pair("merged", BatchLayout::merged)}) {
    const Source laid_out = with(upright_boxes, &NmsOptions::batch_layout, layout);
    add_axes(std::string("layout/") + name, laid_out, Check::both, {2, 4, 2500});
    add_pair(std::string("cliff/400-images-") + name, at(upright_boxes, {400, 4, 100}),
             at(laid_out, {400, 4, 100}), 5);
  }
}

void add_sources() {
  add_axes("source/box-per-class", boxes_per_class);
  add_axes("source/class-ids", boxes_with_ids);
  add_axes("source/anchors", anchor_deltas);
  add_axes("source/tiles", photo_tiles, Check::both, {2, 4, 2500});
  add_axes("source/yolov8", yolov8_tensor, Check::both, {1, 80, 8400});
  add_axes("source/distance-levels", int8_distance_levels);
  add_axes("source/offset-levels", offset_levels_with_keypoints);
  add_axes("source/anchor-levels", anchor_levels);
  add_axes("source/softmax", softmax_queries, Check::both, {1, 91, 300});
}

Problem with_half_pixel_box(const Size& size) {
  Problem problem = rotated_boxes(size);
  problem.boxes.set(2, 0.5);
  problem.boxes.set(3, 0.5);
  problem.scores.set(0, 1);
  return problem;
}

/// One class of boxes of 10 x 10, `step` apart in rows of `columns`.
Source on_raster(std::int64_t columns, float step, std::optional<double> score) {
  return [=](const Size& size) {
    return multiclass(raster(size.boxes, columns, step, false), score, 0.5);
  };
}

/// Each box is a candidate for one of all the classes.
Problem open_vocabulary(const Size& size) {
  support::SceneOptions wanted{size.images, size.classes, size.boxes};
  wanted.score_type = Type::f16;
  wanted.confident = 0.02;
  support::Scene scene = support::make_scene(wanted);
  return multiclass({std::move(scene.boxes), std::move(scene.scores)}, 0.25, 0.45, 300);
}

void add_cliffs() {
  add_pair("cliff/40000-classes", at(upright_boxes, {1, 4000, 8}), at(upright_boxes, {1, 40000, 8}),
           linear);
  add_pair("cliff/1203-classes", at(open_vocabulary, {1, 1203, 3360}),
           at(open_vocabulary, {1, 1203, 33600}), linear);
  add_pair("cliff/half-pixel-box", at(rotated_boxes, {1, 1, 25000}),
           at(with_half_pixel_box, {1, 1, 25000}), 2);

  const Source quota = with(boxes_with_ids, &NmsOptions::max_per_class, 10);
  add_pair("cliff/max-per-class-with-ids", at(quota, {1, 100, 400}), at(quota, {1, 1000, 400}),
           linear);

  const Source chain = on_raster(no_limit, 3, std::nullopt);
  add_pair("cliff/chain", at(chain, {1, 1, 10000}), at(chain, {1, 1, 100000}), linear);
  // A round for each link is linear too, so the chain is also set against boxes that never meet.
  add_pair("cliff/chain-against-apart", at(on_raster(316, 12, std::nullopt), {1, 1, 100000}),
           at(chain, {1, 1, 100000}), 40);

  for (const auto& [name, method] :
       {std::pair("soft", NmsMethod::soft_linear), std::pair("matrix", NmsMethod::matrix_linear)}) {
    const Source apart = by_method(method, on_raster(100, 12, 0));
    add_pair(std::string("cliff/apart-") + name, at(apart, {1, 1, 2000}), at(apart, {1, 1, 20000}),
             linear, Check::first);
    // Where all boxes overlap, each one's score depends on every better box.
    const Source piled = by_method(method, on_raster(100, 0.05F, -1));
    add_pair(std::string("quadratic/piled-") + name, at(piled, {1, 1, 1000}),
             at(piled, {1, 1, 10000}), std::nullopt, Check::first);
  }
}

const Suite suite([] {
  add_methods();
  add_measures();
  add_classes_and_layouts();
  add_sources();
  add_cliffs();
});

}  // namespace
}  // namespace cldet::bench
