// Needs PIECE: the greatest length of the first pieces.
#include "nms/order/sort_parallel.cl"

#define KEYS (GROUP_SIZE < 32 ? GROUP_SIZE : 32)
#define KEY_LANES (GROUP_SIZE / KEYS)

// Compares each key with all of its piece, whose length is a multiple of 256.
KERNEL void sort_pieces(JOB_ARGUMENTS, KeyLists lists, uint spare, uint piece) {
  __local ulong majors[PIECE];
  __local uint minors[PIECE];
  __local uint counts[GROUP_SIZE];
  const Job job = JOB_FROM_ARGUMENTS;
  const SortPass pass = make_pass(&job, lists, spare);
  FETCH_EARLY(pass.from, (uint)get_group_id(0) * KEYS / piece * piece + 4 * ITEM % piece,
              lists.stride);
  FOR_EACH_STRETCH(begin, 0, pass.length, KEYS) {
    const uint first = begin - begin % piece;
    const uint size = min(pass.length - first, piece);
    const uint own = min(begin + ITEM % KEYS, pass.length - 1);
    const ulong key = own_key(&pass, begin, KEYS);
#pragma unroll 4
    for (uint i = ITEM; i < piece; i += GROUP_SIZE) {
      const uint3 place = i < size ? sort_place(&pass, pass.from[first + i]) : UINT_MAX;
      majors[i] = upsample(place.x, place.y);
      minors[i] = place.z;
    }
    sync_local();

    const ulong major = majors[own - first];
    const uint minor = minors[own - first];
    uint count = 0;
    for (uint start = ITEM / KEYS * 8; start < size; start += KEY_LANES * 8) {
#pragma unroll
      for (uint i = 0; i < 8; ++i) {
        count += majors[start + i] < major + (minors[start + i] < minor);
      }
    }
    place_key(&pass, counts, begin, KEYS, key, first, count);
  }
}

KERNEL void join_pieces(JOB_ARGUMENTS, JoinParams join) {
  __local uint counts[GROUP_SIZE];
  const Job job = JOB_FROM_ARGUMENTS;
  const SortPass pass = make_pass(&job, join.lists, join.spare);
  FOR_EACH_STRETCH(begin, 0, pass.length, keys_of(join)) {
    join_key(&pass, counts, begin, own_key(&pass, begin, keys_of(join)), join);
  }
}
