#include "cli/flag_rules.hpp"

#include <algorithm>
#include <array>

#include "cldet/error.hpp"
#include "cli/report.hpp"

namespace cldet::cli {
namespace {

constexpr const char* name_letters = "abcdefghijklmnopqrstuvwxyz0123456789_";

std::string replaced(std::string text, char from, char to) {
  std::replace(text.begin(), text.end(), from, to);
  return text;
}

/// Words such as "boxes" are fields too, but mostly stand for themselves.
bool is_never_prose(const std::string& word) {
  constexpr std::array plain_fields = {"eta", "letterbox", "merge", "method", "tiles"};
  return word.find('_') != std::string::npos ||
         std::find(plain_fields.begin(), plain_fields.end(), word) != plain_fields.end();
}

}  // namespace

FlagRule& FlagRules::add(const std::string& name, const std::string& section) {
  return rules_.emplace_back(FlagRule{name, section, {replaced(name.substr(2), '-', '_')}});
}

bool FlagRules::typed(const std::string& name) const {
  return std::any_of(rules_.begin(), rules_.end(),
                     [&](const FlagRule& rule) { return rule.typed && rule.name == name; });
}

bool FlagRules::typed_in(const std::string& section) const {
  return std::any_of(rules_.begin(), rules_.end(),
                     [&](const FlagRule& rule) { return rule.typed && rule.section == section; });
}

const FlagRule* FlagRules::setter_of(const std::string& field) const {
  const FlagRule* found = nullptr;
  for (const FlagRule& rule : rules_) {
    if (std::find(rule.fields.begin(), rule.fields.end(), field) == rule.fields.end()) continue;
    if (rule.typed) return &rule;
    if (found == nullptr) found = &rule;
  }
  return found;
}

std::string FlagRules::in_flags(const std::string& message) const {
  // The library's messages begin with a field, as in "eta: " or "post_ops[2]: ". A message on a
  // file begins with its name.
  const std::size_t colon = message.find(": ");
  if (colon == std::string::npos || colon == message.find(": cannot ")) return message;
  std::size_t done = std::min(colon, message.find('['));
  const FlagRule* subject = setter_of(message.substr(0, done));
  if (subject == nullptr) return message;

  std::string result = subject->name;
  while (done < message.size()) {
    const std::size_t start = std::min(message.find_first_of(name_letters, done), message.size());
    const std::size_t end =
        std::min(message.find_first_not_of(name_letters, start), message.size());
    const std::string word = message.substr(start, end - start);
    // A word with an underscore that no flag sets is an enumerator.
    const FlagRule* setter = is_never_prose(word) ? setter_of(word) : nullptr;
    result += message.substr(done, start - done) +
              (setter != nullptr ? setter->name : replaced(word, '_', '-'));
    done = end;
  }
  return result;
}

void FlagRules::run(const std::function<void()>& action) {
  for (const FlagRule& rule : rules_) {
    if (!rule.typed && rule.is_required && rule.is_required()) {
      throw Error(rule.name + " is required; see --help");
    }
  }
  try {
    action();
  } catch (const Error& error) {
    std::string message = in_flags(error.what());
    const bool is_option = message != error.what();
    if (is_option && typed("--like") && !typed(message.substr(0, message.find_first_of(":[ ")))) {
      message += "; --like sets defaults, which other flags override";
    }
    throw Error(message, error.opencl_code(), error.build_log());
  }
  for (const FlagRule& rule : rules_) {
    if (rule.typed && rule.has_effect && !rule.has_effect()) {
      report("warning: " + rule.name + " has no effect without " + rule.effect_needs);
    }
  }
  for (const std::string& warning : warnings_) report("warning: " + warning);
}

}  // namespace cldet::cli
