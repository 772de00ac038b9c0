#include "runtime/program_cache.hpp"

#include <utility>

#include "runtime/binary_cache.hpp"
#include "runtime/check.hpp"
#include "runtime/sources.hpp"

namespace cldet::runtime {
namespace {

cl::Kernel create_kernel(const cl::Program& program, const char* name) {
  cl_int code = CL_SUCCESS;
  cl::Kernel kernel(program, name, &code);
  check(code, "create kernel ", name);
  return kernel;
}

/// A program has a binary slot for each device of its context; only the one built for is filled.
Binary built_binary(const cl::Program& program, const cl::Device& device) {
  const auto devices = program.getInfo<CL_PROGRAM_DEVICES>();
  auto binaries = program.getInfo<CL_PROGRAM_BINARIES>();
  for (std::size_t i = 0; i < devices.size() && i < binaries.size(); ++i) {
    if (devices[i]() == device()) return std::move(binaries[i]);
  }
  return {};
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
  cl::Program program(context_, {device_}, {binary}, nullptr, &code);
  if (code != CL_SUCCESS || program.build({device_}, options.c_str()) != CL_SUCCESS) return {};
  return program;
}

cl::Program ProgramCache::from_source(const std::string& file, const std::string& source,
                                      const std::string& options) const {
  cl_int code = CL_SUCCESS;
  cl::Program program(context_, source, false, &code);
  check(code, "create program ", file);
  code = program.build({device_}, options.c_str());
  if (code != CL_SUCCESS) {
    throw Error(concat("could not build ", file, " with ", options, " (OpenCL error ", code, ")"),
                code, program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device_));
  }
  return program;
}

}  // namespace cldet::runtime
