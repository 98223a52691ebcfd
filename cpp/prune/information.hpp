// The `information` rule, for the average where a target need only be known.
//
// A strategy must learn the entropy of the targets. Put any price on a bit. Then the strategy costs
// at least the price of that entropy, less the profits that its guesses make on the bits that they
// tell. No secret meets a guess twice, so one guess's profit, wherever in the tree it is made, is
// limited by the weights of its parts here. A test that few secrets fail can tell little, however
// cheap it is. docs/internals/proofs.md has the argument, and the limit.
//
// The bound is concave in the price, so the best of a fixed scale of prices is found by climbing.
#pragma once

#include <cmath>

#include "prune/counting.hpp"
#include "prune/rules.hpp"
#include "search/position.hpp"

namespace fewest {

// The weights of every guess's parts, at one set.
template <class Cell>
class PartWeights {
 public:
  explicit PartWeights(const Game& game) : game_(game), by_target_(game.secrets) {}

  void weigh(const View<Cell>& view, Indices rows) {
    const std::size_t width = view.width(), replies = game_.replies;
    weights_.assign(width * replies, 0);
    total = 0;
    for (const Index row : rows) {
      const Cell* __restrict cells = view.cells + row * view.stride;
      double* __restrict parts = weights_.data();
      const auto weight = static_cast<double>(view.weight[row]);
      for (std::size_t column = 0; column < width; ++column)
        parts[column * replies + cells[column]] += weight;
      total += weight;
    }
  }

  std::span<const double> of(Index column) const {
    return {weights_.data() + std::size_t{column} * game_.replies, game_.replies};
  }

  // Bits are all times the weight, as costs are.
  double count_bits(Index column) const {
    double bits = 0;
    for (const double part : of(column))
      if (part > 0 && part < total) bits += part * std::log2(total / part);
    return bits;
  }

  double count_bits_of_targets(const View<Cell>& view, Indices rows) {
    double whole = 0, bits = 0;
    for (const Index row : rows) {
      by_target_[game_.targets[view.secret[row]]] += view.weight[row];
      whole += view.weight[row];
    }
    for (const Index row : rows) {
      const double weight = std::exchange(by_target_[game_.targets[view.secret[row]]], 0);
      if (weight > 0) bits += weight * std::log2(whole / weight);
    }
    return bits;
  }

  double total = 0;

 private:
  const Game& game_;
  std::vector<double> weights_;    // by column, then reply
  std::vector<double> by_target_;  // all zero between calls
};

// Every position passed in must have a view that holds only legal guesses.
template <class Cell>
class InformationBound {
 public:
  using Position = fewest::Position<Cell>;

  InformationBound(const Game& game, const CountingBound& counting, Counters& counters)
      : parts(game), game_(game), counters_(counters),
        enabled_(game.pruning.information && !game.confirm && !counting.uniform() &&
                 game.minimises(Objective::average) &&
                 std::size_t{game.guesses} * game.replies <= kMaxParts) {
    for (const Value cost : game.costs)
      if (cost > 0) unit_ = std::min(unit_, static_cast<double>(cost));
  }

  PartWeights<Cell> parts;  // as of the last `tighten`

  bool enabled() const { return enabled_; }
  double price() const { return price_; }  // of the last `tighten`

  void tighten(Position& at) {
    const View<Cell>& view = *at.view;
    parts.weigh(view, at.rows);
    needed_ = parts.count_bits_of_targets(view, at.rows);
    list_useful(view);
    int& step = at.bit_price;
    bound_ = bound_at(step);
    for (const int direction : {-1, 1}) {
      const int start = step;
      for (double next;
           is_on_scale(step + direction) && (next = bound_at(step + direction)) > bound_;)
        step += direction, bound_ = next;
      if (step != start) break;
    }
    price_ = get_scale(step).price;
    margin_ = kRounding * parts.total * price_ * (game_.guesses + 64);
    const Value lower = round_up(bound_);
    if (lower > at.bounds.lower) counters_.add(Event::information_bound);
    at.bounds.raise_lower(lower);
  }

  // After `tighten`: a lower bound on one guess, whose profit is then known exactly. It may stop at
  // the budget.
  Value bound_guess(const Position& at, Index column, Value budget) {
    const Index guess = at.view->guess[column];
    const double charge = static_cast<double>(game_.costs[guess]) * parts.total * (1 - kRounding);
    const double unspent = bound_ + charge;
    const Value rough = round_up(unspent - price_ * parts.total * most_bits_);
    if (rough >= budget) return rough;
    Useful useful = describe(guess, column);
    const double profit = limit_profit(useful, get_scale(at.bit_price));
    return round_up(unspent + profit - price_ * parts.count_bits(column));
  }

