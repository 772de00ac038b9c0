#include "cli/output_files.hpp"

#include <cerrno>
#include <fstream>
#include <iostream>
#include <random>
#include <set>
#include <string>
#include <system_error>

#include "cldet/error.hpp"
#include "cli/interruption.hpp"
#include "cli/report.hpp"

namespace cldet::cli {
namespace {

namespace fs = std::filesystem;

/// Drafts and new folders. Those still empty or unrenamed go away with this object.
class Leftovers {
 public:
  Leftovers() = default;
  Leftovers(const Leftovers&) = delete;
  Leftovers& operator=(const Leftovers&) = delete;
  ~Leftovers() {
    std::error_code ignored;
    for (auto path = paths_.rbegin(); path != paths_.rend(); ++path) fs::remove(*path, ignored);
  }

  void add(const fs::path& path) { paths_.push_back(path); }

 private:
  std::vector<fs::path> paths_;
};

void make_folders(const fs::path& folder, Leftovers& leftovers) {
  fs::path prefix;
  for (const fs::path& part : folder) {
    prefix /= part;
    if (fs::is_directory(prefix)) continue;
    std::error_code fault;
    if (fs::create_directory(prefix, fault)) leftovers.add(prefix);
    if (fault) throw Error(prefix.string() + ": cannot make the folder: " + fault.message());
  }
}

}  // namespace

void write_all_or_none(const std::vector<OutputFile>& files, const std::string& summary) {
  const std::string suffix = ".draft" + std::to_string(std::random_device{}());
  const DeferredInterruption interruption;  // Dies after the leftovers.
  Leftovers leftovers;
  for (const OutputFile& file : files) make_folders(file.path.parent_path(), leftovers);

  std::set<fs::path> targets;
  for (const OutputFile& file : files) {
    const std::string name = file.path.string();
    if (fs::exists(file.path) && !fs::is_regular_file(file.path)) {
      throw Error(name + ": expected a place for a file, got a folder, pipe or device");
    }
    if (!targets.insert(fs::weakly_canonical(fs::absolute(file.path))).second) {
      throw Error(name + ": expected a name for each result, got this one twice");
    }
    leftovers.add(name + suffix);
    std::ofstream draft(name + suffix, std::ios::binary);
    file.write(draft);
    draft.close();
    if (!draft) throw Error(name + ": cannot write: " + std::generic_category().message(errno));
    DeferredInterruption::check();
  }
  std::cout << summary;
  flush_standard_output();
  DeferredInterruption::check();
  for (const OutputFile& file : files) fs::rename(file.path.string() + suffix, file.path);
}

}  // namespace cldet::cli
