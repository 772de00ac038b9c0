// A chunk of any layout as a float8. Types are constants: F16, F32, I8, U8 or I32.
// Elements move as bits, one to a lane of a uint8, and all eight are converted at once.
// A dense chunk on a boundary moves in the widest accesses, which GPUs need for full speed.
#include "common/storage.cl"
#include "strided/walk.cl"

INLINE float8 from_bits(int type, uint8 bits) {
  if (type == TYPE_F16) return unpack_halves(as_uint4(convert_ushort8(bits)));
  if (type == TYPE_F32) return as_float8(bits);
  if (type == TYPE_I8) return convert_float8(as_char8(convert_uchar8(bits)));
  return convert_float8(as_int8(bits));
}

INLINE uint8 to_bits(int type, float8 values) {
  if (type == TYPE_F32) return as_uint8(values);
  if (type == TYPE_F16) {
    uint4 halves;
    vstore_half8(values, 0, (half*)&halves);
    return convert_uint8(as_ushort8(halves));
  }
  // OpenCL only recommends that NaN convert to 0.
  const int8 whole = convert_int8_sat_rte(select(values, (float8)0.0f, isnan(values)));
  if (type == TYPE_I8) return convert_uint8(convert_char8_sat(whole));
  return type == TYPE_U8 ? convert_uint8(convert_uchar8_sat(whole)) : as_uint8(whole);
}

// Tests the address, because a buffer over host memory may start anywhere.
INLINE bool is_vector(__global const void* first, Chunk chunk, uint width, uint alignment) {
  return chunk.stride == 1 && chunk.count == width && ((uintptr_t)first & (alignment - 1)) == 0;
}

INLINE uint load_element(uint bytes, __global const void* data, uint at) {
  if (bytes == 1) return ((__global const uchar*)data)[at];
  if (bytes == 2) return ((__global const ushort*)data)[at];
  return ((__global const uint*)data)[at];
}

INLINE void store_element(uint bytes, __global void* data, uint at, uint bits) {
  if (bytes == 1) ((__global uchar*)data)[at] = bits;
  if (bytes == 2) ((__global ushort*)data)[at] = bits;
  if (bytes == 4) ((__global uint*)data)[at] = bits;
}

// Whether a chunk that starts at `first` can move in the widest accesses.
INLINE bool is_wide(uint bytes, __global const void* first, Chunk chunk) {
  return is_vector(first, chunk, LANES, min(LANES * bytes, 16u));
}

INLINE uint8 load_wide(uint bytes, __global const void* first) {
  __global const uint4* words = (__global const uint4*)first;
  if (bytes == 1) return convert_uint8(as_uchar8(*(__global const uint2*)first));
  return bytes == 2 ? convert_uint8(as_ushort8(words[0])) : (uint8)(words[0], words[1]);
}

// Lanes past the chunk's end repeat its last element.
INLINE uint8 load_bits(uint bytes, __global const void* data, Chunk chunk) {
  __global const void* first = (__global const uchar*)data + (size_t)chunk.at * bytes;
  if (is_wide(bytes, first, chunk)) return load_wide(bytes, first);
  if (chunk.stride == 0) return load_element(bytes, data, chunk.at);
  uint lanes[LANES];
#pragma unroll
  for (uint i = 0; i < LANES; ++i) {
    lanes[i] = load_element(bytes, data, chunk.at + min(i, chunk.count - 1) * chunk.stride);
  }
  return vload8(0, lanes);
}

INLINE void store_bits(uint bytes, __global void* data, Chunk chunk, uint8 bits) {
  __global void* first = (__global uchar*)data + (size_t)chunk.at * bytes;
  if (is_wide(bytes, first, chunk)) {
    __global uint4* words = (__global uint4*)first;
    if (bytes == 1) *(__global uint2*)first = as_uint2(convert_uchar8(bits));
    if (bytes == 2) words[0] = as_uint4(convert_ushort8(bits));
    if (bytes == 4) words[0] = bits.lo, words[1] = bits.hi;
    return;
  }
  uint lanes[LANES];
  vstore8(bits, 0, lanes);
#pragma unroll
  for (uint i = 0; i < LANES; ++i) {
    if (i < chunk.count) store_element(bytes, data, chunk.at + i * chunk.stride, lanes[i]);
  }
}

INLINE float8 load_lanes(int type, __global const void* data, const Task* task, int view) {
  return from_bits(type, load_bits(element_bytes(type), data, chunk_of(task, view, LANES)));
}

INLINE void store_lanes(int type, __global void* data, const Task* task, int view, float8 values) {
  store_bits(element_bytes(type), data, chunk_of(task, view, LANES), to_bits(type, values));
}
