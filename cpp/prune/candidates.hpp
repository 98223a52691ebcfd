// The `candidates` rule: bounds a small set of a classic game by guessing its candidates alone.
// (counting.hpp says which games are classic.)
//
// Take n secrets. One at best is found with the first guess and the others need two, so the total
// is at least 2n - 1 and the worst case at least 2. Only a candidate that separates all the others
// achieves that total. If there is none, the total is at least 2n. A candidate that leaves just one
// pair together achieves 2n, with three guesses at worst. Either candidate also loses nothing if
// those guesses are left, and takes the fewest steps, one for each secret.
//
// With weights that add up to W, a guess that cannot win costs at least 2W. A candidate costs at
// least 2W, less its own weight, plus that of each secret that shares a part with a heavier one.
// That is exact if no part has more than two.
#pragma once

#include "prune/counting.hpp"
#include "prune/rules.hpp"
#include "search/position.hpp"

namespace fewest {

template <class Cell>
class CandidateBound {
 public:
  using Position = fewest::Position<Cell>;

  CandidateBound(const Game& game, const CountingBound& counting, Counters& counters)
      : game_(game), counters_(counters), enabled_(game.pruning.candidates && counting.classic() &&
                                                   !game.minimises(Objective::exceptions)),
        by_weight_(game.pruning.candidates && counting.by_rank() && counting.has_unit_costs() &&
                   game.minimises(Objective::average)),
        last_seen_(game.replies) {}

  // Tightens the position's bounds, if it is small enough for the rule to say anything.
  void tighten(Position& at) {
    // In a larger set, every candidate makes too few parts to leave just one pair together.
    // Well before that, pairs of secrets outnumber the replies, and a scan is the better bound.
    const bool small = at.size() <= std::min(at.branching + 2, kMaxTried);
    if (by_weight_ && at.size() <= kMaxTried && at.guesses_left >= 2) return tighten_by_weight(at);
    if (!enabled_ || !small || at.guesses_left < 2) return;
    const auto n = static_cast<Value>(at.size());
    unsigned min_repeats = 2;
    for (std::size_t i = 0; i < at.size() && min_repeats > 0; ++i)
      min_repeats = count_repeats(at, at.rows[i], min_repeats);
    if (min_repeats == 0) {
      counters_.add(Event::candidates_exact);
      at.bounds = Bounds::exactly(value_if_separated(game_.objective, n, /*guess_can_win=*/true));
      return;
    }
    counters_.add(Event::candidates_bound);
    const bool leaves_one_pair = min_repeats == 1 && at.guesses_left >= 3;
    if (game_.minimises(Objective::average)) {
      at.bounds.raise_lower(2 * n);
      if (leaves_one_pair) at.bounds.reduce_upper(2 * n);
    } else if (leaves_one_pair) {
      at.bounds.reduce_upper(game_.additive() ? value_if_separated(game_.objective, n, true) : 3);
    }
    if (game_.minimises(Objective::worst)) at.bounds.raise_lower(2);
  }

  // The first candidate that separates all the others, or kNone. It would head the list of moves.
  Index find_perfect_guess(const Position& at) {
    if (!enabled_) return kNone;
    for (const Index row : at.rows)
      if (count_repeats(at, row, 1) == 0) return at.view->guess[row];
    return kNone;
  }

 private:
  static constexpr unsigned kMaxTried = 24;

  void tighten_by_weight(Position& at) {
    const View<Cell>& view = *at.view;
    const Value twice = 2 * at.weight();
    Value least = twice;
    for (const Index column : at.rows) {
      Value total = twice - view.weight[column];
      if (total >= least) break;  // and so do all the lighter ones
      const std::uint64_t once = ++calls_, again = ++calls_;
      int depth = 2;  // of the strategy that costs `total`
      for (std::size_t i = 0; i < at.size() && total <= least; ++i) {
        std::uint64_t& last_seen = last_seen_[view.cells[at.rows[i] * view.stride + column]];
        const bool repeats = last_seen >= once;
        depth = std::max(depth, last_seen == again ? kUnlimited + 1 : 2 + repeats);
        total += repeats * view.weight[at.rows[i]];
        last_seen = once + repeats;
      }
      if (total > least) continue;
      least = total;
      if (depth <= at.guesses_left) at.bounds.reduce_upper(total);
    }
    at.bounds.raise_lower(least);
    counters_.add(at.bounds.exact() ? Event::candidates_exact : Event::candidates_bound);
  }

  // How many candidates repeat another's reply to a guess, counted up to `limit`.
  unsigned count_repeats(const Position& at, Index column, unsigned limit) {
    const Cell* cells = at.view->cells + column;
    const std::size_t stride = at.view->stride;
    const std::uint64_t this_call = ++calls_;
    unsigned repeats = 0;
    for (const Index row : at.rows) {
      std::uint64_t& last_seen = last_seen_[cells[row * stride]];
      repeats += last_seen == this_call;
      last_seen = this_call;
      if (repeats == limit) break;
    }
    return repeats;
  }

  const Game& game_;
  Counters& counters_;
  bool enabled_, by_weight_;
  std::vector<std::uint64_t> last_seen_;  // by reply: the call that met it, so it is never cleared
  std::uint64_t calls_ = 0;
};

}  // namespace fewest
