#include "device/runtime/cuda/driver.hpp"

#include <array>
#include <utility>

#include "device/runtime/cuda/compiler.hpp"
#include "device/runtime/cuda/program.hpp"

namespace cldet::cuda {
namespace {

using runtime::Buffer;
using runtime::Chain;

/// Values of `CUdevice_attribute`.
enum class Attribute : std::uint8_t {
  largest_group = 1,
  local_bytes = 8,
  compute_units = 16,
  major = 75,
  minor = 76
};

int attribute_of(int gpu, Attribute key) {
  int value = 0;
  check(api().cuDeviceGetAttribute(&value, static_cast<int>(key), gpu), "query the driver");
  return value;
}

/// Such as 13000 for CUDA 13.0.
int driver_version() {
  int version = 0;
  check(api().cuDriverGetVersion(&version), "query the driver");
  return version;
}

/// What the driver knows of an address. All is 0 for one that is not CUDA's.
struct Allocation {
  static constexpr unsigned pinned = 1;

  RawContext context = nullptr;  ///< Null for memory from a pool, or that is mapped by hand.
  unsigned kind = 0;
  unsigned is_managed = 0;
  int gpu = 0;
  Address start = 0;
  std::size_t bytes = 0;
};

Allocation allocation_at(Address address) {
  Allocation found;
  static constexpr std::array<int, 6> keys = {1, 2, 8, 9, 11, 12};  // `CUpointer_attribute`
  std::array<void*, keys.size()> values = {static_cast<void*>(&found.context),
                                           &found.kind,
                                           &found.is_managed,
                                           &found.gpu,
                                           &found.start,
                                           &found.bytes};
  check(api().cuPointerGetAttributes(keys.size(), keys.data(), values.data(), address),
        "query a pointer");
  return found;
}

void check_stream(cl_command_queue queue) {
  require(is_cuda_handle(queue), "queue: expected a stream from cuda::queue, got ",
          queue == nullptr ? "null" : "another handle");
}

class CudaDriver : public runtime::Driver {
 public:
  CudaDriver(Context context, int gpu)
      : context_(std::move(context)),
        gpu_(gpu),
        info_(describe(gpu)),
        target_{10 * attribute_of(gpu, Attribute::major) + attribute_of(gpu, Attribute::minor),
                driver_version() / 1000} {}

  [[nodiscard]] const DeviceInfo& info() const override { return info_; }
  [[nodiscard]] cl_context opencl_context() const override { return nullptr; }

  [[nodiscard]] runtime::Tuning limits() const override {
    std::size_t bytes = 0;
    check(api().cuDeviceTotalMem(&bytes, gpu_), "query the driver");
    runtime::Tuning tuning;
    tuning.family = &runtime::family_named("nvidia");
    tuning.max_group = attribute_of(gpu_, Attribute::largest_group);
    tuning.local_bytes = attribute_of(gpu_, Attribute::local_bytes);
    tuning.max_alloc = static_cast<std::int64_t>(bytes);
    tuning.exact_divide = 1;
    tuning.ptx = runtime::ptx_level(target_.architecture / 10);
    tuning.compute_units = attribute_of(gpu_, Attribute::compute_units);
    return tuning;
  }

  [[nodiscard]] std::string abilities() const override {
    return concat("device:   ", info_.name, " (GPU)\nplatform: CUDA, sm_", target_.architecture,
                  "\ndriver:   ", info_.driver, '\n');
  }

  /// Without the compiler's version, so that a filled cache needs no compiler.
  [[nodiscard]] std::string identity() const override {
    return concat("CUDA ", target_.driver_major, " sm_", target_.architecture);
  }

  [[nodiscard]] std::string source(const std::string& file) const override {
    return translated_source(file);
  }

  [[nodiscard]] std::string flags(const runtime::Tuning& tuning) const override {
    return concat("-std=c++17 -default-device -w --fmad=false",
                  tuning.exact_divide == 0 ? " --prec-div=false --prec-sqrt=false" : "",
                  tuning.denormals == 0 ? " --ftz=true" : "");
  }

  [[nodiscard]] std::unique_ptr<runtime::Program> compile(
      const std::string& file, const std::string& options) const override {
    return cuda::load(context_, cuda::compile(file, options, target_));
  }

  [[nodiscard]] std::unique_ptr<runtime::Program> load(
      const runtime::Binary& binary, const std::string& /*options*/) const override try {
    return cuda::load(context_, binary);
  } catch (const Error&) {
    return nullptr;
  }

  /// Freeing waits for the kernels in flight.
  [[nodiscard]] Buffer allocate(const char* name, std::size_t bytes,
                                const void* contents) const override {
    const Inside inside(context_);
    Address address = 0;
    check(api().cuMemAlloc(&address, bytes), "allocate ", bytes, " bytes for ", name);
    Buffer memory = owning(cuda_handle<cl_mem>(address), context_,
                           [](cl_mem owned) { api().cuMemFree(cuda_address(owned)); });
    if (contents != nullptr) {
      const runtime::Queue own = make_queue(0);
      write(own.get(), memory.get(), 0, bytes, contents);
      finish(own.get());
    }
    return memory;
  }

  [[nodiscard]] Buffer allocate_pinned(const char* name, std::size_t bytes) const override {
    const Inside inside(context_);
    void* memory = nullptr;
    check(api().cuMemAllocHost(&memory, bytes), "allocate ", bytes, " bytes for ", name);
    return owning(buffer(memory), context_,
                  [memory](cl_mem /*owned*/) { api().cuMemFreeHost(memory); });
  }

