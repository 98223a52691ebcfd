// Groups of symmetries, held as a few generators that permute the guesses. Any subgroup is sound to
// prune by, so nothing here needs to find the whole group.
#pragma once

#include <bit>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "shell/types.hpp"

namespace fewest {

using Permutation = std::vector<Index>;
using Product = std::vector<Index>;  // generators to apply, first to last
using Group = std::vector<Permutation>;

// Disjoint sets, for merging points into orbits.
class Orbits {
 public:
  explicit Orbits(std::size_t points) : parent_(points) {
    std::iota(parent_.begin(), parent_.end(), 0);
  }
  // The point that represents this one's orbit.
  Index find(Index point) {
    while (parent_[point] != point) {
      parent_[point] = parent_[parent_[point]];
      point = parent_[point];
    }
    return point;
  }
  void join(Index a, Index b) { parent_[find(a)] = find(b); }

 private:
  std::vector<Index> parent_;
};

inline bool fixes_point(const Group& group, Index point) {
  return std::ranges::all_of(group, [&](const Permutation& each) { return each[point] == point; });
}

inline Index image(const Group& group, const Product& product, Index point) {
  for (const Index generator : product) point = group[generator][point];
  return point;
}

// A generator's cycles are short, so going round one is cheaper than keeping its inverse.
inline Index preimage(const Group& group, const Product& product, Index point) {
  for (auto generator = product.rbegin(); generator != product.rend(); ++generator) {
    const Permutation& step = group[*generator];
    const Index end = point;
    while (step[point] != end) point = step[point];
  }
  return point;
}

// Finds symmetries that fix one point, from random Schreier generators: apply a random product of
// the group's generators, then undo a product that takes the point to the same place.

// How a new symmetry was made from a group's generators.
struct Recipe {
  Product apply, undo;
};

// The shortest products that lead from one point to each other in its orbit.
class SchreierTree {
 public:
  SchreierTree(const Group& group, Index root)
      : root_(root), edges_(group[0].size()), orbit_{root} {
    for (std::size_t i = 0; i < orbit_.size(); ++i) {
      const Index from = orbit_[i];
      for (Index generator = 0; generator < group.size(); ++generator) {
        const Index to = group[generator][from];
        if (to == root || edges_[to].from != kNone) continue;
        edges_[to] = {from, generator};
        orbit_.push_back(to);
      }
    }
  }

  std::size_t orbit_size() const { return orbit_.size(); }

  Product path_to(Index end) const {
    Product path;
    for (; end != root_; end = edges_[end].from) path.push_back(edges_[end].generator);
    std::ranges::reverse(path);
    return path;
  }

 private:
  struct Edge {
    Index from = kNone;
    Index generator = 0;
  };
  Index root_;
  std::vector<Edge> edges_;  // by the point that they lead to
  std::vector<Index> orbit_;
};

// Its random numbers are the same in every run, and so are the symmetries that it finds.
class StabilizerSampler {
 public:
  StabilizerSampler(const Group& group, Index point)
      : group_(group), point_(point), points_(static_cast<Index>(group[0].size())),
        tree_(group, point), large_(tree_.orbit_size() >= kLargeOrbit) {}

  // Draws symmetries until a run of them adds nothing. Call it once.
  Group sample(std::vector<Recipe>* recipes) {
    for (std::size_t fruitless = 0; fruitless < kMaxFruitless; ++fruitless) {
      const Recipe recipe = draw();
      if (!looks_useful(recipe)) continue;
      keep(recipe);
      if (recipes) recipes->push_back(recipe);
      fruitless = 0;
    }
    return std::move(found_);
  }

 private:
  static constexpr std::size_t kProbes = 12;
  static constexpr std::size_t kMaxFruitless = 12;
  static constexpr std::size_t kLargeOrbit = 48;
  static constexpr std::size_t kKeptIfLarge = 5;

  Index random_below(std::size_t end) { return static_cast<Index>(scramble(++draws_) % end); }

  Recipe draw() {
    const std::size_t min_length = std::bit_width(tree_.orbit_size()) * (large_ ? 4 : 2);
    Product apply(min_length + random_below(4));
    for (Index& generator : apply) generator = random_below(group_.size());
    Product undo = tree_.path_to(image(group_, apply, point_));
    return {std::move(apply), std::move(undo)};
  }

  // A symmetry is useful if it joins orbits, which a few probes tell before it is multiplied out.
  // In a large group a new one that joins none may still do so further down, so the first few
  // count.
  bool looks_useful(const Recipe& recipe) {
    const bool any_will_do = found_.size() < (large_ ? kKeptIfLarge : 1);
    bool moves = false;
    std::size_t unlike = 0;  // a bit for each of the first few that it differs from
    for (std::size_t probe = 0; probe < kProbes; ++probe) {
      const Index from = random_below(points_);
      const Index to = preimage(group_, recipe.undo, image(group_, recipe.apply, from));
      if (orbits_ && orbits_->find(from) != orbits_->find(to)) return true;
      moves |= from != to;
      for (std::size_t i = 0; any_will_do && i < found_.size(); ++i)
        unlike |= std::size_t{found_[i][from] != to} << i;
    }
    return any_will_do && moves && std::cmp_equal(std::popcount(unlike), found_.size());
  }

  void keep(const Recipe& recipe) {
    const Permutation undo = multiply(recipe.undo);
    Permutation undone(points_);
    for (Index point = 0; point < points_; ++point) undone[undo[point]] = point;
    if (!orbits_) orbits_.emplace(points_);
    Permutation& symmetry = found_.emplace_back(multiply(recipe.apply));
    for (Index point = 0; point < points_; ++point) {
      symmetry[point] = undone[symmetry[point]];
      orbits_->join(point, symmetry[point]);
    }
  }

  Permutation multiply(const Product& product) const {
    Permutation images(points_);
    std::iota(images.begin(), images.end(), 0);
    for (const Index generator : product) {
      const Index* const step = group_[generator].data();
#pragma GCC unroll 8
      for (Index& image : images) image = step[image];
    }
    return images;
  }

  const Group& group_;
  Index point_;
  Index points_;
  SchreierTree tree_;
  bool large_;
  std::uint64_t draws_ = 0;
  Group found_;
  std::optional<Orbits> orbits_;  // under `found_`, once that has a member
};

// Generators for some of the symmetries that fix `point`. If all do, they are the group's own, and
// `recipes` is left alone; otherwise it gets one recipe for each.
inline Group stabilizer(const Group& group, Index point, std::vector<Recipe>* recipes = nullptr) {
  if (fixes_point(group, point)) return group;
  return StabilizerSampler(group, point).sample(recipes);
}

}  // namespace fewest
