// Positions against an oracle that may lie. Each word is a candidate's row, and its lies left.
//
// The floor is Berlekamp's: docs/internals/proofs.md has the argument.
#pragma once
#include <array>
#include <cmath>

#include "variants/table.hpp"

namespace fewest::variants {

class Lies {
 public:
  static constexpr Word kLevels = 16;

  Lies(const Table& table) : sifter(table), table_(table), best_(table.rows(), kNone) {
    const double branches = static_cast<double>(table.branches);
    volumes_[0].fill(1), rooms_[0].fill(1);
    for (int turns = 1; turns < kMaxTurns; ++turns)
      for (Word lies = 0; lies < kLevels; ++lies) {
        const double lied = lies ? (branches - 1) * volumes_[turns - 1][lies - 1] : 0;
        volumes_[turns][lies] = volumes_[turns - 1][lies] + lied;
        rooms_[turns][lies] =
            branches * rooms_[turns - 1][lies] + (table.confirms() ? volumes_[turns][lies] : 0);
      }
  }

  Sifter sifter;

  nb::tuple meet(nb::bytes position) {
    read(position);
    if (words_.empty()) return nb::make_tuple(1, 1, 0.0, 0.0, true);
    const int depth = find_depth(), turns = depth - table_.confirms();
    const double fullness = find_volume(turns) / rooms_[turns][most_lies_];
    return nb::make_tuple(1, 1, std::ldexp(1 + fullness, depth - 1), 0.0, false);
  }

  nb::object floor(nb::bytes position, double left, nb::handle /* count */) {
    read(position);
    const int depth = find_depth();
    return (depth > left ? Number::infinity() : Number(depth) * table_.cheapest).to_python();
  }

  // A game that has ended has no words. Replies that no candidate truly gives lead to one part.
  nb::dict parts(nb::bytes position, Word guess) {
    unpack(position, words_);
    const Cell* column = table_.column(guess);
    const Word own = table_.own_rows[guess];
    nb::dict parts;
    bool has_spare = false;
    for (Word reply = 0; reply < table_.replies[guess]; ++reply) {
      if (own != kNone && reply == column[own]) continue;
      bool is_given = false;
      part_.clear();
      for (const Word word : words_) {
        const bool is_true = column[word / kLevels] == reply;
        is_given |= is_true;
        if (is_true || (word % kLevels && word / kLevels != own)) part_.push_back(word - !is_true);
      }
      if (part_.empty() || (!is_given && std::exchange(has_spare, true))) continue;
      if (!table_.confirms() && has_one_target(part_)) part_.clear();
      parts[nb::int_(reply)] = pack(part_);
    }
    if (parts.size() == 0) parts[nb::none()] = pack({});
    return parts;
  }

  // The guesses after which every part has room, within `most`.
  nb::tuple survey(nb::bytes position, nb::handle /* least */, nb::handle most) {
    read(position);
    const Number limit(most);
    const bool is_bounded = limit < Number(kMaxTurns - 1) * table_.cheapest;
    const int depth = is_bounded ? static_cast<int>(nb::cast<std::int64_t>(most) / table_.cheapest)
                                 : find_depth() + 1;
    const int turns = depth - 1 - table_.confirms();
    std::vector<Offer> offers;
    if (turns < 0) {  // one guess, which must win
      if (depth == 1 && words_.size() == 1) offers.push_back({table_.own_guesses[row(0)], 0, 0});
    } else {
      start_sifting(true);
      offers = rate(std::min(turns, kMaxTurns - 1), is_bounded);
      std::erase_if(offers, [&](const Offer& offer) { return !sifter.is_new(offer.guess); });
    }
    return report(offers, is_bounded ? Number(depth + 1) * table_.cheapest : Number::infinity());
  }

  std::vector<Offer> rate_all(nb::handle position, bool /* may_skip */) {
    read(nb::cast<nb::bytes>(position));
    start_sifting(false);
    return rate(std::max(find_depth() - 1 - table_.confirms(), 0), false);
  }

 private:
  static constexpr int kMaxTurns = 60;         // so that no volume overflows
  static constexpr double kMargin = 1 + 1e-9;  // for rounding, where volumes are large
  using ByLies = std::array<double, kLevels>;

  Word row(std::size_t at) const { return words_[at] / kLevels; }

