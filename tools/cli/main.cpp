#include <iostream>
#include <new>

#include "cli/commands.hpp"
#include "cli/report.hpp"

namespace cldet::cli {
namespace {

void declare_commands(Flags& program) {
  add_nms(program);
  add_multiclass_nms(program);
  add_batched_nms(program);
  add_packed_nms(program);
  add_detect(program);
  add_gather_nd(program);
  add_divide(program);
#ifdef CLDET_WITH_MASKS
  add_masks(program);
#endif
  add_audit(program);
  add_devices(program);
  add_selftest(program);
  add_tune(program);
}

}  // namespace
}  // namespace cldet::cli

int main(int argc, char** argv) {
  namespace cli = cldet::cli;
  try {
    cli::Flags::run(argc, argv, cli::declare_commands);
    cli::flush_standard_output();
    return 0;
  } catch (const cldet::Error& error) {
    cli::report(error.what());
    std::cerr << error.build_log();
  } catch (const std::bad_alloc&) {
    cli::report("out of memory; use a smaller batch or lower limits");
  } catch (const std::exception& error) {
    cli::report(error.what());
  }
  return 1;
}
