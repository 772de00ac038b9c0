#include "runtime/kernel.hpp"

#include <algorithm>

#include "runtime/check.hpp"
#include "runtime/device_state.hpp"
#include "runtime/integers.hpp"

namespace cldet::runtime {
namespace {

std::string common_options(const Tuning& tuning) {
  // Some compilers print their warnings, and the library never prints.
  return concat("-cl-std=CL1.2 -w",
                tuning.exact_divide != 0 ? " -cl-fp32-correctly-rounded-divide-sqrt" : "",
                tuning.denormals == 0 ? " -cl-denorms-are-zero" : "",
                Defines()
                    .set("CPU_DEVICE", tuning.is_cpu ? 1 : 0)
                    .set("SERIAL_DEVICE", tuning.serial)
                    .set("INLINE_PTX", tuning.ptx)
                    .text());
}

}  // namespace

Defines& Defines::set(const char* name, std::int64_t value) {
  text_ += concat(" -D", name, '=', value);
  return *this;
}

Kernel build_kernel(const Device& device, const std::string& file, const char* name,
                    const Defines& defines, std::int64_t wanted_group) {
  DeviceState& state = DeviceState::of(device);
  const Tuning& tuning = state.tuning;
  for (std::int64_t group = floor_power_of_two(std::min(wanted_group, tuning.max_group));;
       group /= 2) {
    const std::string options =
        common_options(tuning) + Defines(defines).set("GROUP_SIZE", group).text();
    const cl::Kernel kernel = state.programs.kernel(file, name, options);
    const auto items = cl::info<std::size_t>(clGetKernelWorkGroupInfo, kernel(), state.device(),
                                             CL_KERNEL_WORK_GROUP_SIZE);
    const auto bytes = cl::info<cl_ulong>(clGetKernelWorkGroupInfo, kernel(), state.device(),
                                          CL_KERNEL_LOCAL_MEM_SIZE);
    // NVIDIA reports 256 items for kernels that it has compiled for a larger required size.
    const bool items_fit = tuning.ptx != 0 || group <= static_cast<std::int64_t>(items);
    if (items_fit && static_cast<std::int64_t>(bytes) <= tuning.local_bytes) {
      return {kernel, name, group};
    }
    require(group > 1, "device: expected ", bytes, " bytes of local memory for kernel ", name,
            ", got ", tuning.local_bytes);
  }
}

}  // namespace cldet::runtime
