// The scans of one guess's parts, with their own members as guesses. Only scan.cpp may include it:
// see there.
#pragma once

#include "table/count_parts.hpp"
#include "table/size_parts.hpp"

namespace fewest {
namespace {

// A bit for each lane that holds the byte.
std::uint64_t find_lanes(Bytes bytes, std::uint8_t wanted) {
#if defined(__AVX512BW__)
  return _mm512_cmpeq_epi8_mask((__m512i)bytes, _mm512_set1_epi8(wanted));
#elif defined(__AVX2__)
  return static_cast<std::uint32_t>(_mm256_movemask_epi8((__m256i)(bytes == wanted)));
#elif defined(__SSE2__)
  return _mm_movemask_epi8((__m128i)(bytes == wanted));
#else
  std::uint64_t lanes = 0;
  for (std::size_t lane = 0; lane < kBytes; ++lane)
    lanes |= std::uint64_t{bytes[lane] == wanted} << lane;
  return lanes;
#endif
}

std::uint64_t find_in_block(const std::uint8_t* block, std::uint8_t wanted) {
  std::uint64_t found = 0;
#pragma GCC unroll 4
  for (std::size_t first = 0; first < kBlock; first += kBytes)
    found |= find_lanes(load(block + first), wanted) << first;
  return found;
}

void size_each_part(const std::uint8_t* cells, std::size_t rows, unsigned replies,
                    unsigned* sizes) {
  for (unsigned reply = 0; reply < replies; ++reply) {
    unsigned size = 0;
    for (std::size_t first = 0; first < rows; first += kBlock)
      size += __builtin_popcountll(find_in_block(cells + first, reply));
    sizes[reply] = size;
  }
}

// Eight rows are written at a time, wanted or not: a branch for each would often be mispredicted.
void list_members(const std::uint8_t* cells, std::size_t rows, std::uint8_t reply,
                  std::uint32_t* members) {
  for (std::size_t first = 0; first < rows; first += kBlock) {
    std::uint64_t found = find_in_block(cells + first, reply);
    std::uint32_t* next = members;
    members += __builtin_popcountll(found);
    do {
#pragma GCC unroll 8
      for (unsigned i = 0; i < kSpareMembers; ++i, found &= found - 1)
        *next++ = static_cast<std::uint32_t>(first + __builtin_ctzll(found | 1ull << 63));
    } while (found);
  }
}

// Beyond the first two knees. Each lane stops at 255.
Bytes sum_excess_in_bytes(const Slice<std::uint8_t>& slice, std::size_t column, Knees knees) {
  const auto get_knee = [&](std::size_t i) {
    const std::uint8_t knee = i < knees.count && knees.sizes[i] < 255 ? knees.sizes[i] : 255;
    return Bytes{} + knee;
  };
  const Bytes low_knee = get_knee(0), high_knee = get_knee(1);
  Bytes low{}, high{};
  count_replies(slice, column, [&](unsigned, Bytes counts) {
    low += excess_over(counts, low_knee), high += excess_over(counts, high_knee);
  });
  return low + lesser(high, ~low);
}

[[gnu::flatten]] unsigned find_least_excess(const Slice<std::uint8_t>& given,
                                            const std::uint8_t* cells, Knees knees) {
  const Slice<std::uint8_t> part = given;
  const auto size = static_cast<std::uint8_t>(part.size);
  const bool counts_repeats = knees.count == 1 && knees.sizes[0] == 1;
  const bool by_pairs = pairs_are_cheaper(part, 0);
  const std::size_t end = cells ? part.rows[size - 1] + 1 : part.width;
  Bytes least = ~Bytes{};
  for (std::size_t first = cells ? part.rows[0] / kBytes * kBytes : 0; first < end;
       first += kBytes) {
    Bytes excess = !counts_repeats ? sum_excess_in_bytes(part, first, knees)
                   : by_pairs      ? size - count_by_pairs(part, first, Bytes{})
                                   : size - count_by_replies(part, first, Bytes{});
    if (cells) excess |= (Bytes)(load(cells + first) != cells[part.rows[0]]);
    least = lesser(least, excess);
  }
  return 0xff - largest<std::uint8_t>(~least);
}

}  // namespace
}  // namespace fewest
