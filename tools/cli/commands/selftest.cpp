#include <chrono>
#include <cstdlib>
#include <iomanip>
#include <iostream>

#include "cli/checks.hpp"
#include "cli/commands.hpp"
#include "cli/job.hpp"

namespace cldet::cli {
namespace {

std::vector<Check> all_checks() {
  std::vector<Check> checks;
  add_nms_checks(checks);
  add_gather_nd_checks(checks);
  add_divide_checks(checks);
#ifdef CLDET_WITH_MASKS
  add_masks_checks(checks);
#endif
  return checks;
}

template <class T>
T device_fact(const Device& device, cl_device_info what) {
  T value{};
  support::check(clGetDeviceInfo(device.info().id, what, sizeof value, &value, nullptr),
                 "clGetDeviceInfo");
  return value;
}

void print_device(const Device& device) {
  const auto fp32 = device_fact<cl_device_fp_config>(device, CL_DEVICE_SINGLE_FP_CONFIG);
  const auto has = [fp32](cl_device_fp_config bit) { return (fp32 & bit) != 0 ? "yes" : "no"; };
  const char* tuning = std::getenv("CLDET_TUNING");
  std::cout << "cldet " CLDET_VERSION "\n"
            << "device:   " << device.info().name << (device.info().is_gpu ? " (GPU)\n" : "\n")
            << "platform: " << device.info().platform << '\n'
            << "driver:   " << device.info().driver << '\n'
            << "limits:   " << device_fact<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS)
            << " compute units, groups of "
            << device_fact<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE) << ", "
            << device_fact<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE) / 1024 << " KiB local, "
            << (device_fact<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE) >> 20) << " MiB global\n"
            << "FP32:     denormals " << has(CL_FP_DENORM) << ", correctly rounded division "
            << has(CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) << '\n'
            << "tuning:   " << (tuning != nullptr ? tuning : "default") << "\n\n";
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
