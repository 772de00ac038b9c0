#include "runtime/program_cache.hpp"

#include <utility>

#include "runtime/binary_cache.hpp"
#include "runtime/check.hpp"
#include "runtime/sources.hpp"

namespace cldet::runtime {
namespace {

cl::Kernel create_kernel(const cl::Program& program, const char* name) {
  cl_int code = CL_SUCCESS;
  cl::Kernel kernel(clCreateKernel(program(), name, &code));
  check(code, "create kernel ", name);
  return kernel;
}

/// A program has a binary slot for each device of its context; only the one built for is filled.
Binary built_binary(const cl::Program& program, const cl::Device& device) {
  const auto devices = cl::info_list<cl_device_id>(clGetProgramInfo, program(), CL_PROGRAM_DEVICES);
  const auto sizes =
      cl::info_list<std::size_t>(clGetProgramInfo, program(), CL_PROGRAM_BINARY_SIZES);
  std::vector<Binary> binaries(sizes.size());
  std::vector<unsigned char*> starts;
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    binaries[i].resize(sizes[i]);
    starts.push_back(binaries[i].data());
  }
  check(clGetProgramInfo(program(), CL_PROGRAM_BINARIES, starts.size() * sizeof(unsigned char*),
                         starts.data(), nullptr),
        "read a program's binary");
  for (std::size_t i = 0; i < devices.size() && i < binaries.size(); ++i) {
    if (devices[i] == device()) return std::move(binaries[i]);
  }
  return {};
}

cl_int build(const cl::Program& program, const cl::Device& device, const std::string& options) {
  return clBuildProgram(program(), 1, &device(), options.c_str(), nullptr, nullptr);
}

}  // namespace

ProgramCache::ProgramCache(cl::Context context, cl::Device device, std::string identity,
                           std::string folder)
    : context_(std::move(context)),
      device_(std::move(device)),
      identity_(std::move(identity)),
      folder_(std::move(folder)) {}

cl::Kernel ProgramCache::kernel(const std::string& file, const char* name,
                                const std::string& options) {
  auto& [mutex, program] = entry_for(file + ' ' + options);
  const std::lock_guard lock(mutex);
  if (program() != nullptr) return create_kernel(program, name);

  const std::string source = program_source(file);
  const std::string key = identity_ + '\n' + options + '\n' + source;
  if (!folder_.empty()) program = from_disk(key, options);
  if (program() != nullptr) return create_kernel(program, name);

  program = from_source(file, source, options);
  // Mali compiles when a kernel is created, so the binary is worth saving only after that.
  cl::Kernel kernel = create_kernel(program, name);
  if (!folder_.empty()) store_binary(folder_, key, built_binary(program, device_));
  return kernel;
}

ProgramCache::Entry& ProgramCache::entry_for(const std::string& name) {
  const std::lock_guard lock(entries_mutex_);
  return entries_[name];
}

cl::Program ProgramCache::from_disk(const std::string& key, const std::string& options) const {
  const Binary binary = load_binary(folder_, key);
  if (binary.empty()) return {};
  cl_int code = CL_SUCCESS;
  const std::size_t size = binary.size();
  const unsigned char* start = binary.data();
  cl::Program program(
      clCreateProgramWithBinary(context_(), 1, &device_(), &size, &start, nullptr, &code));
  if (code != CL_SUCCESS || build(program, device_, options) != CL_SUCCESS) return {};
  return program;
}

cl::Program ProgramCache::from_source(const std::string& file, const std::string& source,
                                      const std::string& options) const {
  cl_int code = CL_SUCCESS;
  const char* text = source.c_str();
  cl::Program program(clCreateProgramWithSource(context_(), 1, &text, nullptr, &code));
  check(code, "create program ", file);
  code = build(program, device_, options);
  if (code != CL_SUCCESS) {
    throw Error(concat("could not build ", file, " with ", options, " (OpenCL error ", code, ")"),
                code,
                cl::info_text(clGetProgramBuildInfo, program(), device_(), CL_PROGRAM_BUILD_LOG));
  }
  return program;
}

}  // namespace cldet::runtime
