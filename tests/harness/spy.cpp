#include "harness/spy.hpp"

#include <cstdlib>
#include <new>

namespace cldet::test {
namespace {

thread_local Spy* watching = nullptr;

bool is_bookkeeping(const std::string& name) {
  return name.rfind("clGet", 0) == 0 || name.rfind("clRetain", 0) == 0 ||
         name.rfind("clRelease", 0) == 0;
}

}  // namespace

Spy::Spy() {
  driver.verdict = [this](const std::string& name) {
    if (is_bookkeeping(name)) return CL_SUCCESS;
    if (name == "clCreateBuffer" && buffers_left == 0) return CL_MEM_OBJECT_ALLOCATION_FAILURE;
    if (name == "clCreateBuffer" && buffers_left > 0) --buffers_left;
    ++calls[name];
    if (before_call) before_call(name);
    return CL_SUCCESS;
  };
  watching = this;
}

Spy::~Spy() {
  watching = nullptr;
}

}  // namespace cldet::test

using cldet::test::watching;

// What the driver does inside a call is its own affair, so the spy looks away meanwhile.
void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  if (watching != nullptr && watching->driver.takes_calls()) ++watching->host_allocations;
  return std::malloc(bytes > 0 ? bytes : 1);
}

void* operator new(std::size_t bytes) {
  if (void* memory = operator new(bytes, std::nothrow)) return memory;
  throw std::bad_alloc();
}

void operator delete(void* memory) noexcept {
  std::free(memory);
}

void operator delete(void* memory, std::size_t /*bytes*/) noexcept {
  std::free(memory);
}