  // Of candidates with one target, only that with the most lies left is counted.
  void read(const nb::bytes& position) {
    unpack(position, words_);
    counted_.clear();
    for (const Word word : words_) {
      Word& place = best_[table_.targets[word / kLevels]];
      if (place == kNone) place = static_cast<Word>(counted_.size()), counted_.push_back(word);
      else if (counted_[place] % kLevels < word % kLevels) counted_[place] = word;
    }
    counts_.fill(0);
    most_lies_ = 0;
    for (const Word word : counted_) {
      best_[table_.targets[word / kLevels]] = kNone;
      ++counts_[word % kLevels];
      most_lies_ = std::max(most_lies_, word % kLevels);
    }
  }

  bool has_one_target(const Words& words) const {
    const Word first = table_.targets[words[0] / kLevels];
    return std::ranges::all_of(words,
                               [&](Word word) { return table_.targets[word / kLevels] == first; });
  }

  double find_volume(int turns) const {
    return std::inner_product(counts_.begin(), counts_.begin() + most_lies_ + 1,
                              volumes_[turns].begin(), 0.0);
  }

  int find_depth() const {
    int turns = 0;
    while (turns + 2 < kMaxTurns && find_volume(turns) > rooms_[turns][most_lies_] * kMargin)
      ++turns;
    return turns + table_.confirms();
  }

  void start_sifting(bool uses_symmetries) {
    Words rows, colours;
    for (const Word word : words_)
      rows.push_back(word / kLevels), colours.push_back(word % kLevels + 1);
    sifter.start(rows, colours, uses_symmetries);
  }

  // By the volumes of each guess's parts, with so many turns left in them.
  std::vector<Offer> rate(int turns, bool needs_room) {
    ByLies if_false{}, gains{};  // a candidate's volume after a false reply, and what truth adds
    for (Word lies = 0; lies <= most_lies_; ++lies) {
      if (lies) if_false[lies] = volumes_[turns][lies - 1];
      gains[lies] = volumes_[turns][lies] - if_false[lies];
    }
    const double whole = find_volume(turns), room = rooms_[turns][most_lies_] * kMargin;
    const double shared = std::inner_product(counts_.begin(), counts_.end(), if_false.begin(), 0.0);
    // The fullest come first, so that most guesses are soon seen to fail.
    std::ranges::stable_sort(counted_, std::greater{}, [](Word word) { return word % kLevels; });
    Words lies_left(table_.confirms() ? table_.rows() : 0, kNone);
    if (table_.confirms())
      for (const Word word : words_) lies_left[word / kLevels] = word % kLevels;
    std::vector<Offer> offers;
    std::vector<double> added(table_.branches + 1);
    for (Word guess = 0; guess < table_.guesses(); ++guess) {
      if (sifter.is_image(guess)) continue;
      const Cell* column = table_.column(guess);
      const Word own = table_.own_rows[guess];
      const bool can_win = own != kNone && lies_left[own] != kNone;
      const double base = shared - (can_win ? if_false[lies_left[own]] : 0);
      const double spare = needs_room ? room - base : HUGE_VAL;
      std::fill_n(added.begin(), table_.replies[guess], 0);
      const bool has_room = spare >= 0 && std::ranges::all_of(counted_, [&](Word word) {
                              return word / kLevels == own || (added[column[word / kLevels]] +=
                                                               gains[word % kLevels]) <= spare;
                            });
      if (!has_room || (!can_win && is_idle(column))) continue;
      double largest = 0, squares = 0;
      for (Word reply = 0; reply < table_.replies[guess]; ++reply)
        largest = std::max(largest, added[reply]), squares += std::pow(added[reply] / whole, 2);
      const double left = (base + largest) / whole + squares / 2;
      offers.push_back({guess, 0, per_cost(table_, guess, left - 1.5)});
    }
    return offers;
  }

  bool is_idle(const Cell* column) const {
    return std::ranges::all_of(words_,
                               [&](Word word) { return column[word / kLevels] == column[row(0)]; });
  }

  const Table& table_;
  // By turns: the ways for a candidate's replies to go, and the most that all can have together.
  std::array<ByLies, kMaxTurns> volumes_, rooms_;
  Words words_, counted_, part_, best_;
  ByLies counts_{};
  Word most_lies_ = 0;
};

}  // namespace fewest::variants
