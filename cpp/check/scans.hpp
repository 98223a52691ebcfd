// Reads some rows of the table for many guesses at once.
#pragma once

#include <bit>
#include <cstring>

#include "game.hpp"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

namespace checker {

using Byte = std::uint8_t;
template <class Cell>
using Rows = std::span<const Cell* const>;

constexpr Index kCommon = 32;  // the replies that get a bit each
constexpr Byte kMany = 255;    // as a number of parts: that or more

// For each column, at least the number of different cells in it: a common reply counts once, and
// any other counts every time.
template <class Cell>
void bound_parts_plainly(Rows<Cell> rows, std::size_t width, Byte* parts) {
  for (std::size_t first = 0; first < width; first += kLanes) {
    std::uint32_t seen[kLanes] = {}, rare[kLanes] = {};
    for (const Cell* row : rows) {
      for (std::size_t j = 0; j < kLanes; ++j) {
        seen[j] |= std::uint32_t{row[first + j] < kCommon} << row[first + j] % kCommon;
        rare[j] += row[first + j] >= kCommon;
      }
    }
    for (std::size_t j = 0; j < kLanes; ++j)
      parts[first + j] = std::min<Index>(std::popcount(seen[j]) + rare[j], kMany);
  }
}

#if defined(__x86_64__)
#define CHECKER_AVX2 __attribute__((target("avx2")))
using Bytes = Byte __attribute__((vector_size(kLanes)));

inline bool has_avx2() { return __builtin_cpu_supports("avx2"); }

CHECKER_AVX2 inline Bytes load(const Byte* cells) {
  __builtin_prefetch(cells + 6 * kLanes);
  return (Bytes)_mm256_loadu_si256((const __m256i*)cells);
}

CHECKER_AVX2 inline Bytes add_up_to_many(Bytes a, Bytes b) {
  return (Bytes)_mm256_adds_epu8((__m256i)a, (__m256i)b);
}

// Looks each byte up in a table of 16 bytes, by its low four bits. A byte from 128 on gives zero.
CHECKER_AVX2 inline Bytes look_up(std::uint64_t low, std::uint64_t high, Bytes places) {
  return (Bytes)_mm256_shuffle_epi8(_mm256_set_epi64x(high, low, high, low), (__m256i)places);
}

// `bound_parts_plainly`, with a byte of bits for each eight replies. There are no more replies than
// kBytes hold, unless kHasRare.
template <unsigned kBytes, bool kHasRare>
CHECKER_AVX2 void bound_parts_quickly(Rows<Byte> rows, std::size_t width, Byte* parts) {
  constexpr std::uint64_t kBits = 0x8040201008040201;
  constexpr std::uint64_t kLowCounts = 0x0302020102010100, kHighCounts = 0x0403030203020201;
  for (std::size_t first = 0; first < width; first += kLanes) {
    Bytes seen[kBytes] = {}, count = {};
    for (const Byte* row : rows) {
      const Bytes cells = load(row + first);
#pragma GCC unroll 4
      for (unsigned i = 0; i < kBytes; ++i) {
        const Bytes below_16 = add_up_to_many(cells - Byte(i / 2 * 16), Bytes{} + 112);
        seen[i] |= look_up(i % 2 ? 0 : kBits, i % 2 ? kBits : 0, below_16);
      }
      if (kHasRare) count = add_up_to_many(count, (Bytes)(cells >= kCommon) & 1);
    }
#pragma GCC unroll 4
    for (const Bytes bits : seen)
      count = add_up_to_many(count, look_up(kLowCounts, kHighCounts, bits & 15) +
                                        look_up(kLowCounts, kHighCounts, bits >> 4));
    std::memcpy(parts + first, &count, kLanes);
  }
}

// For kLanes columns from `first`, adds up how often each of `replies` replies occurs.
CHECKER_AVX2 inline void size_parts_quickly(Rows<Byte> rows, std::size_t first, Index replies,
                                            Index (*sizes)[kLanes]) {
  for (; !rows.empty(); rows = rows.subspan(std::min<std::size_t>(rows.size(), kMany))) {
    for (Byte reply = 0; reply < replies; reply += 8) {
      Bytes counts[8] = {};
      for (const Byte* row : rows.first(std::min<std::size_t>(rows.size(), kMany))) {
        const Bytes cells = load(row + first) - reply;
#pragma GCC unroll 8
        for (Byte i = 0; i < 8; ++i) counts[i] -= (Bytes)(cells == i);  // true is -1
      }
      Byte lanes[8][kLanes];
      std::memcpy(lanes, counts, sizeof lanes);
      for (unsigned i = 0; i < 8; ++i)
        for (std::size_t j = 0; j < kLanes; ++j) sizes[reply + i][j] += lanes[i][j];
    }
  }
}

CHECKER_AVX2 inline void weigh_repeats_quickly(Rows<Byte> rows, std::size_t first,
                                               const std::uint16_t* weights, std::uint16_t* sums) {
  using Words = std::uint16_t __attribute__((vector_size(kLanes)));
  constexpr std::uint64_t kBits = 0x8040201008040201;
  Bytes seen[4] = {};
  Words even = {}, odd = {};  // columns
  for (const Byte* row : rows) {
    const Bytes cells = load(row + first);
    Bytes again = {};
#pragma GCC unroll 4
    for (unsigned i = 0; i < 4; ++i) {
      const Bytes below_16 = add_up_to_many(cells - Byte(i / 2 * 16), Bytes{} + 112);
      const Bytes bit = look_up(i % 2 ? 0 : kBits, i % 2 ? kBits : 0, below_16);
      again |= seen[i] & bit;
      seen[i] |= bit;
    }
    const auto repeats = (Words)((Bytes)(again != 0) & 1);
    even += (repeats & 1) * *weights;
    odd += (repeats >> 8) * *weights++;
  }
  for (std::size_t j = 0; j < kLanes / 2; ++j) sums[2 * j] = even[j], sums[2 * j + 1] = odd[j];
}
#endif

// For kLanes columns from `first`: the weight of the rows that repeat a common reply, or less. The
// sums start at zero.
template <class Cell>
void weigh_repeats(Rows<Cell> rows, std::size_t first, const std::uint16_t* weights,
                   std::uint16_t* sums) {
#if defined(__x86_64__)
  if constexpr (sizeof(Cell) == 1)
    if (has_avx2()) return weigh_repeats_quickly(rows, first, weights, sums);
#endif
  std::uint32_t seen[kLanes] = {};
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (std::size_t j = 0; j < kLanes; ++j) {
      const auto bit = std::uint32_t{rows[i][first + j] < kCommon} << rows[i][first + j] % kCommon;
      sums[j] += (seen[j] & bit) ? weights[i] : 0;
      seen[j] |= bit;
    }
  }
}

