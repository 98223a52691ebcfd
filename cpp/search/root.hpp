// What a caller can ask about the position where a search begins. Guesses here are the game's
// numbers, not a view's columns.
#pragma once

#include <array>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <vector>

#include "search/search.hpp"
#include "shell/types.hpp"

namespace fewest {

// The best few guesses at one position, collected from all threads. Equal values keep the moves'
// fixed order, so the result does not depend on which thread finished first.
class Ranking {
 public:
  using Entry = std::pair<Index, Value>;  // a guess and its value

  // Keeps the `keep` best of the guesses that cost less than `budget`.
  Ranking(std::size_t keep, Value budget) : keep_(keep), budget_(budget) {}

  // What the move in this place must cost less than to enter; 0 if it has been dealt with.
  Value budget(std::size_t place) {
    const std::lock_guard lock(mutex_);
    if (done_.contains(place)) return 0;
    if (best_.size() < keep_) return budget_;
    const auto [value, last_place] = best_.rbegin()->first;
    const bool wins_a_tie = place < last_place;
    return wins_a_tie ? value + 1 : value;
  }

  // Marks a move as dealt with. It has a value only if it met its budget.
  void enter(std::size_t place, Index guess, std::optional<Value> value) {
    const std::lock_guard lock(mutex_);
    done_.insert(place);
    if (value) best_[{*value, place}] = guess;
    if (best_.size() > keep_) best_.erase(std::prev(best_.end()));
  }

  // Best first.
  std::vector<Entry> entries() {
    const std::lock_guard lock(mutex_);
    std::vector<Entry> entries;
    for (const auto& [rank, guess] : best_) entries.emplace_back(guess, rank.first);
    return entries;
  }

 private:
  std::size_t keep_;
  Value budget_;
  std::mutex mutex_;
  std::map<std::pair<Value, std::size_t>, Index> best_;  // guesses by value, then place
  std::set<std::size_t> done_;
};

// Guesses with their lower bounds, and a lower bound on all the other guesses.
using Listing = std::pair<std::vector<std::pair<Index, Value>>, Value>;

// A part's first candidate, its lower and upper bounds, and the rise to ask of it.
using PartShare = std::array<Value, 4>;

// Each object answers one question.
template <class Cell>
class Root {
 public:
  Root(Context<Cell>& context, Position<Cell> at)
      : context_(context), search_(context), moves_(context.stack[0].moves), at_(at) {}

  Value search(Value budget) { return search_.search(at_, budget); }

  // `search` among the strategies that start with a legal guess.
  Value search_after(Index guess, Value budget) {
    context_.prepare_to_move(at_);
    moves_.clear();
    recall_rooms();
    return search_.search_guess(at_, at_.view->column_of(guess), budget);
  }

  // The first guess, in the fixed order, that costs less than a budget that can be met.
  Index choose(Value budget) {
    Index chosen = context_.candidate_bound.find_perfect_guess(at_);
    if (chosen != kNone) return chosen;
    context_.expand(at_, budget);
    context_.picker.for_each_move(at_, budget, /*defer_busy=*/false, [&](const Move& move) {
      if (search_.search_guess(at_, move.column, budget) < budget) chosen = guess_of(move);
      return chosen != kNone;
    });
    return chosen;
  }

  // Enters every guess that may be among the best, with its exact value. None is below `optimum`.
  // With `one_per_orbit`, a guess stands for its mirror images too.
  void rank(Value optimum, bool one_per_orbit, Ranking& ranking) {
    Team& team = context_.team;
    context_.expand(at_, kNever);
    Moves moves = moves_;
    std::sort(moves.begin(), moves.end());
    const Group& symmetries = context_.stack.symmetries_at(0);
    Orbits orbits = orbits_of_moves(context_.game, at_, moves_, symmetries);
    if (one_per_orbit) drop_symmetric_moves(context_.game, at_, moves, symmetries);
    std::vector<Bounds> by_orbit(at_.view->width());
    team.moves_at_root = moves.size();
    for (const bool defer_busy : {true, false}) {
      for (std::size_t place = 0; place < moves.size(); ++place) {
        const Index orbit = orbits.find(moves[place].column);
        if (defer_busy && place > 0 && team.busy.has(at_.key_with_guess(orbit))) continue;
        Bounds& bounds = by_orbit[orbit];
        bounds.raise_lower(std::max(optimum, moves[place].lower));
        const std::optional<Value> value = value_guess(orbit, ranking.budget(place), bounds);
        ranking.enter(place, guess_of(moves[place]), value);
        if (defer_busy) team.tried_at_root = place;
      }
    }
  }

  // The guesses that the search would try for this budget, in its order.
  Listing list_moves(Value budget) {
    const Value others = context_.expand(at_, budget);
    record_rooms();
    context_.picker.prune_and_sort(at_, budget);
    Listing listing{{}, std::min(others, context_.stack[0].least_sifted)};
    for (const Move& move : moves_) {
      Bounds known{.lower = move.lower};
      context_.probe(at_.key_with_guess(move.column), known);
      listing.first.emplace_back(guess_of(move), known.lower);
    }
    return listing;
  }

