// Real drivers' ways, imitated by a stand-in in front of the device under test.
#include <algorithm>
#include <array>

#include "harness/spy.hpp"
#include "harness/stand_in.hpp"
#include "harness/test.hpp"
#include "runtime/posing.hpp"
#include "runtime/workload.hpp"
#include "support/scalable.hpp"

namespace cldet::test {
namespace {

/// What Mesa's rusticl says of a GPU with few images, and PowerVR's driver of its own.
Answers embedded_gpu() {
  return gpu("Adreno (TM) 618", "Qualcomm")
      .text(CL_DEVICE_PROFILE, "EMBEDDED_PROFILE")
      .text(CL_DEVICE_EXTENSIONS, "cl_khr_byte_addressable_store cles_khr_int64")
      .number<cl_device_fp_config>(CL_DEVICE_SINGLE_FP_CONFIG,
                                   CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST)
      .number<std::size_t>(CL_DEVICE_MAX_PARAMETER_SIZE, 1024)
      .number<std::size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE, 64)
      .number<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE, 16384);
}

/// Puts a device that gives `answers`, and makes no context, in front of the real one.
void add_device(StandIn& driver, const Answers& answers) {
  static char object = 0;
  auto* const added = reinterpret_cast<cl_device_id>(&object);
  cl_device_id real = device().info().id;
  driver.replace(clGetPlatformIDs, [](cl_uint room, cl_platform_id* ids, cl_uint* count) {
    if (count != nullptr) *count = 1;
    return room > 0 ? clGetPlatformIDs(1, ids, nullptr) : CL_SUCCESS;
  });
  driver.replace(clGetDeviceIDs, [=](auto, auto, cl_uint room, cl_device_id* ids, cl_uint* count) {
    std::copy_n(std::array{added, real}.begin(), std::min(room, 2U), ids);
    if (count != nullptr) *count = 2;
    return CL_SUCCESS;
  });
  driver.replace(clGetDeviceInfo, [=](cl_device_id id, cl_uint name, auto... result) {
    return id == added && answers.give(name, result...) ? CL_SUCCESS
                                                        : clGetDeviceInfo(real, name, result...);
  });
  driver.replace(clCreateContext, [=](auto properties, cl_uint count, const cl_device_id* ids,
                                      auto notify, auto data, cl_int* code) {
    *code = CL_DEVICE_NOT_AVAILABLE;
    return *ids == added ? nullptr : clCreateContext(properties, count, ids, notify, data, code);
  });
}

TEST_CASE("the main workload runs on an embedded-profile GPU", "[runtime][drivers]") {
  if (is_skipped_on_cuda()) return;
  const Variable no_tuning("CLDET_TUNING", "");
  StandIn driver;
  pose(driver, embedded_gpu());
  const std::vector<std::string>& options = record_builds(driver);
  const Device phone = fresh_device();
  CHECK(phone.info().is_gpu);

  support::PlannedProblem work(phone, support::yolov8_tensor({1, 80, 8400}));
  CHECK(work.run() == no_difference);
  CHECK(work.queue.download(*work.outputs.count).get(0) > 10);
  CHECK_THAT(options.at(0), mentions("-DSERIAL_DEVICE=0") && !mentions("correctly-rounded"));
}

TEST_CASE("an unusable device is passed over, and the list says why", "[runtime][drivers][quick]") {
  if (is_skipped_on_cuda()) return;
  const auto rounding = [](cl_device_fp_config fp32) {
    return embedded_gpu().number(CL_DEVICE_SINGLE_FP_CONFIG, fp32);
  };
  const std::vector<std::pair<Answers, std::string>> cases = {
      {gpu("Clover").text(CL_DEVICE_VERSION, "OpenCL 1.1 Mesa 22.3.6"), "OpenCL 1.1 Mesa"},
      {gpu("old").text(CL_DEVICE_OPENCL_C_VERSION, "OpenCL C 1.1 "), "OpenCL C 1.1"},
      {gpu("fixed").number<cl_bool>(CL_DEVICE_COMPILER_AVAILABLE, CL_FALSE), "no compiler"},
      {gpu("big").number<cl_bool>(CL_DEVICE_ENDIAN_LITTLE, CL_FALSE), "big-endian"},
      {embedded_gpu().text(CL_DEVICE_EXTENSIONS, ""), "64-bit integers"},
      {rounding(CL_FP_ROUND_TO_NEAREST), "NaN"},
      {rounding(CL_FP_INF_NAN | CL_FP_ROUND_TO_ZERO), "round to nearest"},
      {embedded_gpu().number<std::size_t>(CL_DEVICE_MAX_PARAMETER_SIZE, 256), "256 bytes"},
      {embedded_gpu().number<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE, 1024), "local memory"}};
  const Variable any_device("CLDET_DEVICE", "");
  for (auto [answers, reason] : cases) {
    StandIn driver;
    add_device(driver, answers.text(CL_DEVICE_NAME, "The lesser GPU"));
    const std::vector<DeviceInfo> devices = list_devices();
    REQUIRE(devices.size() == 2);
    CHECK(devices[0].why_unusable == "");
    CHECK_THAT(devices[1].why_unusable, mentions(reason));
    CHECK(Device().info().id == device().info().id);
    const Variable asked_for("CLDET_DEVICE", "lesser");
    CHECK_THAT(error_of([] { Device(); }), mentions("The lesser GPU") && mentions(reason));
  }
}

