#pragma once

#include "cli/flags.hpp"

namespace cldet::cli {

/// Each declares a subcommand, and lives in commands/ under that name.
void add_nms(Flags& program);
void add_multiclass_nms(Flags& program);
void add_batched_nms(Flags& program);
void add_packed_nms(Flags& program);
void add_detect(Flags& program);
void add_audit(Flags& program);
void add_devices(Flags& program);
void add_selftest(Flags& program);
void add_tune(Flags& program);
void add_gather_nd(Flags& program);
void add_divide(Flags& program);
void add_masks(Flags& program);

}  // namespace cldet::cli
