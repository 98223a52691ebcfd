// Compiled once for each instruction set. Everything here has internal linkage and uses no library
// template, so the linker cannot hand one build's instructions to another.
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
Vector<Cell> load(const Slice<Cell>& slice, std::size_t row, std::size_t column) {
  Vector<Cell> cells;
  __builtin_memcpy(&cells, slice.cells + slice.rows[row] * slice.stride + column, kBytes);
  return cells;
}

template <class V>
V lesser(V a, V b) {
  return a < b ? a : b;
}

// Whether any lane of `values` exceeds that lane of `limit`.
template <class V>
bool any_above(V values, V limit) {
  const auto excess = values - lesser(values, limit);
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
  Cell result = 0;
  for (std::size_t lane = 0; lane < kLanes<Cell>; ++lane)
    result = values[lane] > result ? values[lane] : result;
  return result;
}

constexpr std::size_t kMaxPairwiseRows = 255;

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
    const V a = load(slice, row, column);
    const V b = load(slice, row + 1, column);
    const V c = load(slice, row + 2, column);
    const V d = load(slice, row + 3, column);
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
    earlier[row] = load(slice, row, column);
    for (std::size_t i = 0; i < row; ++i) fresh = lesser(fresh, earlier[row] ^ earlier[i]);
    parts += fresh;
  }
  return parts;
}

#if defined(__AVX2__)
using Bytes = Vector<std::uint8_t>;

// Looks each byte's low four bits up in a table of 16 bytes; a byte of 128 or more gives zero.
Bytes look_up(std::uint64_t low, std::uint64_t high, Bytes index) {
  const __m128i table = _mm_set_epi64x(high, low);
#if defined(__AVX512BW__)
  return (Bytes)_mm512_shuffle_epi8(_mm512_maskz_broadcast_i32x4(0xffff, table), (__m512i)index);
#else
  return (Bytes)_mm256_shuffle_epi8(_mm256_broadcastsi128_si256(table), (__m256i)index);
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
  constexpr std::uint64_t low = 0x0302020102010100, high = 0x0403030203020201;
  return look_up(low, high, bits & 15) + look_up(low, high, bits >> 4);
}

// The replies, of the sixteen from some number on, that each lane has seen.
struct SeenReplies {
  Bytes low{}, high{};

  void mark(Bytes index) {
    constexpr std::uint64_t bits = 0x8040201008040201;
    low |= look_up(bits, 0, index);
    high |= look_up(0, bits, index);
  }
  // The sixteen replies become 0x70 to 0x7f, and all others 0x80, which looks up zero.
  void mark_from(Bytes first, Bytes cells) { mark(lesser(cells ^ first, Bytes{} + 16) + 0x70); }
  Bytes count() const { return count_bits(low) + count_bits(high); }
};

// ORs 1 << reply over the rows, sixteen replies to a pass, and counts the bits.
Bytes count_by_replies(const Slice<std::uint8_t>& slice, std::size_t column) {
  Bytes parts{};
  for (unsigned first = 0; first < slice.replies; first += 16) {
    SeenReplies seen;
    if (slice.replies <= 16) {
      for (std::size_t row = 0; row < slice.size; ++row) seen.mark(load(slice, row, column));
    } else {
      const Bytes base = Bytes{} + static_cast<std::uint8_t>(first);
      for (std::size_t row = 0; row < slice.size; ++row)
        seen.mark_from(base, load(slice, row, column));
    }
    parts += seen.count();
  }
  return parts;
}

// As `count_by_replies`, but gives up, with upper bounds, as soon as no column can have more than
// `to_beat` parts. Common replies have low numbers, so after a few passes few rows are uncounted,
// and each of those adds one part at most.
Bytes count_to_beat(const Slice<std::uint8_t>& slice, std::size_t column, Bytes to_beat) {
  constexpr std::size_t kBytesAhead = 128;
  Bytes parts{};
  for (unsigned first = 0; first < slice.replies; first += 16) {
    const Bytes base = Bytes{} + static_cast<std::uint8_t>(first);
    const Bytes last = base + 15;
    SeenReplies seen;
    Bytes uncounted{};
    for (std::size_t row = 0; row < slice.size; ++row) {
      const std::uint8_t* cells = slice.cells + slice.rows[row] * slice.stride + column;
      if (first == 0) __builtin_prefetch(cells + kBytesAhead);
      const Bytes replies = load(slice, row, column);
      seen.mark_from(base, replies);
      uncounted = add_saturated(uncounted, lesser(replies - lesser(replies, last), Bytes{} + 1));
    }
    parts += seen.count();
    const Bytes bound = add_saturated(parts, uncounted);
    if (!any_above(bound, to_beat)) return bound;
    if (!any_above(uncounted, Bytes{})) break;
  }
  return parts;
}

constexpr unsigned kManyReplies = 48, kManyRows = 32;

