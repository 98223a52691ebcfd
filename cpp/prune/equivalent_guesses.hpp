// The `equivalent_guesses` rule: keeps one of the guesses that split a set alike.
//
// Two guesses that make the same parts of a set make the same parts of all its subsets, so below
// the set either can stand in for the other: a guess is dropped for an earlier one that costs no
// more. A candidate can stand in for a guess that is not one, since winning only saves guesses, but
// is never dropped itself. A guess that makes one part and cannot win changes nothing, here or
// below. All this needs any guess to be legal: otherwise the two may leave different guesses legal.
// Nor does it hold for exceptions, as a greedy rule prefers one of the two.
#pragma once

#include <bit>
#include <vector>

#include "prune/rules.hpp"
#include "search/position.hpp"

namespace fewest {

template <class Cell>
class EquivalentGuesses {
 public:
  using Position = fewest::Position<Cell>;

  EquivalentGuesses(const Game& game, Scanner<Cell> scanner, Counters& counters)
      : game_(game), scanner_(scanner), counters_(counters), hashes_(game.guesses + kBlock),
        image_(game.replies), preimage_(game.replies) {}

  // If it is worth the copy, moves the position to `compact`, a view with one column for each way
  // to split it. Then drops the moves whose columns are gone, and renumbers the rest.
  void drop_from(Position& at, Moves& moves, View<Cell>& compact) {
    if (!game_.pruning.equivalent_guesses || game_.rule != Rule::any) return;
    if (game_.minimises(Objective::exceptions) || !worth_a_copy(at, moves.size())) return;

    const View<Cell>& source = *at.view;
    choose_columns(source, at.rows);
    at.rows = compact.copy(source, at.rows, kept_);
    at.view = &compact;
    compact.stand_in.swap(stand_in_);

    const auto is_gone = [&](const Move& move) {
      const Index stand_in = compact.stand_in[move.column];
      return stand_in == kNone || compact.guess[stand_in] != source.guess[move.column];
    };
    counters_.add(Event::equivalent_guesses_drop, std::erase_if(moves, is_gone));
    for (Move& move : moves) move.column = compact.stand_in[move.column];
  }

 private:
  static constexpr std::size_t kFewCells = 1 << 12;

  // The copy pays for itself only where it costs next to nothing.
  static bool worth_a_copy(const Position& at, std::size_t moves) {
    return at.size() * at.view->width() <= kFewCells && moves * 4 >= at.view->width();
  }

  void hash_columns(const View<Cell>& view, Indices rows) {
    row_cells_.clear();
    marks_.clear();
    for (const Index row : rows) {
      row_cells_.push_back(view.cells + row * view.stride);
      marks_.push_back(static_cast<Cell>(view.key[row].low));
    }
    scanner_.hash_parts(view.slice(rows, game_.replies), marks_.data(), hashes_.data());
  }

  // Fills `kept_` and `stand_in_`. The candidates come first, so column i still names row i.
  void choose_columns(const View<Cell>& view, Indices rows) {
    hash_columns(view, rows);
    kept_.clear();
    stand_in_.assign(view.width(), kNone);
    slots_.assign(std::bit_ceil(2 * view.width()), kNone);
    if (game_.confirm)
      for (const Index row : rows) insert(view, row, /*must_keep=*/true);
    for (Index column = 0; column < view.width(); ++column)
      if (stand_in_[column] == kNone && !is_constant(column))
        insert(view, column, /*must_keep=*/false);
  }

  // Gives the column a stand-in, or keeps it. Equal hashes only propose a pair to compare.
  void insert(const View<Cell>& view, Index column, bool must_keep) {
    const std::size_t mask = slots_.size() - 1;
    std::size_t slot = scramble(hashes_[column]) & mask;
    for (; slots_[slot] != kNone; slot = (slot + 1) & mask) {
      const Index other = slots_[slot];
      if (must_keep || hashes_[other] != hashes_[column] || !split_alike(column, other)) continue;
      const bool is_cheaper = game_.costs[view.guess[column]] < game_.costs[view.guess[other]];
      if (is_cheaper) break;  // and take the other's slot
      stand_in_[column] = stand_in_[other];
      return;
    }
    slots_[slot] = column;
    stand_in_[column] = static_cast<Index>(kept_.size());
    kept_.push_back(column);
  }

  bool is_constant(Index column) const {
    const Cell first = row_cells_[0][column];
    return std::ranges::all_of(row_cells_, [&](const Cell* row) { return row[column] == first; });
  }

  // Whether the replies of the two columns correspond one to one: maps each way, then checks that
  // every row agrees with both maps.
  bool split_alike(Index a, Index b) {
    Index* const image = image_.data();
    Index* const preimage = preimage_.data();
    for (const Cell* row : row_cells_) {
      const Index reply_a = row[a];
      const Index reply_b = row[b];
      image[reply_a] = reply_b;
      preimage[reply_b] = reply_a;
    }
    Index differences = 0;
    for (const Cell* row : row_cells_)
      differences |= (image[row[a]] ^ row[b]) | (preimage[row[b]] ^ row[a]);
    return differences == 0;
  }

  const Game& game_;
  Scanner<Cell> scanner_;
  Counters& counters_;
  std::vector<const Cell*> row_cells_;   // where each of the set's rows starts
  std::vector<Cell> marks_;              // a random number for each of those
  std::vector<std::uint32_t> hashes_;    // by column
  std::vector<Index> image_, preimage_;  // by reply
  std::vector<Index> slots_;             // kept columns by hash, with linear probing
  std::vector<Index> kept_;
  std::vector<Index> stand_in_;  // by column: a place in `kept_`, or kNone
};

}  // namespace fewest
