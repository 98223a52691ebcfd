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

constexpr unsigned kCountAll = 0;
constexpr std::size_t kMaxSizedRows = 65536;  // `size_parts` takes fewer
constexpr std::size_t kMaxSquare = 512;       // rows, for the scans of members
constexpr std::size_t kMaxMembers = 255, kSpareMembers = 8;

// The sizes at which a part's lower bound starts to rise faster, by 1 for each more secret.
struct Knees {
  const std::uint16_t* sizes;
  std::size_t count;
};

template <class Cell>
struct Scanner {
  // Writes an upper bound on each column's number of parts, and returns the largest. A bound of
  // `wanted` or more is exact. Unless `enough` is kCountAll, `wanted` follows the largest count so
  // far, and the scan ends at the first count of `enough`, leaving the other columns unwritten.
  unsigned (*count_parts)(const Slice<Cell>&, unsigned wanted, unsigned enough, Cell* parts);
  // Writes sizes[reply * kBlock + column] for the block at `first`.
  void (*size_parts)(const Slice<Cell>&, std::size_t first, std::uint16_t* sizes);
  // From such sizes, for one block after another, writes each column's sum of all that its parts
  // have beyond each knee, or 65,535 if that is more. Returns the least of those sums.
  unsigned (*sum_excess)(const std::uint16_t* sizes, std::size_t blocks, unsigned replies, Knees,
                         std::uint16_t* excess);
  // For rows that come heaviest first, and the block at `first`: a lower bound on the weight that
  // each column's parts hold beyond each knee, summed. That must fit 16 bits. Returns false, having
  // written nothing, if none is below `limit`.
  bool (*weigh_excess)(const Slice<Cell>&, std::size_t first, const std::uint16_t* weights, Knees,
                       std::uint16_t limit, std::uint16_t* excess);
  // Writes a hash of each column's parts, whichever replies name them. marks[i] stands for row i.
  void (*hash_parts)(const Slice<Cell>&, const Cell* marks, std::uint32_t* hashes);
  // Copies some columns of each row, and a block of zeros after them, to rows of `stride` cells.
  void (*gather)(const Slice<Cell>&, const std::uint32_t* columns, std::size_t count, Cell* out,
                 std::size_t stride);
};

// For a square table whose column i guesses row i. `cells` has some guess's reply to each row, and
// is padded to kMaxSquare with a number that no reply has.
struct MemberScanner {
  void (*size_each_part)(const std::uint8_t* cells, std::size_t rows, unsigned replies,
                         unsigned* sizes);
  // Writes the rows that have the reply, and up to kSpareMembers numbers after them.
  void (*list_members)(const std::uint8_t* cells, std::size_t rows, std::uint8_t reply,
                       std::uint32_t* members);
  // For one part, of kMaxMembers rows at most: the least excess that a guess of one of them leaves,
  // as `sum_excess` counts it for one knee or two, or 255 if that is more. Without `cells` the
  // table need not be square, and any column will do.
  unsigned (*find_least_excess)(const Slice<std::uint8_t>& part, const std::uint8_t* cells, Knees);
};

struct Scanners {
  Scanner<std::uint8_t> for_8_bits;
  Scanner<std::uint16_t> for_16_bits;
  MemberScanner for_members;

  template <class Cell>
  Scanner<Cell> for_cells() const {
    if constexpr (sizeof(Cell) == 1) return for_8_bits;
    else return for_16_bits;
  }
};

// scan.cpp is compiled once for each of these.
extern const Scanners baseline_scanners, avx2_scanners, avx512_scanners;

}  // namespace fewest
