// The threads that sleep between calls on the CPU.
#include "cpu/helper.hpp"

#include <atomic>
#include <cfenv>
#include <csignal>
#include <thread>
#include <vector>

#include "harness/test.hpp"

#ifdef __linux__
#include <sched.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#endif

namespace cldet::test {
namespace {

using cpu::Helper;

template <class Job>
int on_a_helper(const Job& job) {
  int result = -1;
  (void)Helper([&] { result = job(); });
  return result;
}

TEST_CASE("helpers that many threads take at once run each job once", "[host][threads]") {
  std::atomic<int> jobs{0};
  const auto call = [&jobs] {
    for (int i = 0; i < 500; ++i) {
      const Helper first([&jobs] { const Helper nested([&jobs] { ++jobs; }); });
      const Helper second([&jobs] { ++jobs; });
    }
  };
  std::vector<std::thread> callers(4);
  for (std::thread& caller : callers) caller = std::thread(call);
  for (std::thread& caller : callers) caller.join();
  CHECK(jobs == 4000);
}

TEST_CASE("a helper rounds as its present caller does", "[host][threads]") {
  for (const int mode : {FE_TONEAREST, FE_UPWARD, FE_TONEAREST}) {
    std::fesetround(mode);
    CHECK(on_a_helper(std::fegetround) == mode);
  }
}

#ifdef __linux__
int count_own_jobs() {
  thread_local int jobs = 0;
  return ++jobs;
}

TEST_CASE("a helper has the cores of its present caller", "[host][threads]") {
  const int all = cpu::usable_cores();
  CHECK(on_a_helper(cpu::usable_cores) == all);
  int of_pinned = 0;
  std::thread([&of_pinned] {
    cpu_set_t one{};
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
    of_pinned = on_a_helper(cpu::usable_cores);
  }).join();
  CHECK(of_pinned == 1);
  CHECK(on_a_helper(cpu::usable_cores) == all);
}

TEST_CASE("a background thread's helper does not slow a later caller", "[host][threads]") {
  const auto nice_value = [] { return getpriority(PRIO_PROCESS, 0); };
  int of_background = 0;
  std::thread([&] {
    setpriority(PRIO_PROCESS, 0, 19);
    of_background = on_a_helper(nice_value);
  }).join();
  CHECK(of_background == 19);
  CHECK(on_a_helper(nice_value) == nice_value());
}

TEST_CASE("a helper leaves outside signals to the program's threads", "[host][threads]") {
  sigset_t blocked;
  on_a_helper([&blocked] { return pthread_sigmask(SIG_BLOCK, nullptr, &blocked); });
  CHECK(sigismember(&blocked, SIGTERM) == 1);
  CHECK(sigismember(&blocked, SIGSEGV) == 0);
}

TEST_CASE("a helper's thread serves again, but not across a fork", "[host][threads]") {
  const int before = on_a_helper(count_own_jobs);
  CHECK(on_a_helper(count_own_jobs) == before + 1);
  const pid_t child = fork();
  REQUIRE(child >= 0);
  if (child == 0) {
    alarm(60);
    _exit(on_a_helper(count_own_jobs) == 1 ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
  CHECK(on_a_helper(count_own_jobs) == 1);
}
#endif

}  // namespace
}  // namespace cldet::test
