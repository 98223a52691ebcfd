// Lists the guesses that are worth searching at a position, each with a lower bound and an
// estimate for move ordering.
#pragma once

#include <ranges>

#include "prune/information.hpp"
#include "prune/part_counts.hpp"
#include "prune/weighted_scan.hpp"
#include "search/position.hpp"
#include "search/size_scorer.hpp"
#include "shell/shell.hpp"

namespace fewest {

template <class Cell>
class MoveGenerator {
 public:
  using Position = fewest::Position<Cell>;

  MoveGenerator(const Game& game, const Worker& worker, Scanner<Cell> scanner,
                CountingBound& counting, PartCounts<Cell>& part_counts, Splitter<Cell>& splitter,
                Counters& counters)
      : information(game, counting, counters), game_(game), worker_(worker), counting_(counting),
        part_counts_(part_counts), splitter_(splitter), counters_(counters),
        scorer_(game_, scanner, counting, counters),
        weighted_scan_(game, worker, scanner, counting, counters) {}

  InformationBound<Cell> information;

  // Zero for a full search.
  void set_beam_width(std::size_t width) { beam_width_ = width; }

  // Fills `moves` with the guesses that may cost less than `budget`, in no useful order. Returns a
  // lower bound on all the others. The position's view must hold only legal guesses; its bounds and
  // branching factor may tighten.
  Value generate(Position& at, Value budget, Moves& moves) {
    moves.clear();
    if (scores_by_sizes()) return generate_by_sizes(at, budget, moves);
    if (information.enabled()) information.tighten(at);
    if (at.bounds.lower < budget && (!scores_by_rank() || wants_branching(at)))
      part_counts_.find_branching(at);
    if (at.bounds.lower >= budget) return at.bounds.lower;
    if (!scores_by_rank() || at.size() == 1) return generate_by_splitting(at, budget, moves);
    const bool samples = beam_width_ > 0 && at.size() < kSampledSet;
    return weighted_scan_.generate(at, budget, samples ? beam_width_ * kSamplePerPlace : 0, moves);
  }

  // `generate`, given guesses that are known to cost the budget or more.
  Value generate_unrefuted(Position& at, Value budget, const GuessSet& refuted, Moves& moves) {
    const View<Cell>& view = *at.view;
    const Index width = view.width();
    unrefuted_.clear();
    if (!view.parent) {
      refuted.for_each_missing(width, [&](Index guess) { unrefuted_.push_back(guess); });
    } else {
      for (Index column = 0; column < width; ++column)
        if (!refuted.has(view.guess[column])) unrefuted_.push_back(column);
    }
    counters_.add(Event::nogoods_drop, width - unrefuted_.size());

    if (unrefuted_.size() * kColumnsPerSplit < width) {
      counters_.add(Event::path_few_unrefuted);
      moves.clear();
      scorer_.begin_position(at, budget);
      for (const Index column : unrefuted_) {
        const Move move = scorer_.score_alone(at, column, at.is_candidate(column));
        if (move.lower < budget) moves.push_back(move);
      }
      return budget;
    }
    const Value others = generate(at, budget, moves);
    if (scores_by_sizes())
      std::erase_if(moves, [&](const Move& move) { return refuted.has(view.guess[move.column]); });
    return std::min(others, budget);
  }

  // One scan's bounds on a position, where weights or costs differ. Returns false elsewhere.
  bool look_ahead_by_weight(Position& at) {
    if (information.enabled()) information.tighten(at);
    if (!scores_by_rank()) return information.enabled();
    if (at.size() >= kSizedLookAhead * at.branching) part_counts_.find_branching(at);
    weighted_scan_.look_ahead(at);
    return true;
  }

  // Whether the sizes of parts bound a position better than their numbers do.
  bool suits_look_ahead(const Position& at) const {
    return counting_.classic() && game_.minimises(Objective::average) && game_.pruning.scan &&
           at.size() >= kSizedLookAhead * at.branching && at.size() < kMaxSizedRows &&
           at.branching > 1;
  }

  // Raises a position's lower bound to the least of its guesses' counting bounds.
  void look_ahead(Position& at, std::vector<std::uint16_t>& storage) {
    scorer_.size_all(at, storage, worker_);
    part_counts_.count_all(at, 0);
    const Value least = scorer_.bound_all(at, worker_);
    if (least > at.bounds.lower) counters_.add(Event::scan_sizes_bound);
    at.bounds.raise_lower(least);
  }

