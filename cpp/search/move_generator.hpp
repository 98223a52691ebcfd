// Everything that can be learnt about a position by looking one guess ahead: bounds on its value,
// and the guesses that are worth searching, most promising first.
#pragma once

#include <cmath>
#include <ranges>
#include <tuple>

#include "prune/nogoods.hpp"

namespace fewest {

struct Move {
  Value floor;     // the guess costs at least this
  Value estimate;  // depends on the position alone, never on the cache, so the order is fixed
  Index column;
  bool tried = false;

  bool operator<(const Move& other) const {
    return std::tie(estimate, column) < std::tie(other.estimate, other.column);
  }
};

template <class Cell>
class Surveyor {
 public:
  using Position = fewest::Position<Cell>;

  Surveyor(const Shared& shared, Counting& counting, Splitter<Cell>& splitter)
      : shared_(shared), game_(shared.game), counting_(counting), splitter_(splitter),
        scanner_(shared.scanner<Cell>()), plain_(counting.uniform() && game_.confirm),
        parts_(game_.guesses + 2 * kBlock), sizes_(game_.replies * kBlock), seen_(game_.replies),
        tally_(game_.replies), effort_(game_.secrets + 1) {
    for (std::size_t size = 1; size < effort_.size(); ++size)
      effort_[size] = std::llround(256 * size * std::log2(size)) + 256 * (2 * size - 1);
  }

  std::size_t breadth = 0;  // of the search, if it is narrow

  // Of n secrets that must be guessed, one at best takes one guess and the rest two: 2n - 1, which
  // only a candidate that separates all the others achieves. Failing that the least is 2n, which a
  // candidate that leaves one pair achieves with three guesses.
  void try_candidates(Position& at) {
    if (!plain_ || !game_.pruning.candidates || at.size() > at.branching + 2 || at.left < 2) return;
    const auto n = static_cast<Value>(at.size());
    unsigned fewest_repeats = 2;
    for (std::size_t i = 0; i < at.size() && fewest_repeats; ++i)
      fewest_repeats = repeats(at, at.rows[i], fewest_repeats);
    if (fewest_repeats == 0) {
      at.bounds = Bounds::exactly(game_.average ? 2 * n - 1 : 2);
    } else {
      const bool one_pair = fewest_repeats == 1 && at.left >= 3;
      at.bounds.tighten(game_.average ? Bounds{2 * n, one_pair ? 2 * n : kNever}
                                      : Bounds{2, one_pair ? 3 : kNever});
    }
  }

  // The first candidate that separates all the others, or kNone. It would head the list of moves.
  Index perfect_candidate(const Position& at) {
    if (!plain_ || !game_.pruning.candidates) return kNone;
    const auto found =
        std::ranges::find_if(at.rows, [&](Index row) { return !repeats(at, row, 1); });
    return found == at.rows.end() ? kNone : at.view->guess[*found];
  }

  // Bounds a position by the most parts that any guess makes. Its view must hold only legal
  // guesses.
  void scan(Position& at) {
    if (!game_.pruning.scan) return;
    const auto n = static_cast<Value>(at.size());
    const Value most = scanner_.count_parts(slice(at), 0, true, parts_.data());
    if (plain_ && most == n) {  // the scan stopped here, and has nothing on the other guesses
      if (at.left >= 2) at.bounds.tighten({0, game_.average ? 2 * n : 2});
      return;
    }
    const Value by_candidate = plain_ ? most_by_candidates(at) : 0;
    learn_branching(at, static_cast<unsigned>(most));
    if (!plain_) return;
    if (at.left < 3) at.bounds = Bounds::exactly(kNever);
    else if (!game_.average) at.bounds.tighten({3});
    else
      at.bounds.tighten(
          {3 * n - std::max(most, by_candidate + 1), most == n - 1 ? 2 * n + 1 : kNever});
  }

