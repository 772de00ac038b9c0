// What a program of release 0.1 may rely on without running an operation: enumerators' values, the
// order and the defaults of fields, and the tuning keys.
#include <cldet/cldet.hpp>
#include <cldet/masks.hpp>
#include <cldet/reference/divide.hpp>
#include <cldet/reference/gather_nd.hpp>
#include <cldet/reference/masks.hpp>
#include <cldet/reference/nms.hpp>
#include <type_traits>

#include "expect.hpp"

namespace {

using namespace cldet;  // NOLINT(google-build-using-namespace)

template <class... Enum>
constexpr bool count_from_zero(Enum... values) {
  int next = 0;
  return ((static_cast<int>(values) == next++) && ...);
}

static_assert(count_from_zero(Type::f16, Type::f32, Type::f64, Type::i8, Type::u8, Type::i16,
                              Type::u16, Type::i32, Type::u32, Type::i64, Type::u64));
static_assert(count_from_zero(Scratch::own, Scratch::caller));
static_assert(count_from_zero(BoxFormat::corner, BoxFormat::center, BoxFormat::corner_size,
                              BoxFormat::rotated));
static_assert(count_from_zero(ClassMode::compare, ClassMode::offset, ClassMode::agnostic));
static_assert(count_from_zero(NmsMethod::greedy, NmsMethod::none, NmsMethod::soft_linear,
                              NmsMethod::soft_gaussian, NmsMethod::matrix_linear,
                              NmsMethod::matrix_gaussian));
static_assert(count_from_zero(NmsOrder::by_score, NmsOrder::by_class));
static_assert(count_from_zero(Padding::min_score, Padding::minus_one, Padding::zero));
static_assert(count_from_zero(BatchLayout::blocks, BatchLayout::packed, BatchLayout::merged));
static_assert(count_from_zero(Peer::onnx, Peer::torchvision, Peer::detectron2, Peer::tensorflow,
                              Peer::tensorflow_combined, Peer::openvino, Peer::openvino_multiclass,
                              Peer::tensorrt, Peer::opencv, Peer::glow, Peer::mxnet));
static_assert(count_from_zero(HeadLayout::yolov8, HeadLayout::yolov5));
static_assert(count_from_zero(NegativeIndex::wrap, NegativeIndex::zero));
static_assert(count_from_zero(EpsGuard::max, EpsGuard::add));
static_assert(count_from_zero(DivideForm::plain, DivideForm::sqrt, DivideForm::power));
static_assert(count_from_zero(EpsPolicy::clamp, EpsPolicy::exact));
using F = PostFunction;
static_assert(count_from_zero(F::relu, F::leaky_relu, F::clamp, F::sigmoid, F::tanh, F::silu,
                              F::hard_sigmoid, F::hard_swish, F::elu, F::gelu, F::softplus, F::mish,
                              F::abs, F::exp, F::log, F::sqrt, F::scale_shift, F::add, F::subtract,
                              F::multiply, F::divide, F::min, F::max, F::quantize));
static_assert(no_limit == INT64_MAX && Dims::max_rank == 8);

/// Converts to T and to nothing else.
template <class T>
struct Exactly {
  template <class U, std::enable_if_t<std::is_same_v<T, U>, int> = 0>
  operator U() const {  // NOLINT(google-explicit-constructor)
    return {};
  }
};

/// Whether a struct starts with these fields, in this order and with no other between them.
template <class Struct, class... Field>
bool starts_with(Field Struct::*... fields) {
  const Struct by_position{Exactly<Field>()...};
  std::size_t end = 0;
  const auto is_next = [&](const auto& field) {
    constexpr std::size_t step = alignof(decltype(field));
    const std::size_t start = (end + step - 1) / step * step;
    end = start + sizeof(decltype(field));
    return reinterpret_cast<const char*>(&by_position) + start ==
           reinterpret_cast<const char*>(&field);
  };
  return (is_next(by_position.*fields) && ...);
}

template <class Memory>
void check_order_of_views() {
  using N = NmsViews<Memory>;
  EXPECT(starts_with(&N::boxes, &N::scores, &N::classes, &N::valid_boxes, &N::class_thresholds,
                     &N::objectness, &N::anchors, &N::image_sizes, &N::letterbox, &N::records));
  using G = GatherNdViews<Memory>;
  EXPECT(starts_with(&G::data, &G::indices, &G::operands));
  using M = MaskViews<Memory>;
  EXPECT(starts_with(&M::prototypes, &M::coefficients, &M::indices, &M::boxes, &M::count));

  const View<Memory> view(nullptr, Type::i8, {2, 3}, {1, 2}, 5);
  EXPECT(view.data == nullptr && view.type == Type::i8 && view.offset == 5);
  EXPECT(to_string(view.shape) == "[2,3]" && to_string(view.strides) == "[1,2]");
  EXPECT(to_string(view.type) == "i8" && size_of(view.type) == 1);
}

void check_order_of_nms_fields() {
  using O = NmsOptions;
  EXPECT(starts_with(&O::iou_threshold, &O::score_threshold, &O::max_total, &O::max_per_class,
                     &O::max_candidates, &O::max_candidates_per_class, &O::background_class,
                     &O::best_class_only, &O::class_mode, &O::box_format, &O::plus_one, &O::eta,
                     &O::method, &O::soft_sigma, &O::matrix_sigma, &O::decayed_threshold,
                     &O::logits, &O::box_quantization, &O::score_quantization, &O::anchor_coding,
                     &O::order, &O::padding, &O::batch_layout, &O::output_format, &O::rules));
  using R = NmsOutputs;
  EXPECT(starts_with(&R::count, &R::indices, &R::classes, &R::scores, &R::boxes, &R::rows,
                     &R::batch_count, &R::records));
  using D = Detection;
  EXPECT(starts_with(&D::image, &D::index, &D::class_id, &D::score, &D::box, &D::angle));
  EXPECT(starts_with(&Quantization::scale, &Quantization::zero_point));
  using A = AnchorCoding;
  EXPECT(starts_with(&A::anchor_format, &A::variances, &A::max_log_scale));
  EXPECT(starts_with(&reference::NmsResult::detections, &reference::NmsResult::padding));
}

void check_order_of_other_fields() {
  EXPECT(starts_with(&DeviceOptions::cache_folder, &DeviceOptions::tuning));
  using I = DeviceInfo;
  EXPECT(starts_with(&I::id, &I::name, &I::platform, &I::driver, &I::is_gpu));
  using E = EnqueueOptions;
  EXPECT(starts_with(&E::wait, &E::done, &E::scratch, &E::profile));
  EXPECT(starts_with(&KernelTime::name, &KernelTime::microseconds));
  using D = DivideOptions;
  EXPECT(starts_with(&D::eps, &D::guard, &D::eps_policy, &D::form, &D::exponent, &D::saturate,
                     &D::output_type));
  using G = GatherNdOptions;
  EXPECT(starts_with(&G::batch_dims, &G::merge_batch_axes, &G::negative_index, &G::post_ops,
                     &G::output_type));
  EXPECT(starts_with(&GatherNdOutputs::output, &GatherNdOutputs::status));
  EXPECT(starts_with(&PostOp::function, &PostOp::arguments));
  EXPECT(starts_with(&MaskOptions::threshold, &MaskOptions::scale_x, &MaskOptions::scale_y));
  using O = reference::Output;
  EXPECT(starts_with(&O::type, &O::shape, &O::bytes));
  using R = reference::GatherNdResult;
  EXPECT(starts_with(&R::output, &R::out_of_range));
}

void check_defaults() {
  const NmsOptions n;
  EXPECT(n.iou_threshold == 0.5 && n.eta == 1 && n.soft_sigma == 0.5 && n.matrix_sigma == 2);
  EXPECT(!n.score_threshold && !n.background_class && !n.decayed_threshold && !n.output_format);
  EXPECT(n.max_total == no_limit && n.max_per_class == no_limit);
  EXPECT(n.max_candidates == no_limit && n.max_candidates_per_class == no_limit);
  EXPECT(!n.best_class_only && !n.plus_one && !n.logits);
  EXPECT(n.class_mode == ClassMode::compare && n.box_format == BoxFormat::corner);
  EXPECT(n.method == NmsMethod::greedy && n.order == NmsOrder::by_score && n.rules == Peer::onnx);
  EXPECT(n.padding == Padding::min_score && n.batch_layout == BatchLayout::blocks);
  EXPECT(n.box_quantization.scale == 1 && n.score_quantization.zero_point == 0);
  const AnchorCoding& a = n.anchor_coding;
  EXPECT(a.anchor_format == BoxFormat::corner && a.variances[3] == 1 && a.max_log_scale > 3e38F);
  const DivideOptions d;
  EXPECT(d.eps == 0 && d.guard == EpsGuard::max && d.eps_policy == EpsPolicy::clamp);
  EXPECT(d.form == DivideForm::plain && d.exponent == -1 && !d.saturate && !d.output_type);
  const GatherNdOptions g;
  EXPECT(g.batch_dims == 0 && !g.merge_batch_axes && g.negative_index == NegativeIndex::wrap);
  const MaskOptions m;
  EXPECT(m.threshold == 0.5 && m.scale_x == 0.25 && m.scale_y == 0.25);
}

/// A key that is refused throws.
void check_tuning_keys() {
  const Device plain;
  EXPECT(list_devices().at(0).id != nullptr);
  for (const char* tuning : {"max_group=1",     "local_bytes=16384",
                             "max_alloc=1",     "exact_divide=0",
                             "denormals=0",     "ptx=0",
                             "ptx=1",           "compute_units=1",
                             "serial=0",        "serial=1",
                             "stream_group=1",  "team_group=1",
                             "team_group=4096", "band=0",
                             "band=100000",     "specialize=0",
                             "specialize=1",    "algorithm=0",
                             "algorithm=1",     "algorithm=2",
                             "algorithm=3",     "serial=0,,band=256,"}) {
    EXPECT(Device(plain.context(), plain.info().id, {"", tuning}).context() == plain.context());
  }
}

}  // namespace

int main() {
  return run_checks({check_order_of_views<cl_mem>, check_order_of_views<const void*>,
                     check_order_of_nms_fields, check_order_of_other_fields, check_defaults,
                     check_tuning_keys});
}
