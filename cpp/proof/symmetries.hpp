// The symmetries that fix the guesses on the prover's path. They are found, and declared in the
// proof, only when a claim needs them.
#pragma once

#include <deque>

#include "proof/proof.hpp"

namespace fewest {

class ProofSymmetries {
 public:
  // The proof's first symmetries are the game's own.
  ProofSymmetries(const Group& of_game, Proof& proof) : proof_(proof) {
    Level& root = levels_.emplace_back();
    root.group = of_game;
    for (Index i = 0; i < of_game.size(); ++i) root.numbers.push_back(i);
  }

  void push_guess(Index guess) { levels_.emplace_back().guess = guess; }
  void pop_guess() { levels_.pop_back(); }

  // Generators that fix every guess on the path.
  const Group& group() { return group_at(levels_.size() - 1); }

  // Declares those generators, if that is still to do, and returns their numbers in the proof.
  Indices declare() { return declare_at(levels_.size() - 1); }

 private:
  struct Level {
    Index guess = kNone;
    std::optional<Group> group;
    std::vector<Recipe> recipes;  // in the generators above; none if the group is theirs
    std::vector<Index> numbers;
  };

  const Group& group_at(std::size_t depth) {
    Level& level = levels_[depth];
    if (!level.group) level.group = stabilizer(group_at(depth - 1), level.guess, &level.recipes);
    return *level.group;
  }

  const std::vector<Index>& declare_at(std::size_t depth) {
    Level& level = levels_[depth];
    if (level.numbers.size() == group_at(depth).size()) return level.numbers;
    const std::vector<Index>& above = declare_at(depth - 1);
    if (level.recipes.empty()) level.numbers = above;
    for (Recipe recipe : level.recipes) {
      for (Index& generator : recipe.apply) generator = above[generator];
      for (Index& generator : recipe.undo) generator = above[generator];
      level.numbers.push_back(proof_.add_symmetry(recipe));
    }
    return level.numbers;
  }

  Proof& proof_;
  std::deque<Level> levels_;
};

}  // namespace fewest
