// The reply table, or a compact copy of the rows and columns that still matter below a position.
#pragma once

#include <numeric>
#include <vector>

#include "shell/pages.hpp"
#include "shell/types.hpp"
#include "table/game.hpp"
#include "table/scan.hpp"

namespace fewest {

// Room for a copy of some rows and columns.
template <class Cell>
class Cells {
 public:
  // The copy lasts until the next one. Its rows are 0, 1, 2..., which the result does not list.
  Slice<Cell> copy(Scanner<Cell> scanner, const Slice<Cell>& source, Indices columns) {
    // With an odd number of blocks, a column's cells spread over the processor's cache sets.
    const std::size_t blocks = (columns.size() + kBlock - 1) / kBlock + 1;
    const std::size_t stride = (blocks | 1) * kBlock, needed = stride * source.size;
    if (storage_.size() < needed) storage_ = Pages<Cell>(needed * 5 / 4);
    scanner.gather(source, columns.data(), columns.size(), storage_.data(), stride);
    return {storage_.data(), stride, nullptr, 0, columns.size(), source.replies};
  }

 private:
  Pages<Cell> storage_;
};

// Where secrets are guesses too, column i of every view names its row i.
template <class Cell>
struct View {
  const Cell* cells = nullptr;
  std::size_t stride = 0;
  Scanner<Cell> scanner{};
  std::vector<Index> secret;  // by row
  std::vector<Key> key;       // by row
  std::vector<Value> weight;  // by row
  std::vector<Index> guess;   // by column

  const View* parent = nullptr;  // the view that this one was copied from
  // By the parent's column: its copy here, or an equivalent column, or kNone.
  std::vector<Index> stand_in;

  View() = default;
  View(const Game& game, const Cell* table, std::size_t table_stride, Scanner<Cell> its_scanner)
      : cells(table), stride(table_stride), scanner(its_scanner), secret(game.secrets),
        weight(game.weights), guess(game.guesses) {
    std::iota(secret.begin(), secret.end(), 0);
    std::iota(guess.begin(), guess.end(), 0);
    for (const Index id : secret) key.push_back(Key::of(Key::kSecret, id));
  }

  Index width() const { return static_cast<Index>(guess.size()); }

  // The order in which a position lists its rows: the heaviest first, and otherwise ascending.
  auto row_order() const {
    return
        [this](Index a, Index b) { return weight[a] != weight[b] ? weight[a] > weight[b] : a < b; };
  }

  Slice<Cell> slice(Indices rows, unsigned replies) const {
    return {cells, stride, rows.data(), rows.size(), width(), replies};
  }

  // The whole reply table, where rows are secrets and columns are guesses.
  const View& original() const { return parent ? parent->original() : *this; }

  // The column that stands for one of the game's guesses, or kNone.
  Index column_of(Index id) const {
    if (!parent) return id;
    const Index column = parent->column_of(id);
    return column == kNone ? kNone : stand_in[column];
  }

  // Becomes a copy of some rows and columns of `source`, and returns the new numbers of those rows.
  Indices copy(const View& source, Indices rows, Indices columns) {
    parent = &source;
    scanner = source.scanner;
    const Slice<Cell> copied = storage_.copy(scanner, source.slice(rows, 0), columns);
    cells = copied.cells, stride = copied.stride;
    guess.resize(columns.size());
    stand_in.assign(source.width(), kNone);
    for (Index i = 0; i < columns.size(); ++i) {
      stand_in[columns[i]] = i;
      guess[i] = source.guess[columns[i]];
    }
    secret.resize(rows.size());
    key.resize(rows.size());
    weight.resize(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
      secret[i] = source.secret[rows[i]];
      key[i] = source.key[rows[i]];
      weight[i] = source.weight[rows[i]];
    }
    while (row_numbers_.size() < rows.size())
      row_numbers_.push_back(static_cast<Index>(row_numbers_.size()));
    return {row_numbers_.data(), rows.size()};
  }

 private:
  Cells<Cell> storage_;
  std::vector<Index> row_numbers_;  // 0, 1, 2...
};

}  // namespace fewest
