// Any bytes are either refused with an Error, or give an array that survives writing and reading.
#include "support/npy.hpp"

#include <cstdlib>
#include <sstream>

#include "cldet/error.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace cldet::support;
  std::istringstream file(std::string(data, data + size));
  Array array;
  try {
    array = read_npy(file);
  } catch (const cldet::Error&) {
    return 0;
  }
  std::stringstream copy;
  write_npy(copy, array);
  if (!(read_npy(copy) == array) || array.as(cldet::Type::i32).size() != array.size()) std::abort();
  return 0;
}
