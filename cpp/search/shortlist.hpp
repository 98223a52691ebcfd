// Narrows a beam search to a few guesses. Below a large position, only its candidates and its most
// promising guesses are scanned. That finds strategies far sooner, and proves nothing.
#pragma once

#include "search/position.hpp"

namespace fewest {

template <class Cell>
class Shortlist {
 public:
  using Position = fewest::Position<Cell>;

  explicit Shortlist(const Game& game) : game_(game) {}

  // How many guesses to keep beside the candidates; zero for all.
  void set_length(std::size_t length) { length_ = length; }
  bool enabled() const { return length_ > 0; }

  // If that halves the position's view, moves it to `storage`, and renumbers the moves that stay.
  void narrow(Position& at, Moves& moves, View<Cell>& storage) {
    if (game_.rule != Rule::any || 2 * (at.size() + length_) > at.view->width()) return;
    if (moves.size() > length_) {
      std::ranges::nth_element(moves, moves.begin() + length_, std::less{});
      moves.resize(length_);
    }
    columns_.clear();
    if (game_.confirm) columns_.assign(at.rows.begin(), at.rows.end());
    const std::size_t candidates = columns_.size();
    for (const Move& move : moves)
      if (!game_.confirm || !at.is_candidate(move.column)) columns_.push_back(move.column);
    std::sort(columns_.begin() + candidates, columns_.end());
    at.rows = storage.copy(*at.view, at.rows, columns_);
    at.view = &storage;
    for (Move& move : moves) move.column = storage.stand_in[move.column];
  }

  // Guesses whose parts have the same sizes are nearly always mirror images, so one will do.
  // Leaves the first `count` of the others, in order.
  static void keep_unlike(Moves& moves, std::size_t count) {
    if (count == 1 && !moves.empty()) moves = {*std::min_element(moves.begin(), moves.end())};
    std::sort(moves.begin(), moves.end());
    moves.erase(std::ranges::unique(moves, {}, &Move::estimate).begin(), moves.end());
    if (moves.size() > count) moves.resize(count);
  }

 private:
  const Game& game_;
  std::size_t length_ = 0;
  std::vector<Index> columns_;
};

}  // namespace fewest