  // How `search_after` would share the budget of a sum among the parts that counting leaves open.
  std::vector<PartShare> list_shares(Index guess, Value budget) {
    context_.prepare_to_move(at_);
    recall_rooms();
    Split<Cell>& split = context_.make_move(at_, at_.view->column_of(guess));
    const std::vector<Value> rises = search_.part_search().list_shares(split, budget);
    std::vector<PartShare> shares;
    for (const Position<Cell>& part : split.parts)
      shares.push_back({std::ranges::min(context_.list_secrets(part)), part.bounds.lower,
                        part.bounds.upper, rises[shares.size()]});
    return shares;
  }

  // Adds to what the cache holds on the position, and returns all that is known.
  Bounds learn(Bounds news) {
    if (news.lower > 0 || news.upper < kNever)
      context_.store(at_.key, news, Worker::kNodesBehindNews);
    context_.probe_cache(at_);
    return at_.bounds;
  }

 private:
  Index guess_of(const Move& move) const { return at_.view->guess[move.column]; }

  // A scan's branching factor and rooms bound every part below it. As records, they reach whoever
  // is asked about one of the listed guesses. The branching factor has the place of the first room.
  Key key_of_room(int guesses) const { return at_.key + Key::of(Key::kRoom, guesses); }

  void record_rooms() {
    for (int guesses = 1; guesses <= Rooms::kMostGuesses; ++guesses) {
      const Value most = guesses == 1 ? at_.branching : at_.rooms.find(guesses, kNone, 1);
      if (most < kNone)
        context_.store(key_of_room(guesses), {.upper = most}, Worker::kNodesBehindNews);
    }
  }

  void recall_rooms() {
    for (int guesses = 1; guesses <= Rooms::kMostGuesses; ++guesses) {
      Bounds known{.upper = guesses == 1 ? at_.branching : kNone};
      if (!context_.probe(key_of_room(guesses), known)) return;
      if (guesses == 1) at_.branching = static_cast<unsigned>(known.upper);
      else at_.rooms.limit(guesses, known.upper);
    }
  }

  // A guess's exact value, if that is below the budget. `bounds` holds what is known of it, before
  // and after. In the worst case, one search finds only some strategy within its budget.
  std::optional<Value> value_guess(Index column, Value budget, Bounds& bounds) {
    while (bounds.lower < std::min(budget, bounds.upper)) {
      const Value to_beat = std::min(budget, bounds.upper);
      const Value result = search_.search_guess(at_, column, to_beat);
      bounds.tighten(context_.bounds_from(result, to_beat));
    }
    if (bounds.upper >= budget) return std::nullopt;
    return bounds.upper;
  }

  Context<Cell>& context_;
  Search<Cell> search_;
  Moves& moves_;
  Position<Cell> at_;
};

// Writes out the strategy that a search has found, by following it again through the cache.

// A position's depth, its first candidate, and its guess. Positions of one depth share no
// candidate, so the first two name it. Where counting settles a position, it has no step: its
// heaviest candidate will do as its guess, unless no guess is left.
using Step = std::array<Index, 3>;

template <class Cell>
class Extractor {
 public:
  using Position = fewest::Position<Cell>;

  explicit Extractor(Context<Cell>& context) : context_(context), search_(context) {}

  // Adds the position's steps, and returns what they cost. That is less than the budget, unless a
  // beam search does not find its way again.
  Value extract(Position at, Value budget, std::vector<Step>& steps) {
    const Index first_candidate = std::ranges::min(context_.list_secrets(at));
    const Index perfect = context_.candidate_bound.find_perfect_guess(at);
    Index column = kNone;
    if (perfect != kNone) {
      column = at.view->column_of(perfect);
    } else {
      const Value value = search_.search(at, budget);
      column = choose_in_view(at, std::min(value + 1, budget));
    }
    if (column == kNone) return kNever;
    steps.push_back({at.depth, first_candidate, at.view->guess[column]});

    const Split<Cell>& split = context_.make_move(at, column);
    const Value part_budget = context_.game.additive() ? kNever : budget - split.charge;
    Value rest = split.settled;
    for (const Position& part : split.parts)
      rest = context_.game.combine(rest, extract(part, part_budget, steps));
    return std::min(split.charge + rest, kNever);
  }

 private:
  // Leaves `at` without a compact view, whose order of columns would break the parts' ties.
  Index choose_in_view(Position& at, Value budget) {
    const View<Cell>* const view = at.view;
    const Indices rows = at.rows;
    const Index column = choose(at, budget);
    if (column == kNone || context_.game.rule != Rule::any) return column;
    const Index guess = std::exchange(at.view, view)->guess[column];
    at.rows = rows;
    return view->column_of(guess);
  }

  // The first move that costs less than the budget, or else the best. `at` may get a new view.
  Index choose(Position& at, Value budget) {
    const Position before = at;
    Index chosen = kNone;
    context_.expand(at, budget);
    context_.picker.for_each_move(at, budget, /*defer_busy=*/false, [&](const Move& move) {
      if (search_.search_guess(at, move.column, budget) < budget) chosen = move.column;
      return chosen != kNone;
    });
    if (chosen != kNone) return chosen;

    at = before;
    budget = kNever;
    context_.expand(at, budget);
    Index best_guess = kNone;
    context_.picker.for_each_move(at, budget, /*defer_busy=*/false, [&](const Move& move) {
      const Value value = search_.search_guess(at, move.column, budget);
      if (value < budget) {
        budget = value;
        best_guess = at.view->guess[move.column];
      }
      return false;
    });
    return best_guess == kNone ? kNone : at.view->column_of(best_guess);
  }

  Context<Cell>& context_;
  Search<Cell> search_;
};

}  // namespace fewest
