#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "cldet/nms.hpp"
#include "support/queue.hpp"

namespace cldet::support {

/// Uploads every view that is present. Views of the same host memory share one buffer.
NmsInputs upload(Queue& queue, const HostNmsInputs& host);

/// Every output that `nms_output_shapes` describes. Rows are i64. Scores, boxes and keypoints are
/// f16 where their inputs are, else f32, and always f32 for a head. `slots` replaces K, for a plan
/// that was made for larger inputs.
NmsOutputs allocate_outputs(Queue& queue, const NmsInputs& inputs, const NmsOptions& options,
                            std::optional<std::int64_t> slots = {});

/// The same, in tensors that `allocate` makes.
NmsOutputs allocate_outputs(const std::function<Tensor(Type, const Dims&)>& allocate,
                            const NmsInputs& inputs, const NmsOptions& options,
                            std::optional<std::int64_t> slots = {});

/// `NmsOutputs` on the host.
struct NmsArrays {
  std::optional<Array> count, indices, classes, scores, boxes, rows, batch_count, records;
  std::optional<Array> keypoints{}, network_boxes{}, owners{};
};

NmsArrays download(const Queue& queue, const NmsOutputs& outputs);

}  // namespace cldet::support
