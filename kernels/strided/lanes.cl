// A chunk of any layout as a float8. Types are constants: F16, F32, I8, U8 or I32.
// A dense chunk on a boundary moves in the widest accesses, which GPUs need for full speed.
#include "common/storage.cl"
#include "strided/walk.cl"

INLINE uint element_bytes(int type) {
  return type == TYPE_F16 ? 2 : type == TYPE_I8 || type == TYPE_U8 ? 1 : 4;
}

// Tests the address, because a buffer over host memory may start anywhere.
INLINE bool is_vector(__global const void* first, Chunk chunk, uint width, uint alignment) {
  return chunk.stride == 1 && chunk.count == width && ((uintptr_t)first & (alignment - 1)) == 0;
}

INLINE float load_lane(int type, __global const void* data, uint at) {
  return type == TYPE_I32 ? (float)((__global const int*)data)[at] : load_float(type, data, at);
}

INLINE void store_lane(int type, __global void* data, uint at, float value) {
  if (type == TYPE_I8) {
    ((__global char*)data)[at] = convert_char_sat_rte(value);
  } else if (type == TYPE_U8) {
    ((__global uchar*)data)[at] = convert_uchar_sat_rte(value);
  } else if (type == TYPE_I32) {
    ((__global int*)data)[at] = convert_int_sat_rte(value);
  } else {
    store_float(type, data, at, value);
  }
}

INLINE float8 load_vector(int type, __global const void* first) {
  if (type == TYPE_F16) return unpack_halves(*(__global const uint4*)first);
  if (type == TYPE_I8) return convert_float8(as_char8(*(__global const uint2*)first));
  if (type == TYPE_U8) return convert_float8(as_uchar8(*(__global const uint2*)first));
  __global const uint4* words = first;
  const uint8 bits = (uint8)(words[0], words[1]);
  return type == TYPE_I32 ? convert_float8(as_int8(bits)) : as_float8(bits);
}

INLINE void store_vector(int type, __global void* first, float8 values) {
  __global uint4* words = first;
  if (type == TYPE_F16) {
    uint4 bits;
    vstore_half8(values, 0, (half*)&bits);
    *words = bits;
  } else if (type == TYPE_I8) {
    *(__global uint2*)first = as_uint2(convert_char8_sat_rte(values));
  } else if (type == TYPE_U8) {
    *(__global uint2*)first = as_uint2(convert_uchar8_sat_rte(values));
  } else {
    const uint8 bits = type == TYPE_I32 ? as_uint8(convert_int8_sat_rte(values)) : as_uint8(values);
    words[0] = bits.lo;
    words[1] = bits.hi;
  }
}

// Lanes past the chunk's end repeat its last element.
INLINE float8 load_lanes(int type, __global const void* data, const Part* part, int view) {
  const Chunk chunk = chunk_of(part, view, LANES);
  const uint bytes = element_bytes(type);
  __global const uchar* first = (__global const uchar*)data + (size_t)chunk.at * bytes;
  if (is_vector(first, chunk, LANES, min(LANES * bytes, 16u))) return load_vector(type, first);
  if (chunk.stride == 0) return load_lane(type, data, chunk.at);
  float lanes[LANES];
#pragma unroll
  for (uint i = 0; i < LANES; ++i) {
    lanes[i] = load_lane(type, data, chunk.at + min(i, chunk.count - 1) * chunk.stride);
  }
  return vload8(0, lanes);
}

INLINE void store_lanes(int type, __global void* data, const Part* part, int view, float8 values) {
  // Devices disagree on what NaN converts to, whatever the specification says.
  if (type != TYPE_F16 && type != TYPE_F32) values = isnan(values) ? 0.0f : values;
  const Chunk chunk = chunk_of(part, view, LANES);
  const uint bytes = element_bytes(type);
  __global uchar* first = (__global uchar*)data + (size_t)chunk.at * bytes;
  if (is_vector(first, chunk, LANES, min(LANES * bytes, 16u))) {
    store_vector(type, first, values);
    return;
  }
  float lanes[LANES];
  vstore8(values, 0, lanes);
#pragma unroll
  for (uint i = 0; i < LANES; ++i) {
    if (i < chunk.count) store_lane(type, data, chunk.at + i * chunk.stride, lanes[i]);
  }
}
