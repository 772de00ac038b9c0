// Runs the tests, and counts those that skip apart from those that pass. Catch2 does that itself
// from version 3.3 on; version 2 gets a reporter that ends with the same summary.
#if CLDET_CATCH_VERSION >= 3
#include <catch2/catch_session.hpp>
#include <catch2/interfaces/catch_interfaces_capture.hpp>
#else
#define CATCH_CONFIG_RUNNER
#define CATCH_CONFIG_DEFAULT_REPORTER "console-with-skips"
#endif

#include <iostream>
#include <set>

#include "harness/test.hpp"

namespace cldet::test {
namespace {

std::set<std::string>& skipped_tests() {
  static std::set<std::string> names;
  return names;
}

#if CLDET_CATCH_VERSION < 3
class ReporterWithSkips : public Catch::ConsoleReporter {
 public:
  using ConsoleReporter::ConsoleReporter;

  void testCaseEnded(const Catch::TestCaseStats& stats) override {
    if (!stats.totals.testCases.allOk()) skipped_tests().erase(stats.testInfo.name);
    ConsoleReporter::testCaseEnded(stats);
  }

  void testRunEnded(const Catch::TestRunStats& stats) override {
    const std::size_t skipped = skipped_tests().size();
    if (skipped == 0) return ConsoleReporter::testRunEnded(stats);
    const Catch::Counts& cases = stats.totals.testCases;
    stream << "test cases: " << cases.total();
    if (cases.passed > skipped) stream << " | " << cases.passed - skipped << " passed";
    if (cases.failed > 0) stream << " | " << cases.failed << " failed";
    stream << " | " << skipped << " skipped\n";
  }
};

CATCH_REGISTER_REPORTER("console-with-skips", ReporterWithSkips)
#endif

}  // namespace

void skip(const std::string& reason) {
  const std::string name = Catch::getResultCapture().getCurrentTestName();
  if (skipped_tests().insert(name).second) {
    std::cout << "skipped: \"" << name << "\", as " << reason << '\n';
  }
#if CLDET_CATCH_VERSION >= 3
  SKIP(reason);
#endif
}

}  // namespace cldet::test

int main(int argc, char** argv) try {
  return Catch::Session().run(argc, argv);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
