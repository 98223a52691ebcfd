// The symmetries that fix a sequence of guesses, kept from one position to the next. All threads
// share one tree. Thousands of guesses are fixed by the same few subgroups, so each is made once.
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
  Key key;                      // of the guesses that they were made for, which decide them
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

  Index count_orbit(Index point) const {
    const Index least = find_least(point);
    return steps_[least].orbit_size;
  }

  bool fixes(Index point) const { return fixes_point(generators, point); }

  // After `find_least`, calls `apply` on the number of each generator on the way there.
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
    Index generator = 0;   // that leads towards it
    Index orbit_size = 0;  // at the least point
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
      steps_[least].orbit_size = static_cast<Index>(orbit.size());
    }
  }

  mutable std::once_flag has_steps_;
  mutable std::vector<Step> steps_;  // by point
  // By the size of the orbit of the guess that each was made for.
  mutable std::unordered_multimap<Index, std::shared_ptr<const Subgroup>> children_;
};

using SubgroupPtr = std::shared_ptr<const Subgroup>;

class StabilizerTree {
 public:
  StabilizerTree(const Group& of_game, std::size_t max_bytes)
      : root(std::make_shared<Subgroup>(of_game, Lineage{})),
        max_bytes_(std::clamp(max_bytes, kMinBytes, kMaxBytes)) {}

  // Those of the parent's symmetries that fix the guess too.
  SubgroupPtr fix(const SubgroupPtr& parent, Index guess) {
    if (parent->fixes(guess)) return parent;
    const Index orbit_size = parent->count_orbit(guess);
    std::unique_lock lock(mutex_);
    if (SubgroupPtr known = find_child(*parent, guess, orbit_size)) return known;
    lock.unlock();
    SubgroupPtr child = make_child(*parent, guess);
    lock.lock();
    if (SubgroupPtr known = find_child(*parent, guess, orbit_size)) return known;
    const std::size_t arrays = child->generators.empty() ? 0 : child->generators.size() + 3;
    bytes_ += kOverhead + arrays * parent->generators[0].size() * sizeof(Index);
    if (bytes_ > max_bytes_) root->children_.clear(), bytes_ = 0;
    return parent->children_.emplace(orbit_size, std::move(child))->second;
  }

  const SubgroupPtr root;

 private:
  static constexpr std::size_t kMinBytes = 8 << 20, kMaxBytes = 256 << 20;
  static constexpr std::size_t kOverhead = 400;  // bytes for each subgroup

  // Points whose orbits are equally large have equally large stabilizers. So if such a point's
  // stabilizer fixes the guess, it is the guess's too.
  static SubgroupPtr find_child(const Subgroup& parent, Index guess, Index orbit_size) {
    for (auto [each, end] = parent.children_.equal_range(orbit_size); each != end; ++each)
      if (each->second->fixes(guess)) return each->second;
    return nullptr;
  }

  static SubgroupPtr make_child(const Subgroup& parent, Index guess) {
    const Key above = parent.lineage->key;
    Lineage lineage{parent.lineage, {}, Key{scramble(above.low), scramble(~above.high)}};
    lineage.key += Key::of(Key::kGuess, guess);
    Group generators = stabilizer(parent.generators, guess, &lineage.recipes);
    return std::make_shared<const Subgroup>(std::move(generators), std::move(lineage));
  }

  std::mutex mutex_;
  std::size_t bytes_ = 0, max_bytes_;
};

}  // namespace fewest
