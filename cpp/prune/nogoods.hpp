// Refutes guesses by small hard subsets, for the worst case with free guessing and unit costs.
//
// A knot is a set of secrets that no guess separates completely, so two guesses are not enough for
// it. Nor are they for any set that contains it: a strategy for the set would serve the knot too.
// So where three guesses must do, a guess that leaves a knot of candidates in one part fails.
// Knots are cut out of parts that failed, and kept for other positions.
#pragma once

#include "search/position.hpp"
#include "search/shared.hpp"

namespace fewest {

template <class Cell>
class Knots {
 public:
  using Position = fewest::Position<Cell>;
  static constexpr Value kValue = 3;  // the least that a knot costs

  Knots(Shared& shared, const Counting& counting)
      : game_(shared.game), pool_(shared.knots), scanner_(shared.scanner<Cell>()),
        enabled_(game_.pruning.knots && !game_.average && game_.rule == Rule::any &&
                 game_.confirm && counting.uniform()),
        present_(game_.secrets), parts_(game_.guesses + kBlock), refuted_(game_.guesses) {}

  bool apply(Value budget) const { return enabled_ && budget == kValue + 1; }

  // The guesses that leave a known knot of the position's candidates whole.
  const GuessSet& refuted(const Position& at) {
    refuted_.clear();
    for (const Index row : at.rows) present_[at.view->secret[row]] = true;
    pool_.collect(present_, refuted_);
    for (const Index row : at.rows) present_[at.view->secret[row]] = false;
    return refuted_;
  }

  // Cuts a knot out of a part that two guesses cannot finish. Returns the guesses that it refutes.
  const GuessSet* learn(const Position& part) {
    if (pool_.full()) return nullptr;
    std::vector<Index> rows(part.rows.begin(), part.rows.end());
    if (!is_knot(*part.view, rows)) return nullptr;  // the part failed for want of guesses left
    for (std::size_t step = rows.size() / 2; step; step /= 2)
      for (std::size_t first = 0; first + step <= rows.size();) {
        std::vector<Index> fewer = rows;
        fewer.erase(fewer.begin() + first, fewer.begin() + first + step);
        if (is_knot(*part.view, fewer)) rows.swap(fewer);
        else first += step;
      }

    const View<Cell>* table = part.view;
    while (table->parent) table = table->parent;
    for (Index& row : rows) row = part.view->secret[row];
    return keep(*table, rows);
  }

  // Takes in knots as `KnotPool::write` gives them, without trusting that they are knots.
  void load(const View<Cell>& table, std::span<const std::uint64_t> words) {
    while (enabled_ && !words.empty() && words[0] < words.size() && !pool_.full()) {
      std::vector<Index> secrets(words.begin() + 1, words.begin() + 1 + words[0]);
      words = words.subspan(1 + secrets.size());
      const bool in_order =
          std::ranges::adjacent_find(secrets, std::greater_equal{}) == secrets.end();
      if (in_order && !secrets.empty() && secrets.back() < game_.secrets && is_knot(table, secrets))
        keep(table, secrets);
    }
  }

 private:
  const GuessSet* keep(const View<Cell>& table, const std::vector<Index>& secrets) {
    scanner_.count_parts(table.slice(secrets, game_.replies), 0, false, parts_.data());
    refuted_.clear();
    for (Index guess = 0; guess < game_.guesses; ++guess) refuted_.put(guess, parts_[guess] == 1);
    pool_.add({secrets, refuted_});
    return &refuted_;
  }

  bool is_knot(const View<Cell>& view, Rows rows) {
    const auto all = static_cast<unsigned>(rows.size());
    return all > 2 &&
           scanner_.count_parts(view.slice(rows, game_.replies), all, true, parts_.data()) < all;
  }

  const Game& game_;
  KnotPool& pool_;
  Scanner<Cell> scanner_;
  bool enabled_;
  std::vector<std::uint8_t> present_;
  std::vector<Cell> parts_;
  GuessSet refuted_;
};

}  // namespace fewest
