// Lower bounds from counting alone. If no guess makes more than b parts (a win is not a part), a
// strategy is a tree with at most b branches at a node, and such a tree has only so much room.
#pragma once

#include <functional>
#include <queue>
#include <vector>

#include "table/game.hpp"

namespace fewest {

class Counting {
 public:
  explicit Counting(const Game& game)
      : game_(game), cheapest_(game.costs.empty() ? 1 : std::ranges::min(game.costs)),
        target_weight_(game.secrets, kAbsent), by_branching_(game.replies + 1) {
    const auto unit = [](Value value) { return value == 1; };
    unit_costs_ = std::ranges::all_of(game.costs, unit);
    uniform_ = unit_costs_ && std::ranges::all_of(game.weights, unit);
    for (Index secret = 0; secret < game.secrets; ++secret)
      uniform_ &= game.confirm || game.targets[secret] == secret;
  }

  bool unit_costs() const { return unit_costs_; }
  // Whether a set's size is all that the bound needs to know.
  bool uniform() const { return uniform_; }

  // For a uniform game.
  Value floor(std::size_t size, unsigned branching, int left) {
    const Room room = room_for(size, branching);
    return room.depth > left ? kNever : game_.average ? room.total : room.depth;
  }

  // For any game. `secret` maps a row to its secret.
  Bounds bounds(Rows rows, const Index* secret, unsigned branching, int left) {
    if (rows.size() == 1 && game_.confirm) {
      const Index only = secret[rows[0]];
      return Bounds::exactly(left < 1 ? kNever : game_.costs[only] * game_.weights[only]);
    }
    if (uniform_) {
      const Value least = floor(rows.size(), branching, left);
      // Of two secrets that must be guessed, guess one and then the other.
      return {least, rows.size() <= (game_.confirm ? 2 : 1) ? least : kNever};
    }
    gather_weights(rows, secret);
    if (weights_.size() == 1) return Bounds::exactly(0);
    const Value depth = room_for(weights_.size(), branching).depth;
    if (depth > left) return Bounds::exactly(kNever);
    if (!game_.average) return {depth * cheapest_};
    return {(game_.confirm ? heaviest_first(branching) : huffman(branching)) * cheapest_};
  }

 private:
  struct Room {
    Value depth, total;  // the least depth, and the least sum of depths
  };
  static constexpr Value kAbsent = -1;

  Room room_for(std::size_t size, unsigned branching) {
    std::vector<Room>& known = by_branching_[branching];
    while (known.size() <= size) known.push_back(fill(known.size(), branching));
    return known[size];
  }

  // A secret that must be guessed takes a node of the tree; one that need only be known, a leaf.
  Room fill(Value size, Value branching) const {
    if (size <= 1) return game_.confirm ? Room{size, size} : Room{0, 0};
    if (branching < (game_.confirm ? 1 : 2)) return {kNever, kNever};
    if (branching == 1) return {size, size * (size + 1) / 2};
    Value depth = 0, total = 0, level = 1;
    if (game_.confirm) {
      for (; size > 0; size -= level, level *= branching) ++depth, total += size;
      return {depth, total};
    }
    for (depth = 1; level * branching < size; level *= branching) ++depth;
    const Value split = (size - level + branching - 2) / (branching - 1);
    return {depth, size * depth - (level - split)};
  }

  // A target may end on several leaves, but would cost no more with all its weight on the highest.
  void gather_weights(Rows rows, const Index* secret) {
    weights_.clear();
    for (const Index row : rows) {
      Value& weight = target_weight_[game_.targets[secret[row]]];
      weight = std::max<Value>(weight, 0) + game_.weights[secret[row]];
    }
    for (const Index row : rows) {
      const Value weight = std::exchange(target_weight_[game_.targets[secret[row]]], kAbsent);
      if (weight != kAbsent) weights_.push_back(weight);
    }
  }

  Value heaviest_first(unsigned branching) {
    std::ranges::sort(weights_, std::greater{});
    Value total = 0;
    for (std::size_t i = 0; i < weights_.size(); ++i)
      total += weights_[i] * room_for(i + 1, branching).depth;
    return total;
  }

  // Huffman's code is the cheapest tree of all, whatever guesses there are.
  Value huffman(unsigned branching) {
    while ((weights_.size() - 1) % (branching - 1)) weights_.push_back(0);
    std::ranges::sort(weights_);
    const std::size_t leaves = weights_.size();
    Value total = 0;
    // Merged weights come out in order, so the lightest is at the front of one of two queues.
    for (std::size_t leaf = 0, merged = leaves; leaves - leaf + weights_.size() - merged > 1;) {
      Value sum = 0;
      for (unsigned i = 0; i < branching; ++i) {
        const bool take_leaf =
            leaf < leaves && (merged == weights_.size() || weights_[leaf] <= weights_[merged]);
        sum += weights_[take_leaf ? leaf++ : merged++];
      }
      weights_.push_back(sum);
      total += sum;
    }
    return total;
  }

  const Game& game_;
  Value cheapest_;
  bool unit_costs_, uniform_;
  std::vector<Value> weights_, target_weight_;
  std::vector<std::vector<Room>> by_branching_;
};

}  // namespace fewest
