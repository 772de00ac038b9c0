// The order of rank: by score, class and box.
#include "nms/job.cl"

// Rises with the class id.
INLINE uint class_order_of(const Job* job, uint image, uint index) {
  return (uint)class_of(job, image, index) ^ 0x80000000u;
}

// Whether keys alone tell their rank. A class id does not fit a key, and is looked up.
INLINE bool keys_tell_rank(const Job* job) {
  return !CLASS_IDS || !USES(job, IDS_BREAK_TIES);
}

// Rises with the key's rank, by `is_less`.
INLINE uint3 rank_of(const Job* job, uint image, ulong key) {
  return (uint3)(high_word(key), keys_tell_rank(job) ? 0 : class_order_of(job, image, (uint)key),
                 (uint)key);
}

// Whether `a` has the better rank. One may also be 0 or NO_KEY.
INLINE bool ranks_before(const Job* job, uint image, ulong a, ulong b) {
  if (keys_tell_rank(job) || high_word(a) != high_word(b)) return a < b;
  return upsample(class_order_of(job, image, (uint)a), (uint)a) <
         upsample(class_order_of(job, image, (uint)b), (uint)b);
}
