// Elements of any storage type, read and written as FP32 or as bits. With a constant `type` each
// function compiles to one access. FP16 needs no extension: no value of type half is ever held.
#include "common/prelude.cl"

// The values of cldet::Type.
#define TYPE_F16 0
#define TYPE_F32 1
#define TYPE_F64 2
#define TYPE_I8 3
#define TYPE_U8 4
#define TYPE_I16 5
#define TYPE_U16 6
#define TYPE_I32 7
#define TYPE_U32 8
#define TYPE_I64 9
#define TYPE_U64 10

// For types of up to 32 bits.
INLINE uint element_bytes(int type) {
  if (type == TYPE_I8 || type == TYPE_U8) return 1;
  return type == TYPE_F16 || type == TYPE_I16 || type == TYPE_U16 ? 2 : 4;
}

// `type` is F16, F32, or an integer of 8 or 16 bits.
INLINE float load_float(int type, __global const void* data, uint at) {
  if (type == TYPE_F16) return vload_half(at, (__global const half*)data);
  if (type == TYPE_I8) return ((__global const signed char*)data)[at];
  if (type == TYPE_U8) return ((__global const uchar*)data)[at];
  if (type == TYPE_I16) return ((__global const short*)data)[at];
  if (type == TYPE_U16) return ((__global const ushort*)data)[at];
  return ((__global const float*)data)[at];
}

// `type` is F16 or F32. Rounds to the nearest.
INLINE void store_float(int type, __global void* data, uint at, float value) {
  if (type == TYPE_F16) {
    vstore_half(value, at, (__global half*)data);
  } else {
    ((__global float*)data)[at] = value;
  }
}

// These two take F16 or F32, and keep the sign of zero and the payload of NaN.
INLINE uint load_float_bits(int type, __global const void* data, uint at) {
  return type == TYPE_F16 ? ((__global const ushort*)data)[at] : ((__global const uint*)data)[at];
}

INLINE void store_float_bits(int type, __global void* data, uint at, uint bits) {
  if (type == TYPE_F16) {
    ((__global ushort*)data)[at] = (ushort)bits;
  } else {
    ((__global uint*)data)[at] = bits;
  }
}

// `type` is I32 or I64.
INLINE long load_integer(int type, __global const void* data, uint at) {
  return type == TYPE_I64 ? ((__global const long*)data)[at] : ((__global const int*)data)[at];
}

INLINE void store_integer(int type, __global void* data, uint at, int value) {
  if (type == TYPE_I64) {
    ((__global long*)data)[at] = value;
  } else {
    ((__global int*)data)[at] = value;
  }
}

// Eight FP16 values from one 16-byte load, which NVIDIA's vload_half8 would split into eight.
INLINE float8 unpack_halves(uint4 bits) {
  return vload_half8(0, (const half*)&bits);
}
