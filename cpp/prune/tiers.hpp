// The `tiers` rule: a guess does no better on a subset than on the set.
//
// A guess's yield is the number of its parts, which is how many secrets two guesses can find. Where
// parts are large, it also counts those that three guesses can find: each part, cut down to the
// room for two. Neither can grow when secrets are taken away.
//
// Mostly a few guesses yield far more than the rest. Of some 200 codes of Mastermind 5x6, one guess
// in a hundred makes 20 parts, and five in six make 14 or fewer. So if a scan of the other sixth
// finds no more than 14 parts of a subset, no guess makes more. A tier is a compact copy of guesses
// that yield about equally much.
#pragma once

#include "search/position.hpp"

namespace fewest {

// What each guess yields at one position, at most, if it does not win.
struct Yields {
  std::vector<std::uint16_t> by_column;  // empty if they have not been kept
  std::size_t knees = 1;                 // that they count
};

template <class Cell>
class Tiers {
 public:
  struct Tier {
    Cells<Cell> storage;
    Slice<Cell> table;  // its rows are numbered by their places in the position
    unsigned ceiling;   // no guess outside this tier and those before it yields more
  };

  void begin(const Position<Cell>& at, const Yields& yields, unsigned replies) {
    whole_ = at.slice(replies), scanner_ = at.view->scanner;
    yields_ = yields.by_column;
    count_ = copied_ = 0;
    is_complete_ = yields_.empty();
  }

  std::size_t size() const { return count_; }
  const Tier& operator[](std::size_t number) const { return tiers_[number]; }

  // Adds a tier, unless so many guesses would be in tiers that they save little.
  bool extend() {
    if (is_complete_) return false;
    if (count_ == 0) tally_yields();
    const unsigned most = ceiling_;
    std::size_t width = 0;
    while (width < std::max(kBlock / 2, copied_ / 3) && ceiling_ > 0) width += tally_[ceiling_--];
    copied_ += width;
    is_complete_ = width == 0 || copied_ > yields_.size() * kMaxShare;
    if (is_complete_) return false;
    if (count_ == tiers_.size()) tiers_.emplace_back();
    Tier& tier = tiers_[count_++];
    tier.table = tier.storage.copy(scanner_, whole_, list_columns(ceiling_ + 1, most, width));
    tier.ceiling = ceiling_;
    return true;
  }

 private:
  static constexpr double kMaxShare = 0.4;

  void tally_yields() {
    ceiling_ = std::ranges::max(yields_);
    tally_.assign(ceiling_ + 1, 0);
    for (const unsigned yield : yields_) ++tally_[yield];
  }

  Indices list_columns(unsigned least, unsigned most, std::size_t width) {
    columns_.resize(width + 1);
    Index* next = columns_.data();
    for (Index column = 0; column < yields_.size(); ++column) {
      *next = column;  // kept only if it is counted, which saves a branch
      next += yields_[column] - least <= most - least;
    }
    return {columns_.data(), width};
  }

  Slice<Cell> whole_{};
  Scanner<Cell> scanner_{};
  std::span<const std::uint16_t> yields_;
  std::vector<Index> tally_;  // by yield
  unsigned ceiling_ = 0;
  std::vector<Tier> tiers_;  // the first `count_`; the others keep their memory
  std::size_t count_ = 0, copied_ = 0;
  bool is_complete_ = true;
  std::vector<Index> columns_;
};

}  // namespace fewest
