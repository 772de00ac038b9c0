#include "cpu/helper.hpp"

#include <algorithm>
#include <cfenv>
#include <condition_variable>
#include <csignal>
#include <mutex>
#include <thread>
#include <utility>

#ifndef _WIN32
#include <pthread.h>
#endif
#ifdef __linux__
#include <sched.h>
#include <sys/resource.h>
#endif

namespace cldet::cpu {

namespace {

/// The calling thread's scheduling policy and nice value, where each thread has its own.
std::pair<int, int> own_priority() {
#ifdef __linux__
  return {sched_getscheduler(0), getpriority(PRIO_PROCESS, 0)};
#else
  return {};
#endif
}

/// The program may later block a signal to wait for it, and a sleeper must not take it then.
void block_outside_signals() {
#ifndef _WIN32
  sigset_t blocked;
  sigfillset(&blocked);
  for (const int own : {SIGBUS, SIGFPE, SIGILL, SIGPROF, SIGSEGV, SIGSYS, SIGTRAP}) {
    sigdelset(&blocked, own);
  }
  pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
#endif
}

}  // namespace

/// The cores and the floating-point modes of the thread that makes this.
class Heritage {
 public:
  Heritage() {
    std::fegetenv(&modes_);
#ifdef __linux__
    sched_getaffinity(0, sizeof cores_, &cores_);
#endif
  }

  /// On a thread that has had `last` until now.
  void adopt([[maybe_unused]] const Heritage& last) const {
    std::fesetenv(&modes_);
#ifdef __linux__
    if (!CPU_EQUAL(&cores_, &last.cores_)) sched_setaffinity(0, sizeof cores_, &cores_);
#endif
  }

  [[nodiscard]] int cores() const {
#ifdef __linux__
    if (const int count = CPU_COUNT(&cores_); count > 0) return count;
#endif
    return static_cast<int>(std::max(std::thread::hardware_concurrency(), 1U));
  }

 private:
  std::fenv_t modes_{};
#ifdef __linux__
  cpu_set_t cores_{};
#endif
};

class SleepingThread {
 public:
  SleepingThread() = default;
  SleepingThread(const SleepingThread&) = delete;
  SleepingThread& operator=(const SleepingThread&) = delete;

  ~SleepingThread() {
    begin(nullptr);
    thread_.join();
  }

  /// A thread cannot raise its own.
  [[nodiscard]] bool has_callers_priority() const { return priority_ == own_priority(); }

  /// An empty job ends the thread.
  void begin(std::function<void()> job) {
    {
      const std::lock_guard lock(mutex_);
      job_ = std::move(job);
      heritage_ = Heritage();
      is_busy_ = true;
    }
    changed_.notify_all();
  }

  bool finishes_within(std::chrono::milliseconds time) {
    std::unique_lock lock(mutex_);
    return changed_.wait_for(lock, time, [this] { return !is_busy_; });
  }

 private:
  void serve() {
    block_outside_signals();
    for (Heritage last;;) {
      std::unique_lock lock(mutex_);
      changed_.wait(lock, [this] { return is_busy_; });
      lock.unlock();
      if (!job_) return;
      heritage_.adopt(std::exchange(last, heritage_));
      job_();
      lock.lock();
      is_busy_ = false;
      lock.unlock();
      changed_.notify_all();
    }
  }

  const std::pair<int, int> priority_ = own_priority();
  std::mutex mutex_;
  std::condition_variable changed_;
  bool is_busy_ = false;  ///< The next two are the thread's own while this holds.
  std::function<void()> job_;
  Heritage heritage_;
  std::thread thread_{&SleepingThread::serve, this};
};

namespace {

struct Pool {
  std::mutex mutex;
  std::list<SleepingThread> sleepers;
  std::size_t room = 0;
};

/// Never destroyed, as other threads may still be calling while the program ends.
Pool& pool() {
  static Pool& shared = *new Pool;
  return shared;
}

// Windows cannot join a thread while it unloads a library, so none sleeps there.
#ifndef _WIN32
const struct PoolKeeper {
  PoolKeeper() noexcept {
    const auto lock_and_empty = [] {
      pool().mutex.lock();
      pool().sleepers.clear();
    };
    const auto unlock = [] { pool().mutex.unlock(); };
    const bool is_safe = pthread_atfork(lock_and_empty, unlock, unlock) == 0;
    pool().room = is_safe ? std::thread::hardware_concurrency() : 0;
  }

  ~PoolKeeper() {
    const std::lock_guard lock(pool().mutex);
    pool().room = 0;
    pool().sleepers.clear();
  }
} pool_keeper;
#endif

}  // namespace

int usable_cores() {
  return Heritage().cores();
}

Helper::Helper(std::function<void()> job) {
  if (const std::lock_guard lock(pool().mutex); !pool().sleepers.empty()) {
    own_.splice(own_.end(), pool().sleepers, pool().sleepers.begin());
  }
  if (!own_.empty() && !own_.front().has_callers_priority()) own_.clear();
  if (own_.empty()) own_.emplace_back();
  own_.front().begin(std::move(job));
}

Helper::Helper(Helper&& other) noexcept {
  own_.swap(other.own_);
}

Helper::~Helper() {
  if (own_.empty()) return;
  while (!finishes_within(std::chrono::hours(1))) continue;
  const std::lock_guard lock(pool().mutex);
  if (pool().sleepers.size() < pool().room) pool().sleepers.splice(pool().sleepers.begin(), own_);
}

bool Helper::finishes_within(std::chrono::milliseconds time) {
  return own_.front().finishes_within(time);
}

}  // namespace cldet::cpu