  // Lists the guesses that may cost less than `budget`. Returns a bound on all the others.
  // Those in `refuted`, if there is such a set, are left out of both.
  Value list_moves(Position& at, Value budget, const GuessSet* refuted, std::vector<Move>& moves) {
    moves.clear();
    open_.clear();
    const Index width = at.view->width();
    if (refuted) {
      for (Index column = 0; column < width; ++column)
        if (!refuted->has(at.view->guess[column])) open_.push_back(column);
      if (open_.size() * kFewOpen < width) return list_by_parts(at, budget, open_, moves);
    }
    if (counting_.uniform() && game_.pruning.scan) {
      const Value others = list_by_sizes(at, budget, moves);
      if (refuted)
        std::erase_if(moves,
                      [&](const Move& move) { return refuted->has(at.view->guess[move.column]); });
      return others;
    }
    learn_branching(at, count_parts(at, 0));
    if (at.bounds.lower >= budget) return at.bounds.lower;
    return list_by_parts(at, budget, std::views::iota(Index{0}, width), moves);
  }

 private:
  // What a part of some size adds to a guess's floor and estimate.
  using Score = Value __attribute__((vector_size(16)));
  static constexpr std::size_t kFewOpen = 32;  // one column in so many is not worth a vector scan
  static constexpr Value kSmallSet = 32;
  static constexpr std::size_t kHastyMoves = 512;
  static constexpr Value kTooBig = Value{1} << 44;  // stands for kNever in sums over all parts

  Slice<Cell> slice(const Position& at) const { return at.view->slice(at.rows, game_.replies); }

  // How many candidates repeat another's reply to a guess, counted up to `enough`.
  unsigned repeats(const Position& at, Index column, unsigned enough) {
    const Cell* cells = at.view->cells + column;
    const std::size_t stride = at.view->stride;
    const std::uint64_t stamp = ++stamp_;
    unsigned count = 0;
    for (const Index row : at.rows) {
      count += std::exchange(seen_[cells[row * stride]], stamp) == stamp;
      if (count == enough) break;
    }
    return count;
  }

  Value most_by_candidates(const Position& at) const {
    Cell most = 0;
    for (const Index row : at.rows) most = std::max(most, parts_[row]);
    return most;
  }

  // A guess makes no more parts of a subset than of the set, and a subset has no new legal guesses.
  void learn_branching(Position& at, unsigned most) {
    if (!game_.pruning.branching) return;
    at.branching = std::min(at.branching, most);
    at.bounds.tighten(counting_.bounds(at.rows, at.view->secret.data(), at.branching, at.left));
  }

  // Counts each guess's parts, and returns the most without a win: `parts_` loses the wins too.
  unsigned count_parts(const Position& at, unsigned wanted) {
    const unsigned most = scanner_.count_parts(slice(at), wanted, false, parts_.data());
    if (!game_.confirm) return most;
    for (const Index row : at.rows) --parts_[row];
    Cell without_wins = 0;
    for (std::size_t column = 0, width = at.view->width(); column < width; ++column)
      without_wins = std::max(without_wins, parts_[column]);
    return without_wins;
  }

  // The parts that a guess needs, a win aside, to stay below the budget. With p parts on n secrets
  // that must be guessed, it costs at least 3n - p, or two less if it can win.
  Value parts_needed(const Position& at, Value budget) const {
    const auto n = static_cast<Value>(at.size());
    if (!plain_) return 0;
    if (at.left == 2 || (!game_.average && budget == 3)) return n;
    return game_.average ? std::max<Value>(3 * n - budget + 1, 0) : 0;
  }

