// Renumbers each column's replies 0, 1, 2... The scans cost less the smaller the largest number is.
#pragma once

#include <vector>

#include "table/scan.hpp"
#include "search/types.hpp"

namespace fewest {

// Returns the most replies that any column has.
template <class Cell>
Index relabel(Cell* cells, std::size_t rows, std::size_t stride) {
  Cell largest = 0;
  for (std::size_t i = 0; i < rows * stride; ++i) largest = std::max(largest, cells[i]);
  const std::size_t codes = std::size_t{largest} + 1;
  std::vector<Index> label(codes * kBlock, kNone), used;
  Index most = 1;
  for (std::size_t first = 0; first < stride; first += kBlock) {
    Index count[kBlock] = {};
    for (std::size_t row = 0; row < rows; ++row) {
      Cell* block = cells + row * stride + first;
      if (row + 8 < rows) __builtin_prefetch(block + 8 * stride);
      for (std::size_t lane = 0; lane < kBlock; ++lane) {
        const std::size_t at = block[lane] * kBlock + lane;
        if (label[at] == kNone) label[at] = count[lane]++, used.push_back(static_cast<Index>(at));
        block[lane] = static_cast<Cell>(label[at]);
      }
    }
    most = std::max(most, std::ranges::max(count));
    for (const Index at : used) label[at] = kNone;
    used.clear();
  }
  return most;
}

}  // namespace fewest
