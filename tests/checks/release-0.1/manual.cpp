// The code of release 0.1's manual, word for word, with data before it and checks after it.
#include <CL/opencl.hpp>
#include <cldet/cldet.hpp>
#include <cldet/masks.hpp>
#include <cldet/reference/divide.hpp>
#include <cldet/reference/gather_nd.hpp>
#include <cldet/reference/masks.hpp>
#include <cldet/reference/nms.hpp>
#include <cstring>
#include <numeric>
#include <vector>

#include "expect.hpp"

namespace {

using cldet::Type;
using Floats = std::vector<float>;
using Ints = std::vector<cl_int>;

/// What the manual takes for granted.
struct Application {
  template <class Values>
  cl_mem upload(Values values) {
    const std::size_t bytes = values.size() * sizeof values[0];
    return buffers.emplace_back(context, CL_MEM_COPY_HOST_PTR, bytes, values.data())();
  }

  template <class Values>
  Values read(cl_mem from, Values values) const {
    owned_queue.enqueueReadBuffer(cl::Buffer(from, true), CL_TRUE, 0,
                                  values.size() * sizeof values[0], values.data());
    return values;
  }

  void plan_and_enqueue();
  void host_arrays() const;
  void gather();
  void post_operations();
  void divide();
  void assemble_masks();

