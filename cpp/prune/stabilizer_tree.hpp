// The symmetries that fix a sequence of guesses, kept from one position to the next. All threads
// share one tree. A subgroup depends only on its sequence, so one that is forgotten comes back
// alike.
#pragma once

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
};

class Subgroup {
 public:
  Subgroup(Group of, Lineage made)
      : generators(std::move(of)), lineage(std::make_shared<Lineage>(std::move(made))) {}

  // The least point of this one's orbit. Calls `apply` on the number of each generator on the way.
  Index lower(Index point, auto&& apply) const {
    std::call_once(has_steps_, [&] { find_steps(); });
    for (; steps_[point] != kNone; point = generators[steps_[point]][point]) apply(steps_[point]);
    return point;
  }

  const Group generators;
  const std::shared_ptr<const Lineage> lineage;

 private:
  friend class StabilizerTree;

  // Searches backwards from the least point of each orbit.
  void find_steps() const {
    const auto points = static_cast<Index>(generators[0].size());
    Group inverses(generators.size(), Permutation(points));
    for (std::size_t i = 0; i < generators.size(); ++i)
      for (Index point = 0; point < points; ++point) inverses[i][generators[i][point]] = point;
    steps_.assign(points, kNone);
    std::vector<Index> orbit;
    for (Index least = 0; least < points; ++least) {
      if (steps_[least] != kNone) continue;
      orbit.assign(1, least);
      for (std::size_t next = 0; next < orbit.size(); ++next) {
        for (Index i = 0; i < inverses.size(); ++i) {
          const Index from = inverses[i][orbit[next]];
          if (from == least || steps_[from] != kNone) continue;
          steps_[from] = i;
          orbit.push_back(from);
        }
      }
    }
  }

  mutable std::once_flag has_steps_;
  mutable std::vector<Index> steps_;  // by point: the generator that leads towards the least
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
    Lineage lineage{parent->lineage, {}, Key{scramble(above.low), scramble(~above.high)}};
    lineage.key += Key::of(Key::kGuess, guess);
    Group generators = stabilizer(parent->generators, guess, &lineage.recipes);
    const auto child = std::make_shared<const Subgroup>(std::move(generators), std::move(lineage));
    const std::size_t arrays = child->generators.empty() ? 0 : child->generators.size() + 1;
    const std::lock_guard lock(mutex_);
    if (bytes_ > max_bytes_) forget();
    bytes_ += kOverhead + arrays * parent->generators[0].size() * sizeof(Index);
    return parent->children_.try_emplace(guess, child).first->second;
  }

  const SubgroupPtr root;

 private:
  static constexpr std::size_t kMinBytes = 8 << 20, kMaxBytes = 64 << 20;
  static constexpr std::size_t kOverhead = 400;  // bytes for each subgroup

  // All but the first level, which is small and the slowest to find.
  void forget() {
    for (const auto& [guess, child] : root->children_) child->children_.clear();
    if (root->children_.size() * root->generators[0].size() * sizeof(Index) > max_bytes_ / 8)
      root->children_.clear();
    bytes_ = 0;
  }

  std::mutex mutex_;
  std::size_t bytes_ = 0, max_bytes_;
};

}  // namespace fewest