TEST_CASE("a device that gives no context is passed over", "[runtime][drivers][quick]") {
  if (is_skipped_on_cuda()) return;
  const Variable any_device("CLDET_DEVICE", "");
  StandIn driver;
  add_device(driver, gpu("The busy GPU"));
  CHECK(list_devices().at(0).name == "The busy GPU");
  CHECK(Device().info().id == device().info().id);
  const Variable asked_for("CLDET_DEVICE", "busy");
  CHECK_THAT(error_of([] { Device(); }), mentions("create a context on 'The busy GPU'"));
}

/// The options of the first program that a small NMS asks for, which is then not built.
std::string first_options(const Answers& answers, const std::string& tuning = "") {
  const Variable no_tuning("CLDET_TUNING", "");
  StandIn driver;
  pose(driver, answers);
  std::string first;
  driver.replace(clBuildProgram, [&](auto, auto, auto, const char* options, auto, auto) {
    if (first.empty()) first = options;
    return CL_BUILD_PROGRAM_FAILURE;
  });
  const NmsInputs inputs{{nullptr, Type::f16, {1, 8400, 4}}, {nullptr, Type::f16, {1, 80, 8400}}};
  CHECK_THAT(error_of([&] {
               NmsPlan(fresh_device({"", tuning}), inputs, limited_to(300));
             }),
             mentions("could not build") && mentions(first));
  return first;
}

constexpr cl_device_info compute_capability = 0x4000;

TEST_CASE("only NVIDIA's own compiler gets inline PTX", "[runtime][drivers][quick]") {
  if (is_skipped_on_cuda()) return;
  Answers orin = gpu("Orin", "NVIDIA Corporation")
                     .number<cl_uint>(CL_DEVICE_VENDOR_ID, 0x10DE)
                     .text(CL_DEVICE_EXTENSIONS, "cl_khr_fp64 cl_nv_device_attribute_query");
  CHECK_THAT(first_options(orin.text(CL_PLATFORM_NAME, "Portable Computing Language")),
             mentions("-DINLINE_PTX=0"));
  orin = orin.text(CL_PLATFORM_NAME, "NVIDIA CUDA");
  CHECK_THAT(first_options(orin.number<cl_uint>(compute_capability, 6)),
             mentions("-DINLINE_PTX=1"));
  CHECK_THAT(first_options(orin.number<cl_uint>(compute_capability, 7)),
             mentions("-DINLINE_PTX=2"));
  CHECK_THAT(first_options(orin.number<cl_uint>(compute_capability, 8)),
             mentions("-DINLINE_PTX=3"));
}

TEST_CASE("only Intel's own compilers get sub-group functions", "[runtime][drivers][quick]") {
  if (is_skipped_on_cuda()) return;
  const auto options = [](const char* platform, const char* extensions) {
    return first_options(gpu("Intel(R) Arc(TM) A770", "Intel(R) Corporation")
                             .text(CL_PLATFORM_NAME, platform)
                             .text(CL_DEVICE_EXTENSIONS, extensions));
  };
  const char* intel = "Intel(R) OpenCL Graphics";
  CHECK_THAT(options(intel, "cl_khr_fp16 cl_intel_subgroups"), mentions("-DSUB_GROUPS=1"));
  CHECK_THAT(options(intel, "cl_khr_subgroups cl_intel_subgroups_short"),
             mentions("-DSUB_GROUPS=0"));
  CHECK_THAT(options("rusticl", "cl_intel_subgroups"), mentions("-DSUB_GROUPS=0"));
}

