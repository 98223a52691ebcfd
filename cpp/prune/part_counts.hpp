// Three rules that follow from counting the parts of every guess, which one vector scan does.
//
// `scan`, for classic games. Say a guess makes p parts of n secrets. Each part can find at most one
// secret with the second guess, and its other secrets need three, so the total is at least 3n - p.
// If the guess can also win, one secret takes one guess, and the total is at least 3n - p - 2. Two
// guesses win one secret for each part of the first, so they finish only if it separates all n.
//
// `branching`, for any game. A guess makes no more parts of a subset than of the set, and a subset
// has no new legal guesses. So the most parts that any guess makes here limits the branching of the
// whole subtree, which sharpens the counting bound of every position in it.
//
// `rooms`, for classic games, says the same of the parts' sizes. If d guesses find r secrets at
// most, then one guess and d more find no more than r of each part. So the room for d + 1 guesses
// is the most that any guess leaves when each part is cut down to r. Where only a few replies are
// common, that is far less than the branching factor would allow.
#pragma once

#include "prune/counting.hpp"
#include "prune/rules.hpp"
#include "search/position.hpp"

namespace fewest {

// Every position passed in must have a view that holds only legal guesses.
template <class Cell>
class PartCounts {
 public:
  using Position = fewest::Position<Cell>;

  PartCounts(const Game& game, Scanner<Cell> scanner, CountingBound& counting, Counters& counters)
      : game_(game), scanner_(scanner), counting_(counting), counters_(counters),
        parts_(game.guesses + 2 * kBlock), excess_(game.guesses + kBlock) {}

  // Tightens a position's bounds and branching factor by the most parts that any guess makes.
  // Returns that number, a win included; or 0 if the scan ended early.
  unsigned look_ahead(Position& at) {
    if (!game_.pruning.scan) return 0;
    const Value lower_before = at.bounds.lower;
    const auto enough = static_cast<unsigned>(std::min<std::size_t>(at.size(), at.branching + 1));
    const unsigned max_parts =
        scanner_.count_parts(at.slice(game_.replies), 0, enough, parts_.data());
    if (counting_.classic() && max_parts == at.size()) {
      // The scan may have stopped at this guess, and has nothing on the others.
      const auto n = static_cast<Value>(at.size());
      if (at.guesses_left >= 2)
        at.bounds.reduce_upper(value_if_separated(game_.objective, n, /*guess_can_win=*/false));
      return 0;
    }
    if (max_parts >= enough) return 0;
    limit_rooms(at, max_parts);
    limit_branching(at, max_parts);
    if (counting_.classic()) bound_inseparable(at, max_parts);
    if (at.bounds.lower > lower_before) counters_.add(Event::scan_bound);
    return max_parts;
  }

  // That any guess makes of these rows, a win included.
  unsigned find_most_parts(const Slice<Cell>& slice) {
    return scanner_.count_parts(slice, 0, static_cast<unsigned>(slice.size), parts_.data());
  }

  // Whether the budget of a worst case leaves just two guesses, so that `try_to_separate` decides.
  bool must_separate(const Position& at, Value budget) const {
    return game_.pruning.scan && counting_.classic() && !game_.additive() && budget == 3 &&
           at.guesses_left >= 2;
  }

  void try_to_separate(Position& at) {
    const auto n = static_cast<unsigned>(at.size());
    if (scanner_.count_parts(at.slice(game_.replies), n, n, parts_.data()) == n)
      at.bounds.reduce_upper(2);
    else at.bounds.raise_lower(3);
  }

  // The same for a classic set, given that no guess makes more parts than this.
  void bound_by_parts(Position& at, std::size_t max_parts) {
    if (max_parts >= at.size()) return;
    const auto n = static_cast<Value>(at.size()), parts = static_cast<Value>(max_parts);
    if (at.guesses_left == 2) at.bounds.raise_lower(game_.cap_is_strict() ? kNever : n - parts);
    else if (game_.minimises(Objective::average)) at.bounds.raise_lower(3 * n - parts - 1);
    const Bounds counted =
        counting_.bounds(at.rows, at.view->secret.data(),
                         std::min<std::size_t>(at.branching, max_parts), at.guesses_left, at.rooms);
    at.bounds.raise_lower(counted.lower);
  }

  // The parts that a guess needs in order to cost less than the budget, where a win counts as two
  // parts. Zero if the rule says nothing.
  Value parts_needed(const Position& at, Value budget) const {
    if (!counting_.classic()) return 0;
    const auto n = static_cast<Value>(at.size());
    if (at.guesses_left == 2) return game_.cap_is_strict() ? n : std::max<Value>(n - budget + 1, 0);
    if (game_.minimises(Objective::worst)) return budget == 3 ? n : 0;
    return game_.minimises(Objective::average) ? std::max<Value>(3 * n - budget + 1, 0) : 0;
  }

