#pragma once

#include <deque>
#include <functional>
#include <string>
#include <vector>

namespace cldet::cli {

/// What is known of a flag beyond how to parse it.
struct FlagRule {
  std::string name;
  std::string section;

  /// The library's names for what it sets. At first its own name, in snake case.
  std::vector<std::string> fields;

  bool typed = false;
  std::function<bool()> is_required{};
  std::function<bool()> has_effect{};
  std::string effect_needs{};  ///< Completes "has no effect without ...".
};

/// The flags of one subcommand, and the warnings of its run.
class FlagRules {
 public:
  FlagRule& add(const std::string& name, const std::string& section);

  [[nodiscard]] bool typed(const std::string& name) const;
  [[nodiscard]] bool typed_in(const std::string& section) const;

  /// Keeps a warning for the end of a successful run.
  void warn(const std::string& message) { warnings_.push_back(in_flags(message)); }

  /// Checks for missing flags, runs `action`, and prints the warnings.
  void run(const std::function<void()>& action);

 private:
  [[nodiscard]] const FlagRule* setter_of(const std::string& field) const;

  /// A message of the library, with flags in place of fields. Others stay as they are.
  [[nodiscard]] std::string in_flags(const std::string& message) const;

  std::deque<FlagRule> rules_;
  std::vector<std::string> warnings_;
};

}  // namespace cldet::cli
