// The pairs of --growth: each listed problem at its size and at ten times that, and known cliffs.
#include <string>
#include <utility>

#include "nms/problem.hpp"
#include "ratios.hpp"
#include "support/problem_list.hpp"
#include "support/scene.hpp"

namespace cldet::bench {
namespace {

using support::listed;
using support::Scalable;
using support::Size;
using support::with;

/// For ten times the work.
constexpr double linear = 15;

/// Which results are held to the reference. With some options it takes many seconds on the larger.
enum class Check { both, first };

void add_pair(const std::string& name, const MakeProblem& base, const MakeProblem& other,
              std::optional<double> bound, Check check = Check::both) {
  add_ratio({name, prepare_nms(base), prepare_nms(other, check == Check::both), bound});
}

MakeProblem at(const Scalable& make, const Size& size) {
  return [=] { return make(size); };
}

void add_axes(const std::string& name, const Scalable& make, const Size& usual) {
  const NmsOptions options = make({1, 4, 100}).options;
  const bool is_slow = options.box_format == BoxFormat::rotated ||
                       options.class_mode != ClassMode::compare || support::decays(options.method);
  for (const auto& [axis, field] :
       {std::pair("/boxes", &Size::boxes), std::pair("/classes", &Size::classes),
        std::pair("/batch", &Size::images)}) {
    Size larger = usual;
    larger.*field *= 10;
    add_pair(name + axis, at(make, usual), at(make, larger), linear,
             is_slow ? Check::first : Check::both);
  }
}

Problem with_half_pixel_box(const Size& size) {
  const Problem usual = support::rotated_boxes(size);
  support::Array boxes(usual.inputs.boxes), scores(usual.inputs.scores);
  boxes.set(2, 0.5);
  boxes.set(3, 0.5);
  scores.set(0, 1);
  return problem_of(std::move(boxes), std::move(scores), usual.options);
}

/// Each box is a candidate for one of all the classes.
Problem open_vocabulary(const Size& size) {
  support::SceneOptions wanted{size.images, size.classes, size.boxes};
  wanted.score_type = Type::f16;
  wanted.confident = 0.02;
  return scene_problem(wanted, support::with_thresholds(0.25, 0.45, 300));
}

void add_cliffs() {
  const Scalable plain = support::upright_boxes;
  for (const std::string name : {"packed", "merged"}) {
    add_pair("cliff/400-images-" + name, at(plain, {400, 4, 100}),
             at(listed("layout/" + name), {400, 4, 100}), 5);
  }
  add_pair("cliff/40000-classes", at(plain, {1, 4000, 8}), at(plain, {1, 40000, 8}), linear);
  add_pair("cliff/1203-classes", at(open_vocabulary, {1, 1203, 3360}),
           at(open_vocabulary, {1, 1203, 33600}), linear);
  add_pair("cliff/half-pixel-box", at(support::rotated_boxes, {1, 1, 25000}),
           at(with_half_pixel_box, {1, 1, 25000}), 2);

  const Scalable quota = with(support::boxes_with_ids, &NmsOptions::max_per_class, 10);
  add_pair("cliff/max-per-class-with-ids", at(quota, {1, 100, 400}), at(quota, {1, 1000, 400}),
           linear);

  const Scalable& chain = listed("worst/chain");
  add_pair("cliff/chain", at(chain, {1, 1, 10000}), at(chain, {1, 1, 100000}), linear);
  // A round for each link is linear too, so the chain is also set against boxes that never meet.
  add_pair("cliff/chain-against-apart", at(listed("worst/disjoint"), {1, 1, 100000}),
           at(chain, {1, 1, 100000}), 40);

  const Scalable& soft = listed("method/soft-linear");
  add_pair("cliff/long-soft", at(soft, {1, 4, 50000}), at(soft, {1, 4, 500000}), linear,
           Check::first);
  for (const auto& [name, method] :
       {std::pair("soft", NmsMethod::soft_linear), std::pair("matrix", NmsMethod::matrix_linear)}) {
    const auto rows = [method = method](std::int64_t boxes, float step, double score) {
      return [=] {
        Problem problem = support::raster(boxes, 100, step);
        problem.options.method = method;
        problem.options.score_threshold = score;
        return problem;
      };
    };
    add_pair(std::string("cliff/apart-") + name, rows(2000, 12, 0), rows(20000, 12, 0), linear,
             Check::first);
    // Where all boxes overlap, each one's score depends on every better box.
    add_pair(std::string("quadratic/piled-") + name, rows(1000, 0.05F, -1), rows(10000, 0.05F, -1),
             std::nullopt, Check::first);
  }
}

const Suite suite([] {
  for (const support::ListedProblem& one : support::problem_list()) {
    if (one.timed) add_axes(one.name, one.make, *one.timed);
  }
  add_cliffs();
});

}  // namespace
}  // namespace cldet::bench
