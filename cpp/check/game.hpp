// A table game as the checker knows it. Nothing in this folder includes anything outside it.
// docs/internals/proofs.md states the rules, and src/fewest/check/plain.py is their plain form.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <utility>
#include <vector>

namespace checker {

using Index = std::uint32_t;
using Indices = std::span<const Index>;
using Value = std::int64_t;  // in whole units

constexpr Index kNone = ~Index{0};
constexpr Index kNoCap = kNone;  // as the guesses left
constexpr Value kInfinite = Value{1} << 61;

enum class Objective { worst, average, size, losses };
enum class Rule { any, consistent, hard };

inline void require(bool holds, const char* cause) {
  if (!holds) throw std::invalid_argument(cause);
}

inline Value add(Value a, Value b) { return std::min(a + b, kInfinite); }
inline Index one_fewer(Index left) { return left == kNoCap ? left : left - 1; }

struct Game {
  Objective objective;
  Rule rule;
  bool must_guess;
  std::vector<Value> weights, costs;       // all 1 where the objective does without them
  std::vector<Index> targets;              // by secret
  std::vector<Index> own_guesses;          // by secret: the guess that names it, or kNone
  std::vector<std::vector<Index>> traits;  // by guess, rising; under the hard rule

  Index secrets() const { return static_cast<Index>(weights.size()); }
  Index guesses() const { return static_cast<Index>(costs.size()); }

  // No strategy needs more guesses than there are secrets, so then no finite value is near
  // kInfinite. A sum that reaches it is truly infinite.
  void refuse_overflow() const {
    Value most = 0;
    for (const Value weight : weights) most = add(most, std::min(weight, kInfinite));
    for (const Value factor : {costs.empty() ? 1 : std::ranges::max(costs), Value{secrets()} + 1}) {
      if (most >= kInfinite / std::max<Value>(factor, 1)) throw std::overflow_error("too large");
      most *= std::max<Value>(factor, 1);
    }
  }

  Value weigh(Indices secrets) const {
    Value weight = 0;
    for (const Index secret : secrets) weight += weights[secret];
    return weight;
  }

  Value charge(Index guess, Value weight) const {
    if (objective == Objective::losses) return 0;
    return objective == Objective::average ? costs[guess] * weight : costs[guess];
  }

  Value combine(Value a, Value b) const {
    return objective == Objective::worst ? std::max(a, b) : add(a, b);
  }
};

}  // namespace checker
