#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>

#include "cpu/control.hpp"

namespace cldet::cpu {

/// One thread's part in a call. Helpers are taken for a piece of work, and given back at its end.
class Worker {
 public:
  explicit Worker(const Control& control)
      : control_(control), threads_(control.threads), polls_(static_cast<bool>(control.poll)) {}

  [[nodiscard]] const Control& control() const { return control_; }

  /// Notes about so many nanoseconds of work. Throws if the call is to stop.
  void tick(std::size_t nanoseconds) {
    unchecked_ += nanoseconds;
    if (unchecked_ > between_checks) check();
  }

  /// How many threads should share work that would take one about so long.
  [[nodiscard]] std::size_t threads_for(std::uint64_t nanoseconds) {
    nanoseconds *= static_cast<std::uint64_t>(control_.magnification);
    return nanoseconds < least_shared || threads_ == 1 ? 1 : threads_for_long(nanoseconds);
  }

  /// Calls `task(i, worker)` for each i below `count`, on up to `threads` threads.
  template <class Task>
  void for_each(std::size_t count, std::size_t threads, const Task& task) {
    if (count > 1 && threads > 1) return share(count, threads, std::cref(task));
    for (std::size_t i = 0; i < count; ++i) task(i, *this);
  }

  /// Calls `task(first, end, worker)` for ranges that together hold the numbers below `count`. They
  /// are so short that a task need not tick.
  template <class Task>
  void for_ranges(std::uint64_t count, std::uint64_t nanoseconds_each, const Task& task) {
    const std::uint64_t nanoseconds = count * nanoseconds_each;
    const std::size_t threads = threads_for(nanoseconds);
    const auto ranges = static_cast<std::size_t>(
        std::max<std::uint64_t>(threads > 1 ? 4 * threads : 1, nanoseconds / between_checks));
    for_each(ranges, threads, [&](std::size_t i, Worker& worker) {
      task(static_cast<std::size_t>(count * i / ranges),
           static_cast<std::size_t>(count * (i + 1) / ranges), worker);
      worker.tick(static_cast<std::size_t>(nanoseconds / ranges));
    });
  }

  /// A loop of short steps on this thread, which ticks now and then.
  template <class Step>
  void repeat(std::size_t count, const Step& step) {
    for (std::size_t i = 0; i < count;) {
      const std::size_t steps = std::min<std::size_t>(count - i, 65536);
      for (const std::size_t end = i + steps; i < end; ++i) step(i);
      tick(4 * steps);
    }
  }

 private:
  static constexpr std::size_t between_checks = 1'000'000;
  static constexpr std::uint64_t least_shared = 1'000'000;

  class Team;

  void check();
  std::size_t threads_for_long(std::uint64_t nanoseconds);
  void share(std::size_t count, std::size_t threads,
             const std::function<void(std::size_t, Worker&)>& task);

  const Control& control_;
  int threads_;  ///< Those at this worker's command, itself included; 0 until they are counted.
  bool polls_;
  std::size_t unchecked_ = 0;
  std::chrono::steady_clock::time_point next_poll_{};
  std::atomic<bool> own_stop_{false};
  std::atomic<bool>* stop_ = &own_stop_;  ///< That of the call's first worker.
};

}  // namespace cldet::cpu
