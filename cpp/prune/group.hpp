// Groups of symmetries, held as a few generators that permute the guesses. Any subgroup is sound to
// prune by, so nothing here needs to find the whole group.
#pragma once

#include <numeric>
#include <vector>

#include "search/types.hpp"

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

}  // namespace fewest
