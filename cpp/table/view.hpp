// The reply table, or a compact copy of the rows and columns that still matter below a position.
#pragma once

#include <cstring>
#include <numeric>
#include <vector>

#include "table/game.hpp"
#include "table/pages.hpp"
#include "table/scan.hpp"

namespace fewest {

// Where secrets are guesses too, column i of every view names its row i.
template <class Cell>
struct View {
  const Cell* cells = nullptr;
  std::size_t stride = 0;
  std::vector<Index> secret;  // by row
  std::vector<Key> key;       // by row
  std::vector<Index> guess;   // by column

  const View* parent = nullptr;
  std::vector<Index> twin;  // by the parent's column: the column that stands for it here, or kNone

  View() = default;
  View(const Game& game, const Cell* table, std::size_t table_stride)
      : cells(table), stride(table_stride), secret(game.secrets), guess(game.guesses) {
    std::iota(secret.begin(), secret.end(), 0);
    std::iota(guess.begin(), guess.end(), 0);
    for (const Index id : secret) key.push_back(Key::of(Key::kSecret, id));
  }

  Index width() const { return static_cast<Index>(guess.size()); }
  Cell at(Index row, Index column) const { return cells[row * stride + column]; }

  Slice<Cell> slice(Rows rows, unsigned replies) const {
    return {cells, stride, rows.data(), rows.size(), width(), replies};
  }

  Index column_of(Index id) const {
    if (!parent) return id;
    const Index column = parent->column_of(id);
    return column == kNone ? kNone : twin[column];
  }

  // Becomes a copy of some rows and columns of `from`, and gives the new numbers of those rows.
  Rows copy(const View& from, Rows rows, const std::vector<Index>& columns) {
    // An odd number of cache lines, so that a column does not fall into one set of the cache.
    stride = ((columns.size() + kBlock - 1) / kBlock | 1) * kBlock;
    if (storage_.size() < stride * rows.size())
      storage_ = Pages<Cell>(stride * rows.size() * 5 / 4);
    cells = storage_.data();
    parent = &from;
    secret.clear(), key.clear(), guess.clear();
    twin.assign(from.width(), kNone);
    for (const Index column : columns) {
      twin[column] = width();
      guess.push_back(from.guess[column]);
    }
    Cell* out = storage_.data();
    for (const Index row : rows) {
      secret.push_back(from.secret[row]);
      key.push_back(from.key[row]);
      gather(from.cells + row * from.stride, columns, out);
      std::fill(out + columns.size(), out + stride, 0);
      out += stride;
    }
    while (all_rows_.size() < rows.size())
      all_rows_.push_back(static_cast<Index>(all_rows_.size()));
    return {all_rows_.data(), rows.size()};
  }

 private:
  static void gather(const Cell* __restrict row, Rows columns, Cell* __restrict out) {
    for (const Index column : columns) *out++ = row[column];
  }

  Pages<Cell> storage_;
  std::vector<Index> all_rows_;
};

}  // namespace fewest
