// The `symmetry` rule: tries one guess from each orbit.
//
// A symmetry that fixes every guess so far maps the position to itself, and so maps each guess to
// one that is exactly as good. In Mastermind, for example, colours that no guess has used yet can
// be exchanged.
#pragma once

#include "search/position.hpp"

namespace fewest {

// Whether the column that stands in for `guess` is exactly as good. An equivalent guess may be
// better than the one that it replaced: cheaper, or able to win.
template <class Cell>
bool stands_in_exactly(const Game& game, const Position<Cell>& at, Index column, Index guess) {
  const Index stand_in = at.view->guess[column];
  if (stand_in == guess) return true;
  return game.costs[stand_in] == game.costs[guess] && !(game.confirm && at.is_candidate(column));
}

// Joins the columns of moves that are equally good. `symmetries` must fix the guesses so far.
template <class Cell>
Orbits orbits_of_moves(const Game& game, const Position<Cell>& at, const Moves& moves,
                       const Group& symmetries) {
  const View<Cell>& view = *at.view;
  Orbits orbits(view.width());
  for (const Permutation& symmetry : symmetries) {
    for (const Move& move : moves) {
      const Index image = symmetry[view.guess[move.column]];
      const Index column = view.column_of(image);
      if (column != kNone && stands_in_exactly(game, at, column, image))
        orbits.join(move.column, column);
    }
  }
  return orbits;
}

// Keeps the first move of each orbit, and returns how many it dropped.
template <class Cell>
std::size_t drop_symmetric_moves(const Game& game, const Position<Cell>& at, Moves& moves,
                                 const Group& symmetries) {
  if (symmetries.empty()) return 0;
  Orbits orbits = orbits_of_moves(game, at, moves, symmetries);
  std::vector<bool> seen(at.view->width());
  std::size_t kept = 0;
  for (const Move& move : moves) {
    const Index orbit = orbits.find(move.column);
    if (seen[orbit]) continue;
    seen[orbit] = true;
    moves[kept++] = move;
  }
  const std::size_t dropped = moves.size() - kept;
  moves.resize(kept);
  return dropped;
}

}  // namespace fewest
