#include <iostream>

#include "cldet/device.hpp"
#include "cli/commands.hpp"

namespace cldet::cli {
namespace {

void print_devices() {
  cl_device_id chosen = Device().info().id;
  for (const DeviceInfo& info : list_devices()) {
    std::cout << (info.id == chosen ? "* " : "  ") << info.name << " ("
              << (info.is_gpu ? "GPU, " : "") << info.platform << ", driver " << info.driver
              << ")\n";
  }
  std::cout << "* is in use. Set CLDET_DEVICE to part of a name to pick another.\n";
}

}  // namespace

void add_devices(Flags& program) {
  program.command("devices", "List the OpenCL devices", print_devices);
}

}  // namespace cldet::cli
