// Behaves as libOpenCL-pixel.so does: it exports no OpenCL function, and gives none until enabled.
#include <dlfcn.h>

namespace {
void* loader = nullptr;
}

// NOLINTBEGIN(readability-identifier-naming)
extern "C" void enableOpenCL() {
  loader = dlopen("libOpenCL.so.1", RTLD_LAZY);
}

extern "C" void* loadOpenCLPointer(const char* name) {
  return loader != nullptr ? dlsym(loader, name) : nullptr;
}
// NOLINTEND(readability-identifier-naming)
