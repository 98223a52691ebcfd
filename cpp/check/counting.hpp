// The counting rule: a tree with at most so many branches at a node has only so much room.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <numeric>
#include <queue>

#include "game.hpp"

namespace checker {

class Counting {
 public:
  explicit Counting(const Game& game)
      : game_(game), cheapest_(game.costs.empty() ? 0 : std::ranges::min(game.costs)),
        by_target_(game.secrets(), -1) {
    std::vector<Index> targets = game.targets;
    std::ranges::sort(targets);
    const auto is_one = [](Value value) { return value == 1; };
    has_unit_costs = std::ranges::all_of(game.costs, is_one);
    only_size_matters = std::ranges::adjacent_find(targets) == targets.end() &&
                        std::ranges::all_of(game.weights, is_one) && has_unit_costs;
  }

  bool only_size_matters, has_unit_costs;

  // For the parts of one claim's guesses. `rooms` limits what 2, 3... guesses can find.
  void begin(Value branches, Index left, Indices rooms = {}) {
    branches_ = branches;
    left_ = left;
    rooms_.assign(rooms.begin(), rooms.end());
    of_claim_.clear(), finite_.clear();
    by_size_ = game_.must_guess ? &of_claim_ : &memo_[{branches, left}];
  }

  Value branches() const { return branches_; }

  Value floor_by_size(std::size_t size) {
    return size < by_size_->size() && (*by_size_)[size] >= 0 ? (*by_size_)[size] : find_floor(size);
  }

  // For a game where only sizes matter: what the parts of kLanes guesses come to, with a win taken
  // for a part. `for_each(visit)` shows their sizes, of which none is above `most`.
  std::array<Value, kLanes> combine_floors(std::size_t most, auto for_each) {
    std::array<Value, kLanes> combined{};
    std::array<Index, kLanes> largest{};
    while (finite_.size() <= most) finite_.push_back(floor_by_size(finite_.size()) % kInfinite);
    const Value* const floors = finite_.data();
    if (game_.objective == Objective::worst)
      for_each([&](std::size_t j, Index size) { largest[j] = std::max(largest[j], size); });
    else
      for_each([&](std::size_t j, Index size) {
        largest[j] = std::max(largest[j], size), combined[j] += floors[size];
      });
    for (std::size_t j = 0; j < kLanes; ++j)
      combined[j] = std::max(combined[j], floor_by_size(largest[j]));
    return combined;
  }

  Value floor(Indices part) {
    if (game_.must_guess && part.size() == 1 && left_ > 0)
      return game_.charge(game_.own_guesses[part[0]], game_.weights[part[0]]);
    for (const Index secret : part) {
      Value& weight = by_target_[game_.targets[secret]];
      weight = std::max<Value>(weight, 0) + game_.weights[secret];
    }
    weights_.clear();
    for (const Index secret : part)
      if (const Value weight = std::exchange(by_target_[game_.targets[secret]], -1); weight >= 0)
        weights_.push_back(weight);
    std::ranges::sort(weights_);
    return floor_by_weights(weights_);
  }

 private:
  [[gnu::noinline]] Value find_floor(std::size_t size) {
    if (size >= by_size_->size()) by_size_->resize(size + 1, -1);
    if (size == 0) return (*by_size_)[size] = 0;
    return (*by_size_)[size] = floor_from(size, std::identity{}, [&] {
             return find_huffman_total(std::vector<Value>(size, 1));
           });
  }

  // Each target's weight, in rising order.
  Value floor_by_weights(const std::vector<Value>& weights) const {
    const auto sum_lightest = [&](Value many) {
      return std::accumulate(weights.begin(), weights.begin() + many, Value{0});
    };
    return floor_from(weights.size(), sum_lightest, [&] { return find_huffman_total(weights); });
  }

  Value floor_from(Value count, auto sum_lightest, auto find_huffman) const {
    const Value own_node = game_.must_guess;
    Value depth = 0, room = 1 - own_node, total = 0;
    for (; room < count && depth < left_; ++depth) {
      Value next = own_node + room * branches_;
      if (depth > 0 && depth <= std::ssize(rooms_)) next = std::min<Value>(next, rooms_[depth - 1]);
      if (next <= room) break;
      total += sum_lightest(count - room);  // these pay for one more level
      room = next;
    }
    if (game_.objective == Objective::losses)  // lost targets need a leaf too
      return room >= count ? 0 : sum_lightest(count - room + 1 - own_node);
    if (room < count) return kInfinite;
    if (game_.objective == Objective::worst) return depth * cheapest_;
    if (game_.objective == Objective::average)
      return (game_.must_guess ? total : find_huffman()) * cheapest_;
    return game_.must_guess ? count : count == 1 ? 0 : (count - 2) / (branches_ - 1) + 1;
  }

  Value find_huffman_total(const std::vector<Value>& weights) const {
    std::priority_queue heap(weights.begin(), weights.end(), std::greater<Value>());
    Value total = 0;
    while (heap.size() > 1) {
      Value merged = 0;
      for (Value many = (std::ssize(heap) - 2) % (branches_ - 1) + 2; many > 0; --many) {
        merged += heap.top();
        heap.pop();
      }
      heap.push(merged);
      total += merged;
    }
    return total;
  }

  const Game& game_;
  Value cheapest_, branches_ = 0;
  Index left_ = 0;
  std::vector<Index> rooms_;
  std::vector<Value> by_target_, weights_;  // the first is all -1 between calls
  std::map<std::pair<Value, Index>, std::vector<Value>> memo_;
  std::vector<Value> of_claim_;
  std::vector<Value> finite_;              // by size: the floor, or 0 for one that is infinite
  std::vector<Value>* by_size_ = nullptr;  // -1 where it is not known yet
};

}  // namespace checker
