// Lower bounds from counting alone. If no guess makes more than b parts (a win is not a part), a
// strategy is a tree with at most b branches at a node, and such a tree has only so much room.
#pragma once

#include <array>
#include <functional>
#include <numeric>
#include <utility>
#include <vector>

#include "table/game.hpp"

namespace fewest {

// The most secrets of a classic set that any strategy finds with so many guesses. That holds for
// the set's subsets too. prune/part_counts.hpp says how scans lower these numbers.
class Rooms {
 public:
  static constexpr int kMostGuesses = 5;  // beyond these, the branching factor alone says

  void limit(int guesses, Value room) {
    most_[guesses - 2] = static_cast<Index>(std::min<Value>(most_[guesses - 2], room));
  }

  // The room for some guesses, given that for one fewer.
  Value find(int guesses, Value for_fewer, Value branching) const {
    const Value room = 1 + for_fewer * branching;
    return guesses < 2 || guesses > kMostGuesses ? room : std::min<Value>(room, most_[guesses - 2]);
  }

  // The rooms for 1, 2, 3... guesses, while they are less than `size`. The branching factor must be
  // 2 or more.
  void list_knees(std::size_t size, Value branching, std::vector<std::uint16_t>& knees) const {
    knees.clear();
    for (Value room = 1; std::cmp_less(room, size); room = find(knees.size() + 1, room, branching))
      knees.push_back(static_cast<std::uint16_t>(room));
  }

 private:
  std::array<Index, kMostGuesses - 1> most_{kNone, kNone, kNone, kNone};
};

class CountingBound {
 public:
  explicit CountingBound(const Game& game)
      : game_(game), min_cost_(game.costs.empty() ? 1 : std::ranges::min(game.costs)),
        has_unit_costs_(std::ranges::count(game.costs, 1) == std::ssize(game.costs)),
        uniform_(is_uniform(game)), target_weight_(game.secrets, kAbsent),
        best_trees_(game.replies + 1), last_seen_(game.secrets) {
    std::vector<Index> everyone(game.secrets);
    std::iota(everyone.begin(), everyone.end(), 0);
    all_targets_ = count_targets(everyone, everyone.data());
  }

  // Whether a set's size is all that the bound needs to know: weights and costs are 1, and no two
  // secrets share a target.
  bool uniform() const { return uniform_; }
  // Uniform, with a secret that must be guessed, as in Mastermind and Wordle.
  bool classic() const { return uniform_ && game_.confirm; }

  // Otherwise, whether the secret must be guessed and its weight matters. Then a set's bound is
  // that of a classic set, with each secret paying for its own rank among the weights.
  bool by_rank() const {
    return !uniform_ && game_.confirm &&
           (game_.minimises(Objective::average) || !game_.cap_is_strict());
  }

  Value min_cost() const { return min_cost_; }
  bool has_unit_costs() const { return has_unit_costs_; }
  bool shares_targets() const { return all_targets_ < game_.secrets; }

  // A lower bound on any set of this size, in a uniform game.
  Value lower_by_size(std::size_t size, unsigned branching, int guesses_left,
                      const Rooms& rooms = {}) {
    const auto n = static_cast<Value>(size);
    if (!game_.cap_is_strict()) return n - most_wins(n, branching, guesses_left, rooms);
    const Tree tree = game_.confirm ? fill_nodes(n, branching, rooms) : best_tree(size, branching);
    if (tree.depth > guesses_left) return kNever;
    if (game_.minimises(Objective::average)) return tree.total_depth;
    if (game_.minimises(Objective::worst)) return tree.depth;
    return game_.minimises(Objective::size) ? fewest_steps(n, branching) : 0;
  }

