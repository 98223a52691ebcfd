// The layout in which checkpoints and other machines get what an engine has learnt: cache records
// (record.hpp), and then, if there are nogoods, a separator and those (prune/nogood_pool.hpp).
#pragma once

#include <array>

#include "cache/record.hpp"
#include "prune/nogood_pool.hpp"

namespace fewest {

// It has the length of a record, but cannot be one: its lower bound would be negative.
constexpr std::array<std::uint64_t, PackedRecord::kWords> kSeparator{~0ull, ~0ull, ~0ull, ~0ull};

// Ends a dump with up to `limit` nogoods, leaving out the pool's `skipped` oldest.
inline void append_nogoods(const NogoodPool& pool, std::size_t skipped, std::size_t limit,
                           Words& words) {
  if (skipped == pool.size()) return;
  words.insert(words.end(), kSeparator.begin(), kSeparator.end());
  pool.write(skipped, limit, words);
}

struct DumpSections {
  WordSpan records, nogoods;
};

inline DumpSections split_dump(WordSpan words) {
  constexpr std::size_t kStep = PackedRecord::kWords;
  for (std::size_t start = 0; start + kStep <= words.size(); start += kStep) {
    if (std::ranges::equal(words.subspan(start, kStep), kSeparator))
      return {words.first(start), words.subspan(start + kStep)};
  }
  return {words, {}};
}

}  // namespace fewest
