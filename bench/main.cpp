#include <benchmark/benchmark.h>

#include <exception>
#include <iostream>
#include <optional>
#include <string>
#include <vector>

#include "cldet/error.hpp"
#include "harness.hpp"
#include "nms/data.hpp"
#include "ratios.hpp"

namespace cldet::bench {
namespace {

/// Reports the median as `real_time`. Google Benchmark would give the mean, and its own way to
/// set a time appends "/manual_time" to every name.
template <class Reporter>
class WithMedians : public Reporter {
 public:
  using Reporter::Reporter;

  void ReportRuns(const std::vector<benchmark::BenchmarkReporter::Run>& runs) override {
    auto changed = runs;
    for (auto& run : changed) {
      const auto median = run.counters.find(median_counter);
      if (median == run.counters.end()) continue;
      const bool is_ratio =
          !run.aggregate_name.empty() && run.aggregate_unit == benchmark::kPercentage;
      run.real_accumulated_time =
          median->second.value * (is_ratio ? 1 : static_cast<double>(run.iterations));
      run.counters.erase(median);
    }
    Reporter::ReportRuns(changed);
  }
};

constexpr const char* usage =
    R"(cldet_bench: checks each workload's result, then reports its median wall time.

  --growth[=REGEX]               instead, time pairs of sizes, and fail on a steep ratio
  --kernel_times                 add each kernel's time, from a separate profiling queue
  --save_inputs=FOLDER           write the workloads' inputs as .npy files
  --benchmark_list_tests         print the names
  --benchmark_filter=REGEX       run only these
  --benchmark_min_time=SECONDS   time each for this long
  --benchmark_repetitions=N      repeat, and add statistics of the medians
  --benchmark_format=json        print JSON
  --benchmark_out=FILE           also save JSON

Google Benchmark's other flags work too. CLDET_DEVICE picks the device, and CLDET_DATA names a
folder of real detector output to use in place of generated scenes.
)";

/// What follows `prefix` in the last argument that starts with it.
std::optional<std::string> flag(const std::vector<std::string>& arguments,
                                const std::string& prefix) {
  std::optional<std::string> value;
  for (const std::string& argument : arguments) {
    if (argument.rfind(prefix, 0) == 0) value = argument.substr(prefix.size());
  }
  return value;
}

/// Takes what Google Benchmark has left of the command line.
Settings parse_settings(const std::vector<std::string>& arguments) {
  Settings settings;
  for (const std::string& argument : arguments) {
    if (argument == "--kernel_times") {
      settings.kernel_times = true;
    } else if (const auto filter = flag({argument}, "--growth=");
               filter || argument == "--growth") {
      settings.growth_filter = filter.value_or("");
    } else if (const auto folder = flag({argument}, "--save_inputs=")) {
      settings.input_folder = *folder;
    } else {
      throw Error("expected a flag that --help lists, got '" + argument + "'");
    }
  }
  if (settings.growth_filter && !settings.input_folder.empty()) {
    throw Error("expected --growth or --save_inputs, got both");
  }
  return settings;
}

int run(int argc, char** argv) {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  const std::string format = flag(arguments, "--benchmark_format=").value_or("console");
  if ((format != "console" && format != "json") ||
      flag(arguments, "--benchmark_out_format=").value_or("json") != "json") {
    throw Error("format: expected console or json to print and json to save, got another");
  }
  if (flag(arguments, "--help")) {
    std::cout << usage;
    return 0;
  }
  benchmark::Initialize(&argc, argv);
  const Settings settings = parse_settings({argv + 1, argv + argc});
  add_suites(settings);
  if (settings.growth_filter) return run_ratios(*settings.growth_filter) ? 0 : 1;
  benchmark::AddCustomContext("device", device().info().name);
  benchmark::AddCustomContext("driver", device().info().platform + " " + device().info().driver);
  benchmark::AddCustomContext("data", data_source());

  WithMedians<benchmark::ConsoleReporter> console(benchmark::ConsoleReporter::OO_None);
  WithMedians<benchmark::JSONReporter> json;
  WithMedians<benchmark::JSONReporter> file;
  benchmark::BenchmarkReporter* display = &console;
  if (format == "json") display = &json;
  const bool saves = flag(arguments, "--benchmark_out=").has_value();
  const std::size_t matched = benchmark::RunSpecifiedBenchmarks(display, saves ? &file : nullptr);
  return matched == 0 || any_failed() ? 1 : 0;
}

}  // namespace
}  // namespace cldet::bench

int main(int argc, char** argv) {
  try {
    return cldet::bench::run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "cldet_bench: " << error.what() << '\n';
    return 1;
  }
}
