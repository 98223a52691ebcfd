// What the positions of lies and of boards share: a table game's replies, and the survey of its
// guesses. Both kinds are searched by cpp/graph/, which calls them as it would call a game.
#pragma once
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <span>
#include <string>
#include <unordered_set>
#include <vector>

#include "graph/number.hpp"

namespace fewest::variants {
namespace nb = nanobind;
using graph::Number;

using Word = std::uint32_t;  // a position is a string of these, as Python's bytes
using Words = std::vector<Word>;
using Cell = std::uint16_t;
constexpr Word kNone = UINT32_MAX;

inline nb::bytes pack(const Words& words) {
  return nb::bytes(reinterpret_cast<const char*>(words.data()), words.size() * sizeof(Word));
}

inline void unpack(const nb::bytes& bytes, Words& words) {
  words.resize(bytes.size() / sizeof(Word));
  if (!words.empty()) std::memcpy(words.data(), bytes.c_str(), bytes.size());
}

// Amounts are whole, and guesses are in the game's order.
struct Table {
  using Group = nb::ndarray<const std::uint16_t, nb::ndim<2>, nb::c_contig, nb::device::cpu>;

  std::vector<Word> own_guesses;  // by row; empty unless the secret must be guessed
  std::vector<Word> targets;
  std::vector<std::int64_t> weights, costs;
  Group group;  // of symmetries: a row for each guess and then each secret, and a column for each

  std::vector<Word> own_rows = {}, replies = {};  // by guess
  std::size_t branches = 2;                       // the most replies of a guess, a win aside
  std::int64_t cheapest = 1, dearest = 1;
  std::vector<Cell> cells = {};

  std::size_t rows() const { return targets.size(); }
  Word guesses() const { return static_cast<Word>(costs.size()); }
  bool confirms() const { return !own_guesses.empty(); }
  const Cell* column(Word guess) const { return cells.data() + guess * rows(); }

  // Each column of the matrix numbers its replies from 0. `order` gives its guess.
  template <class Given>
  void fill(nb::ndarray<const Given, nb::ndim<2>, nb::c_contig> matrix, const Words& order) {
    constexpr std::size_t kBlock = 64;
    cells.resize(rows() * guesses());
    for (std::size_t first = 0; first < guesses(); first += kBlock)
      for (std::size_t row = 0; row < rows(); ++row)
        for (std::size_t at = first; at < std::min<std::size_t>(first + kBlock, guesses()); ++at)
          cells[order[at] * rows() + row] = matrix(row, at);
    own_rows.assign(guesses(), kNone);
    for (Word row = 0; row < own_guesses.size(); ++row) own_rows[own_guesses[row]] = row;
    for (Word guess = 0; guess < guesses(); ++guess) {
      replies.push_back(*std::max_element(column(guess), column(guess) + rows()) + 1);
      branches = std::max<std::size_t>(branches, replies.back() - (own_rows[guess] != kNone));
    }
    if (guesses()) cheapest = std::ranges::min(costs), dearest = std::ranges::max(costs);
  }
};

// A guess, and what is known of it without making its parts.
struct Offer {
  Word guess;
  Number bound;
  double rating;  // the lower, the more promising
};

// Goes through the guesses at a position, leaving out any that does what another does.
class Sifter {
 public:
  explicit Sifter(const Table& table)
      : table_(table), colours_(table.rows()), names_(table.branches + 1) {}

  // Candidates of one colour are alike to the position. Colours count from 1.
  void start(std::span<const Word> rows, std::span<const Word> colours, bool uses_symmetries) {
    rows_.assign(rows.begin(), rows.end());
    seen_.clear();
    is_image_.assign(table_.guesses(), false);
    if (!uses_symmetries || !table_.group.is_valid()) return;
    for (std::size_t at = 0; at < rows.size(); ++at) colours_[rows[at]] = colours[at];
    mark_images();
    for (const Word row : rows) colours_[row] = 0;
  }

  // Whether a symmetry of the position maps the guess to an earlier one.
  bool is_image(Word guess) const { return is_image_[guess]; }

  // False if a guess before it costs the same, parts the candidates alike, and likewise has or
  // lacks a reply that none of them gives.
  bool is_new(Word guess) {
    const Cell* column = table_.column(guess);
    const Word own = table_.own_rows[guess];
    std::u32string pattern;
    Word named = 0;
    for (const Word row : rows_) {
      Word& name = names_[column[row]];
      if (!name && row != own) name = ++named;
      pattern.push_back(name);
    }
    for (const Word row : rows_) names_[column[row]] = 0;
    const auto cost = static_cast<std::uint64_t>(table_.costs[guess]);
    pattern += {named + (own != kNone) < table_.replies[guess], static_cast<char32_t>(cost),
                static_cast<char32_t>(cost >> 32)};
    return seen_.insert(std::move(pattern)).second;
  }

 private:
  void mark_images() {
    const Table::Group& group = table_.group;
    kept_.resize(group.shape(1));
    std::iota(kept_.begin(), kept_.end(), 0);
    for (const Word row : rows_) {
      const std::uint16_t* images = &group(table_.guesses() + row, 0);
      std::erase_if(kept_, [&](Word each) {
        return colours_[images[each] - table_.guesses()] != colours_[row];
      });
      if (kept_.size() == 1) return;
    }
    for (Word guess = 0; guess < table_.guesses(); ++guess)
      is_image_[guess] =
          std::ranges::any_of(kept_, [&](Word each) { return group(guess, each) < guess; });
  }

  const Table& table_;
  Words rows_, colours_, names_, kept_;
  std::vector<bool> is_image_;
  std::unordered_set<std::u32string> seen_;
};

// The answer to the graph's `survey`: guesses with their bounds, and a bound for all others.
inline nb::tuple report(std::vector<Offer>& offers, const Number& rest) {
  std::ranges::stable_sort(offers, [](const Offer& a, const Offer& b) {
    return a.bound == b.bound ? a.rating < b.rating : a.bound < b.bound;
  });
  nb::list listed;
  for (const Offer& offer : offers)
    listed.append(nb::make_tuple(offer.guess, offer.bound.to_python()));
  return nb::make_tuple(listed, rest.to_python());
}

// The most promising guesses that change something.
template <class Kind>
nb::list rank(Kind& kind, nb::handle position, std::size_t count) {
  std::vector<Offer> offers = kind.rate_all(position, true);
  std::ranges::stable_sort(offers, {}, &Offer::rating);
  nb::list best;
  for (auto at = offers.begin(); at != offers.end() && best.size() < count; ++at)
    if (kind.sifter.is_new(at->guess)) best.append(at->guess);
  return best;
}

template <class Kind>
double rate_one(Kind& kind, nb::handle position, Word guess) {
  const std::vector<Offer> offers = kind.rate_all(position, false);
  const auto found = std::ranges::find(offers, guess, &Offer::guess);
  return found == offers.end() ? HUGE_VAL : found->rating;
}

// What a guess takes off a rating of 0, for each unit of its cost.
inline double per_cost(const Table& table, Word guess, double rating) {
  return rating / (static_cast<double>(table.costs[guess]) + 1e-12);
}

}  // namespace fewest::variants