  Value list_by_sizes(Position& at, Value budget, std::vector<Move>& moves) {
    const auto n = static_cast<Value>(at.size());
    const Value needed = parts_needed(at, budget);
    const Value most = count_parts(at, static_cast<unsigned>(std::max<Value>(needed - 1, 0)));
    learn_branching(at, static_cast<unsigned>(most));
    if (at.bounds.lower >= budget) return at.bounds.lower;
    price_sizes(at, budget);

    Value others = game_.average && (needed == 0 || at.left == 2) ? kNever : budget;
    candidate_.assign(at.view->width(), false);
    if (game_.confirm)
      for (const Index row : at.rows) candidate_[row] = true;
    // On a small set, a narrow search makes do with some of the guesses that make the most parts.
    const bool hasty = breadth && n < kSmallSet;
    const Value least = hasty ? std::max<Value>(needed, most - (breadth > 2)) : needed;
    const Value for_others = std::max<Value>(least, 2), for_candidates = least - 2;
    for (Index first = 0; first < at.view->width(); first += kBlock) {
      if (hasty && moves.size() > breadth * kHastyMoves) break;
      Index columns[kBlock], count = 0;
      for (Index column = first; column < std::min<Index>(first + kBlock, at.view->width());
           ++column) {
        columns[count] = column;
        count += parts_[column] >= (candidate_[column] ? for_candidates : for_others);
      }
      const bool together = n < 65536 && game_.replies * (n / 2 + count) < 3 * n * count;
      if (together) scanner_.size_parts(slice(at), first, sizes_.data());
      for (const Index column : Rows(columns, count)) {
        Score score = together ? score_of_sizes(column - first) : score_of(at, column);
        if (candidate_[column]) score -= price_[1];
        const Value floor = score[0] >= kTooBig ? (game_.average ? kNever : budget)
                                                : score[0] + (game_.average ? n : 1);
        if (floor < budget) moves.push_back({floor, score[1], column});
        else others = std::min(others, floor);
      }
    }
    return others;
  }

  void price_sizes(const Position& at, Value budget) {
    price_.assign(at.size() + 1, Score{});
    for (std::size_t size = 1; size <= at.size(); ++size) {
      const Value floor = counting_.floor(size, at.branching, at.left - 1);
      const bool too_big = floor >= (game_.average ? kNever : budget - 1);
      price_[size] = Score{too_big ? kTooBig : game_.average ? floor : 0, effort_[size]};
    }
  }

  Score score_of_sizes(std::size_t lane) const {
    Score score{};
    for (unsigned reply = 0; reply < game_.replies; ++reply)
      score += price_[sizes_[reply * kBlock + lane]];
    return score;
  }

  Score score_of(const Position& at, Index column) {
    const Cell* cells = at.view->cells + column;
    const std::size_t stride = at.view->stride;
    for (const Index row : at.rows) ++tally_[cells[row * stride]];
    Score score{};
    if (tally_.size() <= at.size()) {
      for (Index& size : tally_) score += price_[std::exchange(size, 0)];
    } else {
      for (const Index row : at.rows)
        score += price_[std::exchange(tally_[cells[row * stride]], 0)];
    }
    return score;
  }

  // With weights, costs or targets the floor knows more than the sizes do, which only break ties.
  static Value weigh(Value floor, Value estimate) {
    return std::bit_cast<Value>(static_cast<double>(floor) + 1e-9 * static_cast<double>(estimate));
  }

  Value list_by_parts(const Position& at, Value budget, const auto& columns,
                      std::vector<Move>& moves) {
    Value others = kNever;
    for (const Index column : columns) {
      shared_.check();
      Value estimate = 0;
      splitter_.split(at, column, split_, [&](Index size) { estimate += effort_[size]; });
      if (split_.useless()) continue;
      const Value floor = splitter_.lower(split_);
      if (!counting_.uniform()) estimate = weigh(floor, estimate);
      if (floor < budget) moves.push_back({floor, estimate, column});
      else others = std::min(others, floor);
    }
    return others;
  }

  const Shared& shared_;
  const Game& game_;
  Counting& counting_;
  Splitter<Cell>& splitter_;
  Scanner<Cell> scanner_;
  bool plain_;  // unit weights and costs, and a secret that must be guessed
  std::vector<Cell> parts_;
  std::vector<std::uint16_t> sizes_;
  std::vector<std::uint8_t> candidate_;
  std::vector<std::uint64_t> seen_;
  std::uint64_t stamp_ = 0;
  std::vector<Index> tally_, open_;
  std::vector<Value> effort_;  // by size: a guess at what such a part will cost
  std::vector<Score> price_;   // by size
  Split<Cell> split_;
};

}  // namespace fewest
