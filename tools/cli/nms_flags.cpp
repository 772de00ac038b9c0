#include "cli/nms_flags.hpp"

#include <cmath>

#include "cli/choices.hpp"

namespace cldet::cli {
namespace {

Choices<BoxFormat> upright_formats() {
  return choices_of({BoxFormat::corner, BoxFormat::center, BoxFormat::corner_size});
}

}  // namespace

bool decays_scores(NmsMethod method) {
  return method != NmsMethod::greedy && method != NmsMethod::none && method != NmsMethod::fast;
}

AngleUnit angle_unit(const NmsOptions& options) {
  const bool as_detectron2 =
      options.rules == Peer::detectron2 && options.class_mode == ClassMode::offset;
  return options.angles.value_or(as_detectron2 ? AngleUnit::degrees_ccw : AngleUnit::radians);
}

void declare_like(Flags& flags, NmsOptions& options, void (*adapt)(NmsOptions&)) {
  adapt(options);
  const auto follow = [&options, adapt](const Peer& peer) {
    options = peer_options(peer);
    options.order = NmsOrder::by_score;
    options.batch_layout = BatchLayout::blocks;
    adapt(options);
  };
  flags
      .on_choice<Peer>("--like", follow, choices_of<Peer>(),
                       "Follow this library's rules and defaults (default: onnx)")
      .sets({"rules"});
}

void declare_thresholds(Flags& flags, NmsOptions& options, bool require_all) {
  const auto tests_overlap = [&options] {
    return options.method == NmsMethod::greedy || options.method == NmsMethod::fast ||
           options.method == NmsMethod::soft_linear;
  };
  const auto needs_threshold = [&options, tests_overlap] {
    const Peer peer = options.rules;
    return tests_overlap() && peer != Peer::ultralytics && peer != Peer::sahi &&
           peer != Peer::mediapipe;
  };
  const std::string note = require_all ? " (required, unless --like gives it)" : "";
  flags
      .add("--iou", options.iou_threshold,
           "Suppress boxes that overlap by more (required, unless --like gives it or the method "
           "has no use for it)")
      .sets({"iou_threshold"})
      .required_if(needs_threshold)
      .idle_without("the method greedy, fast or soft-linear", tests_overlap);
  const Flag score =
      flags.add("--score", options.score_threshold, "Candidates score above this" + note)
          .sets({"score_threshold"});
  const Flag total =
      flags.add("--max-total", options.max_total, "Most detections for an image" + note);
  flags.add("--max-per-class", options.max_per_class, "Most detections for a class of an image");
  if (require_all) {
    score.required_if([&options] { return !options.score_threshold; });
    total.required_if([&options] { return options.max_total == no_limit; });
  }
}

void declare_suppression(Flags& flags, NmsOptions& options) {
  const auto suppresses = [&options] { return options.method != NmsMethod::none; };
  const auto uses = [&options](NmsMethod method) {
    return [&options, method] { return options.method == method; };
  };
  const auto take_background = [&options](const std::string& text) {
    options.background_class = text == "none" ? std::nullopt : std::optional(parse_int32(text));
  };
  flags.add("--background", "INT|none", take_background, "A class that has no candidates")
      .sets({"background_class"});
  flags.add("--logits", options.logits, "Scores are logits; thresholds stay probabilities");
  flags.add("--max-candidates", options.max_candidates,
            "Only this many of an image's best candidates enter suppression");
  flags.add("--max-candidates-per-class", options.max_candidates_per_class,
            "The same for each class");
  flags
      .choose("--mode", options.class_mode, choices_of<ClassMode>(),
              "Keep classes apart by id (default), by FP32 offsets, or not at all")
      .sets({"class_mode"})
      .idle_without("suppression", suppresses);
  flags.choose("--method", options.method, choices_of<NmsMethod>(),
               "What a kept box does to those it overlaps (default: greedy)");
  flags.add("--soft-sigma", options.soft_sigma, "Of soft-gaussian (default: 0.5)")
      .idle_without("--method soft-gaussian", uses(NmsMethod::soft_gaussian));
  flags.add("--matrix-sigma", options.matrix_sigma, "Of matrix-gaussian (default: 2)")
      .idle_without("--method matrix-gaussian", uses(NmsMethod::matrix_gaussian));
  flags
      .add("--decayed-score", options.decayed_threshold,
           "Soft-NMS drops a box whose score it has lowered to this or less, and Matrix NMS any "
           "box that ends there (default: --score)")
      .sets({"decayed_threshold"})
      .idle_without("a soft or matrix method",
                    [&options] { return decays_scores(options.method); });
  flags.add("--eta", options.eta, "After each kept box, multiplies an IoU threshold above 0.5")
      .idle_without("an --iou above 0.5", [&options] { return options.iou_threshold > 0.5; });
  flags.add("--plus-one", options.plus_one, "Sides measure x2 - x1 + 1")
      .idle_without("suppression", suppresses);
}

void declare_overlap(Flags& flags, NmsOptions& options) {
  flags
      .choose("--overlap", options.overlap, choices_of<OverlapMeasure>(),
              "The measure that --iou applies to (default: iou)")
      .idle_without("suppression", [&options] { return options.method != NmsMethod::none; });
  flags.add("--diou-exponent", options.diou_exponent, "Of DIoU's distance term (default: 1)")
      .idle_without("--overlap diou",
                    [&options] { return options.overlap == OverlapMeasure::diou; });
  flags
      .choose("--angles", options.angles, choices_of<AngleUnit>(),
              "Of rotated boxes, in and out; clockwise but for ccw (default: radians)")
      .idle_without("rotated boxes",
                    [&options] { return options.box_format == BoxFormat::rotated; });
}

void declare_merging(Flags& flags, NmsOptions& options) {
  flags.choose("--merge", options.merge, choices_of<BoxMerge>(),
               "A kept box grows to hold those that it removes, or becomes their mean by score");
  flags.choose("--merged-score", options.merged_score, choices_of<MergedScore>(),
               "The kept box's own score (default), or the mean by area");
  flags
      .add("--owners", options.find_owners,
           "Also write owners.npy: for each candidate, the kept box that removed it")
      .sets({"find_owners"});
}

void declare_output_format(Flags& flags, NmsOptions& options, const std::string& usual) {
  flags.choose("--output-format", options.output_format, upright_formats(),
               "The form of the output boxes (default: " + usual + ")");
}

void declare_box_formats(Flags& flags, NmsOptions& options) {
  flags.choose("--box-format", options.box_format, choices_of<BoxFormat>(),
               "The form of the input boxes (default: corner)");
  declare_output_format(flags, options, "the input's");
}

void declare_arrangement(Flags& flags, NmsOptions& options) {
  flags.choose<NmsOrder>("--order", options.order,
                         {{"score", NmsOrder::by_score}, {"class", NmsOrder::by_class}},
                         "The order of an image's detections");
  flags.choose("--padding", options.padding, choices_of<Padding>(),
               "What unused slots hold (default: min-score)");
  flags.choose("--batch-layout", options.batch_layout, choices_of<BatchLayout>(),
               "A block of slots an image (default), no gaps, or one order over all");
}

void declare_anchor_coding(Flags& flags, NmsOptions& options, const Flag& anchors) {
  AnchorCoding& coding = options.anchor_coding;
  const auto take_variances = [&coding](const std::string& text) {
    const std::vector<std::string> values = split_list(text, coding.variances.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
      coding.variances[i] = static_cast<float>(parse_number(values[i]));
    }
  };
  const auto take_clamp = [&coding](const std::string& text) {
    coding.max_log_scale = static_cast<float>(parse_number(text));
  };
  flags
      .choose("--anchor-format", coding.anchor_format, upright_formats(),
              "The form of the anchors (default: corner)")
      .needs(anchors);
  flags.add("--variances", "A,B,C,D", take_variances, "Multiply the four deltas").needs(anchors);
  flags.add("--max-log-scale", "NUMBER", take_clamp, "Clamps the size deltas")
      .needs(anchors)
      .idle_without("--box-format center",
                    [&options] { return options.box_format == BoxFormat::center; });
}

Quantization parse_quantization(const std::string& text) {
  const std::vector<std::string> values = split_list(text, 2);
  const auto scale = static_cast<float>(parse_number(values[0]));
  if (!std::isnormal(scale) || scale < 0) {
    throw Error("expected a positive, finite FP32 scale, got '" + values[0] + "'");
  }
  return {scale, parse_int32(values[1])};
}

Flag declare_quantization(Flags& flags, const std::string& name,
                          std::optional<Quantization>& quantization, const std::string& help) {
  const auto take = [&quantization](const std::string& text) {
    quantization = parse_quantization(text);
  };
  return flags.add(name, "SCALE,ZERO", take, help);
}

}  // namespace cldet::cli
