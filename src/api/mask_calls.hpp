// From the inputs of a call, wherever they lie, to masks that are drawn when they are read.
#pragma once

#include "api/head_reading.hpp"
#include "api/runner.hpp"

namespace cldet::api {

/// Adds the masks to the result of a segmentation model.
void add_masks(Runner& runner, const Call& call, const HeadReading& reading,
               const HostTensor& prototypes, NmsResult& result);

/// `cldet::masks_for_boxes`, of the call's inputs "prototypes", "coefficients" and "boxes", in that
/// order. It gives the boxes in FP32 too.
std::pair<ImageMasks, HostArray> masks_for_boxes(Runner& runner, const Call& call,
                                                 const MaskFit& fit, const Settings& settings,
                                                 const IsStated& is_stated);

/// These two take the call's only input for the recipe's prototypes.
Masks masks_on_host(Runner& runner, const Call& call, const MaskRecipe& recipe);

/// [1,K,height,width], in what the call allocates.
Result frames_on_device(Runner& runner, const Call& call, const MaskRecipe& recipe);

}  // namespace cldet::api
