// Compiled once for each instruction set. Everything here, and in the headers that only this file
// includes, has internal linkage and uses no library template. So the linker cannot hand one
// build's instructions to another.
#include "table/count_parts.hpp"
#include "table/member_scans.hpp"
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
      V sums[8];
      clear(sums);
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

#if defined(__AVX2__)
// Takes all the wanted cells among sixteen with one shuffle. Returns how many columns it has dealt
// with, which is none if they lie too far apart.
std::size_t gather_by_shuffles(const Slice<std::uint8_t>& slice, const std::uint32_t* columns,
                               std::size_t count, std::uint8_t* out, std::size_t stride) {
  constexpr std::size_t kMaxSteps = 256, kWindow = 16;
  std::uint8_t picks[kMaxSteps * kWindow + kWindow];
  std::uint32_t sources[kMaxSteps], places[kMaxSteps];
  std::size_t steps = 0, done = 0;
  for (; done < count && steps < kMaxSteps; ++steps) {
    const std::size_t source = lesser<std::size_t>(columns[done], slice.stride - kWindow);
    sources[steps] = static_cast<std::uint32_t>(source);
    places[steps] = static_cast<std::uint32_t>(done);
    for (const std::size_t end = lesser(count, done + kWindow);
         done < end && columns[done] - source < kWindow; ++done)
      picks[done] = static_cast<std::uint8_t>(columns[done] - source);
  }
  if (done < 2 * steps) return 0;
  __builtin_memset(picks + done, 0, kWindow);
  for (std::size_t row = 0; row < slice.size; ++row, out += stride) {
    const std::uint8_t* cells = slice.cells + slice.rows[row] * slice.stride;
    for (std::size_t step = 0; step < steps; ++step) {
      const __m128i window = _mm_loadu_si128((const __m128i*)(cells + sources[step]));
      const __m128i wanted = _mm_loadu_si128((const __m128i*)(picks + places[step]));
      _mm_storeu_si128((__m128i*)(out + places[step]), _mm_shuffle_epi8(window, wanted));
    }
  }
  return done;
}
#endif

template <class Cell>
void gather(const Slice<Cell>& given, const std::uint32_t* __restrict columns, std::size_t count,
            Cell* __restrict out, std::size_t stride) {
  const Slice<Cell> slice = given;  // which the stores cannot change
  std::size_t done = 0;
#if defined(__AVX2__)
  if constexpr (sizeof(Cell) == 1)
    while (const auto more = done < count ? gather_by_shuffles(slice, columns + done, count - done,
                                                               out + done, stride)
                                          : 0)
      done += more;
#endif
  for (std::size_t row = 0; row < slice.size; ++row, out += stride) {
    const Cell* cells = slice.cells + slice.rows[row] * slice.stride;
    std::size_t i = done;
    for (; i + 4 <= count; i += 4) {  // four at a time, which saves most of the stores
      const Cell four[] = {cells[columns[i]], cells[columns[i + 1]], cells[columns[i + 2]],
                           cells[columns[i + 3]]};
      __builtin_memcpy(out + i, four, sizeof four);
    }
    for (; i < count; ++i) out[i] = cells[columns[i]];
    __builtin_memset(out + count, 0, kBlock * sizeof(Cell));
  }
}

template <class Cell>
constexpr Scanner<Cell> kScanner = {count_parts<Cell>,  size_parts<Cell>, sum_excess,
                                    weigh_excess<Cell>, hash_parts<Cell>, gather<Cell>};

}  // namespace

const Scanners FEWEST_SCANNERS = {kScanner<std::uint8_t>,
                                  kScanner<std::uint16_t>,
                                  {size_each_part, list_members, find_least_excess}};

}  // namespace fewest
