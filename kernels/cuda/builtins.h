// OpenCL C's qualifiers, constants and functions in CUDA C++, as far as the kernels use them. This
// file and a program stand in one namespace, where these names hide CUDA's own.
#include "cuda/vectors.h"

#define __kernel extern "C" __global__
#if GROUP_SIZE >= 1024
// Left to itself, the compiler saves registers for a second such group, which no launch has.
#define reqd_work_group_size(x, y, z) launch_bounds(x, 1)
#else
#define reqd_work_group_size(x, y, z) launch_bounds(x)
#endif
#define __global

#define INFINITY __int_as_float(0x7F800000)
#define NAN __int_as_float(0x7FFFFFFF)
#define M_SQRT1_2_F 0.70710678118654752440f
#define UINT_MAX 0xFFFFFFFFu
#define LONG_MAX 0x7FFFFFFFFFFFFFFFll
#define ULONG_MAX 0xFFFFFFFFFFFFFFFFull

// Starts every kernel. From Hopper on, a run's kernels start while the one before is still ending,
// which hides part of a launch's time, and here wait until its writes are visible.
BUILTIN void await_last_kernel() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

// Work-items.

BUILTIN uint get_local_id(int /*axis*/) {
  return threadIdx.x;
}

// CUDA allows 65,535 groups along y and z, which is also the most images and classes.
BUILTIN uint get_group_id(int axis) {
  return axis == 0 ? blockIdx.x : axis == 1 ? blockIdx.y : blockIdx.z;
}

BUILTIN uint get_num_groups(int /*axis*/) {
  return gridDim.x;
}

BUILTIN uint get_global_id(int /*axis*/) {
  return blockIdx.x * GROUP_SIZE + threadIdx.x;
}

BUILTIN uint get_global_size(int /*axis*/) {
  return gridDim.x * GROUP_SIZE;
}

#define barrier(fences) __syncthreads()

#define ATOMIC(name, cuda_name)                   \
  template <class T>                              \
  BUILTIN T atomic_##name(T* at, Like<T> value) { \
    return cuda_name(at, value);                  \
  }

ATOMIC(add, atomicAdd)
ATOMIC(max, atomicMax)
ATOMIC(min, atomicMin)
ATOMIC(or, atomicOr)
ATOMIC(xchg, atomicExch)
ATOMIC(xor, atomicXor)

#define atomic_inc(at) atomic_add(at, 1)
#define atomic_cmpxchg atomicCAS

// Integers.

template <class T>
BUILTIN T min(T a, Like<T> b) {
  return ::min(a, b);
}

template <class T>
BUILTIN T max(T a, Like<T> b) {
  return ::max(a, b);
}

BUILTIN uint clz(uint value) {
  return __clz(value);
}

BUILTIN ulong clz(ulong value) {
  return __clzll(value);
}

BUILTIN uint popcount(uint value) {
  return __popc(value);
}

BUILTIN uint mul_hi(uint a, uint b) {
  return __umulhi(a, b);
}

BUILTIN ushort upsample(uchar high, uchar low) {
  return high << 8 | low;
}

BUILTIN ulong upsample(uint high, uint low) {
  return (ulong)high << 32 | low;
}

// Functions of each lane.

#define OF_EACH_LANE(name)                          \
  template <class T, int... I>                      \
  BUILTIN Vector<T, I...> name(Vector<T, I...> a) { \
    return Vector<T, I...>(name(a[I])...);          \
  }

#define OF_EACH_PAIR(name)                                                   \
  template <class T, int... I>                                               \
  BUILTIN Vector<T, I...> name(Vector<T, I...> a, Like<Vector<T, I...>> b) { \
    return Vector<T, I...>(name(a[I], b[I])...);                             \
  }

#define UNARY(name)             \
  BUILTIN float name(float a) { \
    return name##f(a);          \
  }                             \
  OF_EACH_LANE(name)

#define BINARY(name)                     \
  BUILTIN float name(float a, float b) { \
    return name##f(a, b);                \
  }                                      \
  OF_EACH_PAIR(name)

#define TEST(name)                                        \
  BUILTIN bool name(float a) {                            \
    return ::name(a);                                     \
  }                                                       \
  template <int... I>                                     \
  BUILTIN Vector<int, I...> name(Vector<float, I...> a) { \
    return Vector<int, I...>(-int(name(a[I]))...);        \
  }