  void check_buffer(const Chain& chain, const char* name, cl_mem memory, std::int64_t bytes,
                    std::size_t element_bytes) const override {
    require(memory != nullptr, name, ": expected a buffer, got null");
    require(is_cuda_handle(memory), name,
            ": expected a pointer from cuda::buffer, got another handle");
    const Address address = cuda_address(memory);
    const Allocation found = allocation_at(address);
    // Memory that a graph allocates for itself does not exist yet.
    if (found.kind == 0 && is_capturing(chain.queue)) return;
    require(found.kind != 0, name, ": expected memory that CUDA has allocated, got other memory");
    if (found.kind != Allocation::pinned && found.is_managed == 0) {
      require(found.gpu == gpu_, name, ": expected memory of CUDA device ", gpu_,
              ", got that of device ", found.gpu);
      require(found.context == nullptr || found.context == context_.get(), name,
              ": expected a buffer of the plan's context, got another's");
    }
    require(address % element_bytes == 0, name, ": expected a pointer aligned to its elements of ",
            element_bytes, " bytes, got one ", address % element_bytes, " past that");
    const Address size = found.start + found.bytes - address;
    require(size >= static_cast<Address>(bytes), name, ": expected a buffer of at least ", bytes,
            " bytes, got ", size);
  }

  void check_scratch_alignment(cl_mem scratch) const override {
    const Address excess = cuda_address(scratch) % 16;
    require(excess == 0, "scratch: expected a pointer aligned to 16 bytes, got one ", excess,
            " past that");
  }

  void write(cl_command_queue queue, cl_mem memory, std::size_t start, std::size_t bytes,
             const void* source) const override {
    const Inside inside(context_);
    check(api().cuMemcpyHtoDAsync(cuda_address(memory) + start, source, bytes, stream_of(queue)),
          "upload ", bytes, " bytes");
  }

  void read(cl_command_queue queue, cl_mem memory, std::size_t start, std::size_t bytes,
            void* target) const override {
    const Inside inside(context_);
    check(api().cuMemcpyDtoHAsync(target, cuda_address(memory) + start, bytes, stream_of(queue)),
          "read the results");
    check(api().cuStreamSynchronize(stream_of(queue)), "read the results");
  }

  void fill(cl_command_queue queue, cl_mem memory, std::size_t bytes,
            unsigned char byte) const override {
    const Inside inside(context_);
    check(api().cuMemsetD8Async(cuda_address(memory), byte, bytes, stream_of(queue)),
          "fill a buffer");
  }

  /// Pinned memory has one address for host and device.
  std::byte* map(cl_command_queue queue, cl_mem memory, std::size_t start, std::size_t /*bytes*/,
                 bool /*writes*/, bool waits) const override {
    if (waits) finish(queue);
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return reinterpret_cast<std::byte*>(cuda_address(memory) + start);
  }

  void unmap(cl_command_queue /*queue*/, cl_mem /*memory*/, std::byte* /*mapped*/) const override {}

  [[nodiscard]] runtime::Queue make_queue(
      cl_command_queue_properties /*properties*/) const override {
    constexpr unsigned apart_from_default_stream = 1;
    const Inside inside(context_);
    RawStream stream = nullptr;
    check(api().cuStreamCreate(&stream, apart_from_default_stream), "create a stream");
    return owning(cuda::queue(stream), context_,
                  [](cl_command_queue owned) { api().cuStreamDestroy(stream_of(owned)); });
  }

  [[nodiscard]] bool is_in_order(cl_command_queue queue) const override {
    check_stream(queue);
    return true;
  }

  [[nodiscard]] bool is_capturing(cl_command_queue queue) const override {
    const Inside inside(context_);
    int state = 0;
    check(api().cuStreamIsCapturing(stream_of(queue), &state), "query the stream");
    return state != 0;
  }

  void flush(cl_command_queue /*queue*/) const override {}

  void finish(cl_command_queue queue) const override {
    const Inside inside(context_);
    check(api().cuStreamSynchronize(stream_of(queue)), "finish a run");
  }

  void open(Chain& chain) const override {
    check_stream(chain.queue);
    require(chain.options.wait.empty() && chain.options.done == nullptr,
            "wait, done: expected no OpenCL events on CUDA, where the stream gives the order, got "
            "some");
    chain.has_pushed_context = push_context(context_.get());
  }

  void finish(Chain& /*chain*/) const override {}

  void close(Chain& chain) const noexcept override {
    if (chain.has_pushed_context) pop_context();
  }

 private:
  Context context_;
  int gpu_;
  DeviceInfo info_;
  Target target_;
};

}  // namespace

int ordinal_of(const std::vector<cl_mem>& buffers) {
  if (!why_no_driver().empty()) return 0;
  for (cl_mem memory : buffers) {
    const Allocation found = allocation_at(cuda_address(memory));
    if (found.kind != 0) return found.gpu;
  }
  int gpu = 0;
  return api().cuCtxGetDevice(&gpu) == success ? gpu : 0;
}

DeviceInfo describe(int gpu) {
  std::array<char, 256> name{};
  check(api().cuDeviceGetName(name.data(), name.size() - 1, gpu), "query the driver");
  const int version = driver_version();
  DeviceInfo info;
  info.name = name.data();
  info.platform = "CUDA";
  info.driver = concat(version / 1000, '.', version % 1000 / 10);
  info.is_gpu = info.is_cuda = true;
  return info;
}

std::unique_ptr<runtime::Driver> make_driver(Context context, int gpu) {
  return std::make_unique<CudaDriver>(std::move(context), gpu);
}

}  // namespace cldet::cuda
