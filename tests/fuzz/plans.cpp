// Nearly valid arguments for each plan. They are refused with an Error or, if a run is accepted,
// every view lies within its buffer. Kernels are compiled but never launched.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <iostream>
#include <vector>

#include "cldet/cldet.hpp"
#include "support/queue.hpp"

/// PoCL takes over the signal of `abort`, but libFuzzer also saves the input when its target exits.
[[noreturn]] static void fail(const char* finding) {
  std::cerr << finding << '\n';
  std::exit(1);
}

// NOLINTNEXTLINE(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" cl_int clEnqueueNDRangeKernel(cl_command_queue, cl_kernel, cl_uint axes,
                                         const std::size_t*, const std::size_t* global,
                                         const std::size_t* local, cl_uint, const cl_event*,
                                         cl_event*) {
  for (cl_uint axis = 0; axis < axes; ++axis) {
    if (global[axis] == 0 || (local != nullptr && global[axis] % local[axis] != 0)) {
      fail("a launch has an impossible size");
    }
  }
  return CL_SUCCESS;
}

namespace cldet {
namespace {

constexpr std::int64_t buffer_bytes = 1 << 20;

struct Fixture {
  Device device;
  support::Queue queue{device};
  cl_mem input = queue.allocate(buffer_bytes);
  cl_mem output = queue.allocate(buffer_bytes);
  cl_mem scratch = queue.allocate(64 * buffer_bytes);
};

/// Turns the fuzzer's bytes into arguments. Low bytes give valid ones.
class Picker {
 public:
  Picker(const std::uint8_t* data, std::size_t size) : next_(data), end_(data + size) {}

  int byte() { return next_ == end_ ? 0 : *next_++; }
  bool rarely() { return byte() >= 224; }

  std::int64_t integer() {
    const int pick = byte();
    if (pick < 192) return (pick + 1) % 9;
    const std::uint64_t near_a_power = (std::uint64_t{1} << pick % 64) + byte() % 3 - 1;
    return static_cast<std::int64_t>(rarely() ? 0 - near_a_power : near_a_power);
  }

  double number(double usual) {
    constexpr std::array<double, 9> odd = {0, 1, -1, 0.9, 1e-300, 1e300, INFINITY, -INFINITY, NAN};
    return rarely() ? odd[byte() % odd.size()] : usual;
  }

  /// An enumerator or, rarely, the value after the `last`.
  template <class Enum>
  Enum up_to(Enum last) {
    const int count = static_cast<int>(last) + 1;
    const int pick = byte();
    return static_cast<Enum>(pick == 255 ? count : pick % count);
  }

  /// Wrong types are few, because each accepted combination costs a build.
  Tensor tensor(cl_mem buffer, Type type, const Dims& shape) {
    Tensor view(buffer, type, shape);
    for (int edits = 0; edits < 4 && rarely(); ++edits) {
      const int pick = byte();
      const std::size_t axis = pick / 8 % std::max<std::size_t>(view.shape.size(), 1);
      if (pick % 8 == 0) view.type = pick < 128 ? Type::f64 : static_cast<Type>(11);
      if (pick % 8 == 1) view.offset = integer();
      if (pick % 8 == 2) view.data = nullptr;
      if (pick % 8 == 3 || pick % 8 == 4) view.shape.push_back(integer());
      if (pick % 8 == 4) view.strides.push_back(integer());
      if (pick % 8 == 5 && axis < view.shape.size()) view.shape[axis] = integer();
      if (pick % 8 >= 6 && axis < view.strides.size()) view.strides[axis] = integer();
    }
    return views_.emplace_back(view);
  }

  std::optional<Tensor> maybe(cl_mem buffer, Type type, const Dims& shape) {
    return rarely() ? std::optional(tensor(buffer, type, shape)) : std::nullopt;
  }

  Dims shape() {
    Dims sizes;
    for (int rank = byte() % 9; rank > 0; --rank) sizes.push_back(integer());
    return sizes;
  }

  void expect_views_in_bounds() const {
    for (const Tensor& view : views_) {
      auto last = static_cast<double>(view.offset);
      bool valid = view.data != nullptr && view.offset >= 0;
      bool empty = false;
      for (std::size_t axis = 0; axis < view.shape.size(); ++axis) {
        empty = empty || view.shape[axis] == 0;
        valid = valid && view.shape[axis] > 0 && view.strides[axis] >= 0;
        last +=
            (static_cast<double>(view.shape[axis]) - 1) * static_cast<double>(view.strides[axis]);
      }
      if (empty) continue;
      if (!valid || (last + 1) * static_cast<double>(size_of(view.type)) > buffer_bytes) {
        fail("a view outside its buffer was accepted");
      }
    }
  }

