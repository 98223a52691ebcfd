// Narrows a beam where guesses have costs. There a guess's rating says little of its value, so the
// best few are valued by playing the greedy rule out, and only those near the best of them stay.
#pragma once

#include "prune/information.hpp"
#include "shell/shell.hpp"

namespace fewest {

template <class Cell>
class Rollouts {
 public:
  using Position = fewest::Position<Cell>;

  Rollouts(const Game& game, Worker& worker) : game_(game), worker_(worker), parts_(game) {}

  // Each doubling of the width plays out more guesses, and keeps a wider margin.
  void narrow(const Position& at, std::size_t beam_width, Moves& moves) {
    std::sort(moves.begin(), moves.end());
    moves.resize(std::min<std::size_t>(moves.size(), kPlayed * (std::bit_width(beam_width) - 1)));
    if (moves.size() < 2) return;
    rows_.assign(at.rows.begin(), at.rows.end());
    Value best = kNever;
    for (Move& move : moves) {
      move.estimate = play_after(*at.view, rows_, move.column);
      best = std::min(best, move.estimate);
    }
    const double margin = kMargin * (beam_width - 2) * best;
    std::erase_if(moves, [&](const Move& move) { return move.estimate - best > margin; });
    if (beam_width == 2) moves = {*std::min_element(moves.begin(), moves.end())};
  }

 private:
  static constexpr std::size_t kPlayed = 8;
  static constexpr double kMargin = 0.0005;

  // It reorders the rows, and takes no account of a cap.
  Value play_after(const View<Cell>& view, std::span<Index> rows, Index column) {
    const auto reply_to = [&](Index row) { return view.cells[row * view.stride + column]; };
    Value total = 0;
    for (const Index row : rows) total += view.weight[row] * game_.costs[view.guess[column]];
    while (!rows.empty()) {
      const Cell reply = reply_to(rows[0]);
      const auto others =
          std::ranges::partition(rows, [&](Index row) { return reply_to(row) == reply; });
      total += play(view, rows.first(rows.size() - others.size()));
      rows = rows.last(others.size());
    }
    return total;
  }

  Value play(const View<Cell>& view, std::span<Index> rows) {
    const auto target_of = [&](Index row) { return game_.targets[view.secret[row]]; };
    if (std::ranges::all_of(rows, [&](Index row) { return target_of(row) == target_of(rows[0]); }))
      return 0;
    Key key = Key::of(Key::kBeamWidth, 0);  // which no search has
    for (const Index row : rows) key += view.key[row];
    if (const auto known = worker_.team.cache.find(key)) return known->lower;
    worker_.enter_node();
    parts_.weigh(view, rows);
    Move best{0, kNever * 7, kNone};
    const double most_bits = parts_.total * std::log2(game_.replies);
    for (Index column = 0; column < view.width(); ++column) {
      const Value cost = game_.costs[view.guess[column]];
      if (order_for_cost(most_bits, cost) > best.estimate) continue;
      const double bits = parts_.count_bits(column);
      if (bits > 0) best = std::min(best, Move{0, order_for_cost(bits, cost), column});
    }
    const Value total = best.column == kNone ? 0 : play_after(view, rows, best.column);
    worker_.store(key, Bounds::exactly(total), 0);
    return total;
  }

  const Game& game_;
  Worker& worker_;
  PartWeights<Cell> parts_;
  std::vector<Index> rows_;
};

}  // namespace fewest
