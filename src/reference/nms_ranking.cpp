#include "reference/nms_ranking.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

namespace cldet::reference {
namespace {

/// Rises as the score falls, and is equal for equal scores.
std::uint32_t key_of(float score) {
  std::uint32_t bits = 0;
  if (score != 0) std::memcpy(&bits, &score, sizeof bits);
  return bits >> 31 != 0 ? bits : bits ^ 0x7FFFFFFF;
}

/// A radix sort, because comparisons would take most of a run's time on the host.
Candidates by_falling_score(const Candidates& candidates) {
  struct Keyed {
    std::uint32_t key, position;
  };
  std::vector<Keyed> from(candidates.size());
  for (std::uint32_t i = 0; i < from.size(); ++i) from[i] = {key_of(candidates[i].score), i};
  std::vector<Keyed> to(from.size());
  for (int shift = 0; shift < 32; shift += 8) {
    std::array<std::uint32_t, 257> starts{};
    for (const Keyed& one : from) ++starts[(one.key >> shift & 255) + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    for (const Keyed& one : from) to[starts[one.key >> shift & 255]++] = one;
    std::swap(from, to);
  }
  Candidates sorted;
  sorted.reserve(from.size());
  for (const Keyed& one : from) sorted.push_back(candidates[one.position]);
  return sorted;
}

}  // namespace

void rank(const Task& task, Candidates& candidates) {
  const auto by_rank = [&](const auto& a, const auto& b) { return task.ranks_before(a, b); };
  if (std::is_sorted(candidates.begin(), candidates.end(), by_rank)) return;
  candidates = by_falling_score(candidates);
  for (auto first = candidates.begin(); first != candidates.end();) {
    const auto differs = [&](const Candidate& other) { return other.score != first->score; };
    const auto end = std::find_if(first + 1, candidates.end(), differs);
    if (!std::is_sorted(first, end, by_rank)) std::sort(first, end, by_rank);
    first = end;
  }
}

}  // namespace cldet::reference