TEST_CASE("the key family gives any device a family's own code", "[runtime][drivers][quick]") {
  if (is_skipped_on_cuda()) return;
  struct Member {
    const char* family;
    const char* name;
    const char* vendor;
    cl_ulong local_bytes;
  };
  const auto shaped = [](Answers answers, cl_ulong local_bytes, cl_device_fp_config more) {
    return answers.number(CL_DEVICE_LOCAL_MEM_SIZE, local_bytes)
        .number(CL_DEVICE_SINGLE_FP_CONFIG, CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | more);
  };
  constexpr cl_device_fp_config exact = CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
  const Answers nvidia = shaped(
      gpu("H100").text(CL_PLATFORM_NAME, "NVIDIA CUDA").number<cl_uint>(compute_capability, 9),
      65536, exact);
  const Answers cpu = shaped(gpu("Xeon").number<cl_device_type>(CL_DEVICE_TYPE, CL_DEVICE_TYPE_CPU),
                             1 << 20, exact);
  for (const Member& member : {Member{"amd", "gfx1030", "Advanced Micro Devices, Inc.", 65536},
                               {"intel", "Iris(R) Xe Graphics", "Intel(R) Corporation", 65536},
                               {"apple", "Apple M2", "Apple", 32768},
                               {"mali", "Mali-G610 r0p0", "ARM", 32768},
                               {"adreno", "QUALCOMM Adreno(TM) 750", "QUALCOMM", 32768},
                               {"powervr", "PowerVR B-Series", "Imagination Technologies", 16384},
                               {"portable", "GC7000", "Vivante Corporation", 32768}}) {
    const std::string family = member.family;
    const Answers own =
        shaped(gpu(member.name, member.vendor), member.local_bytes, family == "amd" ? exact : 0);
    const std::string options = first_options(own);
    CHECK(first_options(nvidia, "family=" + family) == options);
    CHECK(first_options(cpu, "family=" + family) == options);
    CHECK(first_options(cpu) != options);

    const Variable no_tuning("CLDET_TUNING", "");
    StandIn driver;
    pose(driver, own);
    CHECK_THAT(fresh_device().report(), mentions("family:   " + family + " (reasoned"));
  }
  CHECK_THAT(error_of([] {
               fresh_device({"", "family=voodoo"});
             }),
             mentions("mali") && mentions("voodoo"));
}

TEST_CASE("a group that the driver refuses is halved, once and for all", "[runtime][drivers]") {
  if (is_skipped_on_cuda()) return;
  const Variable no_tuning("CLDET_TUNING", "");
  const std::string refusing = GENERATE("clBuildProgram", "clCreateKernel");
  const Folder folder;
  const DeviceOptions options{folder.path.string(), "serial=1,stream_group=4"};
  StandIn driver;
  pose(driver, gpu("any")
                   .number<std::size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE, 4)
                   .number(CL_DEVICE_MAX_WORK_ITEM_SIZES, std::array<std::size_t, 3>{4, 4, 4}));
  const std::vector<std::string>& builds = record_builds(driver);
  StandIn strict;
  const auto is_too_large = [&] { return builds.back().find("GROUP_SIZE=1") == std::string::npos; };
  if (refusing == "clBuildProgram") {  // As on Adreno 750.
    strict.replace(clBuildProgram, [&](auto... arguments) {
      const cl_int code = clBuildProgram(arguments...);
      return is_too_large() ? CL_OUT_OF_HOST_MEMORY : code;
    });
  } else {  // As on Apple's.
    strict.verdict = [&](const std::string& name) {
      return name == refusing && is_too_large() ? CL_INVALID_KERNEL : CL_SUCCESS;
    };
  }

  const Device first = fresh_device(options);
  CHECK(divides(first));
  CHECK(builds.size() == 3);
  CHECK(divides(first));
  CHECK(builds.size() == 3);
  Spy spy;
  CHECK(divides(fresh_device(options)));
  CHECK(spy.calls["clCreateProgramWithSource"] == 0);
}

TEST_CASE("scratch in the host's memory works if aligned, and never crashes",
          "[runtime][drivers]") {
  if (is_skipped_on_cuda()) return;
  Workload work(device());
  NmsPlan plan(device(), work.inputs, work.problem.options, Scratch::caller);
  struct alignas(128) Line {
    std::array<char, 128> bytes;
  };
  std::vector<Line> arena(plan.scratch_bytes() / sizeof(Line) + 2);
  const int offset = GENERATE(4, 16);
  EnqueueOptions run;
  run.scratch = clCreateBuffer(device().context(), CL_MEM_USE_HOST_PTR, plan.scratch_bytes(),
                               &arena[0].bytes[offset], nullptr);
  REQUIRE(run.scratch != nullptr);
  const std::string error =
      error_of([&] { plan.enqueue(work.queue.get(), work.inputs, work.outputs, run); });
  if (offset == 4 && !device().info().is_gpu) {
    CHECK_THAT(error, mentions("scratch: expected host memory aligned to 16 bytes"));
  } else {
    CHECK(error == "no error");
    CHECK(work.difference() == no_difference);
  }
  clReleaseMemObject(run.scratch);
}

}  // namespace
}  // namespace cldet::test
