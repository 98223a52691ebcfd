// Groups of symmetries, held as a few generators that permute the guesses. Any subgroup is sound to
// prune by, so nothing here needs to find the whole group.
#pragma once

#include <bit>
#include <numeric>
#include <optional>
#include <vector>

#include "search/types.hpp"

namespace fewest {

using Permutation = std::vector<Index>;
using Word = std::vector<Index>;  // generators to apply, first to last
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

inline Index image(const Group& group, const Word& word, Index point) {
  for (const Index generator : word) point = group[generator][point];
  return point;
}

// A generator's cycles are short, so going round one is cheaper than keeping its inverse.
inline Index preimage(const Group& group, const Word& word, Index point) {
  for (auto generator = word.rbegin(); generator != word.rend(); ++generator) {
    const Permutation& step = group[*generator];
    const Index end = point;
    while (step[point] != end) point = step[point];
  }
  return point;
}

// The shortest words that lead from one point to each other in its orbit.
class Paths {
 public:
  Paths(const Group& group, Index root) : root_(root), steps_(group[0].size()), orbit_{root} {
    for (std::size_t i = 0; i < orbit_.size(); ++i)
      for (Index generator = 0; generator < group.size(); ++generator) {
        const Index from = orbit_[i], to = group[generator][from];
        if (to == root || steps_[to].from != kNone) continue;
        steps_[to] = {from, generator};
        orbit_.push_back(to);
      }
  }

  std::size_t size() const { return orbit_.size(); }
  Word to(Index end) const {
    Word word;
    for (; end != root_; end = steps_[end].from) word.push_back(steps_[end].generator);
    std::ranges::reverse(word);
    return word;
  }

 private:
  struct Step {
    Index from = kNone, generator = 0;
  };
  Index root_;
  std::vector<Step> steps_;
  std::vector<Index> orbit_;
};

// How a new symmetry was made: apply `out`, then undo `back`.
struct Loop {
  Word out, back;
};

// Some symmetries that fix `point`: a random word, then the way back from where it took the point.
// One is kept if it joins orbits, which a few probes tell before it is multiplied out. In a large
// group one that joins none may still do so further down, so there the first few are all kept.
inline Group stabilizer(const Group& group, Index point, std::vector<Loop>* loops = nullptr) {
  constexpr std::size_t kProbes = 12, kMostFailures = 12, kLargeOrbit = 48, kKeptIfLarge = 5;
  const auto fixes = [&](const Permutation& generator) { return generator[point] == point; };
  if (std::ranges::all_of(group, fixes)) return group;

  const Paths paths(group, point);
  const auto points = static_cast<Index>(group[0].size());
  const bool large = paths.size() >= kLargeOrbit;
  std::uint64_t seed = 0;
  const auto random_below = [&](std::size_t end) {
    return static_cast<Index>(scramble(++seed) % end);
  };
  Group found;
  std::optional<Orbits> orbits;
  for (std::size_t failures = 0; failures < kMostFailures; ++failures) {
    Word out(2 * std::bit_width(paths.size()) * (large ? 2 : 1) + random_below(4));
    for (Index& generator : out) generator = random_below(group.size());
    const Word back = paths.to(image(group, out, point));
    bool wanted = false;
    for (std::size_t probe = 0; probe < kProbes && !wanted; ++probe) {
      const Index from = random_below(points), to = preimage(group, back, image(group, out, from));
      wanted = from != to && (found.size() < (large ? kKeptIfLarge : 1) ||
                              orbits->find(from) != orbits->find(to));
    }
    if (!wanted) continue;
    Permutation undo(points), &loop = found.emplace_back(points);
    if (!orbits) orbits.emplace(points);
    for (Index x = 0; x < points; ++x) undo[image(group, back, x)] = x;
    for (Index x = 0; x < points; ++x) orbits->join(x, loop[x] = undo[image(group, out, x)]);
    if (loops) loops->push_back({out, back});
    failures = 0;
  }
  return found;
}

}  // namespace fewest
