// What can be checked of CUDA without a GPU. A process loads one driver, so ctest starts these
// tests by themselves, with CLDET_CUDA_LIBRARY set.
#include <dlfcn.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <regex>

#include "cuda/stand_in.hpp"
#include "harness/test.hpp"
#include "runtime/posing.hpp"
#include "runtime/workload.hpp"

namespace cldet::test {
namespace {

CudaRecord& cuda_calls() {
  const char* library = std::getenv("CLDET_CUDA_LIBRARY");
  REQUIRE(library != nullptr);
  return *reinterpret_cast<decltype(&cuda_record)>(
      dlsym(dlopen(library, RTLD_LAZY), "cuda_record"))();
}

/// Unless the driver's name has this word, the test counts as skipped and must return.
bool lacks_driver(const char* word) {
  const char* library = std::getenv("CLDET_CUDA_LIBRARY");
  const bool lacks = library == nullptr || std::strstr(library, word) == nullptr;
  if (lacks) skip("ctest runs it in a process of its own");
  return lacks;
}

/// If there is no NVRTC, the test counts as skipped and must return.
bool lacks_nvrtc() {
  const Tensor x(nullptr, Type::f32, {2});
  const std::string error = error_of([&] { DividePlan(cuda::device(0), x, x); });
  const bool lacks = error.rfind("no CUDA compiler found", 0) == 0;
  if (lacks) skip(error);
  return lacks;
}

std::set<std::string> kernels_in_the_sources() {
  std::set<std::string> names;
  const std::regex head(R"(^KERNEL void (\w+))");
  for (const auto& file : std::filesystem::recursive_directory_iterator("kernels")) {
    if (file.path().extension() != ".cl") continue;
    std::ifstream text(file.path());
    std::smatch match;
    for (std::string line; std::getline(text, line);) {
      if (std::regex_search(line, match, head)) names.insert(match[1]);
    }
  }
  return names;
}

NmsInputs three_levels() {
  NmsInputs inputs;
  inputs.head = Head{model_of(HeadLayout::yolox), {{{nullptr, Type::f32, {1, 21, 7}}}}};
  inputs.head->model.input_size = {32, 32};
  return inputs;
}

TEST_CASE("without CUDA's driver there are no devices, and asking for one says why",
          "[no-cuda-driver]") {
  if (lacks_driver("absent")) return;
  CHECK(cuda::list_devices().empty());
  CHECK_THAT(error_of([] { cuda::device(0); }),
             mentions("no CUDA device found") && mentions("absent"));
  CHECK_THAT(error_of([] { cuda::current_device(); }), mentions("no CUDA device found"));
  CHECK(divides(device()));
  const Variable chosen("CLDET_DEVICE", "cuda:0");
  CHECK_THAT(error_of([] { Device(); }), mentions("no CUDA device found"));
}

TEST_CASE("every kernel compiles for CUDA", "[cuda-stand-in]") {
  if (lacks_driver("stand_in") || lacks_nvrtc()) return;
  // Between them, these take both sides of each #if.
  const Device gpu = cuda::device(0, {"", "specialize=0,algorithm=3"});
  const Device plain = cuda::device(0, {"", "family=cpu,exact_divide=0"});
  const auto plan = [](const Device& on, const NmsInputs& inputs, NmsMethod method,
                       OverlapMeasure overlap, bool is_rotated = false) {
    NmsOptions options;
    options.method = method;
    options.overlap = overlap;
    options.find_owners = method == NmsMethod::greedy;
    if (is_rotated) options.box_format = BoxFormat::rotated;
    const NmsPlan made(on, inputs, options);
  };
  const NmsInputs upright{{nullptr, Type::f16, {2, 9000, 4}}, {nullptr, Type::f16, {2, 3, 9000}}};
  const NmsInputs rotated{{nullptr, Type::f32, {1, 90, 5}}, {nullptr, Type::f32, {1, 90}}};
  plan(gpu, upright, NmsMethod::greedy, OverlapMeasure::iou);
  NmsOptions best_few;
  best_few.max_total = 5;
  const NmsPlan with_a_cut(gpu, {upright.boxes, {nullptr, Type::f16, {2, 9, 9000}}}, best_few);
  plan(gpu, upright, NmsMethod::soft_linear, OverlapMeasure::iou);
  plan(gpu, upright, NmsMethod::matrix_linear, OverlapMeasure::iou);
  plan(plain, three_levels(), NmsMethod::greedy, OverlapMeasure::diou);
  NmsInputs turned = three_levels();
  turned.head->model.box_coding = BoxCoding::distances;
  turned.head->model.rotated = true;
  turned.head->model.max_candidates_per_level = 5;
  plan(plain, turned, NmsMethod::fast, OverlapMeasure::probiou);
  NmsOptions limited;
  limited.score_threshold = 0.5;
  NmsInputs levels = three_levels();
  levels.head->model.max_candidates_per_level = 5;
  const NmsPlan limits_in_sweep(cuda::device(0), levels, limited);
  plan(plain, rotated, NmsMethod::fast, OverlapMeasure::ios, true);

  const Tensor data(nullptr, Type::f16, {1, 4, 4, 4});
  const Tensor indices(nullptr, Type::i32, {1, 4});
  GatherNdOptions fused;
  fused.post_ops = {{PostFunction::relu}};
  const GatherNdPlan copy(gpu, {data, indices});
  const GatherNdPlan chain(gpu, {data, indices}, fused);
  const MaskPlan masks(gpu, {data, data.select(1, 0), indices, data.select(1, 0)});
  const MaskCropPlan crops(gpu, {data, data.select(1, 0), indices, data.select(1, 0)});
  CHECK(cuda_calls().kernels == kernels_in_the_sources());
}

TEST_CASE("a filled cache needs no CUDA compiler", "[cuda-stand-in]") {
  if (lacks_driver("stand_in") || lacks_nvrtc()) return;
  const Folder folder;
  const Tensor x(nullptr, Type::f32, {2});
  const auto plan = [&](const Tensor& y) {
    return error_of([&] { DividePlan(cuda::device(0, {folder.path.string(), ""}), x, y); });
  };
  CHECK(plan(x) == "no error");
  const Variable absent("CLDET_NVRTC_LIBRARY", "absent");
  CHECK(plan(x) == "no error");
  CHECK_THAT(plan({nullptr, Type::f16, {2}}),
             mentions("no CUDA compiler found") && mentions("CLDET_NVRTC_LIBRARY"));
}

TEST_CASE("a CUDA plan enters its context by itself, and gives back all that it takes",
          "[cuda-stand-in]") {
  if (lacks_driver("stand_in") || lacks_nvrtc()) return;
  CudaRecord& calls = cuda_calls();
  const int objects = calls.objects;
  {
    CHECK_THAT(error_of([] { cuda::current_device(); }), mentions("cudaSetDevice"));
    CHECK_THAT(error_of([] { cuda::device(1); }), mentions("one of CUDA's 1"));
    const Device gpu = cuda::device(0);
    support::Queue queue(gpu);
    NmsInputs inputs = three_levels();
    Tensor& head = inputs.head->tensors[0].view;
    head = queue.allocate(head.type, {2, 21, 7}).slice(0, 0, 1);
    NmsPlan plan(gpu, inputs, limited_to(1));
    const auto levels_stored = [&] {
      calls.launches.clear();
      plan.enqueue(cuda::queue(nullptr), inputs, {});
      CHECK(calls.launches.back() == "sweep");
      return std::count(calls.launches.begin(), calls.launches.end(), "store_level");
    };
    const std::int64_t planned = head.offset;
    head.offset += 7;
    CHECK(levels_stored() == 3);
    CHECK(levels_stored() == 0);
    // A graph and the plan's other runs may each leave other levels behind.
    calls.is_capturing = true;
    CHECK(levels_stored() == 3);
    calls.is_capturing = false;
    CHECK(levels_stored() == 3);
    head.offset = planned;
    CHECK(levels_stored() == 0);
  }
  CHECK(calls.objects == objects);
  CHECK(calls.pushed_contexts == 0);
}

}  // namespace
}  // namespace cldet::test
