// The scan that counts each guess's parts. Only scan.cpp may include it: see there.
#pragma once

#include "table/vectors.hpp"

namespace fewest {
namespace {

constexpr std::size_t kMaxPairwiseRows = 255, kFewRows = 24;
constexpr unsigned kFewReplies = 32;

// Counts parts by comparing each row with all earlier rows, four rows at a time. A row starts a new
// part unless it repeats a reply, so the least of 1 and its XORs with them is what it adds.
// Gives up, with upper bounds, as soon as no column can have more than `to_beat` parts.
template <class Cell>
Vector<Cell> count_by_pairs(const Slice<Cell>& slice, std::size_t column, Vector<Cell> to_beat) {
  using V = Vector<Cell>;
  const V one = V{} + 1;
  V earlier[kMaxPairwiseRows];
  V parts = V{};
  V unseen = V{} + static_cast<Cell>(slice.size);
  std::size_t row = 0;
  for (; row + 4 <= slice.size; row += 4) {
    const V a = load_and_prefetch(slice, row, column);
    const V b = load_and_prefetch(slice, row + 1, column);
    const V c = load_and_prefetch(slice, row + 2, column);
    const V d = load_and_prefetch(slice, row + 3, column);
    V new_a = one;
    V new_b = lesser(one, a ^ b);
    V new_c = lesser(lesser(one, a ^ c), b ^ c);
    V new_d = lesser(lesser(one, a ^ d), lesser(b ^ d, c ^ d));
    for (std::size_t i = 0; i < row; ++i) {
      new_a = lesser(new_a, a ^ earlier[i]);
      new_b = lesser(new_b, b ^ earlier[i]);
      new_c = lesser(new_c, c ^ earlier[i]);
      new_d = lesser(new_d, d ^ earlier[i]);
    }
    earlier[row] = a;
    earlier[row + 1] = b;
    earlier[row + 2] = c;
    earlier[row + 3] = d;
    parts += (new_a + new_b) + (new_c + new_d);
    unseen -= 4;
    if (!any_above(parts + unseen, to_beat)) return parts + unseen;
  }
  for (; row < slice.size; ++row) {
    V fresh = one;
    earlier[row] = load_and_prefetch(slice, row, column);
    for (std::size_t i = 0; i < row; ++i) fresh = lesser(fresh, earlier[row] ^ earlier[i]);
    parts += fresh;
  }
  return parts;
}

// Without a byte shuffle: compare with each reply, eight to a pass.
template <class Cell>
Vector<Cell> count_by_replies(const Slice<Cell>& slice, std::size_t column, Vector<Cell>) {
  using V = Vector<Cell>;
  V parts{};
  for (unsigned first = 0; first < slice.replies; first += 8) {
    V seen[8];
    clear(seen);
    for (std::size_t row = 0; row < slice.size; ++row) {
      const V cells = load(slice, row, column) - static_cast<Cell>(first);
#pragma GCC unroll 8
      for (Cell reply = 0; reply < 8; ++reply) seen[reply] |= (V)(cells == reply);
    }
    for (const V& mask : seen) parts -= mask;  // true is -1
  }
  return parts;
}

#if defined(__AVX2__)
// The replies, of 8 * kBytesOfBits from some number on, that each lane has seen: a bit for each.
template <unsigned kBytesOfBits>
struct SeenReplies {
  Bytes bits[kBytesOfBits];

  SeenReplies() { clear(bits); }

  // Where there is no other reply.
  void mark(Bytes replies) {
    if constexpr (kBytesOfBits <= 2) mark(replies, replies);
    else mark(index_from(0, replies), replies - 16);
  }

  // By the indices, for `look_up`, among the first sixteen replies and among the next.
  void mark(Bytes first, Bytes second) {
#pragma GCC unroll 4
    for (unsigned i = 0; i < kBytesOfBits; ++i)
      bits[i] |= look_up(i % 2 ? make_table(0, kEachBit) : make_table(kEachBit, 0),
                         i < 2 ? first : second);
  }

