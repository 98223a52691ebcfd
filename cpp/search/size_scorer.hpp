// Scores a guess from the sizes of its parts alone, without building the parts.
#pragma once

#include <cmath>
#include <utility>

#include "prune/counting.hpp"
#include "prune/rules.hpp"
#include "search/position.hpp"
#include "shell/shell.hpp"

namespace fewest {

// How many guesses have each counting bound, from `first` up.
struct BoundTally {
  Value first;
  std::vector<Index> guesses;
};

template <class Cell>
class SizeScorer {
 public:
  using Position = fewest::Position<Cell>;

  SizeScorer(const Game& game, Scanner<Cell> scanner, CountingBound& counting, Counters& counters)
      : game_(game), scanner_(scanner), counting_(counting), counters_(counters),
        estimates_(game.secrets + 1), block_sizes_(game.replies * kBlock), tally_(game.replies),
        excess_(game.guesses + kBlock) {
    for (std::size_t size = 1; size < estimates_.size(); ++size)
      estimates_[size] = std::llround(kUnit * size * std::log2(size)) + kUnit * (2 * size - 1);
  }

  // For move ordering: roughly what a part of this size will cost, in any game.
  Value estimate(std::size_t size) const { return estimates_[size]; }

  // The rest is for uniform games.

  // Gives the position the sizes of every guess's parts, unless they would take too much room.
  void size_all(Position& at, std::vector<std::uint16_t>& storage, const Worker& worker) {
    const std::size_t count = (at.view->width() + kBlock - 1) / kBlock * kBlock * game_.replies;
    if (at.sizes) counters_.add(Event::path_kept_sizes);
    if (at.sizes || count > kMaxSizes || !suits_vectors(at, kBlock)) return;
    if (storage.size() < count) storage.resize(count);
    for (std::size_t first = 0; first < at.view->width(); first += kBlock) {
      worker.throw_if_stopped();
      scanner_.size_parts(at.slice(game_.replies), first, &storage[first * game_.replies]);
    }
    at.sizes = {storage.data(), static_cast<Index>(count / game_.replies / kBlock)};
  }

  // The least counting bound of any guess, in a classic total.
  Value bound_all(const Position& at, const Worker& worker) {
    const unsigned least = find_excesses(at, worker);
    const bool wins =
        std::ranges::any_of(at.rows, [&](Index row) { return excess_[row] == least; });
    return 2 * std::ssize(at.rows) + least - wins;
  }

  // Those bounds, up to `rise` above the position's. It must have its `sizes`. Wins are left out.
  BoundTally tally(const Position& at, Value rise, const Worker& worker) {
    const unsigned least = find_excesses(at, worker);
    const Value first = 2 * std::ssize(at.rows) + least;
    std::vector<Index> guesses(std::clamp<Value>(at.bounds.lower + rise - first, 0, UINT16_MAX));
    for (const unsigned excess : std::span(excess_).first(at.sizes.blocks * kBlock))
      if (excess - least < guesses.size()) ++guesses[excess - least];
    return {first, std::move(guesses)};
  }

  // Call `begin_position`, then `begin_block` for each block of columns, then `score` for columns
  // in that block.
  void begin_position(const Position& at, Value budget) {
    too_big_ = game_.additive() ? kNever : budget;
    // In the worst case, all that matters is whether a part is too big for the budget.
    const Value too_costly = game_.additive() ? kNever : budget - 1;
    charge_ = charge_of(game_.objective, 1, static_cast<Value>(at.size()), /*follows_rule=*/false);
    by_size_.assign(at.size() + 1, Score{});
    std::size_t largest_allowed = 0;
    for (std::size_t size = 1; size <= at.size(); ++size) {
      const Value lower =
          counting_.lower_by_size(size, at.branching, at.guesses_left - 1, at.rooms);
      const bool is_allowed = lower < too_costly && (size < at.size() || size == 1);
      by_size_[size] = Score{!is_allowed        ? kTooBig
                             : game_.additive() ? lower
                                                : 0,
                             estimates_[size]};
      if (is_allowed) largest_allowed = size;
    }
    find_knees(at, largest_allowed);
  }

  // Sizes the whole block with vectors, if that is cheaper than `wanted` columns one at a time.
  void begin_block(const Position& at, Index first_column, Index wanted) {
    sizes_ = at.sizes ? at.sizes.find(first_column, game_.replies) : nullptr;
    if (!sizes_ && suits_vectors(at, wanted)) {
      scanner_.size_parts(at.slice(game_.replies), first_column, block_sizes_.data());
      sizes_ = block_sizes_.data();
    }
    counters_.add(sizes_ ? Event::path_block_sizes : Event::path_column_sizes);
  }

  // A lower bound on every guess of the block, found with vectors. `can_win` says whether any can.
  Value bound_block(bool can_win) {
    if (!sizes_) return 0;
    const Knees knees{knees_.data(), knees_.size()};
    return bound_from(scanner_.sum_excess(sizes_, 1, game_.replies, knees, excess_.data()),
                      can_win);
  }

