// Move ordering: hands a position's moves to the search, most promising first.
#pragma once

#include "prune/equivalent_guesses.hpp"
#include "prune/sieve.hpp"
#include "prune/symmetry.hpp"
#include "search/position.hpp"
#include "search/stack.hpp"
#include "shell/shell.hpp"

namespace fewest {

// Narrows a beam search to a few guesses. Below a large position, only its candidates and its most
// promising guesses are scanned. That finds strategies far sooner, and proves nothing.
template <class Cell>
class Shortlist {
 public:
  using Position = fewest::Position<Cell>;

  explicit Shortlist(const Game& game) : game_(game) {}

  // How many guesses to keep beside the candidates; zero for all.
  void set_length(std::size_t length) { length_ = length; }
  bool enabled() const { return length_ > 0; }

  // If that halves the position's view, moves it to `storage`, and renumbers the moves that stay.
  void narrow(Position& at, Moves& moves, View<Cell>& storage) {
    if (game_.rule != Rule::any || 2 * (at.size() + length_) > at.view->width()) return;
    if (moves.size() > length_) {
      std::ranges::nth_element(moves, moves.begin() + length_, std::less{});
      moves.resize(length_);
    }
    columns_.clear();
    if (game_.confirm) columns_.assign(at.rows.begin(), at.rows.end());
    const std::size_t candidates = columns_.size();
    for (const Move& move : moves)
      if (!game_.confirm || !at.is_candidate(move.column)) columns_.push_back(move.column);
    std::sort(columns_.begin() + candidates, columns_.end());
    at.rows = storage.copy(*at.view, at.rows, columns_);
    at.view = &storage;
    for (Move& move : moves) move.column = storage.stand_in[move.column];
  }

  // Guesses whose parts have the same sizes are nearly always mirror images, so one will do.
  // Leaves the first `count` of the others, in order.
  static void keep_unlike(Moves& moves, std::size_t count) {
    if (count == 1 && !moves.empty()) moves = {*std::min_element(moves.begin(), moves.end())};
    std::sort(moves.begin(), moves.end());
    moves.erase(std::ranges::unique(moves, {}, &Move::estimate).begin(), moves.end());
    if (moves.size() > count) moves.resize(count);
  }

 private:
  const Game& game_;
  std::size_t length_ = 0;
  std::vector<Index> columns_;
};

// From this size on, threads share out a position's moves, and single moves are cached.
constexpr std::size_t kLargeSet = 40;

// Works on the moves in the position's frame of the stack, and may give the position a new view.
template <class Cell>
class MovePicker {
 public:
  using Position = fewest::Position<Cell>;

  MovePicker(const Game& game, Team& team, const Scanners& scanners, SearchStack<Cell>& stack,
             CountingBound& counting, Counters& counters)
      : game_(game), team_(team), stack_(stack), counters_(counters),
        equivalent_guesses_(game_, scanners.for_cells<Cell>(), counters),
        sieve_(game_, scanners, counting, counters), shortlist_(game_) {}

  // Zero for a full search.
  void set_beam_width(std::size_t width) { max_moves_ = width > 0 ? width : SIZE_MAX; }
  void set_shortlist_length(std::size_t length) { shortlist_.set_length(length); }

  // After a position's moves have been listed, with the parts that each column was found to make.
  void begin(const Position& at, const Cell* parts) {
    auto& frame = stack_[at.depth];
    frame.least_sifted = kNever;
    frame.yields.by_column.clear();
    if (max_moves_ == SIZE_MAX) sieve_.find_yields(at, frame.moves, parts, frame.yields);
  }

  // Calls `visit` on each move that may beat the budget, until it returns true; returns whether it
  // did. `visit` may lower the budget. With `defer_busy`, other threads' moves are left till last.
  template <class Visit>
  bool for_each_move(Position& at, const Value& budget, bool defer_busy, Visit visit) {
    Moves& moves = stack_[at.depth].moves;
    const auto offer = [&](Move& move) {
      if (!move.pending(budget)) return false;
      move.tried = true;
      if (at.depth == 0) team_.tried_at_root.store(&move - moves.data(), std::memory_order_relaxed);
      return visit(move);
    };

    // Most small sets end after one move, or with few left, so the rest are sorted later. In a
    // larger set with many moves, the first sets a budget that drops most of them.
    const bool has_many_moves =
        at.size() <= kMaxSquare && !shortlist_.enabled() && moves.size() > kManyMoves;
    if (at.size() < kLargeSet || has_many_moves) {
      if (moves.empty()) return false;
      if (offer(select_best(moves))) return true;
      if (max_moves_ == 1) return false;
    }

    prune_and_sort(at, budget);
    if (at.depth == 0) team_.moves_at_root.store(moves.size(), std::memory_order_relaxed);
    for (Move& move : moves) {
      // The first move sets the budget for the rest, so every thread helps with it.
      const bool may_wait = defer_busy && &move != &moves.front();
      if (may_wait && team_.busy.has(at.key_with_guess(move.column))) continue;
      if (offer(move)) return true;
    }
    return defer_busy && std::ranges::any_of(moves, offer);
  }

  // Leaves the moves that are worth trying, in order.
  void prune_and_sort(Position& at, Value budget) {
    Moves& moves = stack_[at.depth].moves;
    if (shortlist_.enabled() && at.size() >= kLargeSet) {
      shortlist_.narrow(at, moves, stack_[at.depth].view);
      shortlist_.keep_unlike(moves, max_moves_);
      return;
    }
    if (max_moves_ > 1) drop_needless_moves(at, budget);
    if (max_moves_ < moves.size()) {
      counters_.add(Event::path_beam_cut);
      std::ranges::nth_element(moves, moves.begin() + max_moves_, std::less{});
      moves.resize(max_moves_);
    }
    std::sort(moves.begin(), moves.end());
  }

  // Finding them takes some passes over all of the game's guesses.
  static bool is_worth_symmetries(const Game& game, const Position& at, const Moves& moves) {
    return moves.size() * at.size() * 8 >= game.guesses;
  }

 private:
  static constexpr std::size_t kManyMoves = 500;

  // Brings the best move to the front, keeping the order of the others.
  static Move& select_best(Moves& moves) {
    const auto best = std::min_element(moves.begin(), moves.end());
    std::rotate(moves.begin(), best, best + 1);
    return moves.front();
  }

  // Drops the moves that cannot beat the budget, and those that another move stands for.
  void drop_needless_moves(Position& at, Value budget) {
    auto& frame = stack_[at.depth];
    Moves& moves = frame.moves;
    std::erase_if(moves, [&](const Move& move) { return move.lower >= budget; });
    const View<Cell>* const listed_in = at.view;
    equivalent_guesses_.drop_from(at, moves, frame.view);
    if (at.view != listed_in) frame.yields.by_column.clear();

    if (game_.pruning.symmetry && is_worth_symmetries(game_, at, moves)) {
      const Group& symmetries = stack_.symmetries_at(at.depth);
      counters_.add(Event::symmetry_drop, drop_symmetric_moves(game_, at, moves, symmetries));
    }
    if (max_moves_ == SIZE_MAX && sieve_.sift(at, budget, moves, frame.yields))
      frame.least_sifted = budget;
  }

  const Game& game_;
  Team& team_;
  SearchStack<Cell>& stack_;
  Counters& counters_;
  EquivalentGuesses<Cell> equivalent_guesses_;
  Sieve<Cell> sieve_;
  Shortlist<Cell> shortlist_;
  std::size_t max_moves_ = SIZE_MAX;
};

}  // namespace fewest
