// What users do without cldet: read the tensors back, and run NMS on the host.
#include <algorithm>
#include <memory>

#include "harness.hpp"
#include "nms/cpu_loop.hpp"
#include "nms/grid_nms.hpp"
#include "nms/problem.hpp"

namespace cldet::bench {
namespace {

using support::check;

/// A problem's inputs on the device, and pinned host memory that receives them.
class ReadBack {
 public:
  ReadBack(const Problem& problem, support::Queue& queue) {
    host_ = {stage(problem.boxes, queue), stage(problem.scores, queue)};
    if (problem.classes) host_.classes = stage(*problem.classes, queue);
  }

  [[nodiscard]] const HostNmsInputs& host() const { return host_; }

  void read(cl_command_queue queue) const {
    for (const Transfer& transfer : transfers_) {
      check(clEnqueueReadBuffer(queue, transfer.source, CL_FALSE, 0, transfer.bytes,
                                transfer.pinned.get(), 0, nullptr, nullptr),
            "clEnqueueReadBuffer");
    }
    check(clFinish(queue), "clFinish");
  }

 private:
  struct Transfer {
    cl_mem source;
    std::size_t bytes;
    std::shared_ptr<void> pinned;
  };

  /// OpenCL's way to pinned memory is to map a buffer that the driver allocated on the host.
  HostTensor stage(const support::Array& array, support::Queue& queue) {
    const std::size_t bytes = array.bytes().size();
    cl_int code = CL_SUCCESS;
    cl_mem buffer = clCreateBuffer(device().context(), CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR,
                                   bytes, nullptr, &code);
    check(code, "clCreateBuffer");
    void* memory = clEnqueueMapBuffer(queue.get(), buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                      bytes, 0, nullptr, nullptr, &code);
    check(code, "clEnqueueMapBuffer");
    const auto release = [buffer, on = queue.get()](void* mapped) {
      clEnqueueUnmapMemObject(on, buffer, mapped, 0, nullptr, nullptr);
      clReleaseMemObject(buffer);
    };
    transfers_.push_back({queue.upload(array).data, bytes, {memory, release}});
    return {memory, array.type(), array.shape()};
  }

  HostNmsInputs host_;
  std::vector<Transfer> transfers_;
};

/// `solve` works on the inputs' host memory.
template <class Solve>
Run checked_run(const ReadBack& inputs, const Solve& solve, const std::vector<Detection>& wanted,
                const support::Queue& queue) {
  inputs.read(queue.get());
  const std::vector<Detection>& got = solve();
  expect(same_choices(got, wanted), "the baseline keeps other boxes");
  return {[=](cl_command_queue on, const EnqueueOptions& /*options*/) {
            inputs.read(on);
            solve();
          },
          {{"kept", static_cast<double>(got.size())}}};
}

}  // namespace

void add_cpu_loop(const std::string& name, const MakeProblem& make) {
  add("cpu-loop/" + name, [make](support::Queue& queue) {
    const Problem problem = make();
    const ReadBack inputs(problem, queue);
    const auto loop = std::make_shared<CpuLoop>(inputs.host(), problem.options);
    const auto solve = [loop]() -> const std::vector<Detection>& { return loop->run(); };
    return checked_run(inputs, solve, expected_result(problem).detections, queue);
  });
}

void add_cpu_grid(const std::string& name, const MakeProblem& make) {
  add("cpu-grid/" + name, [make](support::Queue& queue) {
    const Problem problem = make();
    const ReadBack inputs(problem, queue);
    const auto solve = [host = inputs.host(), options = problem.options] {
      return grid_nms(static_cast<const float*>(host.boxes.data),
                      static_cast<const float*>(host.scores.data), host.boxes.shape[1], options);
    };
    // At these sizes the grid stands in for the reference, so the library is its second opinion.
    return checked_run(inputs, solve, nms(device(), problem.inputs(), problem.options), queue);
  });
}

}  // namespace cldet::bench
