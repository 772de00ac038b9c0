// Post-operations as separate CLBlast routines. It has no gather, ReLU or division, and its FP16
// needs an extension, so this is the part of gather-rows-fused that it can do, in FP32.
#include "gather.hpp"

#include <clblast.h>

#include <string>

#include "support/compare.hpp"

namespace cldet::bench {
namespace {

GatherWorkload scale_and_add() {
  return gather_rows(
      {{PostFunction::multiply, {0.5}}, {PostFunction::add, {PostArgument::operand(0)}}},
      Type::f32);
}

Run prepare_unfused(support::Queue& queue) {
  const PreparedGather fused = prepare_gather(queue, scale_and_add());
  const PreparedGather plain = prepare_gather(queue, gather_rows({}, Type::f32));
  const auto count = static_cast<std::size_t>(support::element_count(plain.output.shape));
  cl_mem values = plain.output.data;
  cl_mem addend = fused.inputs.operands[0].data;
  const auto enqueue = [=](cl_command_queue target, const EnqueueOptions&) {
    plain.run.enqueue(target, {});
    support::check(static_cast<cl_int>(clblast::Scal(count, 0.5F, values, 0, 1, &target)), "Scal");
    support::check(
        static_cast<cl_int>(clblast::Axpy(count, 1.0F, addend, 0, 1, values, 0, 1, &target)),
        "Axpy");
  };
  enqueue(queue.get(), {});
  const std::string difference =
      support::first_difference(queue.download(plain.output), queue.download(fused.output));
  expect(difference.empty(), difference);
  return {enqueue};
}

const Suite suite([] {
  add("gather-scale-add",
      [](support::Queue& queue) { return prepare_gather(queue, scale_and_add()).run; });
  add("clblast/gather-scale-add", prepare_unfused);
});

}  // namespace
}  // namespace cldet::bench
