// All that the kernel knows of a game, apart from its table of replies.
#pragma once

#include <vector>

#include "prune/group.hpp"
#include "prune/rules.hpp"
#include "shell/objective.hpp"

namespace fewest {

// Which guesses are legal: all, the candidates, or those with the traits revealed so far.
enum class Rule { any, consistent, hard };

// A rule that rates a guess by the sizes of its parts.
struct GreedyRule {
  std::vector<double> scores;      // of a part, by its size
  bool takes_largest = false;      // score, instead of their sum
  double rounding = 0;             // relative: ratings that differ by less are equal
  std::vector<Index> places;       // by guess: where it comes in the game's own order
  std::vector<Index> own_guesses;  // by secret: the guess that names it, or kNone
};

// Where secrets are guesses too (`confirm`, or the consistent rule), guess i names secret i.
struct Game {
  Index secrets = 0;
  Index guesses = 0;
  unsigned replies = 0;  // every cell of the table is below this
  Objective objective = Objective::worst;
  bool confirm = true;  // the secret must be guessed, not only known
  Rule rule = Rule::any;
  std::vector<Value> weights;  // by secret; like costs, all 1 if the objective ignores them
  std::vector<Value> costs;    // by guess
  std::vector<Index> targets;  // by secret; without `confirm`, play ends at one target left
  // By guess, sorted. Under the hard rule, the traits that a guess shares with the secret are
  // required of every later guess.
  std::vector<std::vector<Index>> traits;
  Group symmetries;
  GreedyRule greedy;  // whose exceptions are counted, if that is the objective
  Pruning pruning;

  bool minimises(Objective what) const { return objective == what; }
  // Whether the values of a guess's parts add up. Otherwise only the largest counts.
  bool additive() const { return objective != Objective::worst; }
  Value combine(Value a, Value b) const {
    return additive() ? std::min(a + b, kNever) : std::max(a, b);
  }
  // Whether a strategy must finish within the cap. Otherwise it only loses what it does not.
  bool cap_is_strict() const { return objective != Objective::losses; }
};

// Visits, in order, the traits that the hard rule requires after `guess`. The guess was legal and
// the secret fits, so both have all that was required before: the last guess alone decides.
template <class Visit>
void for_each_required_trait(const Game& game, Index guess, Index secret, Visit visit) {
  const std::vector<Index>& of_secret = game.traits[secret];
  auto next = of_secret.begin();
  for (const Index trait : game.traits[guess]) {
    while (next != of_secret.end() && *next < trait) ++next;
    if (next != of_secret.end() && *next == trait) visit(trait);
  }
}

}  // namespace fewest
