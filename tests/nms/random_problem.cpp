#include "nms/random_problem.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <sstream>

#include "nms/margin.hpp"
#include "spec/option_words.hpp"

namespace cldet::test {
namespace {

class Drawing {
 public:
  Drawing(Random& random, const Recipe& recipe)
      : random_(random),
        recipe_(recipe),
        images_(recipe.boxes > 2000 ? pick(random, {1, 1, 2}) : pick(random, {1, 1, 2, 3, 5})),
        classes_(recipe.boxes > 300 ? pick(random, {1, 1, 2, 3}) : pick(random, {1, 2, 3, 7, 33})),
        boxes_(recipe.boxes),
        inexact_(!recipe.is_for_host &&
                 (recipe.rotated || recipe.anchors || decays(recipe.method) ||
                  recipe.overlap == OverlapMeasure::diou)) {}

  Problem draw() {
    draw_rules();
    if (recipe_.head) {
      draw_head();
    } else {
      draw_scores();
      draw_boxes();
    }
    draw_filter();
    draw_frames();
    draw_limits();
    draw_output();
    if (inexact_ || recipe_.logits || divides_) problem_.tolerance = 1e-4;
    if (recipe_.head) problem_.tolerance = 5e-4;
    return problem_;
  }

 private:
  bool one_in(std::int64_t count) { return random_.below(count) == 0; }

  HostTensor place(const Array& array) { return scattered(random_, array, problem_); }

  HostTensor uniform(Type type, const Dims& shape, double low, double high) {
    return place(random_.array(type, shape, low, high));
  }

  Peer peer() {
    const Peer drawn =
        one_in(2) ? Peer::onnx : static_cast<Peer>(random_.below(words<Peer>().size()));
    if (recipe_.owners && one_in(4)) return Peer::sahi;
    // The first is refused, and the second would change the method and the measure.
    const bool unfit = drawn == Peer::tensorflow_combined ||
                       (drawn == Peer::ultralytics && recipe_.overlap == OverlapMeasure::iou);
    return recipe_.rotated && unfit ? Peer::onnx : drawn;
  }

  void draw_merging() {
    options_.merge = recipe_.owners && !recipe_.rotated ? static_cast<BoxMerge>(random_.below(3))
                                                        : BoxMerge::none;
    if (!recipe_.owners) return;
    options_.find_owners = options_.merge == BoxMerge::none || one_in(2);
    if (options_.merge != BoxMerge::none && one_in(3))
      options_.merged_score = MergedScore::area_weighted;
    divides_ =
        options_.merge == BoxMerge::weighted || options_.merged_score == MergedScore::area_weighted;
  }

  void draw_rules() {
    options_ = peer_options(peer());
    draw_merging();
    const bool is_free = recipe_.method == NmsMethod::greedy && !recipe_.owners;
    options_.method = is_free && one_in(20) ? NmsMethod::none : recipe_.method;
    options_.overlap = recipe_.overlap;
    if (recipe_.overlap == OverlapMeasure::diou) options_.diou_exponent = pick(random_, {1.0, .6});
    options_.soft_sigma = options_.matrix_sigma = pick(random_, {.5, .1, 2.0});
    options_.iou_threshold = pick(random_, {.5, .5, .25, .6, .3, .7, .05, .9, 1 / 3.0, 0.0, 1.0});
    if (is_free && options_.method == NmsMethod::greedy && one_in(6)) {
      options_.eta = pick(random_, {.99, .8, 0.0});
    }
    options_.class_mode = pick(
        random_, {ClassMode::compare, ClassMode::compare, ClassMode::agnostic, ClassMode::offset});
    if (recipe_.rotated && one_in(2)) options_.angles = static_cast<AngleUnit>(random_.below(3));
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
    const bool is_inexact = decays(recipe_.method) && !recipe_.is_for_host;
    return place(random_scores(random_, is_inexact ? Scores::uniform : kind, type, shape));
  }

