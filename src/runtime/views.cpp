#include "runtime/views.hpp"

#include <algorithm>

#include "runtime/check.hpp"
#include "runtime/integers.hpp"

namespace cldet::runtime {
namespace {

template <class Value>
Value buffer_info(const char* name, cl_mem buffer, cl_mem_info key) {
  Value value{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): some values are handles.
  check(clGetMemObjectInfo(buffer, key, sizeof(Value), &value, nullptr), "query the buffer of ",
        name);
  return value;
}

/// True unless each axis steps over all that the axes of smaller stride span. The view must have
/// elements, as only then does its extent bound the sums.
bool may_overlap_itself(const Tensor& tensor) {
  for (std::size_t axis = 0; axis < tensor.shape.size(); ++axis) {
    std::int64_t span = 0;
    for (std::size_t other = 0; other < tensor.shape.size(); ++other) {
      if (other != axis && tensor.strides[other] <= tensor.strides[axis]) {
        span += (tensor.shape[other] - 1) * tensor.strides[other];
      }
    }
    if (tensor.shape[axis] > 1 && tensor.strides[axis] <= span) return true;
  }
  return false;
}

}  // namespace

std::int64_t element_count(const Dims& shape) {
  std::int64_t count = 1;
  for (const std::int64_t size : shape) count = saturating_multiply(count, size);
  return count;
}

template <class Memory>
std::int64_t extent(const View<Memory>& view) {
  std::int64_t last = view.offset;
  for (std::size_t axis = 0; axis < view.shape.size(); ++axis) {
    if (view.shape[axis] == 0) return 0;
    last = saturating_add(last, saturating_multiply(view.shape[axis] - 1, view.strides[axis]));
  }
  return saturating_add(last, 1);
}

template <class Memory>
std::int64_t check_layout(const char* name, const View<Memory>& view) {
  require(view.strides.size() == view.shape.size(), name, ": expected a stride for each axis of ",
          view.shape, ", got ", view.strides);
  std::int64_t all_bits = view.offset;
  for (std::size_t axis = 0; axis < view.shape.size(); ++axis) {
    all_bits |= view.shape[axis] | view.strides[axis];
  }
  require(all_bits >= 0, name, ": expected no negative size, stride or offset, got shape ",
          view.shape, ", strides ", view.strides, ", offset ", view.offset);
  const std::int64_t elements = extent(view);
  require(elements <= max_extent, name, ": expected a view within ", max_extent,
          " elements of its buffer's start, got shape ", view.shape, ", strides ", view.strides,
          ", offset ", view.offset);
  return elements;
}

template std::int64_t extent(const Tensor&);
template std::int64_t extent(const HostTensor&);
template std::int64_t check_layout(const char*, const Tensor&);
template std::int64_t check_layout(const char*, const HostTensor&);

void check_type(const char* name, Type type, std::initializer_list<Type> allowed) {
  if (std::find(allowed.begin(), allowed.end(), type) != allowed.end()) return;
  std::string choices;
  for (const Type choice : allowed) choices += (choices.empty() ? "" : " or ") + to_string(choice);
  throw Error(concat(name, ": expected type ", choices, ", got ", type));
}

void check_memory(const char* name, const HostTensor& view) {
  require(view.data != nullptr || extent(view) == 0, name, ": expected memory, got null");
}

void check_buffer(const char* name, cl_mem buffer, std::int64_t bytes, cl_context context) {
  if (bytes == 0) return;
  require(buffer != nullptr, name, ": expected a buffer, got null");
  require(buffer_info<cl_mem_object_type>(name, buffer, CL_MEM_TYPE) == CL_MEM_OBJECT_BUFFER, name,
          ": expected a buffer, got an image");
  require(buffer_info<cl_context>(name, buffer, CL_MEM_CONTEXT) == context, name,
          ": expected a buffer of the plan's context, got another's");
  const auto size = buffer_info<std::size_t>(name, buffer, CL_MEM_SIZE);
  require(size >= static_cast<std::uint64_t>(bytes), name, ": expected a buffer of at least ",
          bytes, " bytes, got ", size);
}

std::int64_t check_input(const char* name, const Tensor& tensor, cl_context context) {
  const std::int64_t elements = check_layout(name, tensor);
  check_buffer(name, tensor.data, elements * static_cast<std::int64_t>(size_of(tensor.type)),
               context);
  return elements;
}

void check_output(const char* name, const Tensor& tensor, const Dims& shape, cl_context context) {
  require(tensor.shape == shape, name, ": expected shape ", shape, ", got ", tensor.shape);
  const std::int64_t elements = check_input(name, tensor, context);
  require(elements == 0 || !may_overlap_itself(tensor), name,
          ": expected strides that keep the elements of ", shape, " apart, got ", tensor.strides);
}

}  // namespace cldet::runtime
