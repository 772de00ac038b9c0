#pragma once

#ifdef _WIN32
#include <io.h>
#else
#include <unistd.h>
#endif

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
#ifdef _WIN32
    // Its console may take no escape codes.
    if (_isatty(2) != 0) std::cerr << '\r' << std::string(79, ' ') << '\r' << line << std::flush;
#else
    if (isatty(STDERR_FILENO) != 0) std::cerr << "\r\033[K" << line << std::flush;
#endif
  }

  std::string label_;
};

}  // namespace cldet::cli