  cldet::Device device;
  cl::Context context{device.context(), true};
  cl::CommandQueue owned_queue{context, cl::Device(device.info().id, true),
                               CL_QUEUE_PROFILING_ENABLE};
  cl_command_queue queue = owned_queue();
  std::vector<cl::Buffer> buffers;
};

Floats floats_of(const cldet::reference::Output& output) {
  Floats values(output.bytes.size() / sizeof(float));
  std::memcpy(values.data(), output.view().data, output.bytes.size());
  return values;
}

void Application::plan_and_enqueue() {
  // In FP16, rows 5 and 9 of image 0 are the box (0, 0, 1, 1), with scores 0.5 and 1 in class 2.
  std::vector<cl_half> halves(std::size_t{8} * 1000 * 84);
  for (const int row : {5, 9}) {
    halves[row * 84 + 2] = halves[row * 84 + 3] = 0x3C00;
    halves[row * 84 + 6] = row == 5 ? 0x3800 : 0x3C00;
  }
  cl_mem buffer = upload(halves);
  cl_mem count_buffer = upload(Ints(8, -1));
  cl_mem index_buffer = upload(Ints(2400));
  const cldet::Tensor rows(buffer, cldet::Type::f16, {8, 1000, 84});  // Dense, in C order.
  const cldet::Tensor boxes = rows.slice(2, 0, 4);                    // [8,1000,4]
  const cldet::Tensor scores = rows.slice(2, 4, 80).transpose(1, 2);  // [8,80,1000]
  const cldet::Tensor first = boxes.select(0, 0).expand(0);           // [1,1000,4]
  EXPECT(first.shape == cldet::Dims{1, 1000, 4});

  cldet::NmsOptions options;
  options.iou_threshold = 0.45;
  options.score_threshold = 0.25;
  options.max_total = 300;
  const cldet::NmsInputs inputs{boxes, scores};
  cldet::NmsPlan plan(device, inputs, options);  // Compiles and allocates.

  cldet::NmsOutputs outputs;
  outputs.count = cldet::Tensor(count_buffer, cldet::Type::i32, {8});
  outputs.indices = cldet::Tensor(index_buffer, cldet::Type::i32, {8, plan.slots()});
  plan.enqueue(queue, inputs, outputs);  // For each batch.
  EXPECT(read(count_buffer, Ints(8)) == Ints{1, 0, 0, 0, 0, 0, 0, 0});
  EXPECT(plan.slots() == 300 && read(index_buffer, Ints(1)) == Ints{9});

  cl_mem workspace = upload(std::vector<char>(plan.scratch_bytes()));
  cl::Event marker;
  owned_queue.enqueueMarkerWithWaitList(nullptr, &marker);
  cl_event network_done = marker();
  cldet::NmsPlan lean(device, inputs, options, cldet::Scratch::caller);
  cldet::Profile profile;
  cldet::EnqueueOptions run;
  run.wait = {network_done};
  run.scratch = workspace;  // At least lean.scratch_bytes().
  run.profile = &profile;
  lean.enqueue(queue, inputs, outputs, run);
  for (const cldet::KernelTime& kernel : profile.kernels()) {  // Waits for the run.
    std::cout << kernel.name << ": " << kernel.microseconds << " us\n";
  }
  EXPECT(!profile.kernels().empty());

  lean.set_thresholds(1, 0.25);
  lean.enqueue(queue, inputs, outputs, run);
  EXPECT(read(index_buffer, Ints(2)) == Ints{9, 5});
}

void Application::host_arrays() const {
  Floats values(std::size_t{84} * 8400);
  for (const int channel : {0, 1, 2, 3, 11}) values[channel * 8400 + 42] = channel < 4 ? 10 : 0.5F;
  const cldet::HostTensor head(values.data(), cldet::Type::f32, {1, 84, 8400});
  const cldet::HostNmsInputs views = cldet::head_inputs(head, cldet::HeadLayout::yolov8);
  cldet::NmsOptions options = cldet::head_options();
  options.score_threshold = 0.25;
  options.max_total = 300;
  const std::vector<cldet::Detection> detections = cldet::nms(device, views, options);
  const cldet::reference::NmsResult expected = cldet::reference::nms(views, options);
  for (const auto& found : {detections, expected.detections}) {
    EXPECT(found.size() == 1 && found[0].index == 42 && found[0].class_id == 7);
    EXPECT(found[0].score == 0.5F && found[0].box == std::array<float, 4>{5, 5, 15, 15});
  }
}

void follow_a_peer() {
  cldet::NmsOptions options = cldet::peer_options(cldet::Peer::torchvision);
  options.iou_threshold = 0.5;
  EXPECT(options.rules == cldet::Peer::torchvision);

  options.iou_threshold = 1.5;
  try {
    cldet::reference::nms({{nullptr, Type::f32, {1, 0, 4}}, {nullptr, Type::f32, {1, 0}}}, options);
  } catch (const cldet::Error& error) {
    EXPECT(error.opencl_code() == CL_SUCCESS && error.build_log().empty());
    return;
  }
  expect(false, "a threshold of 1.5 is refused");
}

void Application::gather() {
  Floats values(std::size_t{56} * 10);
  std::iota(values.begin(), values.end(), 0.0F);
  const cldet::Tensor head(upload(values), Type::f32, {1, 56, 10});
  const cldet::Tensor keypoints(upload(Floats(51)), Type::f32, {1, 1, 51});
  cldet::NmsOutputs kept;
  kept.indices = {upload(Ints{7}), Type::i32, {1, 1}};
  // The 51 keypoint values of the kept boxes, from a channel-major [B,56,N] head.
  const cldet::GatherNdInputs inputs{head.slice(1, 5, 51).transpose(1, 2),  // [B,N,51]
                                     kept.indices->expand(2)};              // [B,K,1]
  cldet::GatherNdOptions options;
  options.batch_dims = 1;
  cldet::GatherNdPlan plan(device, inputs, options);
  plan.enqueue(queue, inputs, {keypoints});  // [B,K,51]
  EXPECT(read(keypoints.data, Floats(3)) == Floats{57, 67, 77});
  EXPECT(gather_nd_shape(inputs.data.shape, inputs.indices.shape, options) == keypoints.shape);
}

void Application::post_operations() {
  const Floats values = {1, 2, -3, 4};
  const Ints row = {1};
  const Floats shifts = {1, 10};
  const cldet::Tensor data(upload(values), Type::f32, {2, 2});
  const cldet::Tensor indices(upload(row), Type::i32, {1});
  const cldet::Tensor shift(upload(shifts), Type::f32, {2});
  const cldet::Tensor output(upload(Floats(2)), Type::f32, {2});
  cldet::GatherNdOptions options;
  using cldet::PostFunction;
  options.post_ops = {{PostFunction::scale_shift, {2, cldet::PostArgument::operand(0)}},
                      {PostFunction::relu}};
  const cldet::GatherNdInputs inputs{data, indices, {shift}};
  cldet::GatherNdPlan(device, inputs, options).enqueue(queue, inputs, {output});
  EXPECT(read(output.data, Floats(2)) == Floats{0, 18});

  const cldet::HostGatherNdInputs on_host{{values.data(), Type::f32, {2, 2}},
                                          {row.data(), Type::i32, {1}},
                                          {{shifts.data(), Type::f32, {2}}}};
  EXPECT(floats_of(cldet::reference::gather_nd(on_host, options).output) == Floats{0, 18});
}

void Application::divide() {
  const Floats dividends = {1, 6};
  const std::vector<cl_half> divisors = {0, 0x4000};
  const cldet::Tensor x(upload(dividends), Type::f32, {2});
  const cldet::Tensor y(upload(divisors), Type::f16, {2});
  cldet::DivideOptions options;
  options.eps = 1e-9;
  cldet::DividePlan plan(device, x, y, options);
  plan.enqueue(queue, x, y, x);  // In place: x / max(y, 2^-14) for an FP16 y.
  EXPECT(read(x.data, Floats(2)) == Floats{16384, 3});
  EXPECT(cldet::divide_shape(x.shape, {3, 1}) == cldet::Dims{3, 2});
  EXPECT(floats_of(cldet::reference::divide({dividends.data(), Type::f32, {2}},
                                            {divisors.data(), Type::f16, {2}}, options)) ==
         Floats{16384, 3});
}

void Application::assemble_masks() {
  Floats values(std::size_t{116} * 3);
  values[84 * 3 + 2] = 1;
  Floats planes(std::size_t{32} * 4);
  planes[0] = planes[1] = planes[3] = 1;
  const Ints index = {2};
  const Floats box = {0, 0, 4, 8};
  const cldet::Tensor head(upload(values), Type::f32, {1, 116, 3});
  const cldet::Tensor prototypes(upload(planes), Type::f32, {1, 32, 2, 2});
  const cldet::Tensor masks(upload(Ints{-1}), Type::u8, {1, 1, 2, 2});
  cldet::NmsOutputs kept;
  kept.count = {upload(Ints{1}), Type::i32, {1}};
  kept.indices = {upload(index), Type::i32, {1, 1}};
  kept.boxes = {upload(box), Type::f32, {1, 1, 4}};
  // head is [B,4+80+32,N]; kept holds the outputs of an NmsPlan, with corner boxes.
  const cldet::MaskInputs inputs{prototypes, head.slice(1, 84, 32).transpose(1, 2), *kept.indices,
                                 *kept.boxes, kept.count};
  cldet::MaskPlan plan(device, inputs);
  plan.enqueue(queue, inputs, masks);
  using Bytes = std::vector<std::byte>;
  const Bytes expected = {std::byte{1}, std::byte{0}, std::byte{0}, std::byte{0}};
  EXPECT(plan.scratch_bytes() > 0 && read(masks.data, Bytes(4)) == expected);

  const cldet::HostTensor host_head(values.data(), Type::f32, head.shape);
  EXPECT(cldet::reference::masks({{planes.data(), Type::f32, prototypes.shape},
                                  host_head.slice(1, 84, 32).transpose(1, 2),
                                  {index.data(), Type::i32, {1, 1}},
                                  {box.data(), Type::f32, {1, 1, 4}}})
             .bytes == expected);
}

}  // namespace

int main() {
  return run_checks({[] { Application().plan_and_enqueue(); }, [] { Application().host_arrays(); },
                     follow_a_peer, [] { Application().gather(); },
                     [] { Application().post_operations(); }, [] { Application().divide(); },
                     [] { Application().assemble_masks(); }});
}
