// What every kernel starts from. The runtime defines:
//   GROUP_SIZE     items in a work-group: a power of two from 1 up, all along dimension 0
//   CPU_DEVICE     1 if the compiler targets a CPU
//   SERIAL_DEVICE  1 if a group's items run one after another, as on a CPU
//   EXACT_DIVIDE   1 if the operator / rounds correctly
//   INLINE_PTX     1 if the compiler takes inline PTX; 2 or 3 if also that of Volta or Ampere
//   SUB_GROUPS     1 if the compiler has the functions of cl_intel_subgroups

// One rounding an operation, as in the reference.
#pragma OPENCL FP_CONTRACT OFF

#define KERNEL __kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))
#define INLINE static inline __attribute__((always_inline))

// For large functions. CPU compilers copy the code around barriers, and would take many seconds.
// Never with a __local pointer among the arguments: that crashes PoCL.
#if CPU_DEVICE
#define OUTLINED static __attribute__((noinline))
#else
#define OUTLINED INLINE
#endif

// The remainder changes nothing, but tells the compiler which loops run at most once.
#define ITEM ((uint)get_local_id(0) % GROUP_SIZE)

// Shares [0, count) among the items of a group. Such loops are short, and unrolling would only make
// more code to fetch.
#define FOR_EACH_IN_GROUP(i, count) \
  _Pragma("unroll 1") for (uint i = ITEM; i < (count); i += GROUP_SIZE)

// The number of a group's `turn`-th stretch of a list. Groups take many stretches of one entry in a
// row, or they would share every cache line.
INLINE uint stretch_for(uint turn, uint length) {
  const uint in_a_row = GROUP_SIZE == 1 && length == 1 ? 256 : 1;
  return (turn / in_a_row * get_num_groups(0) + get_group_id(0)) * in_a_row + turn % in_a_row;
}

// Shares [begin, end) among the groups of a launch, in stretches of `length`.
#define FOR_EACH_STRETCH(first, begin, end, length)                                            \
  for (uint turn = 0, first; (first = (begin) + stretch_for(turn, length) * (length)) < (end); \
       ++turn)

INLINE uint ceil_div(uint a, uint b) {
  return (a + b - 1) / b;
}

// As sub_sat, which NVIDIA computes in 64 bits.
INLINE uint excess(uint a, uint b) {
  return max(a, b) - b;
}

// Clears the highest bit that is set, and returns its position.
INLINE uint take_bit(uint* word) {
  const uint position = 31 - clz(*word);
  *word ^= 1u << position;
  return position;
}

INLINE uint take_lowest_bit(uint* word) {
  uint lowest = *word & -*word;
  *word ^= lowest;
  return take_bit(&lowest);
}

// Runs over the positions of the bits that are set in a word when the loop starts, highest first.
#define FOR_EACH_BIT(i, word) \
  for (uint i##_left = (word), i; i##_left != 0 && (i = take_bit(&i##_left), true);)

// The entries of a lower triangle with its diagonal.
#define TRIANGLE(side) ((side) * ((side) + 1) / 2)

// In a word for the 32 positions from `first` on, the bits of those before `position`.
INLINE uint bits_before(uint position, uint first) {
  return position >= first + 32 ? UINT_MAX : (1u << (position - first)) - 1;
}