  // For a position that has its `sizes`, up to `rise` above its lower bound.
  BoundTally tally_bounds(const Position& at, Value rise) {
    return scorer_.tally(at, rise, worker_);
  }

  // `generate`, where exceptions are counted. The greedy rule's guess comes first.
  Value generate_with_greedy(Position& at, Value budget, Moves& moves) {
    moves.clear();
    const Value others = budget > 1 ? generate(at, budget, moves) : 1;
    const Index column = at.view->column_of(at.greedy_guess);
    std::erase_if(moves, [&](const Move& move) { return move.column == column; });
    moves.push_back({.lower = 0, .estimate = -1, .column = column});
    return others;
  }

 private:
  static constexpr std::size_t kColumnsPerSplit = 32;  // a scan covers so many in a split's time
  static constexpr std::size_t kSizedLookAhead = 4;    // times the branching factor, in secrets
  // On a set below this size, a beam search makes do with some of the guesses that make the most
  // parts: so many for each place in the beam.
  static constexpr std::size_t kSampledSet = 32;
  static constexpr std::size_t kSamplePerPlace = 512;

  // For these objectives a guess that tells less may well be better, as when it can win.
  bool orders_by_bound() const {
    return game_.minimises(Objective::size) || game_.minimises(Objective::losses);
  }

  bool scores_by_sizes() const { return counting_.uniform() && game_.pruning.scan; }

  bool scores_by_rank() const { return counting_.by_rank() && game_.pruning.scan; }

  // It takes a scan of its own, and matters only to parts that are larger than it.
  static bool wants_branching(const Position& at) { return at.size() > at.branching; }

  // The fast way: skip the guesses with too few parts, and score the rest by their parts' sizes.
  Value generate_by_sizes(Position& at, Value budget, Moves& moves) {
    const Value needed = part_counts_.parts_needed(at, budget);
    const auto exact_from = static_cast<unsigned>(std::max<Value>(needed - 1, 0));
    const bool counts_guesses =
        game_.minimises(Objective::worst) || game_.minimises(Objective::average);
    const bool samples = beam_width_ > 0 && at.size() < kSampledSet && counts_guesses;
    // In a large set nearly every guess has parts enough, so they are not worth counting.
    const bool filters =
        samples || (!at.sizes && (2 * needed > at.branching || at.size() < 2 * at.branching));
    if (!filters) scorer_.size_all(at, sizes_, worker_);
    const Value max_parts = part_counts_.count_all(at, exact_from);
    if (at.bounds.lower >= budget) return at.bounds.lower;
    if (filters && needed > 0) counters_.add(Event::scan_filter);
    scorer_.begin_position(at, budget);
    mark_winners(at);

    const Value sample_parts = beam_width_ > 2 ? max_parts - 1 : max_parts;
    const Value min_parts = samples ? std::max(needed, sample_parts) : needed;

    // A skipped guess costs at least the budget. In a sum it may be useless, or unable to finish
    // with two guesses left, and then it bounds nothing.
    const bool must_separate = at.guesses_left == 2 && game_.cap_is_strict();
    const bool skips_only_hopeless = game_.additive() && (!filters || needed == 0 || must_separate);
    Value others = skips_only_hopeless ? kNever : budget;
    const bool by_bound = orders_by_bound();
    for (Index first = 0; first < at.view->width(); first += kBlock) {
      worker_.throw_if_stopped();
      if (samples && moves.size() > beam_width_ * kSamplePerPlace) break;
      Index buffer[kBlock];
      Indices columns = filters ? select_columns(at, first, min_parts, buffer) : Indices();
      if (filters && columns.empty()) continue;
      scorer_.begin_block(at, first, filters ? columns.size() : kBlock);
      const Value least = scorer_.bound_block(block_wins_[first / kBlock]);
      if (least >= budget) {
        others = std::min(others, least);
        continue;
      }
      if (!filters) columns = list_columns(at, first, buffer);
      for (const Index column : columns) {
        Move move{scorer_.bound_column(column, wins_[column]), 0, column};
        if (move.lower < budget) move = scorer_.score(at, column, wins_[column]);
        if (by_bound) move.estimate = order_by_bound(move.lower, move.estimate);
        if (move.lower < budget) moves.push_back(move);
        else others = std::min(others, move.lower);
      }
    }
    return others;
  }

