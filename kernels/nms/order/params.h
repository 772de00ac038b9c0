// NOLINTBEGIN(modernize-*,performance-enum-size)

// In a list BY_OWNER an entry is not a key, but its owner's index and then its own position among
// the candidates. Entries BY_VALUE are mere numbers.
enum { BY_SCORE, BY_CLASS, BY_OWNER, BY_VALUE };

// Lists of keys in the scratch, `per_image` to an image. Each is as long as a word of its first
// segment's state says, up to `limit`.
typedef struct {
  unsigned keys;
  unsigned stride;
  unsigned per_image;
  unsigned length_word;
  unsigned limit;
  int order;  // That they have, or are being given.
} KeyLists;
HAS_WORDS(KeyLists, 6);

// A pass of a sort, from the lists into `spare`. It joins every `fan` pieces.
typedef struct {
  KeyLists lists;
  unsigned spare;
  unsigned piece;
  unsigned fan;
  unsigned lane_bits;  // 2^this items share a key, unless the group is serial.
} JoinParams;
HAS_WORDS(JoinParams, 10);

// NOLINTEND(modernize-*,performance-enum-size)
