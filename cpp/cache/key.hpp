// A 128-bit name for a position: the sum of the keys of everything that its value depends on
// (Zobrist hashing). Checkpoints hold these keys, so a change to how they are made needs a
// migration.
#pragma once

#include "search/types.hpp"

namespace fewest {

struct Key {
  enum Kind : std::uint64_t { kSecret, kGuess, kTrait, kGuessesLeft, kBeamWidth };

  std::uint64_t low = 0;
  std::uint64_t high = 0;

  static constexpr Key of(Kind kind, std::uint64_t number) {
    const std::uint64_t seed = scramble(kind << 56 | number);
    return {scramble(seed), scramble(~seed)};
  }
  Key operator+(Key other) const { return {low + other.low, high + other.high}; }
  Key& operator+=(Key other) { return *this = *this + other; }
  bool operator==(const Key&) const = default;
};

}  // namespace fewest
