// Compiled kernels, in memory and on disk.
#include <chrono>
#include <filesystem>
#include <fstream>
#include <future>
#include <random>

#include "harness/spy.hpp"
#include "harness/test.hpp"
#include "support/queue.hpp"

namespace cldet::test {
namespace {

namespace fs = std::filesystem;

struct Folder {
  ~Folder() { fs::remove_all(path); }

  [[nodiscard]] std::vector<fs::path> files() const {
    return {fs::directory_iterator(path), fs::directory_iterator()};
  }

  fs::path path =
      fs::temp_directory_path() / ("cldet-cache-" + std::to_string(std::random_device{}()));
};

/// Starts without compiled kernels in memory, as a new process does.
Device fresh_device(const fs::path& folder, const std::string& tuning = "") {
  return {device().context(), device().info().id, {folder.string(), tuning}};
}

/// Division, as its kernel is the quickest to compile.
bool divides(const Device& on) {
  support::Queue queue(on);
  const Tensor x = queue.upload(support::Array(Type::f32, {2}, {3, 8}));
  const Tensor y = queue.upload(support::Array(Type::f32, {2}, {2, 4}));
  DividePlan(on, x, y).enqueue(queue.get(), x, y, x);
  return queue.download(x).values() == std::vector{1.5, 2.0};
}

/// Checks a run, and counts the programs that it compiled from source.
std::size_t compilations(const Device& on) {
  Spy spy;
  CHECK(divides(on));
  return spy.calls["clCreateProgramWithSource"];
}

TEST_CASE("a device and its copies compile a program once", "[runtime]") {
  const Device first = fresh_device("");
  CHECK(compilations(first) > 0);
  CHECK(compilations(Device(first)) == 0);
}

TEST_CASE("a thread that compiles does not hold up one that needs another program", "[runtime]") {
  const Device shared = fresh_device("");
  REQUIRE(divides(shared));
  std::future<bool> other;
  Spy spy;
  spy.before_call = [&](const std::string& name) {
    if (name != "clCreateProgramWithSource") return;
    other = std::async(std::launch::async, divides, shared);
    // The deadline only ends a deadlock.
    CHECK(other.wait_for(std::chrono::minutes(1)) == std::future_status::ready);
  };
  const Tensor half(nullptr, Type::f16, {2});
  const DividePlan plan(shared, half, half);
  CHECK(other.get());
}

TEST_CASE("a damaged or stale cache file is replaced", "[runtime]") {
  const Folder folder;
  const std::size_t programs = compilations(fresh_device(folder.path));
  const std::vector<fs::path> files = folder.files();
  REQUIRE(files.size() == programs);
  REQUIRE(compilations(fresh_device(folder.path)) == 0);
  const fs::path& file = files.at(0);

  SECTION("one byte changed") {
    std::fstream stream(file, std::ios::in | std::ios::out | std::ios::binary);
    const auto middle = static_cast<std::streamoff>(fs::file_size(file) / 2);
    const auto flipped = static_cast<char>(~stream.seekg(middle).get());
    stream.seekp(middle).put(flipped);
  }
  SECTION("half written") {
    fs::resize_file(file, fs::file_size(file) / 2);
  }
  SECTION("empty") {
    fs::resize_file(file, 0);
  }
  SECTION("sound, but made for other options") {
    const Folder other;
    // Whatever the device's own tuning is, one of these differs from it.
    for (const char* tuning : {"serial=0", "serial=1"}) {
      compilations(fresh_device(other.path, tuning));
    }
    fs::remove(other.path / file.filename());
    fs::copy_file(other.files().at(0), file, fs::copy_options::overwrite_existing);
  }
  CHECK(compilations(fresh_device(folder.path)) == 1);
  CHECK(compilations(fresh_device(folder.path)) == 0);
  CHECK(folder.files().size() == programs);
}

TEST_CASE("a cache that cannot be written costs only time", "[runtime]") {
  const Folder folder;
  const std::size_t programs = compilations(fresh_device(folder.path));
  const fs::path file = folder.files().at(0);
  SECTION("a read-only folder is still read") {
    fs::permissions(folder.path, fs::perms::owner_read | fs::perms::owner_exec);
    CHECK(compilations(fresh_device(folder.path)) == 0);
    fs::permissions(folder.path, fs::perms::owner_all);
  }
  SECTION("the folder cannot be made") {
    CHECK(compilations(fresh_device(file / "below-a-file")) == programs);
  }
  SECTION("the file cannot be replaced") {
    fs::remove(file);
    fs::create_directories(file / "in-the-way");
    CHECK(compilations(fresh_device(folder.path)) == 1);
  }
  CHECK(folder.files().size() == programs);
}

TEST_CASE("writers that share only a cache folder leave it whole", "[runtime]") {
  const Folder folder;
  std::vector<std::future<bool>> results(4);
  for (auto& result : results) {
    result =
        std::async(std::launch::async, [own = fresh_device(folder.path)] { return divides(own); });
  }
  for (auto& result : results) CHECK(result.get());
  CHECK(compilations(fresh_device(folder.path)) == 0);
  for (const fs::path& file : folder.files()) CHECK(file.extension() == ".bin");
}

}  // namespace
}  // namespace cldet::test
