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
  /// Each has its own lock, so that a thread waits only for the program that it needs.
  struct Entry {
    std::mutex mutex;
    cl::Program program;
  };

  Entry& entry_for(const std::string& name);
  [[nodiscard]] cl::Program from_disk(const std::string& key, const std::string& options) const;
  [[nodiscard]] cl::Program from_source(const std::string& file, const std::string& source,
                                        const std::string& options) const;

  cl::Context context_;
  cl::Device device_;
  std::string identity_;
  std::string folder_;
  std::mutex entries_mutex_;
  std::map<std::string, Entry> entries_;
};

}  // namespace cldet::runtime
