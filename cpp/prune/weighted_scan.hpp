// The `scan` rule where a secret must be guessed, and weights or costs differ.
//
// Counting gives a part's heaviest secret the second guess, the next b the third, and so on. So a
// guess's bound is what it would cost if it separated everything, plus its excess: the weight that
// its parts hold beyond each level's room. A vector scan bounds the excess of many guesses, with
// the weights rounded down to 16 bits, and the few that pass are scored exactly.
#pragma once

#include <bit>
#include <cmath>

#include "prune/counting.hpp"
#include "prune/rules.hpp"
#include "search/position.hpp"
#include "shell/shell.hpp"

namespace fewest {

// Every position passed in must have a view that holds only legal guesses.
template <class Cell>
class WeightedScan {
 public:
  using Position = fewest::Position<Cell>;

  WeightedScan(const Game& game, const Worker& worker, Scanner<Cell> scanner,
               CountingBound& counting, Counters& counters)
      : game_(game), worker_(worker), scanner_(scanner), counting_(counting), counters_(counters),
        tally_(game.replies), replies_(game.secrets), effort_(game.secrets + 1),
        wins_(game.guesses + kBlock, kNoWin), block_wins_(game.guesses / kBlock + 1, kNoWin) {
    // What the k-th secret adds to the estimate of a classic part: see search/size_scorer.hpp.
    const auto estimate = [](double size) {
      return size ? size * std::log2(size) + 2 * size - 1 : 0;
    };
    for (std::size_t rank = 1; rank < effort_.size(); ++rank)
      effort_[rank] = estimate(rank) - estimate(rank - 1);
  }

  // Tightens a position's bounds to the least of its guesses'.
  void look_ahead(Position& at) {
    Value least = at.bounds.upper;
    visit_moves</*kOrders=*/false>(at, least, [&](const Move& move, std::size_t largest_part) {
      least = move.lower;
      if (largest_part <= 2 && counting_.has_unit_costs()) at.bounds.reduce_upper(least);
      return least <= at.bounds.lower;
    });
    if (least > at.bounds.lower) counters_.add(Event::scan_weights_bound);
    at.bounds.raise_lower(least);
  }

  // As MoveGenerator::generate. A beam makes do with `enough` of the guesses near the best bound.
  Value generate(const Position& at, Value budget, std::size_t enough, Moves& moves) {
    const Value nearness = enough ? at.weight() / std::ssize(at.rows) + 1 : kNever;
    Value limit = budget;
    const Value others =
        visit_moves</*kOrders=*/true>(at, limit, [&](const Move& move, std::size_t) {
          moves.push_back(move);
          limit = std::min(limit, move.lower + nearness);
          return moves.size() == enough;
        });
    return std::max(others, budget);  // what a beam leaves out has failed
  }

 private:
  static constexpr Value kNoWin = -1;
  static constexpr double kLeastShare = 1e-6;  // a secret of no weight must be found too
  static constexpr std::uint16_t kNoLimit = UINT16_MAX;

  // Calls `visit` on each guess whose bound is below `budget`, which it may lower, until it returns
  // true. Returns a lower bound on the others.
  template <bool kOrders>
  Value visit_moves(const Position& at, const Value& budget, auto visit) {
    begin_position(at);
    const Marks marks(*this, at);
    const Slice<Cell> slice = at.slice(game_.replies);
    Value others = kNever;
    for (Index first = 0; first < slice.width; first += kBlock) {
      worker_.throw_if_stopped();
      std::uint16_t excess[kBlock] = {};
      const std::uint16_t limit = find_limit(budget, block_wins_[first / kBlock]);
      const Knees knees{knees_.data(), knees_.size()};
      const bool filters = limit != kNoLimit && (limit == 0 || knees.count > 0);
      if (filters) others = std::min(others, budget);
      if (limit == 0 || (filters && !scanner_.weigh_excess(slice, first, rounded_.data(), knees,
                                                           limit, excess))) {
        counters_.add(Event::scan_weights_filter);
        continue;
      }
      const Index end = std::min<Index>(first + kBlock, slice.width);
      for (Index column = first; column < end; ++column) {
        const std::uint16_t rounded = excess[column - first];
        if (rounded >= limit) continue;
        const Value lower = bound(at, column, must_separate_ ? 0 : Value{rounded} << shift_);
        std::size_t largest_part = 0;
        const Move move =
            lower < budget ? score<kOrders>(at, column, largest_part) : Move{lower, 0, column};
        if (move.lower >= budget) others = std::min(others, move.lower);
        else if (visit(move, largest_part)) return others;
      }
    }
    return others;
  }

