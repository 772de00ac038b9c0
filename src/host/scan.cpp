#include "host/scan.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "reference/elements.hpp"

namespace cldet::host {
namespace {

using reference::Sheet;
using reference::Task;

/// Values of at least `least` are hits, or those of at most `-least` if `mirrored`.
struct Bound {
  double least;
  bool mirrored = false;  ///< Only where `least` is positive.
};

/// The stored bit patterns from `first` to `last`, counting upwards and around.
struct Patterns {
  std::uint32_t first;
  std::uint32_t last;
};

/// Rounding the bound to the stored type lets no fewer values pass. Some NaNs pass too.
Patterns float_patterns(std::uint32_t magnitude, std::uint32_t sign, Bound bound) {
  if (bound.mirrored) return {sign | magnitude, sign | (sign - 1)};
  if (bound.least > 0 && magnitude > 0) return {magnitude, sign - 1};
  return {0, sign | magnitude};
}

std::optional<Patterns> patterns_of(const reference::Row& row, Bound bound) {
  if (row.type() == Type::f16) {
    return float_patterns(runtime::to_half(std::abs(bound.least)), 0x8000, bound);
  }
  if (row.type() == Type::f32) {
    const auto magnitude = static_cast<float>(std::abs(bound.least));
    std::uint32_t bits = 0;
    std::memcpy(&bits, &magnitude, sizeof bits);
    return float_patterns(bits, 0x80000000, bound);
  }
  const auto [scale, zero_point] = row.quantization();
  const double exact_steps = bound.least / scale;
  const double steps = std::ceil(exact_steps - std::abs(exact_steps) * 0x1p-20);
  double low = row.type() == Type::i8 ? -128 : 0;
  double high = low + 255;
  if (bound.mirrored) {
    high = std::min(high, zero_point - steps);
  } else {
    low = std::max(low, zero_point + steps);
  }
  if (low > high) return std::nullopt;
  return Patterns{static_cast<std::uint32_t>(static_cast<int>(low)),
                  static_cast<std::uint32_t>(static_cast<int>(high))};
}

/// Calls `hit(i)` for each of `count` evenly spaced elements that is among the patterns. Most runs
/// of elements have none, and the loop that finds that out is shaped for the vectoriser.
template <class Bits, class Hit>
void find_in_line(const char* line, std::int64_t step, std::int64_t count, Patterns patterns,
                  const Hit& hit) {
  using Signed = std::make_signed_t<Bits>;
  constexpr std::int64_t run = 128;
  constexpr std::int64_t piece = 16;
  // The patterns are moved to the bottom of the signed range, where one comparison finds them.
  const auto shift = static_cast<Bits>((1U << (8 * sizeof(Bits) - 1)) - patterns.first);
  const auto last = static_cast<Signed>(patterns.last + shift);
  const auto misses = [=](std::int64_t index) {
    Bits bits;
    std::memcpy(&bits, line + index * sizeof bits, sizeof bits);
    return static_cast<Signed>(bits + shift) > last;
  };
  const auto all_miss = [=](std::int64_t start, std::int64_t length) {
    Signed all = -1;
#pragma GCC unroll 4
    for (std::int64_t i = 0; i < length; ++i) all &= Signed(misses(start + i) ? -1 : 0);
    return all != 0;
  };
  for (std::int64_t start = 0; start < count; start += run) {
    const std::int64_t length = std::min(run, count - start);
    if (step == 1 && (length == run ? all_miss(start, run) : all_miss(start, length))) continue;
    for (std::int64_t first = start, end = start + length; first < end; first += piece) {
      if (step == 1 && first + piece <= end && all_miss(first, piece)) continue;
      for (std::int64_t i = first; i < std::min(first + piece, end); ++i) {
        if (!misses(i * step)) hit(i);
      }
    }
  }
}

/// Lists an image's boxes in the order of their first hits, each with the range of its hits.
class Hits {
 public:
  explicit Hits(std::int32_t boxes) : places_(boxes) {}

  void note(std::int64_t box, std::int32_t channel) {
    ++count;
    std::size_t place = places_[box];
    if (place == 0) {
      list.push_back({static_cast<std::int32_t>(box), channel, channel + 1});
      place = list.size();
      places_[box] = static_cast<std::uint32_t>(place);
    }
    reference::Listed& listed = list[place - 1];
    listed.first = std::min(listed.first, channel);
    listed.end = std::max(listed.end, channel + 1);
  }

  std::vector<reference::Listed> list;
  std::int64_t count = 0;

