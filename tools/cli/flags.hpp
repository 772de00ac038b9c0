#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "cldet/error.hpp"
#include "cli/flag_rules.hpp"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
class Option;
}  // namespace CLI

namespace cldet::cli {

/// A .npy file that a flag names.
struct InputFile {
  std::string flag;
  std::string path;

  [[nodiscard]] bool given() const { return !flag.empty(); }
};

/// The words that a flag accepts, and their meanings.
template <class T>
using Choices = std::vector<std::pair<std::string, T>>;

double parse_number(const std::string& text);
std::int64_t parse_integer(const std::string& text);
std::int32_t parse_int32(const std::string& text);

/// Values with commas between them: exactly `count`, or any number.
std::vector<std::string> split_list(const std::string& text, std::optional<std::size_t> count = {});

/// From "W,H", both positive.
std::array<std::int32_t, 2> parse_size(const std::string& text);

class Flag {
 public:
  Flag(CLI::Option* option, FlagRule& rule) : option_(option), rule_(&rule) {}

  Flag required() const;
  Flag needs(const Flag& other) const;
  Flag excludes(const Flag& other) const;

  /// `condition` is asked once all flags have taken effect.
  Flag required_if(std::function<bool()> condition) const;

  /// Adds names under which the library's messages speak of what the flag sets.
  Flag sets(const std::vector<std::string>& fields) const;

  /// If `condition` is false after the run, warns that the flag "has no effect without `what`".
  Flag idle_without(const std::string& what, std::function<bool()> condition) const;

 private:
  CLI::Option* option_;
  FlagRule* rule_;
};

/// Declares subcommands and flags, and keeps CLI11, which is slow to compile, in one source file.
/// Flags take effect in the order of their declaration, whatever their order on the command line.
class Flags {
 public:
  /// Declares the subcommands through `declare`, then runs the one named or prints help.
  static void run(int argc, const char* const* argv, void (*declare)(Flags&));

  Flags command(const std::string& name, const std::string& help, std::function<void()> action);

  /// The subcommand's flags, to ask which were typed and to give warnings.
  [[nodiscard]] FlagRules& rules() const { return *rules_; }

  /// Later flags appear under this heading in the help.
  void section(const std::string& heading) { section_ = heading; }

  /// A flag with a value. An `Error` from `take` gets the flag's name in front.
  Flag add(const std::string& name, const std::string& value_name,
           std::function<void(const std::string&)> take, const std::string& help);

  /// The same with one or more values, each of which goes to `take`.
  Flag add_list(const std::string& name, const std::string& value_name,
                std::function<void(const std::string&)> take, const std::string& help);

  Flag add(const std::string& name, InputFile& file, const std::string& help);
  Flag add(const std::string& name, std::vector<InputFile>& files, const std::string& help);
  Flag add(const std::string& name, float& number, const std::string& help);
  Flag add(const std::string& name, double& number, const std::string& help);
  Flag add(const std::string& name, std::optional<double>& number, const std::string& help);
  Flag add(const std::string& name, std::int32_t& integer, const std::string& help);
  Flag add(const std::string& name, std::int64_t& integer, const std::string& help);

  /// A flag without a value.
  Flag on_switch(const std::string& name, std::function<void()> take, const std::string& help);

  /// A flag without a value, which sets `target` to `value`.
  Flag add(const std::string& name, bool& target, const std::string& help, bool value = true);

  /// A flag whose value is one of `choices`. `target` is a `T` or an optional one.
  template <class T, class Target>
  Flag choose(const std::string& name, Target& target, const Choices<T>& choices,
              const std::string& help) {
    return on_choice<T>(
        name, [&target](const T& value) { target = value; }, choices, help);
  }

  template <class T>
  Flag on_choice(const std::string& name, std::function<void(const T&)> take,
                 const Choices<T>& choices, const std::string& help) {
    std::string words;
    for (const auto& choice : choices) words += (words.empty() ? "" : "|") + choice.first;
    const auto look_up = [take = std::move(take), choices, words](const std::string& text) {
      for (const auto& [word, value] : choices) {
        if (word == text) return take(value);
      }
      throw Error("expected " + words + ", got '" + text + "'");
    };
    return add(name, words, look_up, help);
  }

 private:
  explicit Flags(CLI::App* app) : app_(app) {}

  CLI::App* app_;
  std::shared_ptr<FlagRules> rules_ = std::make_shared<FlagRules>();
  std::string section_ = "Options";
};

}  // namespace cldet::cli
