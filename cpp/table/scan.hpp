// The vector scans: what every guess does to one set of secrets, a block of guesses at a time.
#pragma once

#include <cstddef>
#include <cstdint>

namespace fewest {

constexpr std::size_t kBlock = 64;  // a table's rows are padded to whole blocks of guesses

// Some rows of a reply table. A row is a secret, a column a guess, and a cell is below `replies`.
template <class Cell>
struct Slice {
  const Cell* cells;
  std::size_t stride;
  const std::uint32_t* rows;
  std::size_t size;   // the number of rows
  std::size_t width;  // the number of columns
  unsigned replies;
};

template <class Cell>
struct Scanner {
  // Writes an upper bound on each column's number of parts, and returns the largest. A bound of
  // `wanted` or more is exact. With `max_only`, `wanted` follows the largest count so far, and the
  // scan may end at the first column that separates every row, leaving the others unwritten.
  unsigned (*count_parts)(const Slice<Cell>&, unsigned wanted, bool max_only, Cell* parts);
  // Writes sizes[reply * kBlock + column] for the block at `first`. Takes under 65,536 rows.
  void (*size_parts)(const Slice<Cell>&, std::size_t first, std::uint16_t* sizes);
  // Writes a hash of each column's parts, whichever replies name them. marks[i] stands for row i.
  void (*hash_parts)(const Slice<Cell>&, const Cell* marks, std::uint32_t* hashes);
};

struct Scanners {
  Scanner<std::uint8_t> for_8_bits;
  Scanner<std::uint16_t> for_16_bits;

  template <class Cell>
  Scanner<Cell> for_cells() const {
    if constexpr (sizeof(Cell) == 1) return for_8_bits;
    else return for_16_bits;
  }
};

// scan.cpp is compiled once for each of these.
extern const Scanners baseline_scanners, avx2_scanners, avx512_scanners;

}  // namespace fewest
