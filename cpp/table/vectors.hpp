// Vector operations for the scans. Only scan.cpp may include it: see there.
#pragma once

#include "table/scan.hpp"

#if defined(__SSE2__)
#include <immintrin.h>
#endif

namespace fewest {
namespace {

#if defined(__AVX512BW__)
constexpr std::size_t kBytes = 64;
#elif defined(__AVX2__)
constexpr std::size_t kBytes = 32;
#else
constexpr std::size_t kBytes = 16;
#endif

template <class Cell>
struct VectorOf {
  typedef Cell type __attribute__((vector_size(kBytes)));
};
template <class Cell>
using Vector = typename VectorOf<Cell>::type;
template <class Cell>
constexpr std::size_t kLanes = kBytes / sizeof(Cell);
template <class Cell>
constexpr bool kHasShuffle = kBytes > 16 && sizeof(Cell) == 1;
using Bytes = Vector<std::uint8_t>;

template <class Cell>
Vector<Cell> load(const Cell* cells) {
  Vector<Cell> loaded;
  __builtin_memcpy(&loaded, cells, kBytes);
  return loaded;
}

template <class Cell>
void store(Cell* cells, Vector<Cell> values) {
  __builtin_memcpy(cells, &values, kBytes);
}

template <class Cell>
Vector<Cell> load(const Slice<Cell>& slice, std::size_t row, std::size_t column) {
  return load(slice.cells + slice.rows[row] * slice.stride + column);
}

// A scan reads more rows at once than the processor can follow by itself.
template <class Cell>
const Cell* find_and_prefetch(const Slice<Cell>& slice, std::size_t row, std::size_t column) {
  constexpr std::size_t kCellsAhead = 3 * kBlock;
  const Cell* cells = slice.cells + slice.rows[row] * slice.stride + column;
  __builtin_prefetch(cells + kCellsAhead);
  return cells;
}

template <class Cell>
Vector<Cell> load_and_prefetch(const Slice<Cell>& slice, std::size_t row, std::size_t column) {
  return load(find_and_prefetch(slice, row, column));
}

// GCC clears an array of vectors with a slow string instruction, and then keeps it in memory.
template <class V, std::size_t kCount>
void clear(V (&vectors)[kCount]) {
#pragma GCC unroll 16
  for (std::size_t i = 0; i < kCount; ++i) vectors[i] = V{};
}

template <class V>
V lesser(V a, V b) {
  return a < b ? a : b;
}

// What each lane has beyond the limit.
template <class V>
V excess_over(V values, V limit) {
#if defined(__AVX2__) && !defined(__AVX512BW__)
  if constexpr (sizeof values[0] == 1) return (V)_mm256_subs_epu8((__m256i)values, (__m256i)limit);
  else return (V)_mm256_subs_epu16((__m256i)values, (__m256i)limit);
#else
  return values - lesser(values, limit);
#endif
}

// Whether any lane of `values` exceeds that lane of `limit`.
template <class V>
bool any_above(V values, V limit) {
  const auto excess = excess_over(values, limit);
#if defined(__AVX512BW__)
  return _mm512_test_epi64_mask((__m512i)excess, (__m512i)excess);
#elif defined(__AVX2__)
  return !_mm256_testz_si256((__m256i)excess, (__m256i)excess);
#else
  typedef std::uint64_t Halves __attribute__((vector_size(kBytes)));
  return ((Halves)excess)[0] | ((Halves)excess)[1];
#endif
}

template <class Cell>
unsigned largest(Vector<Cell> values) {
#if defined(__AVX2__) && !defined(__AVX512BW__)
  const __m256i flipped = (__m256i)~values;
  __m128i low = _mm256_castsi256_si128(flipped), high = _mm256_extracti128_si256(flipped, 1);
  if constexpr (sizeof(Cell) == 1) {
    high = _mm_min_epu8(low, high);
    low = high = _mm_min_epu8(high, _mm_srli_epi16(high, 8));
  }
  return static_cast<Cell>(~_mm_cvtsi128_si32(_mm_minpos_epu16(_mm_min_epu16(low, high))));
#else
  Cell result = 0;
  for (std::size_t lane = 0; lane < kLanes<Cell>; ++lane)
    result = values[lane] > result ? values[lane] : result;
  return result;
#endif
}

// As many lanes from `first` as fit a vector of 16-bit numbers.
template <class V>
Vector<std::uint16_t> widen(V values, std::size_t first) {
  Vector<std::uint16_t> wide{};
#if defined(__AVX2__) && !defined(__AVX512BW__)
  if constexpr (sizeof values[0] == 1)
    return (decltype(wide))_mm256_cvtepu8_epi16(first ? _mm256_extracti128_si256((__m256i)values, 1)
                                                      : _mm256_castsi256_si128((__m256i)values));
#endif
  for (std::size_t lane = 0; lane < kLanes<std::uint16_t>; ++lane)
    wide[lane] = values[first + lane];
  return wide;
}

#if defined(__AVX2__)
// Sixteen bytes, for `look_up`.
Bytes make_table(std::uint64_t low, std::uint64_t high) {
  const __m128i table = _mm_set_epi64x(high, low);
#if defined(__AVX512BW__)
  return (Bytes)_mm512_maskz_broadcast_i32x4(0xffff, table);
#else
  return (Bytes)_mm256_broadcastsi128_si256(table);
#endif
}

// Looks each byte's low four bits up in a table; a byte of 128 or more gives zero.
Bytes look_up(Bytes table, Bytes index) {
#if defined(__AVX512BW__)
  return (Bytes)_mm512_shuffle_epi8((__m512i)table, (__m512i)index);
#else
  return (Bytes)_mm256_shuffle_epi8((__m256i)table, (__m256i)index);
#endif
}

Bytes add_saturated(Bytes a, Bytes b) {
#if defined(__AVX512BW__)
  return (Bytes)_mm512_adds_epu8((__m512i)a, (__m512i)b);
#else
  return (Bytes)_mm256_adds_epu8((__m256i)a, (__m256i)b);
#endif
}

Bytes count_bits(Bytes bits) {
  const Bytes counts = make_table(0x0302020102010100, 0x0403030203020201);
  return look_up(counts, bits & 15) + look_up(counts, bits >> 4);
}

constexpr std::uint64_t kEachBit = 0x8040201008040201;

// For `look_up`: the sixteen replies from `first` keep their low bits, and all others give zero.
Bytes index_from(unsigned first, Bytes replies) {
  return add_saturated(replies - static_cast<std::uint8_t>(first), Bytes{} + 0x70);
}
#endif

}  // namespace
}  // namespace fewest
