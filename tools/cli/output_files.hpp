#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>
#include <string>
#include <vector>

namespace cldet::cli {

struct OutputFile {
  std::filesystem::path path;
  std::function<void(std::ostream&)> write;
};

/// Writes a draft beside each file, making folders as needed, and renames the drafts once all are
/// complete and `summary` is on standard output. If any of that fails or is interrupted, earlier
/// files stay as they were and nothing new remains.
void write_all_or_none(const std::vector<OutputFile>& files, const std::string& summary);

}  // namespace cldet::cli