 private:
  std::vector<std::uint32_t> places_;  ///< Of each box in the list, from 1 on.
};

template <class Bits>
void find_in_sheet(const Sheet& sheet, std::int64_t channels, Patterns patterns, Hits& hits) {
  const auto note = [&](std::int64_t box, std::int64_t channel) {
    hits.note(sheet.first_box + box * sheet.box_step, static_cast<std::int32_t>(channel));
  };
  const auto* data = static_cast<const char*>(sheet.first.address());
  const std::int64_t step = sheet.first.step();
  if (sheet.stride == 1 || channels == 1) {
    for (std::int64_t channel = 0; channel < channels; ++channel) {
      find_in_line<Bits>(data + channel * step * sizeof(Bits), sheet.stride, sheet.boxes, patterns,
                         [&](std::int64_t box) { note(box, channel); });
    }
    return;
  }
  for (std::int64_t box = 0; box < sheet.boxes; ++box) {
    find_in_line<Bits>(data + box * sheet.stride * sizeof(Bits), step, channels, patterns,
                       [&](std::int64_t channel) { note(box, channel); });
  }
}

void find_hits(const std::vector<Sheet>& sheets, std::int64_t channels, Bound bound, Hits& hits) {
  for (const Sheet& sheet : sheets) {
    const std::optional<Patterns> patterns = patterns_of(sheet.first, bound);
    if (!patterns) continue;
    const std::size_t bytes = size_of(sheet.first.type());
    if (bytes == 1) find_in_sheet<std::uint8_t>(sheet, channels, *patterns, hits);
    if (bytes == 2) find_in_sheet<std::uint16_t>(sheet, channels, *patterns, hits);
    if (bytes == 4) find_in_sheet<std::uint32_t>(sheet, channels, *patterns, hits);
  }
}

/// A value that every decoded score or objectness reaches if it passes `threshold`, in spite of
/// rounding, also of the threshold to FP16. Absent if there is none of use.
std::optional<double> least_stored(const Task& task, double threshold) {
  constexpr double largest_half = 65504;
  if (!(threshold > -largest_half)) return std::nullopt;
  const bool is_logit = task.contents.score_coding == ScoreCoding::logits;
  threshold = std::min(threshold, is_logit ? 1 : largest_half);
  const double least = threshold - std::abs(threshold) * 0x1p-9 - 0x1p-24;
  if (!is_logit) return least;
  return least > 0 ? std::optional(std::log(least / (1 - least))) : std::nullopt;
}

double lowest_threshold(const Task& task) {
  double lowest = task.options.score_threshold.value_or(-std::numeric_limits<double>::infinity());
  if (const auto& own = task.inputs.class_thresholds) {
    double of_classes = std::numeric_limits<double>::infinity();
    for (std::int64_t i = 0; i < own->shape[0]; ++i) {
      of_classes = std::fmin(of_classes, reference::float_at(*own, {i}));
    }
    lowest = std::max(lowest, of_classes);
  }
  return lowest;
}

/// What a box must show to be listed: one of these bounds reached.
struct Tests {
  std::vector<Bound> of_scores;
  std::vector<Bound> of_objectness;
};

std::optional<Tests> tests_for(const Task& task) {
  const reference::Contents& contents = task.contents;
  if (contents.score_coding == ScoreCoding::softmax) return std::nullopt;
  const NmsOptions& options = task.options;
  const bool gates =
      contents.has_objectness && options.threshold_objectness && options.score_threshold;
  const auto least = least_stored(task, gates ? *options.score_threshold : lowest_threshold(task));
  if (!least) return std::nullopt;
  if (!contents.has_objectness) return Tests{{{*least}}, {}};
  if (gates || contents.score_coding == ScoreCoding::logits) return Tests{{}, {{*least}}};
  if (*least <= 0) return std::nullopt;
  // A product reaches a positive bound only if one factor does, or the other is beyond 1.
  constexpr double beyond_one = 1 + 0x1p-10;
  return Tests{{{beyond_one}, {beyond_one, true}},
               {{*least / beyond_one}, {*least / beyond_one, true}}};
}

}  // namespace

Scan scan_scores(const Task& task) {
  const reference::Contents& contents = task.contents;
  const std::int64_t per_box = task.options.best_class_only ? 1 : contents.classes;
  const std::optional<Tests> tests = tests_for(task);
  Scan scan;
  if (!tests || contents.boxes == 0 || contents.classes == 0) {
    const std::int64_t boxes = std::int64_t{contents.images} * contents.boxes;
    scan.scores = boxes * contents.classes;
    scan.candidates = boxes * per_box;
    return scan;
  }

  scan.shortlists.emplace(contents.images);
  for (std::int32_t image = 0; image < contents.images; ++image) {
    Hits hits(contents.boxes);
    for (const Bound bound : tests->of_scores) {
      find_hits(task.source->score_sheets(image), contents.classes, bound, hits);
    }
    for (const Bound bound : tests->of_objectness) {
      find_hits(task.source->objectness_sheets(image), 1, bound, hits);
    }
    for (reference::Listed& listed : hits.list) {
      if (contents.has_objectness) listed = {listed.box, 0, contents.classes};
      scan.scores += listed.end - listed.first;
    }
    scan.candidates += std::min(hits.count, static_cast<std::int64_t>(hits.list.size()) * per_box);
    (*scan.shortlists)[image] = std::move(hits.list);
  }
  return scan;
}

}  // namespace cldet::host
