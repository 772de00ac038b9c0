#pragma once

#include "device/nms/scratch.hpp"

namespace cldet::engine {

/// What a plan has prepared for all its runs.
struct Setup {
  Tuning tuning;
  Schedule schedule;
  Variant variant;
  Kernels kernels;
  ScratchMap scratch;
};

/// What one run works on.
struct Run {
  const Setup& setup;
  const Spec& spec;
  const NmsInputs& inputs;
  const NmsOutputs& outputs;
  const Schedule& schedule;
  cl_mem scratch;
  cl_mem state;  ///< Null if it heads the scratch.
};

}  // namespace cldet::engine
