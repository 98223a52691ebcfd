// The rule of information: a strategy must buy the entropy of the targets, and no guess can make
// more than a limited profit on the bits that it tells.
#pragma once

#include <cmath>
#include <numeric>

#include "game.hpp"

namespace checker {

template <class Cell>
class Information {
 public:
  Information(const Game& game, const Table<Cell>& table)
      : game_(game), table_(table), tally_(std::max(table.replies, game.secrets())) {}

  // For one claim. A price of 0 stands for none.
  void begin(Indices secrets, double price) {
    price_ = price;
    if (price == 0) return;
    secrets_ = secrets;
    weight_ = game_.weigh(secrets);
    weigh_groups([&](Index secret) { return game_.targets[secret]; });
    whole_ = price * count_bits() - kRounding * weight_ * price * (game_.guesses() + 64);
    profits_.resize(game_.guesses());
    const auto take_profit = [&](Index guess) { whole_ -= profits_[guess] = limit_profit(guess); };
    if (game_.rule == Rule::consistent)
      for (const Index secret : secrets) take_profit(game_.own_guesses[secret]);
    else
      for (Index guess = 0; guess < game_.guesses(); ++guess) take_profit(guess);
  }

  bool refutes(Index guess, Value lower) {
    if (price_ == 0 || lower >= kInfinite) return false;
    weigh_parts(guess);
    const double bound = whole_ + profits_[guess] - price_ * count_bits() +
                         game_.charge(guess, weight_) * (1 - kRounding);
    return bound > 0 && static_cast<Value>(std::ceil(std::min<double>(bound, kInfinite))) >= lower;
  }

 private:
  static constexpr double kRounding = 1e-12;

  // Leaves the groups' weights in `groups_`, without those of no weight.
  void weigh_groups(auto group_of) {
    groups_.clear();
    for (const Index secret : secrets_) tally_[group_of(secret)] += game_.weights[secret];
    for (const Index secret : secrets_)
      if (const Value weight = std::exchange(tally_[group_of(secret)], 0))
        groups_.push_back(weight);
  }

  void weigh_parts(Index guess) {
    weigh_groups([&](Index secret) { return table_.row(secret)[guess]; });
  }

  double count_bits() const {
    double bits = 0;
    for (const double weight : groups_) bits += weight * std::log2(weight_ / weight);
    return bits;
  }

  double limit_profit(Index guess) {
    const auto cost = static_cast<double>(game_.costs[guess]);
    const double free_share = std::exp2(-cost / price_);
    if (free_share * table_.replies <= 1) return 0;  // every reply can have that share
    weigh_parts(guess);
    std::ranges::sort(groups_);
    Value light = weight_;
    double shares = 1, profit = 0;
    for (; !groups_.empty() && shares * groups_.back() >= free_share * light; groups_.pop_back())
      shares -= free_share, light -= groups_.back();
    if (light > 0 && shares <= 0) return HUGE_VAL;
    for (const double weight : groups_)
      profit += weight * std::max(price_ * std::log2(light / (shares * weight)) - cost, 0.0);
    return profit;
  }

  const Game& game_;
  const Table<Cell>& table_;
  std::vector<Value> tally_, groups_;  // the first is all zero between calls
  std::vector<double> profits_;        // by guess
  Indices secrets_;
  Value weight_ = 0;
  double price_ = 0, whole_ = 0;
};

}  // namespace checker
