#pragma once

#include <functional>
#include <string>
#include <vector>

#include "nms/problem.hpp"

namespace cldet::test {

using Change = std::function<void(HostNmsInputs&, NmsOptions&)>;

HostTensor zeros(const Dims& shape, Type type = Type::f32);

/// Changes a sound problem of 2 images, 3 classes and 10 boxes. The library and the reference must
/// both refuse it, in one line that has each word of `names`.
void check_refused(const std::string& names, const char* description, const Change& change);

/// The changes are expressions on the inputs `in` and the options `o`.
#define REFUSED(names, ...) \
  check_refused(            \
      names, #__VA_ARGS__,  \
      [&]([[maybe_unused]] HostNmsInputs& in, [[maybe_unused]] NmsOptions& o) { __VA_ARGS__; })

/// Changes that give that problem class ids, or rotated boxes.
void make_batched(HostNmsInputs& in);
void make_rotated(HostNmsInputs& in, NmsOptions& o);

}  // namespace cldet::test