// clang-format off
UNARY(ceil) UNARY(cos) UNARY(erfc) UNARY(exp) UNARY(expm1) UNARY(fabs) UNARY(floor) UNARY(log)
UNARY(log1p) UNARY(rint) UNARY(sin) UNARY(sqrt) UNARY(tanh) UNARY(trunc)
BINARY(atan2) BINARY(copysign) BINARY(fdim) BINARY(fmax) BINARY(fmin) BINARY(pow)
OF_EACH_PAIR(max) OF_EACH_PAIR(min)
TEST(isfinite) TEST(isnan)

#define powr pow
#define fma fmaf

BUILTIN bool isnormal(float value) {
  return fabs(value) >= 0x1p-126f && isfinite(value);
}
// clang-format on

BUILTIN float half_sqrt(float value) {
  float root;
  asm("sqrt.approx.ftz.f32 %0, %1;" : "=f"(root) : "f"(value));
  return root;
}

template <int... I>
BUILTIN Vector<float, I...> mad(Vector<float, I...> a, Vector<float, I...> b,
                                Vector<float, I...> c) {
  return Vector<float, I...>(fmaf(a[I], b[I], c[I])...);
}

template <class T>
BUILTIN T clamp(T value, Like<T> least, Like<T> most) {
  return min(max(value, least), most);
}

template <class T, int... I>
BUILTIN Vector<T, I...> select(Vector<T, I...> a, Vector<T, I...> b, Vector<int, I...> takes_b) {
  return Vector<T, I...>((takes_b[I] < 0 ? b[I] : a[I])...);
}

template <int... I>
BUILTIN bool any(Vector<int, I...> flags) {
  return (flags[I] | ...) < 0;
}

template <int... I>
BUILTIN bool all(Vector<int, I...> flags) {
  return (flags[I] & ...) < 0;
}

// Conversions. CUDA's own from float saturate.

#define convert_int_sat __float2int_rz

template <int... I>
BUILTIN int8 convert_int8_sat_rte(Vector<float, I...> values) {
  return int8(__float2int_rn(values[I])...);
}

BUILTIN char8 convert_char8_sat(int8 values) {
  return convert_char8(clamp(values, -128, 127));
}

BUILTIN uchar8 convert_uchar8_sat(int8 values) {
  return convert_uchar8(clamp(values, 0, 255));
}

// Loads and stores.

template <int... I, class T>
BUILTIN Vector<T, I...> load_vector(size_t at, const T* data) {
  return Vector<T, I...>(data[at * sizeof...(I) + I]...);
}

template <class T, int... I>
BUILTIN void store_vector(Vector<T, I...> values, size_t at, T* data) {
  ((data[at * sizeof...(I) + I] = values[I]), ...);
}

#define vload2 load_vector<0, 1>
#define vload3 load_vector<0, 1, 2>
#define vload4 load_vector<0, 1, 2, 3>
#define vload8 load_vector<0, 1, 2, 3, 4, 5, 6, 7>
#define vstore4 store_vector
#define vstore8 store_vector

// Only ever pointed to. Its bits are copied as bytes, since they may lie in a vector of any type.
struct half {
  ushort bits;
};

BUILTIN float from_half(ushort bits) {
  float value;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
  return value;
}

BUILTIN ushort to_half(float value) {
  ushort bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
  return bits;
}

BUILTIN float vload_half(size_t at, const half* data) {
  return from_half(((const ushort*)data)[at]);
}

BUILTIN void vstore_half(float value, size_t at, half* data) {
  ((ushort*)data)[at] = to_half(value);
}

BUILTIN float8 vload_half8(size_t at, const half* data) {
  ushort8 bits;
  memcpy(&bits, data + 8 * at, sizeof bits);
  float8 values;
#pragma unroll
  for (int i = 0; i < 8; ++i) values[i] = from_half(bits[i]);
  return values;
}

BUILTIN void vstore_half8(float8 values, size_t at, half* data) {
  ushort8 bits;
#pragma unroll
  for (int i = 0; i < 8; ++i) bits[i] = to_half(values[i]);
  memcpy(data + 8 * at, &bits, sizeof bits);
}

// On Windows a long has 32 bits.
#define long long long