 private:
  static constexpr std::size_t kMaxParts = 1 << 24;
  static constexpr int kStepsPerDoubling = 4, kMaxStep = 60 * kStepsPerDoubling;
  static constexpr double kRounding = 1e-11;  // ten times what the checkers allow for

  // One price of a bit, and what follows from it for each guess.
  struct Scale {
    double price;
    struct Terms {
      double free_share;  // a reply that is this likely tells just what the guess costs
      double profit;      // for each unit of weight, of one other reply that has the rest
    };
    std::vector<Terms> by_guess;
  };

  struct Useful {
    Index guess, column;
    double light;      // the lighter part's weight; or -1 if there are more than two parts
    double bits = -1;  // until they are needed
  };

  static bool is_on_scale(int step) { return 0 <= step && step <= kMaxStep; }

  const Scale& get_scale(int step) {
    Scale& scale = scales_[step];
    if (!scale.by_guess.empty()) return scale;
    scale.price = unit_ * std::exp2(static_cast<double>(step) / kStepsPerDoubling - 1);
    for (const Value cost : game_.costs) {
      const double share = std::exp2(-static_cast<double>(cost) / scale.price);
      const double profit =
          share > 0.5 && share < 1 ? -scale.price * std::log2(1 - share) - cost : 0;
      scale.by_guess.push_back({share, profit});
    }
    return scale;
  }

  Useful describe(Index guess, Index column) const {
    const std::span<const double> weights = parts.of(column);
    if (weights.size() == 2) return {guess, column, std::min(weights[0], weights[1])};
    double light = parts.total;
    unsigned count = 0;
    for (const double part : weights)
      if (part > 0) ++count, light = std::min(light, part);
    return {guess, column, count > 2 ? -1 : count == 2 ? light : 0};
  }

  void list_useful(const View<Cell>& view) {
    useful_.resize(view.width());
    std::size_t count = 0;
    for (Index column = 0; column < view.width(); ++column) {
      useful_[count] = describe(view.guess[column], column);
      count += useful_[count].light != 0;
    }
    useful_.resize(count);
  }

  double bound_at(int step) {
    const Scale& scale = get_scale(step);
    double bound = scale.price * needed_;
    for (Useful& each : useful_) bound -= limit_profit(each, scale);
    return bound;
  }

  double limit_profit(Useful& useful, const Scale& scale) {
    const auto [share, profit] = scale.by_guess[useful.guess];
    if (useful.light < 0) return limit_profit_of_many(useful, share, scale.price);
    if (parts.total - useful.light >= share * parts.total) return useful.light * profit;
    if (useful.bits < 0) useful.bits = parts.count_bits(useful.column);
    return scale.price * useful.bits - static_cast<double>(game_.costs[useful.guess]) * parts.total;
  }

  // The heavy parts take the share at which they make no profit, and the others divide the rest.
  double limit_profit_of_many(const Useful& useful, double free_share, double price) {
    if (free_share * game_.replies <= 1) return 0;
    sorted_.clear();
    for (const double part : parts.of(useful.column))
      if (part > 0) sorted_.push_back(part);
    std::ranges::sort(sorted_);
    double shares = 1, weight = parts.total, profit = 0;
    while (!sorted_.empty() && shares * sorted_.back() >= free_share * weight) {
      sorted_.pop_back();
      shares -= free_share, weight = std::accumulate(sorted_.begin(), sorted_.end(), 0.0);
    }
    const auto cost = static_cast<double>(game_.costs[useful.guess]);
    for (const double part : sorted_)
      profit += part * std::max(price * std::log2(weight / (shares * part)) - cost, 0.0);
    return profit;
  }

  Value round_up(double bound) const {
    bound -= margin_;
    return bound > 0 ? static_cast<Value>(std::ceil(std::min<double>(bound, kNever / 2))) : 0;
  }

  const Game& game_;
  Counters& counters_;
  const bool enabled_;
  const double most_bits_ = std::log2(std::max(game_.replies, 2u));
  double unit_ = kNever;  // the least cost above 0
  std::vector<Scale> scales_ = std::vector<Scale>(kMaxStep + 1);

  // Of the position at hand.
  std::vector<Useful> useful_;
  std::vector<double> sorted_;
  double needed_ = 0, bound_ = 0, price_ = 0, margin_ = 0;
};

}  // namespace fewest
