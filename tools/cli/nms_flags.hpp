#pragma once

#include <optional>
#include <string>

#include "cldet/nms_options.hpp"
#include "cli/flags.hpp"

namespace cldet::cli {

bool decays_scores(NmsMethod method);

/// The unit that the library takes the angles in.
AngleUnit angle_unit(const NmsOptions& options);

/// Declares `--like`, which must come before the flags that override a peer's defaults. `adapt`
/// sets what the subcommand fixes; it is applied now, and again to a peer's options.
void declare_like(
    Flags& flags, NmsOptions& options, void (*adapt)(NmsOptions&) = [](NmsOptions&) {});

/// Declares the thresholds and the limits on detections.
void declare_thresholds(Flags& flags, NmsOptions& options, bool require_all = false);

/// Declares the flags that choose candidates and suppress them.
void declare_suppression(Flags& flags, NmsOptions& options);

/// Declares the measure of overlap, and the unit of angles.
void declare_overlap(Flags& flags, NmsOptions& options);

/// Declares what becomes of suppressed boxes.
void declare_merging(Flags& flags, NmsOptions& options);

/// `usual` names the default in the help.
void declare_output_format(Flags& flags, NmsOptions& options, const std::string& usual);

/// Declares the forms of boxes on the way in and out.
void declare_box_formats(Flags& flags, NmsOptions& options);

/// Declares the order, padding and batch layout of the results.
void declare_arrangement(Flags& flags, NmsOptions& options);

/// Declares how deltas move the anchors that the flag `anchors` names.
void declare_anchor_coding(Flags& flags, NmsOptions& options, const Flag& anchors);

/// From "SCALE,ZERO".
Quantization parse_quantization(const std::string& text);

/// Declares a flag with a scale and a zero point.
Flag declare_quantization(Flags& flags, const std::string& name,
                          std::optional<Quantization>& quantization, const std::string& help);

}  // namespace cldet::cli
