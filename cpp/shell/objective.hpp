// What is minimised. Every objective is the same recurrence: a position's value is the least, over
// its guesses, of the guess's charge plus its parts' values.
//
//   objective    charge                           parts     out of guesses
//   worst        the guess's cost                 largest   never
//   average      its cost times the weight        sum       never
//   size         1                                sum       never
//   losses       0                                sum       the position's weight
//   exceptions   1, unless the greedy rule's own  sum       never
#pragma once

#include "shell/types.hpp"

namespace fewest {

enum class Objective { worst, average, size, losses, exceptions };

// For the guess that a greedy rule makes, see search/greedy_rule.hpp.
constexpr Value charge_of(Objective objective, Value cost, Value weight, bool follows_rule) {
  switch (objective) {
    case Objective::worst:
      return cost;
    case Objective::average:
      return cost * weight;
    case Objective::size:
      return 1;
    case Objective::losses:
      return 0;
    case Objective::exceptions:
      return follows_rule ? 0 : 1;
  }
  return 0;
}

// At most what n secrets of a classic game cost, if a guess separates them all and each is then
// named. That takes two guesses.
constexpr Value value_if_separated(Objective objective, Value n, bool guess_can_win) {
  const Value named = guess_can_win ? n - 1 : n;
  switch (objective) {
    case Objective::worst:
      return 2;
    case Objective::average:
      return n + named;
    case Objective::size:
      return 1 + named;
    case Objective::losses:
      return 0;
    case Objective::exceptions:
      return 1;
  }
  return kNever;
}

}  // namespace fewest
