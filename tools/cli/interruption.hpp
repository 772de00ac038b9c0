#pragma once

#include <vector>

namespace cldet::cli {

/// While one lives, a signal that asks the program to stop is only noted, and ends the program when
/// the object dies. A write past a size limit or to a closed pipe fails, and raises no signal.
class DeferredInterruption {
 public:
  DeferredInterruption();
  DeferredInterruption(const DeferredInterruption&) = delete;
  DeferredInterruption& operator=(const DeferredInterruption&) = delete;
  ~DeferredInterruption();

  /// Throws if such a signal has come, so that destructors clean up before this one runs.
  static void check();

 private:
  using Handler = void (*)(int);
  struct Replaced {
    int number;
    Handler handler;
  };

  void replace(int number, Handler handler);

  std::vector<Replaced> replaced_;
};

}  // namespace cldet::cli
