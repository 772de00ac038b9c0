#include "api/driver_guard.hpp"

#include <atomic>
#include <chrono>
#include <fstream>
#include <future>
#include <thread>

#include "core/check.hpp"
#include "device/runtime/device_state.hpp"
#include "device/runtime/opencl/driver.hpp"

#ifndef _WIN32
#include <pthread.h>
#endif

namespace cldet::api {
namespace {

std::atomic<unsigned> depth{0};
std::atomic<int> users{0};
std::atomic<bool> has_used_driver{false};
std::atomic<bool> is_driver_inherited{false};
std::atomic<bool> is_ending{false};

[[maybe_unused]] void in_child() {
  ++depth;
  users = 0;
  if (has_used_driver) is_driver_inherited = true;
}

/// The fork may have come before cldet was loaded. Linux then tells it in the ninth field of the
/// status, whose second is a name in brackets.
bool is_forked() {
  constexpr unsigned long without_exec = 0x40;
  std::string status;
  std::getline(std::ifstream("/proc/self/stat"), status, '\0');
  std::istringstream fields(status.substr(status.rfind(')') + 1));
  std::string skipped;
  for (int field = 3; field < 9; ++field) fields >> skipped;
  unsigned long flags = 0;
  return depth > 0 || (fields >> flags && (flags & without_exec) != 0);
}

[[noreturn]] void refuse_inherited_driver() {
  throw Error(
      "device: this process was forked after the driver had started, and a driver cannot go on in "
      "a fork; use the device 'host', or start workers with 'spawn' or 'forkserver'",
      CL_DEVICE_NOT_AVAILABLE);
}

/// NVIDIA's driver shows no device in a fork, and so a wrong name looks the same.
Device open_in_a_fork(const std::function<Device()>& open) try {
  return open();
} catch ([[maybe_unused]] const cl::NoSuchDevice& error) {
#ifdef __ANDROID__
  throw;  // Every app is a fork there.
#else
  throw Error(concat("device: this process was forked, and could not find it (", error.what(),
                     "); if the driver had started before the fork, use the device 'host', or "
                     "start workers with 'spawn' or 'forkserver'"),
              error.opencl_code() != CL_SUCCESS ? error.opencl_code() : CL_DEVICE_NOT_AVAILABLE);
#endif
}

bool fills_a_buffer(const Device& device) try {
  const runtime::Driver& driver = runtime::driver_of(device);
  const runtime::Queue queue = driver.make_queue(0);
  const runtime::Buffer buffer = driver.allocate("a trial", 4, nullptr);
  driver.fill(queue.get(), buffer.get(), 4, 0);
  driver.finish(queue.get());
  return true;
} catch (const Error&) {
  return false;
}

}  // namespace

void watch_forks() {
#ifndef _WIN32
  static std::atomic<bool> is_watching{false};
  if (!is_watching.exchange(true)) pthread_atfork(nullptr, nullptr, in_child);
#endif
}

unsigned fork_depth() {
  return depth;
}

DriverUse::DriverUse() {
  if (is_driver_inherited) refuse_inherited_driver();
  has_used_driver = true;
  ++users;
  if (!is_ending) return;
  --users;
  throw Error("device: the process is ending", CL_DEVICE_NOT_AVAILABLE);
}

DriverUse::~DriverUse() {
  --users;
}

Device open_alive(const std::function<Device()>& open) {
  if (!is_forked()) return open();
  Device device = open_in_a_fork(open);
  std::packaged_task<bool(Device)> task(fills_a_buffer);
  std::future<bool> answer = task.get_future();
  std::thread(std::move(task), device).detach();  // In a dead driver it never ends.
  if (answer.wait_for(std::chrono::seconds(5)) == std::future_status::ready && answer.get())
    return device;
  is_driver_inherited = true;
  refuse_inherited_driver();
}

void end_driver_use() {
  is_ending = true;
  // A call may be waiting for an event that nobody is left to set.
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  while (users > 0 && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

}  // namespace cldet::api
