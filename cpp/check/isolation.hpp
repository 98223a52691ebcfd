// The rule of isolation, for a table of up to 64 rows. src/fewest/check/isolation.py is its plain
// form, and says what a row's rivals and ways are.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

namespace checker {

class Isolation {
 public:
  using Rows = std::uint64_t;
  using Leads = std::vector<Rows>;
  static constexpr std::int64_t kStep = 720720;

  Isolation(std::vector<Rows> rivals, std::vector<std::vector<Leads>> ways)
      : rivals_(std::move(rivals)), ways_(std::move(ways)), memo_(kRemembered) {}

  // What it takes to be rid of these rivals, looking so many moves ahead.
  std::int64_t count_steps(unsigned row, Rows rivals, unsigned ahead) {
    if (!rivals) return 0;
    if (ahead == 0) return kStep;
    const unsigned tag = 4 * row + ahead;
    const std::size_t place = (rivals + tag * kOdd) * kOdd >> 32 & (kRemembered - 1);
    if (memo_[place].rivals == rivals && memo_[place].tag == tag) return memo_[place].steps;
    const std::int64_t floor = count_steps(row, rivals, ahead - 1);
    std::int64_t least = (ahead + 1) * kStep;
    for (const Leads& leads : ways_[row]) {
      if (least <= floor) break;  // looking further never gives less
      const auto is_useful = [&](Rows lead) { return (rivals & ~lead) != 0; };
      const std::int64_t useful = std::ranges::count_if(leads, is_useful);
      std::int64_t total = std::ssize(leads) * kStep;
      for (const Rows lead : leads)
        if (total < least * useful && is_useful(lead))
          total += count_steps(row, rivals & lead, ahead - 1);
      if (total < least * useful) least = total / useful;
    }
    memo_[place] = {rivals, tag, static_cast<unsigned>(least)};
    return least;
  }

  // The position that `reaches` is about. Its weights, by row, must add up to less than 2^61.
  void begin(Rows rows, std::vector<std::int64_t> weights) {
    rows_ = rows;
    weights_ = std::move(weights);
  }

  // Whether the parts of a move take so many steps between them, by weight. It rounds down.
  bool reaches(const Leads& leads, std::int64_t needed) {
    std::int64_t shares[64];
    for_each_row(rows_, [&](unsigned row) {
      const auto ways = std::ranges::count_if(leads, [&](Rows lead) { return lead >> row & 1; });
      shares[row] = ways ? weights_[row] / ways : 0;
    });
    for (const unsigned ahead : {1, 2}) {
      __int128_t total = 0;
      for (const Rows lead : leads) {
        const Rows part = rows_ & lead;
        bool goes_on = false;
        for_each_row(part, [&](unsigned row) { goes_on |= (part & rivals_[row]) != 0; });
        for_each_row(goes_on ? part : 0, [&](unsigned row) {
          total += __int128_t{shares[row]} *
                   std::max(count_steps(row, part & rivals_[row], ahead), kStep);
        });
      }
      if (total >= __int128_t{needed} * kStep) return true;
    }
    return false;
  }

 private:
  static constexpr std::size_t kRemembered = 1 << 18;
  static constexpr Rows kOdd = 0x9e3779b97f4a7c15;  // spreads the bits

  struct Entry {
    Rows rivals = 0;
    unsigned tag = 0, steps = 0;
  };

  static void for_each_row(Rows rows, auto visit) {
    for (; rows; rows &= rows - 1) visit(static_cast<unsigned>(std::countr_zero(rows)));
  }

  const std::vector<Rows> rivals_;              // by row
  const std::vector<std::vector<Leads>> ways_;  // by row, then move
  std::vector<Entry> memo_;                     // it forgets an entry for a newer one
  Rows rows_ = 0;
  std::vector<std::int64_t> weights_;
};

}  // namespace checker