  Bytes count() const {
    Bytes total{};
#pragma GCC unroll 8
    for (const Bytes& each : bits) total += count_bits(each);
    return total;
  }
};

// For kVectors vectors of columns from this one.
template <unsigned kBytesOfBits, std::size_t kVectors>
void count_by_bits(const Slice<std::uint8_t>& slice, std::size_t column, Bytes (&parts)[kVectors]) {
  SeenReplies<kBytesOfBits> seen, next;
#pragma GCC unroll 2
  for (std::size_t row = 0; row < slice.size; ++row) {
    const std::uint8_t* cells = find_and_prefetch(slice, row, column);
    seen.mark(load(cells));
    if constexpr (kVectors == 2) next.mark(load(cells + kBytes));
  }
  parts[0] = seen.count();
  if constexpr (kVectors == 2) parts[1] = next.count();
}

template <std::size_t kVectors>
void count_few_replies(const Slice<std::uint8_t>& slice, std::size_t column,
                       Bytes (&parts)[kVectors]) {
  if (slice.replies <= 8) count_by_bits<1>(slice, column, parts);
  else if (slice.replies <= 16) count_by_bits<2>(slice, column, parts);
  else if (slice.replies <= 24) count_by_bits<3>(slice, column, parts);
  else count_by_bits<4>(slice, column, parts);
}

// Takes some tens of replies to a pass, and gives up, with upper bounds, as soon as no column can
// have more than `to_beat` parts. Common replies have low numbers, so after one pass few rows are
// uncounted, and each of those adds one part at most.
Bytes count_many_replies(const Slice<std::uint8_t>& slice, std::size_t column, Bytes to_beat) {
  constexpr unsigned kPerPass = 32;
  Bytes parts{}, uncounted;
  const auto pass = [&](unsigned first, auto get_cells) {
    SeenReplies<kPerPass / 8> seen;
    uncounted = Bytes{};
    for (std::size_t row = 0; row < slice.size;) {
      const std::size_t end = lesser<std::size_t>(row + 255, slice.size);
      Bytes later = Bytes{} + static_cast<std::uint8_t>(end - row);
#pragma GCC unroll 2
      for (; row < end; ++row) {
        const Bytes cells = get_cells(row);
        seen.mark(index_from(first, cells), index_from(first + 16, cells));
        later += (Bytes)(cells <= static_cast<std::uint8_t>(first + kPerPass - 1));  // true is -1
      }
      uncounted = add_saturated(uncounted, later);
    }
    parts += seen.count();
    return any_above(add_saturated(parts, uncounted), to_beat) && any_above(uncounted, Bytes{});
  };
  bool is_open = pass(0, [&](std::size_t row) { return load_and_prefetch(slice, row, column); });
  for (unsigned first = kPerPass; is_open; first += kPerPass)
    is_open = pass(first, [&](std::size_t row) { return load(slice, row, column); });
  return add_saturated(parts, uncounted);
}

Bytes count_by_replies(const Slice<std::uint8_t>& slice, std::size_t column, Bytes to_beat) {
  if (slice.replies > kFewReplies) return count_many_replies(slice, column, to_beat);
  Bytes parts[1];
  count_few_replies(slice, column, parts);
  return parts[0];
}
#endif

// Pairs can stop early, which pays most where nearly every row must be a part of its own.
template <class Cell>
bool pairs_are_cheaper(const Slice<Cell>& slice, unsigned wanted) {
  if (slice.size > kMaxPairwiseRows) return false;
  if (!kHasShuffle<Cell>) return slice.size <= slice.replies * 4;
  return slice.replies > kFewReplies && (slice.size < kFewRows || wanted + 2 >= slice.size);
}

// `count(column, to_beat, counts)` fills in kVectors vectors of columns.
template <std::size_t kVectors, class Cell>
unsigned count_in_steps(const Slice<Cell>& slice, unsigned wanted, unsigned enough, Cell* parts,
                        auto count) {
  using V = Vector<Cell>;
  const auto short_of_wanted = static_cast<Cell>(wanted ? wanted - 1 : 0);
  V to_beat = V{} + short_of_wanted;
  V most{};  // of the exact counts, where the scan may end early
  V max_counts{};
  for (std::size_t column = 0; column < slice.width; column += kVectors * kLanes<Cell>) {
    V counts[kVectors];
    count(column, to_beat, counts);
    V best{};
#pragma GCC unroll 2
    for (std::size_t i = 0; i < kVectors; ++i) {
      store(parts + column + i * kLanes<Cell>, counts[i]);
      best = counts[i] > best ? counts[i] : best;
    }
    max_counts = best > max_counts ? best : max_counts;
    if (enough && any_above(best, most) && any_above(best, to_beat)) {
      const unsigned found = largest<Cell>(best);
      if (found >= enough) return found;
      most = V{} + static_cast<Cell>(found);
      to_beat = most - 1;
    }
  }
  return largest<Cell>(max_counts);
}

template <class Cell>
[[gnu::flatten]] unsigned count_parts(const Slice<Cell>& given, unsigned wanted, unsigned enough,
                                      Cell* parts) {
  using V = Vector<Cell>;
  const Slice<Cell> slice = given;  // which the stores cannot change
  const bool by_pairs = pairs_are_cheaper(slice, wanted);
  if (wanted > slice.size) wanted = static_cast<unsigned>(slice.size);
#if defined(__AVX2__)
  if constexpr (sizeof(Cell) == 1) {
    constexpr std::size_t kVectors = kBlock / kBytes;  // a whole line of the processor's cache
    if (slice.replies <= kFewReplies)
      return count_in_steps<kVectors>(slice, wanted, enough, parts,
                                      [&](std::size_t column, V, V(&counts)[kVectors]) {
                                        count_few_replies(slice, column, counts);
                                      });
  }
#endif
  return count_in_steps<1>(slice, wanted, enough, parts,
                           [&](std::size_t column, V to_beat, V* out) {
                             *out = by_pairs ? count_by_pairs(slice, column, to_beat)
                                             : count_by_replies(slice, column, to_beat);
                           });
}

}  // namespace
}  // namespace fewest
