#pragma once

#include <chrono>
#include <functional>
#include <list>

namespace cldet::cpu {

/// The cores on which the calling thread may run.
int usable_cores();

class SleepingThread;

/// Runs a job on another thread, with the cores, priority and floating-point modes of this one.
///
/// Starting sixteen threads takes as long as a batch's work, so up to one for each core sleeps
/// between jobs. Sleepers end before a fork, and when the program ends or unloads the library.
class Helper {
 public:
  /// `job` must not throw.
  explicit Helper(std::function<void()> job);
  Helper(Helper&& other) noexcept;
  Helper& operator=(Helper&&) = delete;

  /// Waits for the job.
  ~Helper();

  [[nodiscard]] bool finishes_within(std::chrono::milliseconds time);

 private:
  std::list<SleepingThread> own_;  ///< One, which passes between lists without allocating.
};

}  // namespace cldet::cpu
