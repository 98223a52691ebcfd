// The scan that weighs what each guess's parts hold beyond some sizes. The rows come heaviest
// first, so a row's rank in its part is the number of rows so far with its reply. Only scan.cpp may
// include it: see there.
#pragma once

#include "table/count_parts.hpp"

namespace fewest {
namespace {

// A sum of 16 bits for each lane of cells.
template <class Cell>
struct WeightSums {
  using Words = Vector<std::uint16_t>;
  Words even{}, odd{};  // lanes; cells of two bytes need only the first

  void add(Vector<Cell> times, std::uint16_t weight) {
    if constexpr (sizeof(Cell) == 2) even += times * weight;
    else even += ((Words)times & 0xff) * weight, odd += ((Words)times >> 8) * weight;
  }

  Words least() const { return sizeof(Cell) == 2 ? even : lesser(even, odd); }
  bool any_below(std::uint16_t limit) const { return any_above(Words{} + limit, least()); }

  void store(std::uint16_t* out) const {
    for (std::size_t lane = 0; lane < kLanes<std::uint16_t>; ++lane) {
      if constexpr (sizeof(Cell) == 2) out[lane] = even[lane];
      else out[2 * lane] = even[lane], out[2 * lane + 1] = odd[lane];
    }
  }
};

// The rows that repeat an earlier one's reply, among the first few hundred.
template <class Cell>
WeightSums<Cell> weigh_by_pairs(const Slice<Cell>& slice, std::size_t column,
                                const std::uint16_t* weights, std::uint16_t limit) {
  using V = Vector<Cell>;
  V earlier[kMaxPairwiseRows];
  WeightSums<Cell> sums;
  const std::size_t size = lesser(slice.size, kMaxPairwiseRows);
  earlier[0] = load_and_prefetch(slice, 0, column);
  std::size_t row = 1;
  for (; row + 2 <= size; row += 2) {
    const V a = load_and_prefetch(slice, row, column);
    const V b = load_and_prefetch(slice, row + 1, column);
    V repeats_a{}, repeats_b = (V)(a == b);
    for (std::size_t i = 0; i < row; ++i)
      repeats_a |= (V)(a == earlier[i]), repeats_b |= (V)(b == earlier[i]);
    earlier[row] = a, earlier[row + 1] = b;
    sums.add(repeats_a & 1, weights[row]);
    sums.add(repeats_b & 1, weights[row + 1]);
    if (!sums.any_below(limit)) return sums;
  }
  if (row == size) return sums;
  const V last = load(slice, row, column);
  V repeats{};
  for (std::size_t i = 0; i < row; ++i) repeats |= (V)(last == earlier[i]);
  sums.add(repeats & 1, weights[row]);
  return sums;
}

// For few replies. Ranks stop at 254, so a knee beyond that adds nothing.
template <class Cell>
WeightSums<Cell> weigh_by_ranks(const Slice<Cell>& slice, std::size_t column,
                                const std::uint16_t* weights, Knees knees, std::uint16_t limit) {
  using V = Vector<Cell>;
  constexpr std::size_t kRun = 64;  // rows
  WeightSums<Cell> sums;
  V counts[kFewReplies];
  for (unsigned reply = 0; reply < (slice.replies + 3) / 4 * 4; ++reply) counts[reply] = V{};
  for (std::size_t first = 0; first < slice.size && sums.any_below(limit); first += kRun) {
    const std::size_t size = lesser(kRun, slice.size - first);
    V cells[kRun], ranks[kRun];
    for (std::size_t row = 0; row < size; ++row)
      cells[row] = load_and_prefetch(slice, first + row, column), ranks[row] = V{};
    for (unsigned reply = 0; reply < slice.replies; reply += 4) {
      V own[4];
#pragma GCC unroll 4
      for (unsigned i = 0; i < 4; ++i) own[i] = lesser(counts[reply + i], V{} + (254 - kRun));
      for (std::size_t row = 0; row < size; ++row) {
        V rank = ranks[row];
#pragma GCC unroll 4
        for (unsigned i = 0; i < 4; ++i) {
          const V is_its = (V)(cells[row] == static_cast<Cell>(reply + i));
          own[i] -= is_its;  // true is -1
          rank |= own[i] & is_its;
        }
        ranks[row] = rank;
      }
#pragma GCC unroll 4
      for (unsigned i = 0; i < 4; ++i) counts[reply + i] = own[i];
    }
    for (std::size_t row = 0; row < size; ++row) {
      V passed{};
      for (std::size_t knee = 0; knee < knees.count && knees.sizes[knee] < 254; ++knee)
        passed -= (V)(ranks[row] > static_cast<Cell>(knees.sizes[knee]));
      sums.add(passed, weights[first + row]);
    }
  }
  return sums;
}

#if defined(__AVX2__)
// The rows that repeat a reply, with a bit for each reply. Common replies have low numbers, so the
// first pass mostly reaches the limit.
template <unsigned kBytesOfBits>
WeightSums<std::uint8_t> weigh_by_bits(const Slice<std::uint8_t>& slice, std::size_t column,
                                       const std::uint16_t* weights, std::uint16_t limit) {
  WeightSums<std::uint8_t> sums;
  for (unsigned first = 0; first < slice.replies; first += 8 * kBytesOfBits) {
    SeenReplies<kBytesOfBits> seen;
    Bytes highest{};
    for (std::size_t row = 0; row < slice.size; ++row) {
      const Bytes cells = load_and_prefetch(slice, row, column);
      SeenReplies<kBytesOfBits> own;
      own.mark(index_from(first, cells), index_from(first + 16, cells));
      Bytes repeats{};
#pragma GCC unroll 4
      for (unsigned i = 0; i < kBytesOfBits; ++i)
        repeats |= seen.bits[i] & own.bits[i], seen.bits[i] |= own.bits[i];
      sums.add(lesser(repeats, Bytes{} + 1), weights[row]);
      highest = cells > highest ? cells : highest;
      if (row % 8 == 7 && !sums.any_below(limit)) return sums;
    }
    const auto last = static_cast<std::uint8_t>(first + 8 * kBytesOfBits - 1);
    if (!any_above(highest, Bytes{} + last) || !sums.any_below(limit)) break;
  }
  return sums;
}
#endif

template <class Cell>
WeightSums<Cell> weigh_vector(const Slice<Cell>& slice, std::size_t column,
                              const std::uint16_t* weights, Knees knees, std::uint16_t limit) {
  const bool has_few_replies = slice.replies <= kFewReplies, has_first = knees.sizes[0] == 1;
  // A later knee counts for little unless a part is likely to reach it.
  const bool needs_ranks = !has_first || (knees.count > 1 && slice.size > 5u * knees.sizes[1]);
  if (has_few_replies && needs_ranks) return weigh_by_ranks(slice, column, weights, knees, limit);
  if (!has_first) return {};
#if defined(__AVX2__)
  if constexpr (sizeof(Cell) == 1) {
    if (slice.replies <= 16) return weigh_by_bits<2>(slice, column, weights, limit);
    if (slice.size > kFewRows) return weigh_by_bits<4>(slice, column, weights, limit);
  }
#endif
  return weigh_by_pairs(slice, column, weights, limit);
}

template <class Cell>
bool weigh_excess(const Slice<Cell>& given, std::size_t first, const std::uint16_t* weights,
                  Knees knees, std::uint16_t limit, std::uint16_t* excess) {
  const Slice<Cell> slice = given;  // which the stores cannot change
  WeightSums<Cell> sums[kBlock / kLanes<Cell>];
  bool is_any_below = false;
  for (std::size_t i = 0; i < kBlock / kLanes<Cell>; ++i) {
    sums[i] = weigh_vector(slice, first + i * kLanes<Cell>, weights, knees, limit);
    is_any_below |= sums[i].any_below(limit);
  }
  for (std::size_t i = 0; is_any_below && i < kBlock / kLanes<Cell>; ++i)
    sums[i].store(excess + i * kLanes<Cell>);
  return is_any_below;
}

}  // namespace
}  // namespace fewest
