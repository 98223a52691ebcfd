// Renumbers each column's replies 0, 1, 2... The scans cost less the smaller the largest number is.
#pragma once

#include <vector>

#include "search/types.hpp"
#include "table/scan.hpp"

namespace fewest {

// Works in place, a block of columns at a time. Returns the most replies that any column has.
// `watch` is called before each block, and may throw.
template <class Cell>
Index relabel(Cell* cells, std::size_t rows, std::size_t stride, auto watch) {
  constexpr std::size_t kRowsAhead = 8;  // to prefetch
  Cell largest = 0;
  for (std::size_t i = 0; i < rows * stride; ++i) largest = std::max(largest, cells[i]);
  std::vector<Index> label((std::size_t{largest} + 1) * kBlock, kNone);  // by old reply and lane
  std::vector<Index> used_slots;
  Index max_replies = 1;
  for (std::size_t first = 0; first < stride; first += kBlock) {
    watch();
    Index replies[kBlock] = {};
    for (std::size_t row = 0; row < rows; ++row) {
      Cell* block = cells + row * stride + first;
      if (row + kRowsAhead < rows) __builtin_prefetch(block + kRowsAhead * stride);
      for (std::size_t lane = 0; lane < kBlock; ++lane) {
        const std::size_t slot = block[lane] * kBlock + lane;
        if (label[slot] == kNone) {
          label[slot] = replies[lane]++;
          used_slots.push_back(static_cast<Index>(slot));
        }
        block[lane] = static_cast<Cell>(label[slot]);
      }
    }
    max_replies = std::max(max_replies, std::ranges::max(replies));
    for (const Index slot : used_slots) label[slot] = kNone;
    used_slots.clear();
  }
  return max_replies;
}

}  // namespace fewest
