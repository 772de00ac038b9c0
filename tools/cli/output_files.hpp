#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>
#include <vector>

namespace cldet::cli {

struct OutputFile {
  std::filesystem::path path;
  std::function<void(std::ostream&)> write;
};

/// Writes a draft beside each file, making folders as needed, and renames the drafts once all are
/// complete. If one cannot be written, earlier files stay as they were and nothing new remains.
void write_all_or_none(const std::vector<OutputFile>& files);

}  // namespace cldet::cli