// `parts` has room for kLanes more.
template <class Cell>
void bound_parts(Rows<Cell> rows, std::size_t width, [[maybe_unused]] Index replies, Byte* parts) {
#if defined(__x86_64__)
  if constexpr (sizeof(Cell) == 1) {
    if (has_avx2() && replies <= 16) return bound_parts_quickly<2, false>(rows, width, parts);
    if (has_avx2() && replies <= 24) return bound_parts_quickly<3, false>(rows, width, parts);
    if (has_avx2()) return bound_parts_quickly<4, true>(rows, width, parts);
  }
#endif
  bound_parts_plainly(rows, width, parts);
}

// There are kCommon replies at most, and `sizes` starts at zero.
template <class Cell>
void size_parts(Rows<Cell> rows, std::size_t first, Index replies, Index (*sizes)[kLanes]) {
#if defined(__x86_64__)
  if constexpr (sizeof(Cell) == 1)
    if (has_avx2()) return size_parts_quickly(rows, first, replies, sizes);
#endif
  for (const Cell* row : rows)
    for (std::size_t j = 0; j < kLanes; ++j)
      if (row[first + j] < replies) ++sizes[row[first + j]][j];
}

// A bit for each column: whether its cells are all alike.
template <class Cell>
std::vector<std::uint64_t> find_constant(Rows<Cell> rows, std::size_t width) {
  std::vector<Cell> differs(width);
  for (const Cell* row : rows)
    for (std::size_t j = 0; j < width; ++j) differs[j] |= row[j] ^ rows[0][j];
  std::vector<std::uint64_t> bits((width + 63) / 64);
  for (std::size_t j = 0; j < width; ++j) bits[j / 64] |= std::uint64_t{differs[j] == 0} << j % 64;
  return bits;
}

}  // namespace checker
