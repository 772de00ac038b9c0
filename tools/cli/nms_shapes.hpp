#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "cldet/nms.hpp"

namespace cldet::cli {

inline std::int64_t box_values(BoxFormat format) {
  return format == BoxFormat::rotated ? 5 : 4;
}

/// `view`, repeated for `images` images if it is one axis short of `rank`.
HostTensor with_batch_axis(const HostTensor& view, std::size_t rank, std::int64_t images = 1);

/// The largest width and the largest height in the rows of a letterbox, each at least 1.
std::array<std::int32_t, 2> largest_photo(const HostTensor& letterbox);

/// Boxes and scores by class as users save them, with the axes that the library expects. Scores
/// are [B,C,N], or [B,N,C] if `classes_last`; a batch axis, or the axis of a sole class, may be
/// missing.
HostNmsInputs multiclass_inputs(const HostTensor& boxes, const HostTensor& scores, BoxFormat format,
                                bool classes_last);

/// The same for one score and one class id a box.
HostNmsInputs batched_inputs(const HostTensor& boxes, const HostTensor& scores,
                             const HostTensor& classes, BoxFormat format);

/// OpenVINO's boxes [C,R,4] and scores [C,R], of which image i owns the next `roisnum[i]` rows.
HostNmsInputs roi_inputs(const HostTensor& boxes, const HostTensor& scores,
                         const HostTensor& roisnum);

}  // namespace cldet::cli
