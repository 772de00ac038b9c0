#include "nms/random_problem.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>

#include "nms/random_inputs.hpp"

namespace cldet::test {
namespace {

bool decays(NmsMethod method) {
  return method != NmsMethod::greedy && method != NmsMethod::none;
}

class Drawing {
 public:
  Drawing(Random& random, const Recipe& recipe)
      : random_(random),
        recipe_(recipe),
        images_(recipe.boxes > 2000 ? pick(random, {1, 1, 2}) : pick(random, {1, 1, 2, 3, 5})),
        classes_(recipe.boxes > 300 ? pick(random, {1, 1, 2, 3}) : pick(random, {1, 2, 3, 7, 33})),
        inexact_(recipe.rotated || recipe.anchors || decays(recipe.method)) {}

  Problem draw() {
    draw_rules();
    draw_scores();
    draw_boxes();
    draw_limits();
    draw_output();
    if (inexact_ || recipe_.logits || inputs_.letterbox) problem_.tolerance = 1e-4;
    return problem_;
  }

 private:
  bool one_in(std::int64_t count) { return random_.below(count) == 0; }

  HostTensor place(const Array& array) { return scattered(random_, array, problem_); }

  HostTensor uniform(Type type, const Dims& shape, double low, double high) {
    return place(random_.array(type, shape, low, high));
  }

  void draw_rules() {
    options_ = peer_options(one_in(2) ? Peer::onnx : static_cast<Peer>(random_.below(11)));
    if (recipe_.rotated && options_.rules == Peer::tensorflow_combined) options_.rules = Peer::onnx;
    options_.method =
        recipe_.method == NmsMethod::greedy && one_in(20) ? NmsMethod::none : recipe_.method;
    options_.soft_sigma = options_.matrix_sigma = pick(random_, {.5, .1, 2.0});
    options_.iou_threshold = pick(random_, {.5, .5, .25, .6, .3, .7, .05, .9, 1 / 3.0, 0.0, 1.0});
    if (options_.method == NmsMethod::greedy && one_in(6))
      options_.eta = pick(random_, {.99, .8, 0.0});
    options_.class_mode =
        pick(random_, {ClassMode::compare, ClassMode::compare, ClassMode::agnostic,
                       recipe_.rotated ? ClassMode::compare : ClassMode::offset});
    options_.plus_one = !recipe_.rotated && one_in(6);
    options_.logits = recipe_.logits;
  }

  HostTensor scores(const Dims& shape) {
    const Type type = recipe_.score_type;
    if (type == Type::i8) return uniform(type, shape, -128, 127);
    if (type == Type::u8) return uniform(type, shape, 0, 255);
    if (recipe_.logits) {
      Array logits(type, shape);
      for (std::int64_t i = 0, count = logits.size(); i < count; ++i) {
        logits.set(i, static_cast<double>(random_.below(33) - 16) / 4 + .125);
      }
      return place(logits);
    }
    const auto kind = static_cast<Scores>(random_.below(score_kinds));
    return place(
        random_scores(random_, decays(recipe_.method) ? Scores::uniform : kind, type, shape));
  }

  void draw_scores() {
    const std::int64_t boxes = recipe_.boxes;
    if (recipe_.class_ids) {
      const double lowest = pick(random_, {0.0, 0.0, -1.0, 70000.0, -2e9});
      const double count = one_in(5) ? 3000 : static_cast<double>(classes_);
      const Type type = pick(random_, {Type::i32, Type::i64, Type::f32});
      inputs_.classes = uniform(type, {images_, boxes}, lowest, lowest + count - 1);
      classes_ = 1;
    }
    const bool flat = recipe_.class_ids || (classes_ == 1 && one_in(2));
    inputs_.scores = scores(flat ? Dims{images_, boxes} : Dims{images_, classes_, boxes});
    if (recipe_.objectness) inputs_.objectness = scores({images_, boxes});
    options_.score_quantization = {recipe_.logits ? .03F : .004F,
                                   recipe_.score_type == Type::u8 && recipe_.logits ? 128 : 3};

    options_.score_threshold = pick(random_, {.01, .26, .51, .9});
    if (!recipe_.logits && one_in(3)) options_.score_threshold = pick(random_, {0.0, .5, -inf});
    if (one_in(3)) options_.score_threshold.reset();
    if (one_in(2)) options_.decayed_threshold = pick(random_, {.05, .3});
    if (!flat && one_in(6)) inputs_.class_thresholds = uniform(Type::f32, {classes_}, 0, .8);
    if (one_in(5)) options_.background_class = pick(random_, {0, 0, 1, -1});
    options_.best_class_only = one_in(5);
  }

