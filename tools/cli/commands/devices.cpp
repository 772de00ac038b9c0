#include <iostream>

#include "cldet/device.hpp"
#include "cli/commands.hpp"
#include "cli/device_line.hpp"

namespace cldet::cli {
namespace {

void print_devices() {
  const auto print_all = [](cl_device_id chosen) {
    for (const DeviceInfo& info : list_devices()) {
      std::cout << (info.id == chosen ? "* " : "  ") << describe(info) << '\n';
    }
  };
  cl_device_id chosen = nullptr;
  try {
    chosen = Device().info().id;
  } catch (const Error&) {
    print_all(nullptr);
    throw;
  }
  print_all(chosen);
  std::cout << "* is in use. Set CLDET_DEVICE to part of a name to pick another.\n";
}

}  // namespace

void add_devices(Flags& program) {
  program.command("devices", "List the OpenCL devices", print_devices);
}

}  // namespace cldet::cli
