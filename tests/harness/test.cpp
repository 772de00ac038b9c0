#include "harness/test.hpp"

#include <cstdlib>
#include <filesystem>
#include <map>

#include "support/npy.hpp"

namespace cldet::test {

const Device& device(std::string_view tuning) {
  // Never destroyed: a driver may be gone by the time static objects are.
  static auto& devices = *new std::map<std::string, Device>{{"", Device()}};
  const Device& plain = devices.at("");
  const std::string keys(tuning);
  return devices.try_emplace(keys, plain.context(), plain.info().id, DeviceOptions{"", keys})
      .first->second;
}

std::optional<support::Array> real_data(const std::string& name) {
  const char* folder = std::getenv("CLDET_DATA");
  const auto path = std::filesystem::path(folder != nullptr ? folder : "../shared/data") / name;
  if (std::filesystem::exists(path)) return support::read_npy(path);
  skip(path.string() + " is missing; set CLDET_DATA to the folder of real tensors");
  return std::nullopt;
}

std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace cldet::test