  void begin_position(const Position& at) {
    const std::size_t n = at.size();
    steps_.assign(n + 1, 0);
    knees_.clear();
    largest_allowed_ = 0;
    Value before = 0, passed = 0;
    for (std::size_t rank = 1; rank <= n; ++rank) {
      const Value lower = counting_.lower_by_size(rank, at.branching, at.guesses_left - 1);
      if (lower >= kNever) break;
      const Value step = lower - std::exchange(before, lower);
      if (rank == 1) first_step_ = step;
      if (step > first_step_ + passed && rank <= kNoLimit) knees_.push_back(rank - 1);
      steps_[rank] = passed = step - first_step_;
      largest_allowed_ = rank;
    }
    largest_allowed_ = std::min(largest_allowed_, n - 1);  // or the guess changes nothing
    weight_ = at.weight();
    must_separate_ = largest_allowed_ == 1;
    if (must_separate_) knees_.assign(1, 1);
    // A row may count at each knee. The first row never does.
    const auto most = static_cast<double>(weight_ - at.view->weight[at.rows[0]]) * knees_.size();
    for (shift_ = 0; std::ldexp(most, -shift_) >= kNoLimit - 1;) ++shift_;
    weights_.clear(), shares_.clear(), rounded_.clear();
    for (const Index row : at.rows) {
      weights_.push_back(at.view->weight[row]);
      shares_.push_back(weights_.back() + kLeastShare);
      rounded_.push_back(must_separate_ ? rounded_.size() < kNoLimit : weights_.back() >> shift_);
    }
  }

  // While it lasts, `wins_` has the weight that each column wins.
  struct Marks {
    Marks(WeightedScan& scan, const Position& at) : scan(scan), rows(at.rows) {
      for (const Index row : rows | std::views::reverse)
        scan.wins_[row] = scan.block_wins_[row / kBlock] = at.view->weight[row];
    }
    ~Marks() {
      for (const Index row : rows) scan.wins_[row] = scan.block_wins_[row / kBlock] = kNoWin;
    }
    WeightedScan& scan;
    Indices rows;
  };

  Value bound(Value cost, Value won, Value excess) const {
    const Value rest = first_step_ * (weight_ - std::max<Value>(won, 0)) + excess;
    return charge_of(game_.objective, cost, weight_, false) + counting_.min_cost() * rest;
  }

  Value bound(const Position& at, Index column, Value excess) const {
    return bound(game_.costs[at.view->guess[column]], wins_[column], excess);
  }

  // A guess with a rounded excess of this much or more costs the budget.
  std::uint16_t find_limit(Value budget, Value won) const {
    const Value cheapest = counting_.min_cost(), gap = budget - bound(cheapest, won, 0);
    if (gap <= 0) return 0;
    if (must_separate_) return 1;
    if (cheapest == 0) return kNoLimit;
    const Value allowed = cheapest == 1 ? gap - 1 : (gap - 1) / cheapest;
    return static_cast<std::uint16_t>(std::min<Value>((allowed >> shift_) + 1, kNoLimit));
  }

  template <bool kOrders>
  Move score(const Position& at, Index column, std::size_t& largest_part) {
    const Cell* cells = at.view->cells + column;
    const std::size_t stride = at.view->stride, n = at.size();
    for (std::size_t i = 0; i < n; ++i) replies_[i] = cells[at.rows[i] * stride];
    Value excess = 0;
    double effort = 0;
    Index largest = 0;
    for (std::size_t i = 0; i < n; ++i) {
      const Index rank = ++tally_[replies_[i]];
      excess += weights_[i] * steps_[rank];
      if (kOrders) effort += shares_[i] * effort_[rank];
      largest = std::max(largest, rank);
    }
    for (std::size_t i = 0; i < n; ++i) tally_[replies_[i]] = 0;
    largest_part = largest;
    if (largest > largest_allowed_) return {kNever, 0, column};
    const Value lower = bound(at, column, excess);
    if (!kOrders) return {lower, 0, column};
    if (wins_[column] != kNoWin) effort -= wins_[column] + kLeastShare;
    effort = std::max(effort, 0.0);
    if (!game_.cap_is_strict()) effort = lower + 1e-6 * effort;
    if (counting_.has_unit_costs()) return {lower, order_by(effort), column};
    double whole = 0;
    for (std::size_t i = 0; i < n; ++i) whole += shares_[i] * effort_[i + 1];
    return {lower, order_for_cost(whole - effort, game_.costs[at.view->guess[column]]), column};
  }

  const Game& game_;
  const Worker& worker_;
  Scanner<Cell> scanner_;
  CountingBound& counting_;
  Counters& counters_;
  std::vector<Index> tally_;              // by reply; all zero between calls
  std::vector<Index> replies_;            // by place among the rows
  std::vector<double> effort_;            // by rank
  std::vector<Value> wins_, block_wins_;  // by column; and the most in each block

  // Of the position at hand.
  Value weight_ = 0;
  Value first_step_ = 0;      // what a part's heaviest secret pays, for each unit of weight
  std::vector<Value> steps_;  // by rank: how much more another pays
  std::vector<std::uint16_t> knees_, rounded_;
  std::vector<Value> weights_;
  std::vector<double> shares_;  // of an estimate
  std::size_t largest_allowed_ = 0;
  int shift_ = 0;               // from a weight to its rounded one
  bool must_separate_ = false;  // then the scan just counts repeats
};

}  // namespace fewest
