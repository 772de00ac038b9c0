#include <chrono>
#include <iomanip>
#include <iostream>

#include "cli/checks.hpp"
#include "cli/command.hpp"
#include "cli/commands.hpp"
#include "cli/device_line.hpp"

namespace cldet::cli {
namespace {

std::vector<Check> all_checks() {
  std::vector<Check> checks;
  add_nms_checks(checks);
  add_head_checks(checks);
  add_merging_checks(checks);
  add_gather_nd_checks(checks);
  add_divide_checks(checks);
#ifdef CLDET_WITH_MASKS
  add_masks_checks(checks);
#endif
  return checks;
}

void print_device(const Device& device) {
  std::cout << "cldet " CLDET_VERSION ", built for " CLDET_BUILD "\n" << device.report();
  for (const DeviceInfo& other : list_devices()) {
    if (other.id != device.info().id) std::cout << "not used: " << describe(other) << '\n';
  }
  std::cout << '\n';
}

/// A check that throws has failed, and the others still run.
std::string failure_of(const Check& check, const Device& device) {
  try {
    return check.run(device);
  } catch (const Error& error) {
    return error.what() + (error.build_log().empty() ? "" : '\n' + error.build_log());
  }
}

void run_selftest() {
  const Device device = open_device();
  print_device(device);
  const std::vector<Check> checks = all_checks();
  std::size_t started = 0;
  std::int64_t failed = 0;
  for (const Check& check : checks) {
    // Shown before the work: it is the progress display, and it names a check that crashes a
    // driver.
    std::cout << std::right << std::setw(2) << ++started << '/' << checks.size() << ' ' << std::left
              << std::setw(56) << check.name << std::flush;
    const auto start = std::chrono::steady_clock::now();
    const std::string failure = failure_of(check, device);
    const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
    std::cout << (failure.empty() ? " ok     " : " FAILED ") << std::fixed << std::setprecision(2)
              << seconds.count() << " s\n";
    if (!failure.empty()) {
      std::cout << "      " << failure << '\n';
      ++failed;
    }
  }
  if (failed > 0) throw Error("selftest: " + counted(failed, "check") + " failed");
  std::cout << "\nAll " << checks.size() << " checks agree with the CPU reference.\n";
}

}  // namespace

void add_selftest(Flags& program) {
  program.command("selftest", "Check every operation against the CPU reference", run_selftest);
}

}  // namespace cldet::cli