  // Counts each guess's parts for `by_column`, limits the position's branching factor, and returns
  // the largest count. Counts under `wanted`, the win included, are only upper bounds.
  unsigned count_all(Position& at, unsigned wanted) {
    unsigned max_parts =
        at.sizes ? count_from_sizes(at)
                 : scanner_.count_parts(at.slice(game_.replies), wanted, kCountAll, parts_.data());
    const unsigned with_win = max_parts;
    if (game_.confirm) max_parts = discount_wins(at);
    limit_branching(at, max_parts);
    limit_rooms(at, with_win);
    return max_parts;
  }

  // Only limits the branching factor. In a large set, the first few guesses mostly show that it
  // stays.
  void find_branching(Position& at) {
    const unsigned enough = at.branching + game_.confirm;
    const unsigned max_parts =
        scanner_.count_parts(at.slice(game_.replies), 0, enough, parts_.data());
    if (max_parts < enough) limit_branching(at, game_.confirm ? discount_wins(at) : max_parts);
  }

  // The parts of each guess, a win aside, as of the last `count_all`.
  const Cell* by_column() const { return parts_.data(); }

 private:
  // Of what any guess's parts hold beyond a size. It leaves each guess's in `excess_`.
  unsigned find_least_excess(const Position& at, std::uint16_t knee) {
    return scanner_.sum_excess(at.sizes.sizes, at.sizes.blocks, game_.replies, {&knee, 1},
                               excess_.data());
  }

  unsigned count_from_sizes(const Position& at) {
    const auto n = static_cast<std::uint16_t>(at.size());
    const unsigned least = find_least_excess(at, 1);
    std::ranges::transform(std::span(excess_).first(at.view->width()), parts_.data(),
                           [n](std::uint16_t each) { return static_cast<Cell>(n - each); });
    return n - least;
  }

  // For a classic set that no guess separates. Here the counts include wins.
  void bound_inseparable(Position& at, Value max_parts) const {
    const auto n = static_cast<Value>(at.size());
    if (at.guesses_left < 3) {
      if (game_.cap_is_strict()) at.bounds = Bounds::exactly(kNever);
      else if (at.guesses_left == 2) at.bounds = Bounds::exactly(n - max_parts);
      return;
    }
    if (game_.minimises(Objective::worst)) at.bounds.raise_lower(3);
    if (!game_.minimises(Objective::average)) return;
    Cell max_by_candidate = 0;
    for (const Index row : at.rows) max_by_candidate = std::max(max_by_candidate, parts_[row]);
    at.bounds.raise_lower(3 * n - std::max<Value>(max_parts, max_by_candidate + 1));
    // A guess that leaves one pair finds one secret with the third guess, and the rest sooner.
    if (max_parts == n - 1) at.bounds.reduce_upper(2 * n + 1);
  }

  // Takes the win off each candidate's count, and returns the largest count that is left.
  unsigned discount_wins(const Position& at) {
    for (const Index row : at.rows) --parts_[row];
    Cell max_parts = 0;
    for (const Cell parts : std::span(parts_.data(), at.view->width()))
      max_parts = std::max(max_parts, parts);
    return max_parts;
  }

  void limit_branching(Position& at, unsigned max_parts) {
    if (!game_.pruning.branching) return;
    at.branching = std::min(at.branching, max_parts);
    count_again(at, Event::branching_bound);
  }

  // `max_parts` includes a win.
  void limit_rooms(Position& at, unsigned max_parts) {
    if (!game_.pruning.rooms || !counting_.classic()) return;
    at.rooms.limit(2, max_parts);
    const auto n = static_cast<Value>(at.size());
    Value room = at.rooms.find(2, 1, at.branching);
    for (int guesses = 3; at.sizes && guesses <= Rooms::kMostGuesses && room < n; ++guesses) {
      at.rooms.limit(guesses, n - find_least_excess(at, room));
      room = at.rooms.find(guesses, room, at.branching);
    }
    count_again(at, Event::rooms_bound);
  }

  void count_again(Position& at, Event event) {
    const Bounds bounds =
        counting_.bounds(at.rows, at.view->secret.data(), at.branching, at.guesses_left, at.rooms);
    if (bounds.lower > at.bounds.lower) counters_.add(event);
    at.bounds.tighten(bounds);
  }

  const Game& game_;
  Scanner<Cell> scanner_;
  CountingBound& counting_;
  Counters& counters_;
  std::vector<Cell> parts_;            // by column
  std::vector<std::uint16_t> excess_;  // likewise
};

}  // namespace fewest
