#include "cli/post_ops.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <sstream>

#include "cli/flags.hpp"

namespace cldet::cli {
namespace {

/// In the order of `PostFunction`.
constexpr std::array names = {"relu",     "leaky-relu",   "clamp",      "sigmoid",  "tanh",
                              "silu",     "hard-sigmoid", "hard-swish", "elu",      "gelu",
                              "softplus", "mish",         "abs",        "exp",      "log",
                              "sqrt",     "scale-shift",  "add",        "subtract", "multiply",
                              "divide",   "min",          "max",        "quantize"};
static_assert(names.size() == static_cast<std::size_t>(PostFunction::quantize) + 1);

PostFunction parse_function(const std::string& name) {
  const auto* found = std::find(names.begin(), names.end(), name);
  if (found == names.end()) {
    throw Error("expected one of " + function_names() + ", got '" + name + "'");
  }
  return static_cast<PostFunction>(found - names.begin());
}

PostArgument parse_argument(const std::string& text, std::vector<std::string>& files) {
  if (std::filesystem::path(text).extension() != ".npy") return parse_number(text);
  const auto index = std::find(files.begin(), files.end(), text) - files.begin();
  if (files.begin() + index == files.end()) files.push_back(text);
  return PostArgument::operand(index);
}

}  // namespace

Chain parse_chain(const std::string& text) {
  Chain chain;
  std::istringstream steps(text);
  for (std::string step; std::getline(steps >> std::ws, step, ';');) {
    std::istringstream parts(step);
    std::string part;
    std::getline(parts, part, ':');
    PostOp& parsed = chain.steps.emplace_back(PostOp{parse_function(part)});
    while (std::getline(parts >> std::ws, part, ',')) {
      parsed.arguments.push_back(parse_argument(part, chain.operand_files));
    }
  }
  return chain;
}

std::string function_names() {
  std::string list;
  for (const char* name : names) list.append(list.empty() ? "" : ", ").append(name);
  return list;
}

}  // namespace cldet::cli