  // After `bound_block`, the same for one guess. It is cheaper than `score`, and may be weaker.
  Value bound_column(Index column, bool wins) const {
    return sizes_ ? bound_from(excess_[column % kBlock], wins) : 0;
  }

  // `score` without a block.
  Move score_alone(const Position& at, Index column, bool wins) {
    sizes_ = nullptr;
    return score(at, column, wins);
  }

  Move score(const Position& at, Index column, bool wins) {
    Score sum = sizes_ && game_.replies <= 3 * at.size() + 16 ? sum_from_block(column % kBlock)
                                                              : sum_from_column(at, column);
    if (wins) sum -= by_size_[1];  // a win is a part of one secret that costs nothing more
    if (sum[kLower] >= kTooBig) return {too_big_, sum[kEstimate], column};
    return {charge_ + sum[kLower], sum[kEstimate], column};
  }

 private:
  // What a part adds to a move's lower bound and to its estimate, summed with one instruction.
  using Score = Value __attribute__((vector_size(16)));
  static constexpr int kLower = 0, kEstimate = 1;
  static constexpr Value kTooBig = Value{1} << 44;  // stands for kNever in sums over all parts
  static constexpr std::size_t kUnit = 256;         // of an estimate's fixed point
  static constexpr std::size_t kMaxSizes = 1 << 21;

  bool suits_vectors(const Position& at, std::size_t columns) const {
    const std::size_t n = at.size();
    return n < kMaxSizedRows && game_.replies * (n + 24) < 48 * (n + 4) * columns;
  }

  // Leaves in `excess_` what each guess's parts hold beyond the knees, and returns the least.
  unsigned find_excesses(const Position& at, const Worker& worker) {
    at.rooms.list_knees(at.size(), at.branching, knees_);
    const auto sum = [&](const std::uint16_t* sizes, std::size_t blocks, Index first) {
      return scanner_.sum_excess(sizes, blocks, game_.replies, {knees_.data(), knees_.size()},
                                 &excess_[first]);
    };
    if (at.sizes) return sum(at.sizes.sizes, at.sizes.blocks, 0);
    unsigned least = UINT16_MAX;
    for (Index first = 0; first < at.view->width(); first += kBlock) {
      worker.throw_if_stopped();
      scanner_.size_parts(at.slice(game_.replies), first, block_sizes_.data());
      least = std::min(least, sum(block_sizes_.data(), 1, first));
    }
    return least;
  }

  // In a classic total, each secret takes this guess and one more, and another for each level of
  // the counting bound that its part overflows. Elsewhere there is only a size that is too large.
  void find_knees(const Position& at, std::size_t largest_allowed) {
    knees_.clear();
    sums_excess_ = counting_.classic() && game_.minimises(Objective::average) && at.branching > 1;
    if (at.size() >= kMaxSizedRows) return;
    if (sums_excess_) at.rooms.list_knees(at.size(), at.branching, knees_);
    else knees_.push_back(static_cast<std::uint16_t>(largest_allowed));
  }

  Value bound_from(Value excess, bool wins) const {
    if (sums_excess_) return 2 * charge_ + excess - wins;
    return excess > wins ? too_big_ : 0;
  }

  Score sum_from_block(std::size_t lane) const {
    Score sum{};
    for (unsigned reply = 0; reply < game_.replies; ++reply)
      sum += by_size_[sizes_[reply * kBlock + lane]];
    return sum;
  }

  Score sum_from_column(const Position& at, Index column) {
    const Cell* cells = at.view->cells + column;
    const std::size_t stride = at.view->stride;
    for (const Index row : at.rows) ++tally_[cells[row * stride]];
    // Read and clear the tally by reply or by row, whichever are fewer.
    Score sum{};
    if (tally_.size() <= at.size()) {
      for (Index& size : tally_) sum += by_size_[std::exchange(size, 0)];
    } else {
      for (const Index row : at.rows)
        sum += by_size_[std::exchange(tally_[cells[row * stride]], 0)];
    }
    return sum;
  }

  const Game& game_;
  Scanner<Cell> scanner_;
  CountingBound& counting_;
  Counters& counters_;
  std::vector<Value> estimates_;  // by size
  std::vector<Score> by_size_;
  std::vector<std::uint16_t> block_sizes_;  // by reply, then by column of the block
  std::vector<Index> tally_;                // by reply; all zero between calls
  std::vector<std::uint16_t> knees_;
  std::vector<std::uint16_t> excess_;  // by column: of the block, or of them all
  Value charge_ = 0;
  Value too_big_ = 0;  // the bound on a guess with a part that is too large
  bool sums_excess_ = false;
  const std::uint16_t* sizes_ = nullptr;  // of the block at hand, if it has been sized
};

}  // namespace fewest
