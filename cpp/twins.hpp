// Finds the guesses that split a set alike.
//
// Two guesses that make the same parts of a set make the same parts of all its subsets, so below
// the set either can stand for the other: keep the cheaper. A candidate can stand for a guess that
// is not one, since winning only saves guesses, but is never dropped itself. A guess that makes one
// part and cannot win changes nothing, here or below.
#pragma once

#include <bit>
#include <vector>

#include "view.hpp"

namespace fewest {

template <class Cell>
class Twins {
 public:
  explicit Twins(const Game& game)
      : game_(game), sum_(game.replies), image_(game.replies), preimage_(game.replies) {}

  // Fills `into` with the set's rows and one column for each way to split them.
  Rows compact(const View<Cell>& view, Rows rows, View<Cell>& into) {
    kept_.clear();
    stand_in_.assign(view.width(), kNone);
    slots_.assign(std::bit_ceil(2 * view.width()), Slot{});
    if (game_.confirm)
      for (const Index row : rows) consider(view, rows, row, true);
    for (Index column = 0; column < view.width(); ++column)
      if (stand_in_[column] == kNone) consider(view, rows, column, false);
    const Rows copied = into.copy(view, rows, kept_);
    into.twin.swap(stand_in_);
    return copied;
  }

 private:
  struct Slot {
    std::uint64_t shape = 0;
    Index kept = kNone;
  };

  void consider(const View<Cell>& view, Rows rows, Index column, bool candidate) {
    const std::uint64_t shape = shape_of(view, rows, column);
    if (!candidate && constant(view, rows, column)) return;
    std::size_t at = shape & (slots_.size() - 1);
    while (slots_[at].kept != kNone && slots_[at].shape != shape)
      at = (at + 1) & (slots_.size() - 1);
    if (!candidate && slots_[at].kept != kNone) {
      const Index other = kept_[slots_[at].kept];
      if (game_.costs[view.guess[other]] <= game_.costs[view.guess[column]] &&
          alike(view, rows, column, other)) {
        stand_in_[column] = slots_[at].kept;
        return;
      }
    }
    stand_in_[column] = static_cast<Index>(kept_.size());
    slots_[at] = {shape, stand_in_[column]};
    kept_.push_back(column);
  }

  // A hash of the parts that ignores which reply names which. It only proposes twins.
  std::uint64_t shape_of(const View<Cell>& view, Rows rows, Index column) {
    const Cell* cells = view.cells + column;
    const std::size_t stride = view.stride;
    for (const Index row : rows) sum_[cells[row * stride]] += view.key[row].low;
    std::uint64_t shape = 0;
    const auto take = [&](std::uint64_t& sum) { shape += sum * (sum >> 29), sum = 0; };
    if (sum_.size() <= rows.size()) {
      for (std::uint64_t& sum : sum_) take(sum);
    } else {
      for (const Index row : rows) take(sum_[cells[row * stride]]);
    }
    return shape ^ shape >> 32;
  }

  static bool constant(const View<Cell>& view, Rows rows, Index column) {
    const Cell first = view.at(rows[0], column);
    return std::ranges::all_of(rows, [&](Index row) { return view.at(row, column) == first; });
  }

  // Whether the replies of the two columns correspond one to one.
  bool alike(const View<Cell>& view, Rows rows, Index a, Index b) {
    for (const Index row : rows) {
      const Cell x = view.at(row, a), y = view.at(row, b);
      image_[x] = y, preimage_[y] = x;
    }
    return std::ranges::all_of(rows, [&](Index row) {
      const Cell x = view.at(row, a), y = view.at(row, b);
      return image_[x] == y && preimage_[y] == x;
    });
  }

  const Game& game_;
  std::vector<std::uint64_t> sum_;
  std::vector<Index> image_, preimage_, kept_, stand_in_;
  std::vector<Slot> slots_;
};

}  // namespace fewest
