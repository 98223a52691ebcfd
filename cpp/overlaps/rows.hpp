// Sets of rows. The table's own sets have a bit for every row. A position keeps only its words that
// are not zero, so that a few rows of a long table are as quick as those of a short one.
#pragma once

#include <bit>

#include "shell/types.hpp"

namespace fewest::overlaps {

using Word = std::uint64_t;
using Mask = std::vector<Word>;
constexpr Index kWordBits = 64;

struct Block {
  Index at;  // the word's place in a Mask
  Word bits;
};
using Rows = std::vector<Block>;  // in order of place
using RowSpan = std::span<const Block>;

inline bool has(const Mask& mask, Index row) {
  return mask[row / kWordBits] >> row % kWordBits & 1;
}
inline Block block_of(Index row) { return {row / kWordBits, Word{1} << row % kWordBits}; }
inline Index first_row(Block block) { return block.at * kWordBits + std::countr_zero(block.bits); }

inline Rows rows_of(const Mask& mask) {
  Rows rows;
  for (Index at = 0; at < mask.size(); ++at)
    if (mask[at]) rows.push_back({at, mask[at]});
  return rows;
}

// The first row that passes the test, or kNone.
template <class Test>
Index find_row(RowSpan rows, Test test) {
  for (Block block : rows)
    for (; block.bits; block.bits &= block.bits - 1)
      if (test(first_row(block))) return first_row(block);
  return kNone;
}

template <class Visit>
void for_each_row(RowSpan rows, Visit visit) {
  for (Block block : rows)
    for (; block.bits; block.bits &= block.bits - 1) visit(first_row(block));
}

template <class Visit>
void for_each_row_in(RowSpan rows, const Mask& mask, Visit visit) {
  for (Block block : rows)
    for (block.bits &= mask[block.at]; block.bits; block.bits &= block.bits - 1)
      visit(first_row(block));
}

inline std::size_t count(RowSpan rows) {
  std::size_t total = 0;
  for (const Block& block : rows) total += std::popcount(block.bits);
  return total;
}

inline std::size_t count_in(RowSpan rows, const Mask& mask) {
  std::size_t total = 0;
  for (const Block& block : rows) total += std::popcount(block.bits & mask[block.at]);
  return total;
}

inline Index first_in(RowSpan rows, const Mask& mask) {
  for (const Block& block : rows)
    if (const Word bits = block.bits & mask[block.at]) return first_row({block.at, bits});
  return kNone;
}

inline Index first_outside(RowSpan rows, const Mask& mask) {
  for (const Block& block : rows)
    if (const Word bits = block.bits & ~mask[block.at]) return first_row({block.at, bits});
  return kNone;
}

inline bool meets(RowSpan rows, const Mask& mask) { return first_in(rows, mask) != kNone; }
inline bool lies_in(RowSpan rows, const Mask& mask) { return first_outside(rows, mask) == kNone; }

// Sets `out` to the rows whose bits `pick(block)` gives.
template <class Pick>
void pick_blocks(RowSpan rows, Rows& out, Pick pick) {
  out.clear();
  for (const Block& block : rows)
    if (const Word bits = block.bits & pick(block)) out.push_back({block.at, bits});
}

template <class Test>
void pick_rows(RowSpan rows, Rows& out, Test test) {
  pick_blocks(rows, out, [&](Block block) {
    Word bits = 0;
    for_each_row({&block, 1}, [&](Index row) { bits |= Word{test(row)} << row % kWordBits; });
    return bits;
  });
}

// Reads a set's words by their places, which must be asked for in order.
class WordReader {
 public:
  explicit WordReader(RowSpan rows) : next_(rows.begin()), end_(rows.end()) {}
  Word operator()(Block block) {
    while (next_ != end_ && next_->at < block.at) ++next_;
    return next_ != end_ && next_->at == block.at ? next_->bits : 0;
  }

 private:
  RowSpan::iterator next_, end_;
};

inline bool is_subset(RowSpan some, RowSpan all) {
  WordReader read(all);
  return std::ranges::all_of(some, [&](Block block) { return !(block.bits & ~read(block)); });
}

inline void intersect(RowSpan rows, RowSpan others, Rows& out) {
  pick_blocks(rows, out, WordReader(others));
}

inline void subtract(RowSpan rows, RowSpan others, Rows& out) {
  pick_blocks(rows, out, [read = WordReader(others)](Block block) mutable { return ~read(block); });
}

inline void add_rows(Rows& rows, RowSpan more) {
  auto place = rows.begin();
  for (const Block& block : more) {
    while (place != rows.end() && place->at < block.at) ++place;
    if (place == rows.end() || place->at != block.at) place = rows.insert(place, {block.at, 0});
    place->bits |= block.bits;
  }
}

inline void add_row(Rows& rows, Index row) {
  const Block block = block_of(row);
  add_rows(rows, {&block, 1});
}

// The things whose keys add up to a position's. Checkpoints hold those keys.
enum class Kind : std::uint64_t { block, weight, asked, paid, left, width, upper, move, search };

inline Key key_of(Kind kind, std::uint64_t number, std::uint64_t value = 0) {
  const std::uint64_t seed = scramble(static_cast<std::uint64_t>(kind) << 56 | number);
  return {scramble(seed + value), scramble(scramble(seed) ^ value)};
}

inline Key key_of(RowSpan rows) {
  Key key;
  for (const Block& block : rows) key += key_of(Kind::block, block.at, block.bits);
  return key;
}

}  // namespace fewest::overlaps
