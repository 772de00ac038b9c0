#pragma once

#include "cli/flags.hpp"

namespace cldet::cli {

/// Each declares a subcommand, and lives in commands/ under that name.
void add_devices(Flags& program);
void add_selftest(Flags& program);
void add_gather_nd(Flags& program);
void add_divide(Flags& program);
void add_masks(Flags& program);

}  // namespace cldet::cli
