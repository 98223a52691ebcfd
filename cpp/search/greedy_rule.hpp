// The guess that a greedy rule makes, for counting the exceptions to it. This must agree with
// greedy/player.py: the lowest rating wins, then a candidate, then the first in the game's order.
#pragma once

#include <cmath>
#include <limits>

#include "search/position.hpp"
#include "table/columns.hpp"

namespace fewest {

template <class Cell>
class GreedyChoice {
 public:
  using Position = fewest::Position<Cell>;

  GreedyChoice(const Game& game, Scanner<Cell> scanner)
      : game_(game), rule_(game.greedy), scanner_(scanner), scores_(rule_.scores),
        every_guess_ties_(std::ranges::all_of(scores_, [](double score) { return score == 0; })) {}

  // The column, or kNone if no guess splits the position. Its view must hold only legal guesses.
  Index find(const Position& at) {
    const View<Cell>& view = *at.view;
    const auto place_of = [&](Index column) { return rule_.places[view.guess[column]]; };
    if (game_.confirm && (at.size() <= 2 || every_guess_ties_))
      return std::ranges::min(at.rows, {}, place_of);

    rate(at);
    const double best = *std::min_element(ratings_.begin(), ratings_.begin() + view.width());
    if (best == kUseless) return kNone;
    const double tied = best + std::abs(best) * rule_.rounding;
    Index chosen = kNone;
    const auto consider = [&](Index column) {
      if (column == kNone || ratings_[column] > tied) return;
      if (chosen == kNone || place_of(column) < place_of(chosen)) chosen = column;
    };
    for (const Index row : at.rows) {
      const Index own = rule_.own_guesses[view.secret[row]];
      if (own != kNone) consider(view.column_of(own));
    }
    if (chosen != kNone) return chosen;
    for (Index column = 0; column < view.width(); ++column) consider(column);
    return chosen;
  }

 private:
  static constexpr double kUseless = std::numeric_limits<double>::infinity();

  void rate(const Position& at) {
    ratings_.resize(at.view->stride);
    scores_[at.size()] = kUseless;
    ColumnRater<Cell>(scanner_, at.slice(game_.replies), scores_.data(), rule_.takes_largest)
        .rate(ratings_.data());
    scores_[at.size()] = rule_.scores[at.size()];
  }

  const Game& game_;
  const GreedyRule& rule_;
  Scanner<Cell> scanner_;
  std::vector<double> scores_;  // the rule's, between calls
  bool every_guess_ties_;
  std::vector<double> ratings_;  // by column
};

}  // namespace fewest
