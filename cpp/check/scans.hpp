// Reads some rows of the table for many guesses at once.
#pragma once

#include <array>
#include <bit>
#include <cstring>
#include <memory>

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
void bound_parts_plainly(Rows<Cell> rows, std::size_t first, std::size_t end, Byte* parts) {
  for (; first < end; first += kLanes, parts += kLanes) {
    std::uint32_t seen[kLanes] = {}, rare[kLanes] = {};
    for (const Cell* row : rows) {
      for (std::size_t j = 0; j < kLanes; ++j) {
        seen[j] |= std::uint32_t{row[first + j] < kCommon} << row[first + j] % kCommon;
        rare[j] += row[first + j] >= kCommon;
      }
    }
    for (std::size_t j = 0; j < kLanes; ++j)
      parts[j] = std::min<Index>(std::popcount(seen[j]) + rare[j], kMany);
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
CHECKER_AVX2 void bound_parts_quickly(Rows<Byte> rows, std::size_t first, std::size_t end,
                                      Byte* parts) {
  constexpr std::uint64_t kBits = 0x8040201008040201;
  constexpr std::uint64_t kLowCounts = 0x0302020102010100, kHighCounts = 0x0403030203020201;
  for (; first < end; first += kLanes, parts += kLanes) {
    Bytes seen[kBytes], count = {};
#pragma GCC unroll 4
    for (Bytes& bits : seen) bits = Bytes{};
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
    std::memcpy(parts, &count, kLanes);
  }
}

// For kLanes columns from `first`, adds up how often each of `replies` replies occurs. Half a byte
// counts each reply for fifteen rows, and a whole byte for kMany.
CHECKER_AVX2 inline void size_parts_quickly(Rows<Byte> rows, std::size_t first, Index replies,
                                            Index (*sizes)[kLanes]) {
  for (Byte reply = 0; reply < replies; reply += 8) {
    for (std::size_t start = 0; start < rows.size(); start += kMany) {
      const std::size_t end = std::min(start + kMany, rows.size());
      Bytes counts[8];
#pragma GCC unroll 8
      for (Bytes& count : counts) count = Bytes{};
      for (std::size_t row = start; row < end;) {
        Bytes pairs[4] = {{}, {}, {}, {}};
        for (const std::size_t last = std::min(row + 15, end); row < last; ++row) {
          const Bytes below_16 = add_up_to_many(load(rows[row] + first) - reply, Bytes{} + 112);
#pragma GCC unroll 4
          for (unsigned i = 0; i < 4; ++i) pairs[i] += look_up(0x1001ull << 16 * i, 0, below_16);
        }
#pragma GCC unroll 4
        for (unsigned i = 0; i < 4; ++i)
          counts[2 * i] += pairs[i] & 15, counts[2 * i + 1] += pairs[i] >> 4;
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

// For the columns from `first` to `end`. `parts` has room for kLanes more.
template <class Cell>
void bound_parts(Rows<Cell> rows, std::size_t first, std::size_t end,
                 [[maybe_unused]] Index replies, Byte* parts) {
#if defined(__x86_64__)
  if constexpr (sizeof(Cell) == 1) {
    if (has_avx2() && replies <= 16) return bound_parts_quickly<2, false>(rows, first, end, parts);
    if (has_avx2() && replies <= 24) return bound_parts_quickly<3, false>(rows, first, end, parts);
    if (has_avx2()) return bound_parts_quickly<4, true>(rows, first, end, parts);
  }
#endif
  bound_parts_plainly(rows, first, end, parts);
}

// The sizes of the parts that kLanes columns make, each column's in no particular order.
template <class Cell>
class PartSizes {
 public:
  explicit PartSizes(Index replies)
      : replies_(replies), sizes_(std::make_unique<Index[][kLanes]>(replies + 8)) {}

  // Calls `visit(lane, size)` for each part of the columns from `first`, and for some empty ones.
  void for_each(Rows<Cell> rows, std::size_t first, auto visit) {
    count(rows, first);
    if (replies_ <= std::max<std::size_t>(kCommon, rows.size())) {
      for (Index reply = 0; reply < replies_; ++reply)
        for (std::size_t j = 0; j < kLanes; ++j) visit(j, std::exchange(sizes_[reply][j], 0));
      return;
    }
    for (const Cell* row : rows)
      for (std::size_t j = 0; j < kLanes; ++j)
        visit(j, std::exchange(sizes_[row[first + j]][j], 0));
  }

  // For each column: how many secrets are left if each part is cut down to `room`.
  std::array<Index, kLanes> cut_down(Rows<Cell> rows, std::size_t first, Index room) {
    std::array<Index, kLanes> kept{};
    for_each(rows, first, [&](std::size_t j, Index size) { kept[j] += std::min(size, room); });
    return kept;
  }

 private:
  void count(Rows<Cell> rows, std::size_t first) {
#if defined(__x86_64__)
    if constexpr (sizeof(Cell) == 1)
      if (has_avx2() && replies_ <= kCommon)
        return size_parts_quickly(rows, first, replies_, sizes_.get());
#endif
    for (const Cell* row : rows)
      for (std::size_t j = 0; j < kLanes; ++j) ++sizes_[row[first + j]][j];
  }

  Index replies_;                           // every cell is below this, those past a row's end too
  std::unique_ptr<Index[][kLanes]> sizes_;  // by reply; all zero between calls
};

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
