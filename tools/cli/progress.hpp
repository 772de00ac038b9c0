#pragma once

#include <unistd.h>

#include <iostream>
#include <string>
#include <utility>

namespace cldet::cli {

/// A line on stderr that shows long work going on, if that is a terminal, and is erased afterwards.
class Progress {
 public:
  explicit Progress(std::string label) : label_(std::move(label)) { write(label_); }
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { write(""); }

  void show(double share) const {
    write(label_ + ": " + std::to_string(static_cast<int>(100 * share)) + '%');
  }

 private:
  static void write(const std::string& line) {
    if (isatty(STDERR_FILENO) != 0) std::cerr << "\r\033[K" << line << std::flush;
  }

  std::string label_;
};

}  // namespace cldet::cli
