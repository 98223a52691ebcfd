// The scans that measure each guess's parts. Only scan.cpp may include it: see there.
#pragma once

#include "table/vectors.hpp"

namespace fewest {
namespace {

constexpr std::size_t kRowsBeforeOverflow = 255;

// For one vector of columns: calls `take(reply, counts)` with how often each reply occurs. It may
// go on to a few replies that do not.
template <class Cell>
void count_replies(const Slice<Cell>& slice, std::size_t column, auto take) {
  using V = Vector<Cell>;
  for (unsigned first = 0; first < slice.replies; first += 8) {
    V counts[8];
    clear(counts);
    for (std::size_t row = 0; row < slice.size; ++row) {
      const V cells = load(slice, row, column) - static_cast<Cell>(first);
#pragma GCC unroll 8
      for (Cell reply = 0; reply < 8; ++reply) counts[reply] -= (V)(cells == reply);  // true is -1
    }
#pragma GCC unroll 8
    for (unsigned reply = 0; reply < 8; ++reply) take(first + reply, counts[reply]);
  }
}

#if defined(__AVX2__)
// One shuffle counts two replies, each in half a byte. That has room for fifteen rows.
template <unsigned kPairs>
void count_in_halves(std::size_t rows, unsigned first, auto get_index, auto take) {
  Bytes counts[2 * kPairs], halves[kPairs];
  clear(counts);
  for (std::size_t row = 0; row < rows;) {
    const auto add = [&](auto... indices) {
#pragma GCC unroll 8
      for (unsigned i = 0; i < kPairs; ++i) {
        const std::uint64_t pair = std::uint64_t{0x1001} << i % 4 * 16;
        halves[i] += (look_up(i < 4 ? make_table(pair, 0) : make_table(0, pair), indices) + ...);
      }
    };
    clear(halves);
    const std::size_t end = lesser(row + 15, rows);
    for (; row + 3 <= end; row += 3) add(get_index(row), get_index(row + 1), get_index(row + 2));
    for (; row < end; ++row) add(get_index(row));
#pragma GCC unroll 8
    for (unsigned i = 0; i < kPairs; ++i)
      counts[2 * i] += halves[i] & 15, counts[2 * i + 1] += halves[i] >> 4;
  }
#pragma GCC unroll 16
  for (unsigned i = 0; i < 2 * kPairs; ++i) take(first + i, counts[i]);
}

void count_replies(const Slice<std::uint8_t>& slice, std::size_t column, auto take) {
  const auto fetch = [&](std::size_t row) { return load_and_prefetch(slice, row, column); };
  if (slice.replies <= 6) return count_in_halves<3>(slice.size, 0, fetch, take);
  if (slice.replies <= 8) return count_in_halves<4>(slice.size, 0, fetch, take);
  if (slice.replies <= 14) return count_in_halves<7>(slice.size, 0, fetch, take);
  for (unsigned first = 0; first < slice.replies; first += 16) {
    const auto get_index = [&](std::size_t row) { return index_from(first, fetch(row)); };
    if (slice.replies - first <= 4) count_in_halves<2>(slice.size, first, get_index, take);
    else count_in_halves<8>(slice.size, first, get_index, take);
  }
}
#endif

// Writes a vector's lanes as 16-bit numbers, or adds them to those that are there.
template <class Cell>
void put_sizes(Vector<Cell> counts, bool adds, std::uint16_t* sizes) {
  constexpr std::size_t kHalf = kLanes<std::uint16_t>;
#pragma GCC unroll 2
  for (std::size_t first = 0; first < kLanes<Cell>; first += kHalf) {
    Vector<std::uint16_t> wide = widen(counts, first);
    if (adds) wide += load(sizes + first);
    store(sizes + first, wide);
  }
}

template <class Cell>
[[gnu::flatten]] void size_parts(const Slice<Cell>& given, std::size_t first,
                                 std::uint16_t* sizes) {
  const Slice<Cell> slice = given;  // which the stores cannot change
  for (std::size_t row = 0; row < slice.size; row += kRowsBeforeOverflow) {
    Slice<Cell> some = slice;
    some.rows += row;
    some.size = lesser(slice.size - row, kRowsBeforeOverflow);
    for (std::size_t offset = 0; offset < kBlock; offset += kLanes<Cell>) {
      count_replies(some, first + offset, [&](unsigned reply, Vector<Cell> counts) {
        if (reply < slice.replies)
          put_sizes<Cell>(counts, row > 0, sizes + reply * kBlock + offset);
      });
    }
  }
}

unsigned sum_excess(const std::uint16_t* sizes, std::size_t blocks, unsigned replies, Knees knees,
                    std::uint16_t* excess) {
  using V = Vector<std::uint16_t>;
  constexpr std::size_t kStep = kLanes<std::uint16_t>, kVectors = kBlock / kStep;
  V least = ~V{};
  for (; blocks > 0; --blocks, sizes += replies * kBlock, excess += kBlock) {
    V totals[kVectors], sums[kVectors];  // a sum is no more than the rows
    clear(totals);
    for (std::size_t i = 0; i < knees.count; ++i) {
      const V knee = V{} + knees.sizes[i];
      clear(sums);
      for (unsigned reply = 0; reply < replies; ++reply) {
#pragma GCC unroll 8
        for (std::size_t j = 0; j < kVectors; ++j)
          sums[j] += excess_over(load(sizes + reply * kBlock + j * kStep), knee);
      }
#pragma GCC unroll 8
      for (std::size_t j = 0; j < kVectors; ++j) totals[j] += lesser(sums[j], ~totals[j]);
    }
#pragma GCC unroll 8
    for (std::size_t j = 0; j < kVectors; ++j) {
      store(excess + j * kStep, totals[j]);
      least = lesser(least, totals[j]);
    }
  }
  return 0xffff - largest<std::uint16_t>(~least);
}

}  // namespace
}  // namespace fewest