  void draw_boxes() {
    const std::int64_t boxes = recipe_.boxes;
    const std::int64_t values = recipe_.rotated ? 5 : 4;
    const bool per_class = inputs_.scores.shape.size() == 3 && one_in(5);
    const Dims shape =
        per_class ? Dims{images_, boxes, classes_, values} : Dims{images_, boxes, values};
    options_.box_format =
        pick(random_, {BoxFormat::corner, BoxFormat::corner, BoxFormat::center,
                       recipe_.anchors ? BoxFormat::center : BoxFormat::corner_size});
    if (recipe_.rotated) options_.box_format = BoxFormat::rotated;
    // MXNet's centre boxes take a build of their own, which one recipe is enough to pay for.
    if (options_.rules == Peer::mxnet && options_.box_format == BoxFormat::center &&
        (!recipe_.class_ids || recipe_.score_type != Type::f32)) {
      options_.box_format = BoxFormat::corner;
    }
    options_.box_quantization = {recipe_.anchors ? .01F : .7F, 5};

    if (recipe_.anchors) {
      AnchorCoding& coding = options_.anchor_coding;
      coding = {pick(random_, {BoxFormat::corner, BoxFormat::center}), {.1F, .2F, .3F, .4F}, .25F};
      const Array anchors = random_boxes(random_, Boxes::clustered, Type::f32, {images_, boxes, 4},
                                         coding.anchor_format);
      inputs_.anchors = one_in(2) ? place(anchors) : place(anchors).select(0, 0);
      const double reach = support::is_float(recipe_.box_type) ? 1 : 127;
      inputs_.boxes = uniform(recipe_.box_type, shape, -reach, reach);
    } else {
      const auto kind = static_cast<Boxes>(random_.below(box_kinds));
      inputs_.boxes = place(random_boxes(random_, inexact_ ? Boxes::clustered : kind,
                                         recipe_.box_type, shape, options_.box_format));
    }
    if (one_in(4)) {
      inputs_.valid_boxes =
          uniform(pick(random_, {Type::i32, Type::i64}), {images_}, -static_cast<double>(boxes) / 4,
                  static_cast<double>(boxes) * 1.2);
    }
    if (!recipe_.rotated && one_in(6))
      inputs_.image_sizes = uniform(Type::f32, {images_, 2}, 5, 400);
  }

  std::int64_t limit(std::int64_t rarity) {
    if (!one_in(rarity)) return no_limit;
    const std::int64_t edge = pick(random_, {1, 8, 32, 64, 100, 256, 300, 1024, 2048});
    return one_in(3) ? random_.below(recipe_.boxes + 2) : edge + random_.below(3) - 1;
  }

  void draw_limits() {
    const bool class_by_class = !recipe_.class_ids && options_.class_mode == ClassMode::compare;
    const bool stateful = options_.eta < 1 || decays(options_.method);
    options_.max_total = limit(2);
    options_.max_per_class = class_by_class || !decays(options_.method) ? limit(3) : no_limit;
    if (!recipe_.class_ids && (class_by_class || classes_ == 1)) {
      options_.max_candidates_per_class = limit(5);
    }
    if (options_.max_candidates_per_class == no_limit &&
        !(class_by_class && classes_ > 1 && stateful)) {
      options_.max_candidates = limit(4);
    }
  }

