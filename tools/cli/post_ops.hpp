#pragma once

#include <string>
#include <vector>

#include "cldet/post_op.hpp"

namespace cldet::cli {

struct Chain {
  std::vector<PostOp> steps;
  std::vector<std::string> operand_files;
};

/// Parses such as "scale-shift:2,shift.npy;relu". An argument is a number or a .npy file.
Chain parse_chain(const std::string& text);

/// The functions' names, with commas between them.
std::string function_names();

}  // namespace cldet::cli