  // Bounds on a set of rows, in any game; exact where the set leaves nothing to choose.
  // The heaviest rows come first, and `secret` maps a row to its secret.
  Bounds bounds(Indices rows, const Index* secret, unsigned branching, int guesses_left,
                const Rooms& rooms = {}) {
    if (rows.size() == 1 && game_.confirm) {
      const Index only = secret[rows[0]];
      const Value weight = game_.weights[only];
      if (guesses_left < 1) return Bounds::exactly(game_.cap_is_strict() ? kNever : weight);
      return Bounds::exactly(
          charge_of(game_.objective, game_.costs[only], weight, /*follows_rule=*/true));
    }
    if (by_rank()) return bounds_by_rank(rows, secret, branching, guesses_left);
    if (!uniform_) return weighted_bounds(rows, secret, branching, guesses_left);
    const Value lower = lower_by_size(rows.size(), branching, guesses_left, rooms);
    // Of two secrets that must be guessed, guess one and then the other.
    const bool attained =
        rows.size() <= (game_.confirm ? 2 : 1) || losses_are_certain(guesses_left);
    return {lower, attained ? lower : kNever};
  }

 private:
  // The shallowest tree that has room for some number of secrets.
  struct Tree {
    Value depth;
    Value total_depth;  // summed over the secrets
  };
  static constexpr Value kAbsent = -1;

  static bool is_uniform(const Game& game) {
    const auto is_one = [](Value value) { return value == 1; };
    if (!std::ranges::all_of(game.costs, is_one)) return false;
    if (!std::ranges::all_of(game.weights, is_one)) return false;
    if (game.confirm) return true;
    for (Index secret = 0; secret < game.secrets; ++secret)
      if (game.targets[secret] != secret) return false;
    return true;
  }

  Tree best_tree(std::size_t size, unsigned branching) {
    std::vector<Tree>& by_size = best_trees_[branching];
    while (by_size.size() <= size) by_size.push_back(fill_leaves(std::ssize(by_size), branching));
    return by_size[size];
  }

  // A secret that must be guessed takes a node: one at depth 1, b at depth 2, b * b at depth 3...
  static Tree fill_nodes(Value size, Value branching, const Rooms& rooms = {}) {
    if (size <= 1) return {size, size};
    if (branching == 0) return {kNever, kNever};
    if (branching == 1) return {size, size * (size + 1) / 2};
    Tree tree{0, 0};
    for (Value room = 0; room < size; room = rooms.find(++tree.depth, room, branching))
      tree.total_depth += size - room;  // each of the others takes this guess
    return tree;
  }

  // A secret that need only be known takes a leaf, on the last level or the one above it.
  static Tree fill_leaves(Value size, Value branching) {
    if (size <= 1) return {0, 0};
    if (branching < 2) return {kNever, kNever};
    Value depth = 1;
    Value nodes_above = 1;  // on the level above the last
    while (nodes_above * branching < size) {
      nodes_above *= branching;
      ++depth;
    }
    // Each of those that branches makes room for b - 1 more secrets. The rest are leaves.
    const Value inner_nodes = (size - nodes_above + branching - 2) / (branching - 1);
    const Value shallow_leaves = nodes_above - inner_nodes;
    return {depth, size * depth - shallow_leaves};
  }

  // Each secret that must be guessed takes a step. Otherwise a step adds at most b - 1 leaves.
  Value fewest_steps(Value targets, Value branching) const {
    if (game_.confirm) return targets;
    return targets <= 1 ? 0 : (targets - 2) / (branching - 1) + 1;
  }

  // How many of the targets can be found with the guesses that are left.
  Value most_wins(Value targets, Value branching, int guesses_left, const Rooms& rooms = {}) const {
    const Value own_node = game_.confirm ? 1 : 0;
    Value room = 1 - own_node;
    for (int depth = 0; depth < guesses_left && room < targets; ++depth) {
      const Value grown = game_.confirm ? rooms.find(depth + 1, room, branching) : room * branching;
      if (grown <= room) break;
      room = grown;
    }
    if (room >= targets) return targets;
    return game_.confirm ? room : room - 1;  // the lost targets need a leaf too
  }

  // With no guess left all is lost. With one that must win, all but the heaviest secret is.
  bool losses_are_certain(int guesses_left) const {
    return !game_.cap_is_strict() && guesses_left <= (game_.confirm ? 1 : 0);
  }