  void draw_output() {
    options_.order = pick(random_, {NmsOrder::by_score, NmsOrder::by_score, NmsOrder::by_class});
    options_.padding = static_cast<Padding>(pick(random_, {0, 0, 1, 2}));
    options_.batch_layout = static_cast<BatchLayout>(pick(random_, {0, 0, 0, 1, 2}));
    options_.output_format.reset();
    if (one_in(6)) {
      inputs_.records = uniform(pick(random_, {Type::f16, Type::f32}),
                                {images_, recipe_.boxes, 1 + random_.below(9)}, -9, 9);
    }
    if (recipe_.rotated) return;
    if (one_in(4)) options_.output_format = static_cast<BoxFormat>(random_.below(3));
    if (one_in(6)) {
      Array letterbox = random_.array(Type::f32, {images_, 6}, 1, 200);
      for (std::int64_t i = 0; i < images_ * 2; ++i) {
        letterbox.set(i / 2 * 6 + i % 2, random_.uniform(.3, 2));
      }
      inputs_.letterbox = place(letterbox);
    }
  }

  Random& random_;
  const Recipe& recipe_;
  std::int64_t images_;
  std::int64_t classes_;
  bool inexact_;
  Problem problem_;
  HostNmsInputs& inputs_ = problem_.inputs;
  NmsOptions& options_ = problem_.options;
};

/// Whether the result stands if the IoU threshold and sigma move a little, and no two decayed
/// scores nearly tie.
bool has_margin(const Problem& problem) {
  const auto same = [](const Detection& a, const Detection& b) {
    return a.index == b.index && a.class_id == b.class_id && a.image == b.image;
  };
  const std::vector<Detection> found = problem.expected().detections;
  for (const double change : {-2e-4, 2e-4}) {
    Problem moved = problem;
    moved.options.iou_threshold = std::clamp(problem.options.iou_threshold + change, 0.0, 1.0);
    moved.options.soft_sigma *= 1 + change;
    moved.options.matrix_sigma *= 1 + change;
    const std::vector<Detection> other = moved.expected().detections;
    if (!std::equal(found.begin(), found.end(), other.begin(), other.end(), same)) return false;
  }
  const auto nearly_tie = [](const Detection& a, const Detection& b) {
    return a.score != b.score && std::abs(a.score - b.score) < 2e-6 * a.score + 1e-30;
  };
  return !decays(problem.options.method) ||
         std::adjacent_find(found.begin(), found.end(), nearly_tie) == found.end();
}

}  // namespace

Problem random_problem(std::uint64_t seed, const Recipe& recipe) {
  const bool needs_margin = recipe.rotated || recipe.anchors || decays(recipe.method);
  Random random(seed);
  Problem problem = Drawing(random, recipe).draw();
  while (needs_margin && !has_margin(problem)) problem = Drawing(random, recipe).draw();
  return problem;
}

std::string describe(const Problem& problem) {
  const auto& [inputs, options] = std::tie(problem.inputs, problem.options);
  std::ostringstream text;
  const auto view = [&](const char* name, const std::optional<HostTensor>& tensor) {
    if (tensor) text << name << to_string(tensor->shape) << to_string(tensor->strides) << ' ';
  };
  const auto field = [&](const char* name, auto value, decltype(value) usual = {}) {
    if (value != usual) text << name << '=' << static_cast<double>(value) << ' ';
  };
  view("boxes", inputs.boxes);
  view("scores", inputs.scores);
  view("classes", inputs.classes);
  view("valid_boxes", inputs.valid_boxes);
  view("class_thresholds", inputs.class_thresholds);
  view("image_sizes", inputs.image_sizes);
  view("letterbox", inputs.letterbox);
  field("rules", options.rules);
  field("method", options.method);
  field("iou_threshold", options.iou_threshold, -1);
  field("score_threshold", options.score_threshold.value_or(inf), inf);
  field("max_total", options.max_total, no_limit);
  field("max_per_class", options.max_per_class, no_limit);
  field("max_candidates", options.max_candidates, no_limit);
  field("max_candidates_per_class", options.max_candidates_per_class, no_limit);
  field("background_class", options.background_class.value_or(-9), -9);
  field("best_class_only", options.best_class_only);
  field("class_mode", options.class_mode);
  field("box_format", options.box_format);
  field("output_format", options.output_format.value_or(options.box_format), options.box_format);
  field("plus_one", options.plus_one);
  field("eta", options.eta, 1);
  field("order", options.order);
  field("padding", options.padding);
  field("batch_layout", options.batch_layout);
  return text.str();
}

}  // namespace cldet::test
