#pragma once

#include <filesystem>
#include <iosfwd>

#include "support/array.hpp"

namespace cldet::support {

/// Reads a NumPy file of header version 1 to 3, in either byte order and in C or Fortran order.
/// Allocates nothing that the file's size does not justify. Errors name the cause and the cure.
Array read_npy(const std::filesystem::path& path);

/// The same from a stream that can seek.
Array read_npy(std::istream& file);

void write_npy(const std::filesystem::path& path, const Array& array);
void write_npy(std::ostream& file, const Array& array);

}  // namespace cldet::support
