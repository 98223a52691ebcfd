// Compiled once for each instruction set. Everything here, and in the headers that only this file
// includes, has internal linkage and uses no library template. So the linker cannot hand one
// build's instructions to another.
#include "table/count_parts.hpp"
#include "table/size_parts.hpp"
#include "table/weigh_excess.hpp"

namespace fewest {
namespace {

// A part is known by the sum of its rows' marks. Each sum is mixed and the results are added, so
// the order of the parts does not matter, and an empty part adds nothing.
template <class Cell>
void hash_parts(const Slice<Cell>& slice, const Cell* marks, std::uint32_t* hashes) {
  using V = Vector<Cell>;
  for (std::size_t column = 0; column < slice.width; column += kLanes<Cell>) {
    std::uint32_t hash[kLanes<Cell>] = {};
    for (unsigned first_reply = 0; first_reply < slice.replies; first_reply += 8) {
      V sums[8] = {};
      for (std::size_t row = 0; row < slice.size; ++row) {
        const V cells = load(slice, row, column) - static_cast<Cell>(first_reply);
        const V mark = V{} + marks[row];
#pragma GCC unroll 8
        for (Cell reply = 0; reply < 8; ++reply)
          sums[reply] = cells == reply ? sums[reply] + mark : sums[reply];
      }
      Cell lanes[8][kLanes<Cell>];
      __builtin_memcpy(lanes, sums, sizeof lanes);
      for (const auto& sum : lanes)
        for (std::size_t lane = 0; lane < kLanes<Cell>; ++lane) {
          const std::uint32_t mixed = sum[lane] * 0x9e3779b1u;
          hash[lane] += (mixed ^ mixed >> 15) * (mixed >> 7);
        }
    }
    __builtin_memcpy(hashes + column, hash, sizeof hash);
  }
}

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

// Whether some row of the part, as a guess, gives all its rows different replies.
bool separates_itself(Slice<std::uint8_t> square, const std::uint8_t* replies, std::uint8_t reply) {
  std::uint32_t rows[kMaxSquare];
  square.rows = rows;
  square.size = 0;
  for (std::size_t first = 0; first < square.width; first += kBytes)
    for (auto lanes = find_lanes(load(replies + first), reply); lanes; lanes &= lanes - 1)
      rows[square.size++] = static_cast<std::uint32_t>(first + __builtin_ctzll(lanes));
  const auto size = static_cast<std::uint8_t>(square.size);
  const Bytes to_beat = Bytes{} + size - 1;
  const bool by_pairs = pairs_are_cheaper(square, size);
  std::uint64_t separating = 0;
  for (std::size_t first = rows[0] / kBytes * kBytes; first <= rows[size - 1]; first += kBytes) {
    const Bytes parts = by_pairs ? count_by_pairs(square, first, to_beat)
                                 : count_by_replies(square, first, to_beat);
    separating |= find_lanes(parts, size) & find_lanes(load(replies + first), reply);
  }
  return separating;
}

// The scan that asks whether a guess's parts can each be separated by one of their own members.
bool has_hard_parts(const Slice<std::uint8_t>& square, const std::uint8_t* replies,
                    unsigned max_size, unsigned wanted) {
  constexpr unsigned kMinSize = 3, kSeldomSeparated = 6;
  std::uint8_t parts[2][kMaxSquare];  // the larger ones go first
  unsigned counts[2] = {};
  for (unsigned reply = 0; reply < square.replies; ++reply) {
    unsigned size = 0;
    for (std::size_t first = 0; first < square.width; first += kBytes)
      size += __builtin_popcountll(find_lanes(load(replies + first), reply));
    const bool is_small = size < kSeldomSeparated;
    parts[is_small][counts[is_small]] = static_cast<std::uint8_t>(reply);
    counts[is_small] += size >= kMinSize && size <= max_size;
  }
  unsigned untried = counts[0] + counts[1];
  for (unsigned is_small = 0; is_small < 2; ++is_small)
    for (unsigned i = 0; i < counts[is_small] && wanted > 0 && wanted <= untried; ++i, --untried)
      wanted -= !separates_itself(square, replies, parts[is_small][i]);
  return wanted == 0;
}

template <class Cell>
constexpr Scanner<Cell> kScanner = {count_parts<Cell>, size_parts<Cell>, sum_excess,
                                    weigh_excess<Cell>, hash_parts<Cell>};

}  // namespace

const Scanners FEWEST_SCANNERS = {kScanner<std::uint8_t>, kScanner<std::uint16_t>, has_hard_parts};

}  // namespace fewest