  void draw_head() {
    const HeadForm form =
        random_form(random_, {*recipe_.head, recipe_.box_type, recipe_.score_type, classes_},
                    boxes_, recipe_.rotated);
    HostHead& head = inputs_.head.emplace(random_head(random_, form, images_, problem_));
    boxes_ = form.boxes();
    // As in `draw_boxes`, this saves a build.
    if (options_.rules == Peer::mxnet && recipe_.head->parts == 1 && !recipe_.is_for_host)
      options_.rules = Peer::onnx;
    for (std::int64_t i = one_in(4) ? 1 + classes_ / 2 : 0; i > 0; --i) {
      head.allowed_classes.push_back(static_cast<std::int32_t>(random_.below(classes_)));
    }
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
  }

  void draw_filter() {
    const bool flat = !recipe_.head && inputs_.scores.shape.size() == 2;
    options_.score_threshold = pick(random_, {.01, .26, .51, .9});
    if (!recipe_.logits && one_in(3)) options_.score_threshold = pick(random_, {0.0, .5, -inf});
    if (one_in(3)) options_.score_threshold.reset();
    if (one_in(2)) options_.decayed_threshold = pick(random_, {.05, .3});
    if (!flat && one_in(6)) inputs_.class_thresholds = uniform(Type::f32, {classes_}, 0, .8);
    if (one_in(5)) options_.background_class = pick(random_, {0, 0, classes_ > 1 ? 1 : 0, -1});
    options_.best_class_only = one_in(recipe_.head ? 2 : 5);
    options_.threshold_objectness = one_in(2);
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
        !recipe_.is_for_host && (!recipe_.class_ids || recipe_.score_type != Type::f32)) {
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
    if (one_in(6)) {
      inputs_.keypoints = uniform(
          Type::f32, {images_, boxes, 1 + random_.below(5), 2 + random_.below(2)}, -20, 300);
    }
  }

  /// Rows of `width` values, with scales along x and y from column `first_scale` on.
  HostTensor frames(std::int64_t width, std::int64_t first_scale) {
    Array rows = random_.array(Type::f32, {images_, width}, 1, 200);
    for (std::int64_t at = first_scale; at < rows.size(); at += width) {
      rows.set(at, pick(random_, {1.0, random_.uniform(.3, 2)}));
      rows.set(at + 1, pick(random_, {rows.get(at), random_.uniform(.3, 2)}));
    }
    return place(rows);
  }

  void draw_frames() {
    const auto boxes = static_cast<double>(boxes_);
    if (one_in(4)) {
      inputs_.valid_boxes =
          uniform(pick(random_, {Type::i32, Type::i64}), {images_}, -boxes / 4, boxes * 1.2);
    }
    if (!recipe_.rotated && one_in(6))
      inputs_.image_sizes = uniform(Type::f32, {images_, 2}, 5, 400);
    if (recipe_.tiles) {
      inputs_.tiles = frames(4, 2);
    } else if (one_in(recipe_.head ? 2 : 6)) {
      inputs_.letterbox = frames(6, 0);
      options_.clip = !one_in(3);
    }
    options_.finite_boxes_only = one_in(8);
  }

  std::int64_t limit(std::int64_t rarity) {
    if (!one_in(rarity)) return no_limit;
    const std::int64_t edge = pick(random_, {1, 8, 32, 64, 100, 256, 300, 1024, 2048});
    return one_in(3) ? random_.below(boxes_ + 2) : edge + random_.below(3) - 1;
  }

  void draw_limits() {
    const bool class_by_class = !recipe_.class_ids && options_.class_mode == ClassMode::compare;
    const bool stateful = options_.eta < 1 || decays(options_.method);
    options_.max_total = limit(2);
    options_.max_candidates = no_limit;
    if (!recipe_.class_ids && (class_by_class || classes_ == 1) && !recipe_.owners) {
      options_.max_candidates_per_class = limit(5);
    }
    // These compare classes in place of an offset.
    const bool may_compare = recipe_.rotated || options_.rules == Peer::scrfd ||
                             options_.rules == Peer::retinaface || options_.rules == Peer::yunet;
    const bool may_split = class_by_class || (may_compare && !recipe_.class_ids &&
                                              options_.class_mode == ClassMode::offset);
    if (options_.max_candidates_per_class == no_limit && !(may_split && classes_ > 1 && stateful)) {
      options_.max_candidates = limit(4);
      if (recipe_.head)
        inputs_.head->model.limits_pairs_to_boxes = options_.method != NmsMethod::fast && one_in(6);
    }
    if (recipe_.head) {
      Model& model = inputs_.head->model;
      if (model.background_channel == Background::class_zero) options_.background_class.reset();
      const bool has_grid =
          model.box_coding != BoxCoding::center && model.box_coding != BoxCoding::corner;
      if (has_grid && !stateful && options_.method != NmsMethod::fast &&
          options_.max_candidates_per_class == no_limit && one_in(4)) {
        model.max_candidates_per_level = random_.below(1 + boxes_ / 2);
      }
    }
    const bool takes_quota =
        options_.method == NmsMethod::greedy || options_.method == NmsMethod::none;
    const bool classes_apart = class_by_class && options_.max_candidates == no_limit;
    options_.max_per_class = takes_quota || classes_apart ? limit(3) : no_limit;
  }

