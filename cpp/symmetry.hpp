// Groups of symmetries, held as a few generators that permute the guesses. Any subgroup is sound to
// prune by, so nothing here needs to find the whole group.
#pragma once

#include <numeric>
#include <vector>

#include "types.hpp"

namespace fewest {

using Permutation = std::vector<Index>;
using Group = std::vector<Permutation>;

// Disjoint sets, for merging points into orbits.
class Orbits {
 public:
  explicit Orbits(std::size_t points) : parent_(points) {
    std::iota(parent_.begin(), parent_.end(), 0);
  }
  Index find(Index point) {
    while (parent_[point] != point) point = parent_[point] = parent_[parent_[point]];
    return point;
  }
  void join(Index a, Index b) { parent_[find(a)] = find(b); }

 private:
  std::vector<Index> parent_;
};

// Some symmetries that fix `point`. Walk its orbit, keeping a tree. An edge that is not in the tree
// closes a loop from the point back to itself, and by Schreier's lemma those loops generate all.
inline Group stabilizer(const Group& group, Index point) {
  constexpr std::size_t kMostGenerators = 6, kMostTries = 24;
  const auto fixes = [&](const Permutation& generator) { return generator[point] == point; };
  if (std::ranges::all_of(group, fixes)) return group;

  struct Edge {
    Index from = kNone, generator = 0;
  };
  const std::size_t points = group[0].size();
  std::vector<Edge> tree(points), loops;
  std::vector<Index> orbit{point};
  tree[point].from = point;
  for (std::size_t i = 0; i < orbit.size(); ++i)
    for (Index generator = 0; generator < group.size(); ++generator) {
      const Index to = group[generator][orbit[i]];
      if (tree[to].from == kNone) {
        tree[to] = {orbit[i], generator};
        orbit.push_back(to);
      } else {
        loops.push_back({orbit[i], generator});
      }
    }

  Permutation identity(points);
  std::iota(identity.begin(), identity.end(), 0);
  const auto along = [&](Edge edge) {  // the product of the generators from the point over `edge`
    Permutation product = identity, next(points);
    for (; edge.from != kNone; edge = edge.from == point ? Edge{} : tree[edge.from]) {
      const Permutation& generator = group[edge.generator];
      for (std::size_t x = 0; x < points; ++x) next[x] = product[generator[x]];
      product.swap(next);
    }
    return product;
  };

  Group found;
  for (std::size_t i = 0; i < std::min(loops.size(), kMostTries); ++i) {
    std::swap(loops[i], loops[i + scramble(i) % (loops.size() - i)]);
    const Index end = group[loops[i].generator][loops[i].from];
    const Permutation out = along(loops[i]), direct = end == point ? identity : along(tree[end]);
    Permutation back(points), loop(points);
    for (Index x = 0; x < points; ++x) back[direct[x]] = x;
    for (std::size_t x = 0; x < points; ++x) loop[x] = back[out[x]];
    if (loop != identity && std::ranges::find(found, loop) == found.end())
      found.push_back(std::move(loop));
    if (found.size() == kMostGenerators) break;
  }
  return found;
}

}  // namespace fewest
