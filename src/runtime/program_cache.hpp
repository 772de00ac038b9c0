#pragma once

#include <map>
#include <mutex>
#include <string>

#include "runtime/bindings.hpp"

namespace cldet::runtime {

/// The programs built for one device and context, in memory and, given a folder, on disk.
class ProgramCache {
 public:
  /// `identity` names the device and driver, and so tells their binaries from others'.
  ProgramCache(cl::Context context, cl::Device device, std::string identity, std::string folder);

  /// A new kernel object, which no other caller shares, from a file under kernels/.
  cl::Kernel kernel(const std::string& file, const char* name, const std::string& options);

 private:
  [[nodiscard]] cl::Program from_disk(const std::string& key, const std::string& options) const;
  [[nodiscard]] cl::Program from_source(const std::string& file, const std::string& source,
                                        const std::string& options) const;

  cl::Context context_;
  cl::Device device_;
  std::string identity_;
  std::string folder_;
  std::mutex mutex_;
  std::map<std::string, cl::Program> programs_;
};

}  // namespace cldet::runtime
