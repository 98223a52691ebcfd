// The vocabulary that the whole kernel shares. docs/internals/kernel.md is the guide to the kernel.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace fewest {

using Value = std::int64_t;  // see shell/objective.hpp; costs and weights are scaled
using Index = std::uint32_t;
using Indices = std::span<const Index>;

constexpr Value kNever = Value{1} << 60;  // the value of a position that no strategy finishes
constexpr int kUnlimited = 1 << 30;       // guesses left when there is no cap
constexpr Index kNone = ~Index{0};

// Two facts about a position's value: it is at least `lower`, and some strategy costs `upper`.
struct Bounds {
  Value lower = 0;
  Value upper = kNever;

  static Bounds exactly(Value value) { return {value, value}; }
  bool exact() const { return lower >= upper; }

  void raise_lower(Value value) { lower = std::max(lower, value); }
  void reduce_upper(Value value) { upper = std::min(upper, value); }
  void tighten(Bounds other) {
    raise_lower(other.lower);
    reduce_upper(other.upper);
  }
};

// The SplitMix64 finaliser: a fixed bijection whose outputs pass for random.
constexpr std::uint64_t scramble(std::uint64_t x) {
  x += 0x9e3779b97f4a7c15;
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

// A 128-bit name for a position: the sum of the keys of everything that its value depends on
// (Zobrist hashing). Checkpoints hold these keys, so a change to how they are made needs a
// migration.
struct Key {
  enum Kind : std::uint64_t { kSecret, kGuess, kTrait, kGuessesLeft, kBeamWidth, kRoom };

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
