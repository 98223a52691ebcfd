// Enforces the consistent and hard rules, by leaving illegal guesses out of a position's view.
#pragma once

#include "search/position.hpp"

namespace fewest {

template <class Cell>
class LegalGuesses {
 public:
  using Position = fewest::Position<Cell>;

  explicit LegalGuesses(const Game& game) : game_(game) {
    for (const std::vector<Index>& traits : game.traits)
      signatures_.push_back(signature_of(traits));
  }

  // Moves the position to `storage`, as a view of its legal guesses, unless all are legal already.
  void restrict_view(Position& at, View<Cell>& storage) {
    if (game_.rule == Rule::any) return;
    if (game_.rule == Rule::hard && at.last_guess == kNone) return;
    if (at.size() == at.view->width()) return;        // only candidates are left
    columns_.assign(at.rows.begin(), at.rows.end());  // a candidate is legal under every rule
    if (game_.rule == Rule::hard) add_guesses_with_required_traits(at);
    at.rows = storage.copy(*at.view, at.rows, columns_);
    at.view = &storage;
  }

 private:
  // A bit for each trait, as in a Bloom filter: it rules most guesses out with one comparison.
  static std::uint64_t signature_of(Indices traits) {
    std::uint64_t signature = 0;
    for (const Index trait : traits) signature |= std::uint64_t{1} << (scramble(trait) % 64);
    return signature;
  }

  void add_guesses_with_required_traits(const Position& at) {
    const View<Cell>& view = *at.view;
    const Index any_candidate = view.secret[at.rows[0]];
    required_.clear();
    for_each_required_trait(game_, at.last_guess, any_candidate,
                            [&](Index trait) { required_.push_back(trait); });
    const std::uint64_t signature = signature_of(required_);
    for (Index column = 0; column < view.width(); ++column) {
      const Index guess = view.guess[column];
      if ((signatures_[guess] & signature) != signature || at.is_candidate(column)) continue;
      if (std::ranges::includes(game_.traits[guess], required_)) columns_.push_back(column);
    }
  }

  const Game& game_;
  std::vector<std::uint64_t> signatures_;  // by guess
  std::vector<Index> columns_;
  std::vector<Index> required_;
};

}  // namespace fewest
