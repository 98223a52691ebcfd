// Writes the claims of a proof of Hotter Colder's worst case. Each claim meets every guess, which
// is n^3 steps for a level, where the search takes n^2.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace nb = nanobind;

namespace {

using Number = std::int16_t;
using Table = nb::ndarray<const Number, nb::ndim<2>, nb::c_contig, nb::device::cpu>;

struct Interval {
  Number low, high, last;
};

// Intervals that all need the same number of calls.
class Claims {
 public:
  Claims() = default;
  Claims(Number low, Number high, Number last) : intervals_{{low, high, last}} {}

  std::size_t size() const { return intervals_.size(); }

  // Few intervals that reach past `level`, such that every guess at every claim leaves one whole.
  // Each is as short as can be, and lies at the outer end of its part, where many parts agree.
  Claims find_supports(Table level, Table earliest, const nb::callable& watch) const {
    const int n = static_cast<int>(level.shape(0)) - 1, row = n + 1;
    // Of the supports so far, for each guess: by low end, the least high end from there on; and by
    // high end, the greatest low end up to there.
    std::vector<Number> nearest((n + 2) * row, n + 1), latest((n + 2) * row, 0);
    std::vector<Number> lacking(row + kStride);
    std::vector<Interval> shortest_first = intervals_;
    std::ranges::stable_sort(shortest_first, {},
                             [](Interval each) { return each.high - each.low; });
    Claims supports;
    for (std::size_t done = 0; const auto [low, high, last] : shortest_first) {
      if (done++ % 4096 == 0) watch(done);
      const Number *ends = &nearest[low * row], *starts = &latest[high * row];
      const auto find_below = [=](Number guess) -> Number {
        return std::min<Number>(static_cast<Number>(guess + last - 1) >> 1, high);
      };
      for (Number guess = 1; guess <= n; ++guess) {
        const Number above = std::max<Number>(static_cast<Number>(guess + last + 2) >> 1, low);
        lacking[guess] = (ends[guess] > find_below(guess)) & (starts[guess] < above);
      }
      // A repeated guess compares with nothing, and nor does any first guess.
      for (int guess = last ? last : 1; guess <= (last ? last : n); ++guess)
        lacking[guess] = ends[guess] > high;
      for (int first = 1; first <= n; first += kStride) {
        Number is_any = 0;
        for (int guess = first; guess < first + kStride; ++guess) is_any |= lacking[guess];
        for (Number guess = first; is_any && guess < first + kStride; ++guess) {
          if (!lacking[guess]) continue;
          const Number below = !last || guess == last ? high : find_below(guess);
          Interval support{low, static_cast<Number>(level(guess, low) + 1), guess};
          if (support.high > below)
            support = {static_cast<Number>(earliest(high, guess) - 1), high, guess};
          for (int at = support.low; at > 0 && nearest[at * row + guess] > support.high; --at)
            nearest[at * row + guess] = support.high;
          for (int at = support.high; at <= n && latest[at * row + guess] < support.low; ++at)
            latest[at * row + guess] = support.low;
          supports.intervals_.push_back(support);
        }
      }
    }
    return supports;
  }

  // Some of them, as lines of a proof.
  nb::str format(std::size_t first, std::size_t count, int calls) const {
    const std::string ending = "],\"lower\":" + std::to_string(calls) + "}\n";
    std::string text;
    for (std::size_t at = first; at < std::min(first + count, size()); ++at) {
      const auto [low, high, last] = intervals_[at];
      text += "{\"interval\":";
      char separator = '[', digits[8];
      for (const Number number : {low, high, last}) {
        text += std::exchange(separator, ',');
        text.append(digits, std::to_chars(digits, std::end(digits), number).ptr);
      }
      text += ending;
    }
    return nb::str(text.data(), text.size());
  }

 private:
  static constexpr int kStride = 32;  // guesses, which seldom lack a support

  std::vector<Interval> intervals_;
};

}  // namespace

NB_MODULE(_supports, module) {
  nb::class_<Claims>(module, "Claims")
      .def(nb::init<Number, Number, Number>())
      .def("__len__", &Claims::size)
      .def("find_supports", &Claims::find_supports)
      .def("format", &Claims::format);
}
