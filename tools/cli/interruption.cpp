#include "cli/interruption.hpp"

#include <atomic>
#include <csignal>

#include "cldet/error.hpp"

namespace cldet::cli {
namespace {

/// Atomic, as the signal may come to one of the driver's threads.
std::atomic<int> pending_signal{0};

void note_signal(int number) {
  pending_signal = number;
}

}  // namespace

DeferredInterruption::DeferredInterruption() {
  replace(SIGINT, note_signal);
  replace(SIGTERM, note_signal);
#ifdef SIGHUP
  replace(SIGHUP, note_signal);
  replace(SIGQUIT, note_signal);
  replace(SIGPIPE, SIG_IGN);
  replace(SIGXFSZ, SIG_IGN);
#endif
}

DeferredInterruption::~DeferredInterruption() {
  for (const auto& [number, handler] : replaced_) std::signal(number, handler);
  if (const int number = pending_signal; number != 0) {
    std::signal(number, SIG_DFL);
    std::raise(number);
  }
}

void DeferredInterruption::check() {
  if (pending_signal != 0) throw Error("interrupted");
}

void DeferredInterruption::replace(int number, Handler handler) {
  const Handler earlier = std::signal(number, handler);
  if (earlier == SIG_IGN) {
    std::signal(number, SIG_IGN);  // As under nohup.
  } else if (earlier != SIG_ERR) {
    replaced_.push_back({number, earlier});
  }
}

}  // namespace cldet::cli