  // The heavier a secret, the higher its node. Every guess is charged as if it were the cheapest.
  Bounds bounds_by_rank(Indices rows, const Index* secret, unsigned branching, int guesses_left) {
    const auto n = static_cast<Value>(rows.size());
    const auto weigh_from = [&](Value rank) {
      Value weight = 0;
      for (; rank < n; ++rank) weight += game_.weights[secret[rows[rank]]];
      return weight;
    };
    Value lower = 0;
    if (!game_.cap_is_strict()) lower = weigh_from(most_wins(n, branching, guesses_left));
    else if (fill_nodes(n, branching).depth > guesses_left) return Bounds::exactly(kNever);
    else
      for (Value room = 0; room < n; room = 1 + room * branching) lower += weigh_from(room);
    const bool attained = (n <= 2 && has_unit_costs_) || losses_are_certain(guesses_left);
    return {lower * min_cost_, attained ? lower : kNever};
  }

  // At best the heaviest targets are won.
  Bounds weighted_losses(unsigned branching, int guesses_left) {
    const Value wins = most_wins(std::ssize(weights_), branching, guesses_left);
    std::ranges::nth_element(weights_, weights_.begin() + wins, std::greater{});
    const Value lost = std::accumulate(weights_.begin() + wins, weights_.end(), Value{0});
    return {lost, losses_are_certain(guesses_left) ? lost : kNever};
  }

  // Charges every guess as if it were the cheapest.
  Bounds weighted_bounds(Indices rows, const Index* secret, unsigned branching, int guesses_left) {
    const bool uses_weights = game_.minimises(Objective::average) || !game_.cap_is_strict();
    if (uses_weights) gather_weights(rows, secret);
    const std::size_t targets = uses_weights ? weights_.size() : count_targets(rows, secret);
    if (targets == 1) return Bounds::exactly(0);
    if (!game_.cap_is_strict()) return weighted_losses(branching, guesses_left);
    const Value lower = lower_by_size(targets, branching, guesses_left);
    if (lower >= kNever) return Bounds::exactly(kNever);
    if (!game_.minimises(Objective::average)) return {.lower = lower * min_cost_};
    return {.lower = huffman_total(branching) * min_cost_};
  }

  // Where the game has few targets, the first few rows mostly show them all.
  std::size_t count_targets(Indices rows, const Index* secret) {
    const std::uint64_t this_call = ++calls_;
    std::size_t targets = 0;
    for (const Index row : rows) {
      targets += std::exchange(last_seen_[game_.targets[secret[row]]], this_call) != this_call;
      if (targets == all_targets_) break;
    }
    return targets;
  }

  // Leaves each target's weight in `weights_`. A target may end on several leaves, but would cost
  // no more with all its weight on the highest.
  void gather_weights(Indices rows, const Index* secret) {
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

  // The weighted depth of Huffman's code, the cheapest tree of all whatever guesses there are.
  Value huffman_total(unsigned branching) {
    while ((weights_.size() - 1) % (branching - 1) != 0) weights_.push_back(0);
    if (shares_targets()) std::ranges::sort(weights_);
    else std::ranges::reverse(weights_);
    // `weights_` holds two sorted queues: the leaves, then merged nodes, which are made in order.
    const std::size_t leaves = weights_.size();
    std::size_t next_leaf = 0;
    std::size_t next_merged = leaves;
    const auto take_lightest = [&] {
      const bool leaf_is_lightest =
          next_leaf < leaves &&
          (next_merged == weights_.size() || weights_[next_leaf] <= weights_[next_merged]);
      return leaf_is_lightest ? weights_[next_leaf++] : weights_[next_merged++];
    };
    Value total = 0;
    for (std::size_t trees = leaves; trees > 1; trees -= branching - 1) {
      Value merged = 0;
      for (unsigned i = 0; i < branching; ++i) merged += take_lightest();
      weights_.push_back(merged);
      total += merged;
    }
    return total;
  }

  const Game& game_;
  Value min_cost_;
  bool has_unit_costs_, uniform_;
  std::vector<Value> weights_;
  std::vector<Value> target_weight_;           // by target; all kAbsent between calls
  std::vector<std::vector<Tree>> best_trees_;  // by branching factor, then by size
  std::vector<std::uint64_t> last_seen_;       // by target: the call that met it
  std::uint64_t calls_ = 0;
  std::size_t all_targets_ = SIZE_MAX;
};

}  // namespace fewest
