// All that the kernel knows of a game, apart from its table of replies.
#pragma once

#include <array>
#include <vector>

#include "prune/group.hpp"
#include "search/types.hpp"

namespace fewest {

enum class Rule { any, consistent, hard };

// Each pruning rule can be switched off, and the answer must not change. The arguments for their
// soundness stand where they are applied.
struct Pruning {
  bool scan = true;        // bound each guess by its number of parts, and their sizes
  bool symmetry = true;    // try one guess from each orbit
  bool candidates = true;  // settle a small set by looking at its candidates alone
  bool branching = true;   // hand a set's most parts down to its subsets
  bool stages = true;      // raise all of a guess's parts cheaply before searching any
  bool twins = true;       // drop guesses that split a set alike, or not at all
  bool knots = true;       // refute guesses by small hard subsets
  bool cache = true;
};

// Where secrets are guesses too (`confirm`, or the consistent rule), guess i names secret i.
struct Game {
  Index secrets = 0, guesses = 0;
  unsigned replies = 0;  // every cell of the table is below this
  bool average = false;  // the objective; otherwise the worst case
  bool confirm = true;   // the secret must be guessed, not only known
  Rule rule = Rule::any;
  std::vector<Value> weights;  // by secret
  std::vector<Value> costs;    // by guess
  std::vector<Index> targets;  // by secret; without `confirm`, the game ends when one is left
  // By guess, sorted. Under the hard rule, the traits that a guess shares with the secret are
  // required of every later guess.
  std::vector<std::vector<Index>> traits;
  Group symmetries;
  Pruning pruning;
  std::size_t most_cells_copied = 0;  // into one compact view

  bool names_secrets() const { return confirm || rule == Rule::consistent; }
};

// The traits that the hard rule requires after `guess`. The guess was legal and the secret fits, so
// both have all that was required before: the last guess alone decides.
template <class Visit>
void required_traits(const Game& game, Index guess, Index secret, Visit visit) {
  const std::vector<Index>& theirs = game.traits[secret];
  auto other = theirs.begin();
  for (const Index trait : game.traits[guess]) {
    while (other != theirs.end() && *other < trait) ++other;
    if (other != theirs.end() && *other == trait) visit(trait);
  }
}

}  // namespace fewest
