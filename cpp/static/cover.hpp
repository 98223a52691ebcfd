// A static strategy as a set cover. A conflict is a pair of secrets that have different targets and
// are still in one part. A guess covers the conflicts to whose secrets it replies differently.
#pragma once

#include <functional>
#include <unordered_map>
#include <utility>

#include "search/types.hpp"

namespace fewest::fixed {

using Conflict = std::pair<Index, Index>;  // two rows, the lower first
using List = std::vector<Index>;           // guesses

struct Cover {
  const void* cells = nullptr;  // a row of `stride` replies for each secret
  bool wide = false;            // whether a cell has two bytes
  std::size_t stride = 0;
  unsigned replies = 0;        // every cell is below this
  std::vector<Index> parts;    // by secret: where it is before any guess
  std::vector<Index> targets;  // by secret
  std::vector<Value> costs;    // by guess
  std::size_t cap = 0;         // on the length of a list
  // How often the local search was left with each conflict. The exact search starts from these.
  std::unordered_map<std::uint64_t, Index> misses;

  static std::uint64_t key(Conflict conflict) {
    return std::uint64_t{conflict.first} << 32 | conflict.second;
  }

  Index reply(Index secret, Index guess) const {
    const std::size_t at = secret * stride + guess;
    return wide ? static_cast<const std::uint16_t*>(cells)[at]
                : static_cast<const std::uint8_t*>(cells)[at];
  }

  // Calls visit(guess, whether it covers the conflict) in a loop that the compiler can vectorise.
  template <class Visit>
  void compare(Conflict conflict, Visit visit) const {
    const auto scan = [&](const auto* table) {
      const auto *a = table + conflict.first * stride, *b = table + conflict.second * stride;
      for (std::size_t guess = 0, end = costs.size(); guess < end; ++guess)
        visit(guess, a[guess] != b[guess]);
    };
    if (wide) scan(static_cast<const std::uint16_t*>(cells));
    else scan(static_cast<const std::uint8_t*>(cells));
  }
};

// Counts work, in units of roughly a nanosecond. The searches take turns by it and not by the
// clock, so that every run is alike.
struct Meter {
  static constexpr std::uint64_t kTurn = 1 << 22;
  std::uint64_t work = 0, due = kTurn;
  std::function<void()> on_turn;  // it may throw

  void add(std::uint64_t amount) {
    for (work += amount; work >= due; due += kTurn) on_turn();
  }
};

struct Random {
  std::uint64_t draws = 0;
  Index below(std::size_t end) { return static_cast<Index>((scramble(++draws) >> 32) * end >> 32); }
};

}  // namespace fewest::fixed
