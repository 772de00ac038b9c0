#include "cli/report.hpp"

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <iostream>
#include <system_error>

#include "cldet/error.hpp"

namespace cldet::cli {

void report(std::string message) {
  // Messages quote file names and contents, which must not break the line or steer the terminal.
  std::replace_if(
      message.begin(), message.end(), [](unsigned char letter) { return std::iscntrl(letter); },
      '?');
  std::cerr << "cldet: " << message << '\n';
}

void flush_standard_output() {
  errno = 0;
  if (std::cout.flush()) return;
  throw Error("cannot write to standard output" +
              (errno == 0 ? "" : ": " + std::generic_category().message(errno)));
}

}  // namespace cldet::cli
