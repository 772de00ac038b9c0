#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cldet/device.hpp"

namespace cldet::cli {

/// One line of `cldet selftest`.
struct Check {
  std::string name;

  /// Runs an operation and its CPU reference. Returns their first difference, or nothing.
  std::function<std::string(const Device&)> run;
};

/// Each appends an operation's checks, and lives in checks/ under that name.
void add_nms_checks(std::vector<Check>& checks);
void add_head_checks(std::vector<Check>& checks);
void add_merging_checks(std::vector<Check>& checks);
void add_gather_nd_checks(std::vector<Check>& checks);
void add_divide_checks(std::vector<Check>& checks);
void add_masks_checks(std::vector<Check>& checks);

}  // namespace cldet::cli
