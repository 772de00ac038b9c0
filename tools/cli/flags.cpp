#include "cli/flags.hpp"

#include <CLI/CLI.hpp>
#include <charconv>
#include <cstdlib>

namespace cldet::cli {
namespace {

template <class Integer>
Integer parse_decimal(const std::string& text) {
  Integer value = 0;
  const char* last = text.data() + text.size();
  const auto [end, fault] = std::from_chars(text.data(), last, value);
  if (fault != std::errc{} || end != last) {
    throw Error("expected an integer of up to " + std::to_string(8 * sizeof value) +
                " bits, got '" + text + "'");
  }
  return value;
}

}  // namespace

double parse_number(const std::string& text) {
  char* end = nullptr;
  const double value = std::strtod(text.c_str(), &end);
  if (text.empty() || *end != '\0') throw Error("expected a number, got '" + text + "'");
  return value;
}

std::int64_t parse_integer(const std::string& text) {
  return parse_decimal<std::int64_t>(text);
}

std::int32_t parse_int32(const std::string& text) {
  return parse_decimal<std::int32_t>(text);
}

std::vector<std::string> split_list(const std::string& text, std::optional<std::size_t> count) {
  std::vector<std::string> values(1);
  for (const char letter : text) {
    if (letter == ',') {
      values.emplace_back();
    } else {
      values.back() += letter;
    }
  }
  if (count && values.size() != *count) {
    throw Error("expected " + std::to_string(*count) + " values with commas between them, got '" +
                text + "'");
  }
  return values;
}

std::array<std::int32_t, 2> parse_size(const std::string& text) {
  const std::vector<std::string> sides = split_list(text, 2);
  const std::array size = {parse_int32(sides[0]), parse_int32(sides[1])};
  if (size[0] < 1 || size[1] < 1) {
    throw Error("expected a positive width and height, got '" + text + "'");
  }
  return size;
}

Flag Flag::required() const {
  option_->required();
  return *this;
}

Flag Flag::needs(const Flag& other) const {
  option_->needs(other.option_);
  return *this;
}

Flag Flag::excludes(const Flag& other) const {
  option_->excludes(other.option_);
  return *this;
}

Flag Flag::required_if(std::function<bool()> condition) const {
  rule_->is_required = std::move(condition);
  return *this;
}

Flag Flag::sets(const std::vector<std::string>& fields) const {
  rule_->fields.insert(rule_->fields.end(), fields.begin(), fields.end());
  return *this;
}

Flag Flag::idle_without(const std::string& what, std::function<bool()> condition) const {
  rule_->effect_needs = what;
  rule_->has_effect = std::move(condition);
  return *this;
}

void Flags::run(int argc, const char* const* argv, void (*declare)(Flags&)) {
  CLI::App app("Detection post-processing in OpenCL, on NumPy .npy files.", "cldet");
  app.set_version_flag("--version", "cldet " CLDET_VERSION);
  app.footer("Run 'cldet SUBCOMMAND --help' for its flags. CLDET_DEVICE picks a device by name.");
  app.require_subcommand(0, 1);
  Flags program(&app);
  declare(program);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return;
  } catch (const CLI::ParseError& error) {
    if (!app.get_subcommands().empty()) throw Error(std::string(error.what()) + "; see --help");
  }
  if (app.get_subcommands().empty()) {
    const std::string given = argc > 1 ? "'" + std::string(argv[1]) + "'" : "none";
    throw Error("expected a subcommand, got " + given + "; see --help");
  }
}

Flags Flags::command(const std::string& name, const std::string& help,
                     std::function<void()> action) {
  Flags flags(app_->add_subcommand(name, help)->footer(""));
  flags.app_->callback([rules = flags.rules_, action = std::move(action)] { rules->run(action); });
  return flags;
}

Flag Flags::add(const std::string& name, const std::string& value_name,
                std::function<void(const std::string&)> take, const std::string& help) {
  FlagRule& rule = rules_->add(name, section_);
  const auto take_named = [&rule, take = std::move(take)](const CLI::results_t& values) {
    rule.typed = true;
    try {
      for (const std::string& value : values) take(value);
    } catch (const Error& error) {
      throw Error(rule.name + ": " + error.what());
    }
    return true;
  };
  CLI::Option* option = app_->add_option(name, CLI::callback_t(take_named), help);
  return {option->type_name(value_name)->group(section_), rule};
}

Flag Flags::add_list(const std::string& name, const std::string& value_name,
                     std::function<void(const std::string&)> take, const std::string& help) {
  const Flag flag = add(name, value_name, std::move(take), help);
  app_->get_option(name)->expected(1, -1)->allow_extra_args();
  return flag;
}

Flag Flags::add(const std::string& name, InputFile& file, const std::string& help) {
  const auto take = [name, &file](const std::string& path) { file = {name, path}; };
  return add(name, "FILE", take, help);
}

Flag Flags::add(const std::string& name, std::vector<InputFile>& files, const std::string& help) {
  const auto take = [name, &files](const std::string& path) { files.push_back({name, path}); };
  return add_list(name, "FILE", take, help);
}

Flag Flags::add(const std::string& name, float& number, const std::string& help) {
  const auto take = [&number](const std::string& text) {
    number = static_cast<float>(parse_number(text));
  };
  return add(name, "NUMBER", take, help);
}

Flag Flags::add(const std::string& name, double& number, const std::string& help) {
  const auto take = [&number](const std::string& text) { number = parse_number(text); };
  return add(name, "NUMBER", take, help);
}

Flag Flags::add(const std::string& name, std::optional<double>& number, const std::string& help) {
  const auto take = [&number](const std::string& text) { number = parse_number(text); };
  return add(name, "NUMBER", take, help);
}

Flag Flags::add(const std::string& name, std::int32_t& integer, const std::string& help) {
  const auto take = [&integer](const std::string& text) { integer = parse_int32(text); };
  return add(name, "INT", take, help);
}

Flag Flags::add(const std::string& name, std::int64_t& integer, const std::string& help) {
  const auto take = [&integer](const std::string& text) { integer = parse_integer(text); };
  return add(name, "INT", take, help);
}

Flag Flags::on_switch(const std::string& name, std::function<void()> take,
                      const std::string& help) {
  FlagRule& rule = rules_->add(name, section_);
  const auto note_and_take = [&rule, take = std::move(take)] {
    rule.typed = true;
    take();
  };
  return {app_->add_flag_callback(name, note_and_take, help)->group(section_), rule};
}

Flag Flags::add(const std::string& name, bool& target, const std::string& help, bool value) {
  return on_switch(
      name, [&target, value] { target = value; }, help);
}

}  // namespace cldet::cli