// `count_parts` with `max_only`, for many rows and many replies.
unsigned find_most_parts(const Slice<std::uint8_t>& slice, std::uint8_t* parts) {
  unsigned most = 1;
  for (std::size_t column = 0; column < slice.width && most < slice.size; column += kBytes) {
    const Bytes to_beat = Bytes{} + static_cast<std::uint8_t>(most - 1);
    const Bytes counts = count_to_beat(slice, column, to_beat);
    __builtin_memcpy(parts + column, &counts, kBytes);
    if (any_above(counts, to_beat)) most = largest<std::uint8_t>(counts);
  }
  return most;
}
#endif

// Without a byte shuffle: compare with each reply, eight to a pass.
template <class Cell>
Vector<Cell> count_by_replies(const Slice<Cell>& slice, std::size_t column) {
  using V = Vector<Cell>;
  V parts{};
  for (unsigned first = 0; first < slice.replies; first += 8) {
    V seen[8] = {};
    for (std::size_t row = 0; row < slice.size; ++row) {
      const V cells = load(slice, row, column) - static_cast<Cell>(first);
#pragma GCC unroll 8
      for (Cell reply = 0; reply < 8; ++reply) seen[reply] |= (V)(cells == reply);
    }
    for (const V& mask : seen) parts -= mask;  // true is -1
  }
  return parts;
}

template <class Cell>
bool pairs_are_cheaper(const Slice<Cell>& slice) {
  const bool has_shuffle = kBytes > 16 && sizeof(Cell) == 1;
  if (has_shuffle && slice.replies <= 16) return false;
  const std::size_t break_even_rows = has_shuffle ? slice.replies * 3 / 4 : slice.replies * 4;
  return slice.size <= kMaxPairwiseRows && slice.size <= break_even_rows;
}

template <class Cell>
unsigned count_parts(const Slice<Cell>& slice, unsigned wanted, bool max_only, Cell* parts) {
  using V = Vector<Cell>;
#if defined(__AVX2__)
  if constexpr (sizeof(Cell) == 1) {
    if (max_only && slice.replies >= kManyReplies && slice.size >= kManyRows)
      return find_most_parts(slice, parts);
  }
#endif
  const bool by_pairs = pairs_are_cheaper(slice);
  if (wanted > slice.size) wanted = static_cast<unsigned>(slice.size);
  const auto short_of_wanted = static_cast<Cell>(wanted ? wanted - 1 : 0);
  V to_beat = V{} + short_of_wanted;
  V max_counts{};
  for (std::size_t column = 0; column < slice.width; column += kLanes<Cell>) {
    const V counts =
        by_pairs ? count_by_pairs(slice, column, to_beat) : count_by_replies(slice, column);
    __builtin_memcpy(parts + column, &counts, kBytes);
    max_counts = counts > max_counts ? counts : max_counts;
    if (by_pairs && max_only && any_above(counts, to_beat)) {
      const unsigned found = largest<Cell>(counts);
      if (found == slice.size) return found;
      to_beat = V{} + static_cast<Cell>(found - 1);
    }
  }
  return largest<Cell>(max_counts);
}

constexpr std::size_t kRowsBeforeOverflow = 255;

// For one vector of columns, adds how often each of eight replies from `first_reply` occurs in the
// rows from `first_row`, as many rows as a cell can count.
template <class Cell>
void add_sizes(const Slice<Cell>& slice, std::size_t column, std::size_t first_row,
               unsigned first_reply, std::uint16_t* sizes) {
  using V = Vector<Cell>;
  const std::size_t end_row = lesser(slice.size, first_row + kRowsBeforeOverflow);
  V counts[8] = {};
  for (std::size_t row = first_row; row < end_row; ++row) {
    const V cells = load(slice, row, column) - static_cast<Cell>(first_reply);
#pragma GCC unroll 8
    for (Cell reply = 0; reply < 8; ++reply) counts[reply] -= (V)(cells == reply);  // true is -1
  }
  for (unsigned reply = 0; reply < 8 && first_reply + reply < slice.replies; ++reply) {
    Cell lanes[kLanes<Cell>];
    __builtin_memcpy(lanes, &counts[reply], kBytes);
    std::uint16_t* out = sizes + (first_reply + reply) * kBlock;
    for (std::size_t lane = 0; lane < kLanes<Cell>; ++lane) out[lane] += lanes[lane];
  }
}

template <class Cell>
void size_parts(const Slice<Cell>& slice, std::size_t first, std::uint16_t* sizes) {
  __builtin_memset(sizes, 0, slice.replies * kBlock * sizeof *sizes);
  for (std::size_t offset = 0; offset < kBlock; offset += kLanes<Cell>)
    for (std::size_t row = 0; row < slice.size; row += kRowsBeforeOverflow)
      for (unsigned reply = 0; reply < slice.replies; reply += 8)
        add_sizes(slice, first + offset, row, reply, sizes + offset);
}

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

template <class Cell>
constexpr Scanner<Cell> kScanner = {count_parts<Cell>, size_parts<Cell>, hash_parts<Cell>};

}  // namespace

const Scanners FEWEST_SCANNERS = {kScanner<std::uint8_t>, kScanner<std::uint16_t>};

}  // namespace fewest