  void mark_winners(const Position& at) {
    wins_.assign(at.view->width(), false);
    block_wins_.assign(at.view->width() / kBlock + 1, false);
    if (!game_.confirm) return;
    for (const Index row : at.rows) wins_[row] = block_wins_[row / kBlock] = true;
  }

  static Indices list_columns(const Position& at, Index first, Index* buffer) {
    const std::size_t count = std::min<std::size_t>(kBlock, at.view->width() - first);
    std::iota(buffer, buffer + count, first);
    return {buffer, count};
  }

  // The columns of the block at `first` that make enough parts. A win is worth two parts, and a
  // guess that cannot win is useless with fewer than two.
  Indices select_columns(const Position& at, Index first, Value min_parts, Index* buffer) const {
    const Value min_with_win = min_parts - 2;
    const Value min_without_win = std::max<Value>(min_parts, 2);
    const Cell* parts = part_counts_.by_column();
    const std::uint8_t* wins = wins_.data();
    const Index end = std::min<Index>(first + kBlock, at.view->width());
    Cell most = 0;
    for (const Cell each : std::span<const Cell, kBlock>(parts + first, kBlock))
      most = std::max(most, each);
    if (most < (block_wins_[first / kBlock] ? min_with_win : min_without_win)) return {};
    std::size_t count = 0;
    for (Index column = first; column < end; ++column) {
      buffer[count] = column;  // kept only if it is counted, which saves a branch
      count += parts[column] >= (wins[column] ? min_with_win : min_without_win);
    }
    return {buffer, count};
  }

  // The general way: build each guess's parts, and bound them by counting.
  Value generate_by_splitting(const Position& at, Value budget, Moves& moves) {
    Value others = kNever;
    double bits = -1;  // of the position, once they are needed
    const bool must_finish =
        !game_.confirm && !game_.additive() && budget <= 2 * counting_.min_cost();
    for (Index column = 0; column < at.view->width(); ++column) {
      worker_.throw_if_stopped();
      if (must_finish && !splitter_.separates_targets(at, column)) {
        others = std::min(others, 2 * counting_.min_cost());
        continue;
      }
      Value lower = information.enabled() ? information.bound_guess(at, column, budget) : 0;
      if (lower >= budget) {
        counters_.add(Event::information_drop);
        others = std::min(others, lower);
        continue;
      }
      Value estimate = 0;
      splitter_.split(at, column, split_, [&](Index size) { estimate += scorer_.estimate(size); });
      if (split_.useless()) continue;
      const Value counted = splitter_.lower_bound(split_);
      lower = std::max(lower, counted);
      if (lower >= budget) {
        others = std::min(others, lower);
        continue;
      }
      if (!counting_.has_unit_costs()) {
        if (bits < 0) bits = count_bits(at);
        const double gain =
            find_gain(column, bits) + 1e-9 * (scorer_.estimate(at.size()) - estimate);
        estimate = order_for_cost(gain, game_.costs[at.view->guess[column]]);
      } else if (!counting_.uniform() || orders_by_bound()) {
        estimate = order_by_bound(counted, estimate);
      }
      moves.push_back({lower, estimate, column});
    }
    return others;
  }

  double count_bits(const Position& at) {
    return information.parts.count_bits_of_targets(*at.view, at.rows);
  }

  // What the guess that was just split tells of the targets, whose entropy is `bits`.
  double find_gain(Index column, double bits) {
    if (information.enabled() && !counting_.shares_targets())
      return information.parts.count_bits(column);
    for (const Position& part : split_.parts) bits -= count_bits(part);
    return std::max(bits, 0.0);
  }

  // With weights or targets the bound knows more than the sizes do, which only break ties.
  static Value order_by_bound(Value lower, Value estimate) {
    return order_by(static_cast<double>(lower) + 1e-9 * static_cast<double>(estimate));
  }

  const Game& game_;
  const Worker& worker_;
  CountingBound& counting_;
  PartCounts<Cell>& part_counts_;
  Splitter<Cell>& splitter_;
  Counters& counters_;
  SizeScorer<Cell> scorer_;
  WeightedScan<Cell> weighted_scan_;
  std::size_t beam_width_ = 0;
  std::vector<std::uint8_t> wins_;        // by column: whether it names a candidate
  std::vector<std::uint8_t> block_wins_;  // and the same for any column of a block
  std::vector<Index> unrefuted_;
  std::vector<std::uint16_t> sizes_;
  Split<Cell> split_;
};

}  // namespace fewest
