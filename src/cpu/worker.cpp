#include "cpu/worker.hpp"

#include <algorithm>
#include <exception>
#include <utility>
#include <vector>

#include "cpu/helper.hpp"
#include "cpu/vectors.hpp"

namespace cldet::cpu {
namespace {

constexpr std::chrono::milliseconds between_polls(20);

/// Unwinds a thread because another one has failed. That one's exception reaches the caller.
struct Stopped {};

}  // namespace

/// The threads that share one list of tasks.
class Worker::Team {
 public:
  Team(Worker& leader, std::size_t count, const std::function<void(std::size_t, Worker&)>& task)
      : leader_(leader), count_(count), task_(task) {}

  void run(std::size_t threads) {
    const int all = leader_.threads_;
    leader_.threads_ = each_ = std::max(all / static_cast<int>(threads), 1);
    work(leader_, threads);
    leader_.threads_ = all;
    if (error_) std::rethrow_exception(error_);
    if (*leader_.stop_) throw Stopped();
  }

 private:
  /// `threads` counts the worker's own. Each helper takes on half of those that are left, so that
  /// none has to start or wake many in a row.
  void work(Worker& worker, std::size_t threads) {
    std::vector<Helper> helpers;
    try {
      helpers.reserve(static_cast<std::size_t>(bit_width(threads)));
      for (; threads > 1 && next_ < count_; threads -= threads / 2) {
        helpers.emplace_back([this, threads] { help(threads / 2); });
      }
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): fewer threads will do.
    }
    try {
      for (std::size_t i = next_++; i < count_ && !*worker.stop_; i = next_++) task_(i, worker);
      for (Helper& helper : helpers) {
        while (!helper.finishes_within(between_polls)) worker.check();
      }
    } catch (const Stopped&) {  // NOLINT(bugprone-empty-catch): `run` throws it again.
    } catch (...) {
      if (!has_failed_.exchange(true)) error_ = std::current_exception();
      *worker.stop_ = true;
    }
  }  // The helpers are waited for in any case.

  void help(std::size_t threads) {
    // A thread's first exception allocates, and aborts if it cannot. This does so beforehand.
    if (std::current_exception()) return;
    Worker worker(leader_.control_);
    worker.threads_ = each_;
    worker.polls_ = false;
    worker.stop_ = leader_.stop_;
    work(worker, threads);
  }

  Worker& leader_;
  const std::size_t count_;
  const std::function<void(std::size_t, Worker&)>& task_;
  std::atomic<std::size_t> next_{0};

  /// Apart from the flag to stop, which a team within a task may have set already.
  std::atomic<bool> has_failed_{false};
  std::exception_ptr error_;  ///< Written by the first thread that fails.
  int each_ = 1;              ///< The threads at each member's command.
};

void Worker::check() {
  unchecked_ = 0;
  if (*stop_) throw Stopped();
  if (!polls_) return;
  const auto now = std::chrono::steady_clock::now();
  if (now < next_poll_) return;
  const bool is_first = next_poll_ == decltype(next_poll_)();
  next_poll_ = now + between_polls;
  if (!is_first) control_.poll();
}

std::size_t Worker::threads_for_long(std::uint64_t nanoseconds) {
  constexpr std::uint64_t least_for_a_thread = 125'000;
  if (threads_ <= 0) threads_ = usable_cores();
  return static_cast<std::size_t>(
      std::min<std::uint64_t>(threads_, nanoseconds / least_for_a_thread));
}

void Worker::share(std::size_t count, std::size_t threads,
                   const std::function<void(std::size_t, Worker&)>& task) {
  Team(*this, count, task).run(std::min(count, threads));
}

}  // namespace cldet::cpu
