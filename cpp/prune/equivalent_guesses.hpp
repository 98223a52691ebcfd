// Finds the guesses that split a set alike.
//
// Two guesses that make the same parts of a set make the same parts of all its subsets, so below
// the set either can stand for the other: keep the cheaper. A candidate can stand for a guess that
// is not one, since winning only saves guesses, but is never dropped itself. A guess that makes one
// part and cannot win changes nothing, here or below.
#pragma once

#include <bit>
#include <vector>

#include "table/view.hpp"

namespace fewest {

template <class Cell>
class Twins {
 public:
  Twins(const Game& game, Scanner<Cell> scanner)
      : game_(game), scanner_(scanner), hashes_(game.guesses + kBlock), image_(game.replies),
        preimage_(game.replies) {}

  // Fills `into` with the set's rows and one column for each way to split them.
  Rows compact(const View<Cell>& view, Rows rows, View<Cell>& into) {
    starts_.clear(), marks_.clear(), kept_.clear();
    for (const Index row : rows) {
      starts_.push_back(view.cells + row * view.stride);
      marks_.push_back(static_cast<Cell>(view.key[row].low));
    }
    scanner_.hash_parts(view.slice(rows, game_.replies), marks_.data(), hashes_.data());
    stand_in_.assign(view.width(), kNone);
    slots_.assign(std::bit_ceil(2 * view.width()), kNone);
    if (game_.confirm)
      for (const Index row : rows) place(view, row, true);
    for (Index column = 0; column < view.width(); ++column)
      if (stand_in_[column] == kNone && !constant(column)) place(view, column, false);
    const Rows copied = into.copy(view, rows, kept_);
    into.twin.swap(stand_in_);
    return copied;
  }

 private:
  // The hash only proposes twins; their columns are then compared.
  void place(const View<Cell>& view, Index column, bool candidate) {
    const std::size_t mask = slots_.size() - 1;
    std::size_t at = scramble(hashes_[column]) & mask;
    for (; slots_[at] != kNone; at = (at + 1) & mask) {
      const Index other = slots_[at];
      if (candidate || hashes_[other] != hashes_[column] || !alike(column, other)) continue;
      if (game_.costs[view.guess[other]] > game_.costs[view.guess[column]]) break;
      stand_in_[column] = stand_in_[other];
      return;
    }
    slots_[at] = column;
    stand_in_[column] = static_cast<Index>(kept_.size());
    kept_.push_back(column);
  }

  bool constant(Index column) const {
    const Cell first = starts_[0][column];
    return std::ranges::all_of(starts_, [&](const Cell* row) { return row[column] == first; });
  }

  // Whether the replies of the two columns correspond one to one.
  bool alike(Index a, Index b) {
    Index* const image = image_.data();
    Index* const preimage = preimage_.data();
    for (const Cell* row : starts_) {
      const Index x = row[a], y = row[b];
      image[x] = y, preimage[y] = x;
    }
    Index differ = 0;
    for (const Cell* row : starts_)
      differ |= (image[row[a]] ^ row[b]) | (preimage[row[b]] ^ row[a]);
    return !differ;
  }

  const Game& game_;
  Scanner<Cell> scanner_;
  std::vector<const Cell*> starts_;  // of the set's rows
  std::vector<Cell> marks_;
  std::vector<std::uint32_t> hashes_;
  std::vector<Index> image_, preimage_, kept_, stand_in_, slots_;
};

}  // namespace fewest