 private:
  const std::uint8_t* next_;
  const std::uint8_t* end_;
  std::vector<Tensor> views_;
};

NmsOptions nms_options(Picker& pick) {
  NmsOptions options = peer_options(pick.up_to(Peer::mxnet));
  for (double* number :
       {&options.iou_threshold, &options.eta, &options.soft_sigma, &options.matrix_sigma}) {
    *number = pick.number(*number);
  }
  for (auto* threshold : {&options.score_threshold, &options.decayed_threshold}) {
    if (pick.rarely()) *threshold = pick.number(0.25);
  }
  for (std::int64_t* limit : {&options.max_total, &options.max_per_class, &options.max_candidates,
                              &options.max_candidates_per_class}) {
    if (pick.rarely()) *limit = pick.integer();
  }
  if (pick.rarely()) options.background_class = static_cast<std::int32_t>(pick.integer());
  if (pick.rarely()) options.output_format = pick.up_to(BoxFormat::rotated);
  options.best_class_only = pick.rarely();
  options.plus_one = pick.rarely();
  options.class_mode = pick.up_to(ClassMode::agnostic);
  options.box_format = pick.up_to(BoxFormat::rotated);
  options.method = pick.up_to(NmsMethod::matrix_gaussian);
  options.order = pick.up_to(NmsOrder::by_class);
  options.padding = pick.up_to(Padding::zero);
  options.batch_layout = pick.up_to(BatchLayout::merged);
  return options;
}

void try_nms(Fixture& on, Picker& pick) {
  const NmsOptions options = nms_options(pick);
  const std::int64_t b = pick.integer();
  const std::int64_t c = pick.integer();
  const std::int64_t n = pick.integer();
  const std::int64_t v = options.box_format == BoxFormat::rotated ? 5 : 4;
  const NmsInputs inputs{
      pick.tensor(on.input, Type::f32, pick.rarely() ? Dims{b, n, c, v} : Dims{b, n, v}),
      pick.tensor(on.input, Type::f32, pick.rarely() ? Dims{b, n} : Dims{b, c, n}),
      pick.maybe(on.input, Type::i32, {b, n}),
      pick.maybe(on.input, Type::i64, {b}),
      pick.maybe(on.input, Type::f32, {c}),
      pick.maybe(on.input, Type::f32, {b, n}),
      pick.maybe(on.input, Type::f32, {n, 4}),
      pick.maybe(on.input, Type::f32, {b, 2}),
      pick.maybe(on.input, Type::f32, {b, 6}),
      pick.maybe(on.input, Type::f32, {b, n, 7})};
  NmsPlan plan(on.device, inputs, options, Scratch::caller);
  const std::int64_t k = plan.slots();
  const NmsOutputs outputs{
      pick.maybe(on.output, Type::i32, {b}),       pick.maybe(on.output, Type::i32, {b, k}),
      pick.maybe(on.output, Type::i32, {b, k}),    pick.maybe(on.output, Type::f16, {b, k}),
      pick.maybe(on.output, Type::f32, {b, k, v}), pick.maybe(on.output, Type::i64, {b, k, 3}),
      pick.maybe(on.output, Type::i32, {}),        pick.maybe(on.output, Type::f32, {b, k, 7})};
  EnqueueOptions run;
  run.scratch = on.scratch;
  plan.enqueue(on.queue.get(), inputs, outputs, run);
}

void try_gather(Fixture& on, Picker& pick) {
  GatherNdOptions options;
  options.batch_dims = static_cast<std::size_t>(pick.integer() ^ 1);
  options.merge_batch_axes = pick.rarely();
  options.negative_index = pick.up_to(NegativeIndex::zero);
  const GatherNdInputs inputs{pick.tensor(on.input, Type::f32, pick.shape()),
                              pick.tensor(on.input, Type::i64, pick.shape())};
  GatherNdPlan plan(on.device, inputs, options);
  const Dims shape = gather_nd_shape(inputs.data.shape, inputs.indices.shape, options);
  plan.enqueue(on.queue.get(), inputs, {pick.tensor(on.output, Type::f32, shape)});
}

void try_divide(Fixture& on, Picker& pick) {
  DivideOptions options;
  options.eps = pick.number(1e-9);
  options.exponent = pick.number(-1);
  options.guard = pick.up_to(EpsGuard::add);
  options.eps_policy = pick.up_to(EpsPolicy::exact);
  options.form = pick.up_to(DivideForm::power);
  const Tensor x = pick.tensor(on.input, Type::f32, pick.shape());
  const Tensor y = pick.tensor(on.input, Type::f32, pick.shape());
  DividePlan plan(on.device, x, y, options);
  plan.enqueue(on.queue.get(), x, y,
               pick.tensor(on.output, Type::f32, divide_shape(x.shape, y.shape)));
}

}  // namespace
}  // namespace cldet

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace cldet;
  static Fixture fixture;
  constexpr std::array operations = {try_nms, try_nms, try_gather, try_divide};
  Picker pick(data, size);
  try {
    operations[pick.byte() % operations.size()](fixture, pick);
  } catch (const Error& error) {
    // A failed OpenCL call means that something got past the validation.
    if (error.opencl_code() != CL_SUCCESS) fail(error.what());
    return 0;
  }
  pick.expect_views_in_bounds();
  return 0;
}