  void draw_output() {
    options_.order = pick(random_, {NmsOrder::by_score, NmsOrder::by_score, NmsOrder::by_class});
    options_.padding = static_cast<Padding>(pick(random_, {0, 0, 1, 2}));
    options_.batch_layout = static_cast<BatchLayout>(pick(random_, {0, 0, 0, 1, 2}));
    options_.output_format.reset();
    if (one_in(6)) {
      inputs_.records = uniform(pick(random_, {Type::f16, Type::f32}),
                                {images_, boxes_, 1 + random_.below(9)}, -9, 9);
    }
    if (!recipe_.rotated && one_in(4))
      options_.output_format = static_cast<BoxFormat>(random_.below(3));
  }

  Random& random_;
  const Recipe& recipe_;
  std::int64_t images_;
  std::int64_t classes_;
  std::int64_t boxes_;
  bool inexact_;
  bool divides_ = false;
  Problem problem_;
  HostNmsInputs& inputs_ = problem_.inputs;
  NmsOptions& options_ = problem_.options;
};

}  // namespace

Problem random_problem(std::uint64_t seed, const Recipe& recipe) {
  Random random(seed);
  const auto draw = [&] { return Drawing(random, recipe).draw(); };
  return recipe.is_for_host ? draw() : draw_with_margin(draw);
}

std::uint64_t seed_series() {
  const char* variable = std::getenv("CLDET_SEED");
  return variable != nullptr ? std::stoull(variable) : 0;
}

void check_random(Recipe recipe, const Ints& sizes, int repeats) {
  std::size_t found = 0;
  for (const int boxes : sizes) {
    recipe.boxes = boxes;
    for (int i = 0; i < repeats; ++i) {
      const std::uint64_t seed = (seed_series() * 10000 + boxes) * 100 + i;
      const Problem problem = random_problem(seed, recipe);
      INFO("seed " << seed << ": " << describe(problem));
      found += checked_result(problem, boxes == sizes.back() && i == 0).detections.size();
    }
  }
  CHECK(found > 0);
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
  view("keypoints", inputs.keypoints);
  view("tiles", inputs.tiles);
  if (inputs.head) {
    const Model& model = inputs.head->model;
    for (const auto& tensor : inputs.head->tensors) view("head", tensor.view);
    field("width", model.input_size[0]);
    field("height", model.input_size[1]);
    field("boxes_per_cell", model.boxes_per_cell, 1);
    field("box_coding", model.box_coding);
    field("bins", model.bins, 1);
    field("normalized", model.normalized);
    field("score_coding", model.score_coding);
    field("has_objectness", model.has_objectness);
    field("geometric_mean", model.geometric_mean);
    field("ignores_sole_class", model.ignores_sole_class);
    field("limits_pairs_to_boxes", model.limits_pairs_to_boxes);
    field("max_candidates_per_level", model.max_candidates_per_level, no_limit);
    field("boxes_per_cell_by_level", model.boxes_per_cell_by_level.size());
    field("cell_spacing", model.cell_spacing);
    field("background_channel", model.background_channel);
    field("y_first", model.y_first);
    field("keypoint_count", model.keypoint_count);
    field("keypoint_coding", model.keypoint_coding);
    field("boxes_last", model.boxes_last);
    field("channels_last", model.channels_last);
    field("allowed_classes", inputs.head->allowed_classes.size());
  }
  field("overlap", options.overlap);
  field("find_owners", options.find_owners);
  field("merge", options.merge);
  field("merged_score", options.merged_score);
  field("threshold_objectness", options.threshold_objectness);
  field("angles", options.angles.value_or(AngleUnit::radians));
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
