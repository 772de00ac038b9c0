#pragma once

#include "cli/flags.hpp"

namespace cldet::cli {

/// Each declares a subcommand, and lives in commands/ under that name.
void add_devices(Flags& program);
void add_selftest(Flags& program);

}  // namespace cldet::cli
