// The `symmetry` rule: tries one guess from each orbit.
//
// A symmetry that fixes every guess so far maps the position to itself, and so maps each guess to
// one that is exactly as good. In Mastermind, for example, colours that no guess has used yet can
// be exchanged.
#pragma once

#include "prune/stabilizer_tree.hpp"
#include "search/position.hpp"

namespace fewest {

// Whether the column that stands in for `guess` is exactly as good. An equivalent guess may be
// better than the one that it replaced: cheaper, or able to win.
template <class Cell>
bool stands_in_exactly(const Game& game, const Position<Cell>& at, Index column, Index guess) {
  const Index stand_in = at.view->guess[column];
  if (stand_in == guess) return true;
  return game.costs[stand_in] == game.costs[guess] && !(game.confirm && at.is_candidate(column));
}

// Joins the columns of moves that are equally good. `symmetries` must fix the guesses so far.
template <class Cell>
Orbits orbits_of_moves(const Game& game, const Position<Cell>& at, const Moves& moves,
                       const Group& symmetries) {
  const View<Cell>& view = *at.view;
  Orbits orbits(view.width());
  for (const Permutation& symmetry : symmetries) {
    for (const Move& move : moves) {
      const Index image = symmetry[view.guess[move.column]];
      const Index column = view.column_of(image);
      if (column != kNone && stands_in_exactly(game, at, column, image))
        orbits.join(move.column, column);
    }
  }
  return orbits;
}

// Keeps the first move of each orbit, and returns how many it dropped.
template <class Cell>
std::size_t drop_symmetric_moves(const Game& game, const Position<Cell>& at, Moves& moves,
                                 const Group& symmetries) {
  if (symmetries.empty()) return 0;
  Orbits orbits = orbits_of_moves(game, at, moves, symmetries);
  std::vector<bool> seen(at.view->width());
  std::size_t kept = 0;
  for (const Move& move : moves) {
    const Index orbit = orbits.find(move.column);
    if (seen[orbit]) continue;
    seen[orbit] = true;
    moves[kept++] = move;
  }
  const std::size_t dropped = moves.size() - kept;
  moves.resize(kept);
  return dropped;
}

// The `images` rule: a position shares its record with its images under the game's symmetries.
//
// A symmetry maps each strategy for a set to one that is just as good for the set's image. So any
// image may stand for the set, and the key is always that of a real image. The task is only to pick
// the same image for two sets that have one in common. In Mastermind, 1122 and then 1344 leaves an
// image of what 1123 and then 3344 leaves: exchange the guesses, and rename. So the rule picks the
// symmetry that takes the guesses so far, in whichever order suits, to the least sequence.
//
// A normalizer holds the symmetries that do so. There are several if orders tie.
class Normalizer {
 public:
  static constexpr std::size_t kMaxGuesses = 5;    // whose orders may all tie
  using Step = std::pair<const Subgroup*, Index>;  // one of its generators

  void find(StabilizerTree& tree, Indices guesses) {
    count_ = guesses.size();
    branches_.resize(1);
    std::ranges::copy(guesses, branches_[0].begin());
    used_.assign(1, tree.root);
    for (placed_ = 0; !used_.back()->generators.empty();) {
      const Index least = lower_one_more(*used_.back());
      if (++placed_ == count_) return;
      used_.push_back(tree.fix(used_.back(), least));
    }
  }

  // The least key of the secrets' images. Secret i must be guess i.
  Key find_key(Indices secrets, const std::vector<Key>& key_of_secret) {
    Key least{~std::uint64_t{0}, ~std::uint64_t{0}};
    for (const Branch& branch : branches_) {
      images_.assign(secrets.begin(), secrets.end());
      for_each_step(branch, [&](Step step) { move(step, images_); });
      Key key;
      for (const Index image : images_) key += key_of_secret[image];
      if (key.low > least.low) continue;
      least = key;
      least_branch_ = &branch - branches_.data();
    }
    return least;
  }

  // The symmetry that gave the last key.
  void for_each_step_to_least(auto visit) const { for_each_step(branches_[least_branch_], visit); }

 private:
  // One order of the guesses. Those that are placed are as they were just before each was lowered,
  // and the others are their images under the symmetry so far.
  using Branch = std::array<Index, kMaxGuesses>;

  static void move(Step step, std::span<Index> points) {
    const Index* const symmetry = step.first->generators[step.second].data();
#pragma GCC unroll 4
    for (Index& point : points) point = symmetry[point];
  }

  void for_each_step(const Branch& branch, auto visit) const {
    for (std::size_t i = 0; i < placed_; ++i)
      used_[i]->lower(branch[i], [&](Index generator) { visit(Step{used_[i].get(), generator}); });
  }

  // Takes to the next place whichever guesses can become least, and returns what they become.
  Index lower_one_more(const Subgroup& group) {
    Index least = kNone;
    for (const Branch& branch : branches_)
      for (std::size_t i = placed_; i < count_; ++i)
        least = std::min(least, group.find_least(branch[i]));
    longer_.clear();
    for (const Branch& branch : branches_) {
      for (std::size_t i = placed_; i < count_; ++i) {
        if (group.find_least(branch[i]) != least) continue;
        Branch& next = longer_.emplace_back(branch);
        std::rotate(&next[placed_], &next[i], &next[i] + 1);
        const std::span<Index> others(next.data() + placed_ + 1, next.data() + count_);
        if (!others.empty())
          group.lower(branch[i], [&](Index generator) { move({&group, generator}, others); });
      }
    }
    branches_.swap(longer_);
    return least;
  }

  std::size_t count_ = 0, placed_ = 0;  // guesses
  std::vector<Branch> branches_, longer_;
  std::vector<SubgroupPtr> used_;  // by place
  std::vector<Index> images_;
  std::size_t least_branch_ = 0;
};

}  // namespace fewest
