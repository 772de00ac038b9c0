// What a plan's programs are compiled for.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "device/nms/params.hpp"
#include "device/nms/schedule.hpp"

namespace cldet::engine {

/// What a program is made of. The values are bits of a set.
struct Stage {
  static constexpr unsigned job = 1;  ///< In every program.
  static constexpr unsigned boxes = 2;
  static constexpr unsigned scores = 4;
  static constexpr unsigned source = boxes | scores;
  static constexpr unsigned filter = 8;
  static constexpr unsigned metric = 16;
  static constexpr unsigned grid = 32;
  static constexpr unsigned sink = 64;
  static constexpr unsigned sweep = 128;
};

/// Code that a plan may do without. Kernels ask for it with `USES(job, NAME)`.
struct Feature {
  const char* name;
  unsigned stages;  ///< Those that ask. Programs without any of them see it as unused.
  bool is_used;
};

struct Variant {
  std::vector<Feature> features;
  std::array<unsigned, FEATURE_WORDS> feature_bits{};
  int box_coding = 0;  ///< See kernels/nms/source/params.h.
  int box_type = 0;    ///< Each is a `Type`, or TYPE_MIXED.
  int score_type = 0;
  std::int64_t head_tensors = 0;
  bool rare_buffers = false;  ///< For both, see kernels/nms/source/source.cl.
  bool letterbox_buffer = false;
  bool given_areas = false;
  bool offsets_classes = false;
};

/// It holds for every run of the plan.
Variant variant_of(const Spec& spec, const NmsInputs& inputs, const Schedule& schedule,
                   const Tuning& tuning);

}  // namespace cldet::engine
