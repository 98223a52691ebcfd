// The symmetries that fix a sequence of guesses, kept from one position to the next. All threads
// share one tree. A subgroup depends only on its sequence, so one that is forgotten comes back
// alike.
#pragma once

#include <array>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "prune/group.hpp"
#include "shell/types.hpp"

namespace fewest {

// How a subgroup's generators are made from the game's own, which is what a proof says of them.
struct Lineage {
  std::shared_ptr<const Lineage> parent;
  std::vector<Recipe> recipes;  // in the parent's generators
  Key key;                      // of the sequence of guesses
  std::size_t length = 0;
};

class Subgroup {
 public:
  Subgroup(Group of, Lineage made)
      : generators(std::move(of)), lineage(std::make_shared<Lineage>(std::move(made))) {}

  // The least point of this one's orbit.
  Index find_least(Index point) const {
    std::call_once(has_steps_, [&] { find_steps(); });
    return steps_[point].least;
  }

  // After that, calls `apply` on the number of each generator on the way there.
  void lower(Index point, auto&& apply) const {
    for (; steps_[point].least != point; point = generators[steps_[point].generator][point])
      apply(steps_[point].generator);
  }

  const Group generators;
  const std::shared_ptr<const Lineage> lineage;

 private:
  friend class StabilizerTree;

  struct Step {
    Index least = kNone;
    Index generator = 0;  // that leads towards it
  };

  // Searches backwards from the least point of each orbit.
  void find_steps() const {
    const auto points = static_cast<Index>(generators[0].size());
    Group inverses(generators.size(), Permutation(points));
    for (std::size_t i = 0; i < generators.size(); ++i)
      for (Index point = 0; point < points; ++point) inverses[i][generators[i][point]] = point;
    steps_.resize(points);
    std::vector<Index> orbit;
    for (Index least = 0; least < points; ++least) {
      if (steps_[least].least != kNone) continue;
      steps_[least].least = least;
      orbit.assign(1, least);
      for (std::size_t next = 0; next < orbit.size(); ++next) {
        for (Index i = 0; i < inverses.size(); ++i) {
          const Index from = inverses[i][orbit[next]];
          if (steps_[from].least != kNone) continue;
          steps_[from] = {least, i};
          orbit.push_back(from);
        }
      }
    }
  }

  mutable std::once_flag has_steps_;
  mutable std::vector<Step> steps_;                                              // by point
  mutable std::unordered_map<Index, std::shared_ptr<const Subgroup>> children_;  // by guess
};

using SubgroupPtr = std::shared_ptr<const Subgroup>;

class StabilizerTree {
 public:
  StabilizerTree(const Group& of_game, std::size_t max_bytes)
      : root(std::make_shared<Subgroup>(of_game, Lineage{})),
        max_bytes_(std::clamp(max_bytes, kMinBytes, kMaxBytes)) {}

  // Those of the parent's symmetries that fix the guess too.
  SubgroupPtr fix(const SubgroupPtr& parent, Index guess) {
    const auto fixes_guess = [&](const Permutation& each) { return each[guess] == guess; };
    if (std::ranges::all_of(parent->generators, fixes_guess)) return parent;
    {
      const std::lock_guard lock(mutex_);
      const auto known = parent->children_.find(guess);
      if (known != parent->children_.end()) return known->second;
    }
    const Key above = parent->lineage->key;
    Lineage lineage{parent->lineage,
                    {},
                    Key{scramble(above.low), scramble(~above.high)},
                    parent->lineage->length + 1};
    lineage.key += Key::of(Key::kGuess, guess);
    Group generators = stabilizer(parent->generators, guess, &lineage.recipes);
    const auto child = std::make_shared<const Subgroup>(std::move(generators), std::move(lineage));
    const std::size_t arrays = child->generators.empty() ? 0 : child->generators.size() + 2;
    const std::lock_guard lock(mutex_);
    const std::size_t level = std::min(child->lineage->length, kLevels) - 1;
    if (bytes_[level] > max_bytes_ / (level < 2 ? 1 : 4)) forget(level);
    bytes_[level] += kOverhead + arrays * parent->generators[0].size() * sizeof(Index);
    return parent->children_.try_emplace(guess, child).first->second;
  }

  const SubgroupPtr root;

 private:
  static constexpr std::size_t kMinBytes = 8 << 20, kMaxBytes = 256 << 20;
  static constexpr std::size_t kOverhead = 400;  // bytes for each subgroup

  // Sequences of one guess, of two, and longer ones. The short ones come up again and again.
  static constexpr std::size_t kLevels = 3;

  // That level and those below it.
  void forget(std::size_t level) {
    std::fill(bytes_.begin() + level, bytes_.end(), 0);
    forget_below(*root, level);
  }

  static void forget_below(const Subgroup& group, std::size_t level) {
    if (level == 0) group.children_.clear();
    for (const auto& [guess, child] : group.children_) forget_below(*child, level - 1);
  }

  std::mutex mutex_;
  std::array<std::size_t, kLevels> bytes_{};
  std::size_t max_bytes_;
};

}  // namespace fewest
