#pragma once

#include <vector>

#include "cldet/gather_nd.hpp"
#include "harness.hpp"

namespace cldet::bench {

/// Random tuples for each image, with batch_dims 1.
struct GatherWorkload {
  Dims data;
  Dims indices;

  /// A chain comes with one operand, of the output's shape.
  std::vector<PostOp> post_ops{};

  Type type = Type::f16;
};

struct PreparedGather {
  Run run;
  GatherNdInputs inputs;
  Tensor output;
};

/// Uploads, runs once and checks.
PreparedGather prepare_gather(support::Queue& queue, const GatherWorkload& workload);

inline GatherWorkload gather_rows(const std::vector<PostOp>& post_ops = {}, Type type = Type::f16) {
  return {{32, 8400, 256}, {32, 4096, 1}, post_ops, type};
}

}  // namespace cldet::bench
