#include "cli/post_ops.hpp"

#include <algorithm>
#include <filesystem>
#include <sstream>

#include "cli/choices.hpp"

namespace cldet::cli {
namespace {

PostFunction parse_function(const std::string& name) {
  for (const auto& [word, function] : choices_of<PostFunction>()) {
    if (word == name) return function;
  }
  throw Error("expected one of " + function_names() + ", got '" + name + "'");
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
  for (const auto& choice : choices_of<PostFunction>())
    list += (list.empty() ? "" : ", ") + choice.first;
  return list;
}

}  // namespace cldet::cli
