// Masks under failing drivers and faulty versions of CLBlast.
#include <clblast.h>

#include <string>
#include <unordered_map>

#include "cldet/reference/masks.hpp"
#include "harness/any_plan.hpp"
#include "support/compare.hpp"
#include "support/mask_scene.hpp"

namespace cldet::test {
namespace {

using support::MaskScene;
using Parameters = std::unordered_map<std::string, std::size_t>;

constexpr auto single = clblast::Precision::kSingle;

Parameters parameters_of(const std::string& kernel) {
  Parameters parameters;
  REQUIRE(clblast::RetrieveParameters(device().info().id, kernel, single, parameters) ==
          clblast::StatusCode::kSuccess);
  return parameters;
}

/// Replaces the parameters of one of CLBlast's kernels for as long as it lives.
struct Override {
  Override(const std::string& name, const Parameters& parameters)
      : kernel(name), before(parameters_of(name)) {
    REQUIRE(clblast::OverrideParameters(device().info().id, kernel, single, parameters) ==
            clblast::StatusCode::kSuccess);
  }
  Override(const Override&) = delete;
  Override& operator=(const Override&) = delete;
  ~Override() { clblast::OverrideParameters(device().info().id, kernel, single, before); }

  std::string kernel;
  Parameters before;
};

/// The kernel GEMMK=1 with oblong tiles, as CLBlast 1.6.2 chooses for Intel's Arc.
const Parameters oblong = {{"GEMMK", 1}, {"KREG", 4},  {"KWG", 1},  {"KWI", 1},
                           {"MDIMA", 8}, {"MDIMC", 8}, {"MWG", 16}, {"NDIMB", 8},
                           {"NDIMC", 8}, {"NWG", 64},  {"SA", 0},   {"SB", 0},
                           {"STRM", 0},  {"STRN", 0},  {"VWM", 2},  {"VWN", 2}};

MakeAnyPlan masks_of(const MaskScene& scene) {
  return [&scene](const Device& on, support::Queue& queue) {
    const MaskInputs inputs = upload(queue, scene.inputs());
    const support::Array expected(reference::masks(scene.inputs()).view());
    const Tensor masks = queue.allocate(Type::u8, expected.shape());
    const auto enqueue = [=, &queue](MaskPlan& plan, const EnqueueOptions& how) {
      plan.enqueue(queue.get(), inputs, masks, how);
    };
    return any_plan([=] { return MaskPlan(on, inputs); }, enqueue,
                    [=, &queue] {
                      const support::Array got = queue.download(masks);
                      queue.fill(masks.data, 0x55);
                      return support::first_difference(got, expected);
                    });
  };
}

TEST_CASE("any OpenCL call of masks may fail", "[masks][failure]") {
  const MaskScene scene({2, 8, 16, 16}, 30, 5);
  check_failures(device(), masks_of(scene));
  check_life_cycle(device(), masks_of(scene));
}

TEST_CASE("planning squares the tiles that old versions of CLBlast get wrong", "[masks][drivers]") {
  const Override arc("Xgemm", oblong);
  support::Queue queue(device());
  const MaskScene nothing({1, 4, 8, 8}, 10, 0);  // Nothing to multiply, so nothing to compile.
  const MaskPlan plan(device(), upload(queue, nothing.inputs()));
  const bool is_old =
      CLBLAST_VERSION_MAJOR * 10000 + CLBLAST_VERSION_MINOR * 100 + CLBLAST_VERSION_PATCH < 10603;
  CHECK(parameters_of("Xgemm").at("MWG") == (is_old ? 64 : 16));
  CHECK(parameters_of("Xgemm").at("NWG") == 64);
}

TEST_CASE("masks are right where CLBlast is tuned to oblong tiles", "[masks][drivers][slow]") {
  const Override arc("Xgemm", oblong);
  const Override always("GemmRoutine", {{"XGEMM_MIN_INDIRECT_SIZE", 16}});
  const MaskScene scene({1, 32, 40, 40}, 200, 100);
  support::Queue queue(device());
  const AnyPlan job = masks_of(scene)(device(), queue);
  job.plan();
  job.enqueue({});
  CHECK(job.difference() == no_difference);
}

}  // namespace
}  // namespace cldet::test
