#pragma once

#include <string>

namespace cldet::cli {

/// Prints one line on stderr.
void report(std::string message);

/// Throws unless all that was printed on standard output has been written.
void flush_standard_output();

}  // namespace cldet::cli
