// Depth-first branch and bound, on one thread.
//
// The contract of `search` and `attempt`: a result below the budget is what some strategy costs,
// and for the average it is the optimum. Any other result is a lower bound.
//
// Threads all search the same position. They meet in the cache, and at large positions each puts
// off the guesses that another is working on, and joins in on those only when nothing else is left.
#pragma once

#include "cache/journal.hpp"
#include "search/stack.hpp"

namespace fewest {

template <class Cell>
class Search {
 public:
  using Position = fewest::Position<Cell>;

  explicit Search(Shared& shared)
      : shared_(shared), game_(shared.game), counting_(game_), splitter_(game_, counting_),
        surveyor_(shared, counting_, splitter_), knots_(shared, counting_), line_(shared) {}

  // `history` holds the guesses that led to these candidates, which are in order. A search with a
  // `breadth` tries only that many guesses at a position: its strategies are real, but its lower
  // bounds are not, so it keeps to keys of its own.
  Position begin(const View<Cell>& table, Rows rows, Rows history, int left, std::size_t breadth) {
    breadth_ = breadth ? breadth : ~std::size_t{0};
    surveyor_.breadth = breadth;
    splitter_.salt = breadth ? Key::of(Key::kBreadth, breadth) : Key{};
    line_.begin(history);
    Position at{&table, rows, left, game_.replies, 0, history.empty() ? kNone : history.back()};
    at.bounds = counting_.bounds(rows, table.secret.data(), at.branching, left);
    at.key = splitter_.key_of(at);
    return at;
  }

  Value search(Position at, Value budget) {
    recall(at);
    if (!decided(at, budget) && !at.surveyed) surveyor_.try_candidates(at);
    if (!decided(at, budget)) branch(at, budget);
    return at.bounds.lower >= budget ? at.bounds.lower : at.bounds.upper;
  }

  Knots<Cell>& knots() { return knots_; }
  Journal& journal() { return journal_; }
  std::uint64_t nodes() const { return nodes_.load(std::memory_order_relaxed); }

 private:
  template <class>
  friend class Prover;
  template <class>
  friend class Root;

  static constexpr std::size_t kLargeSet = 40;  // threads share the guesses at sets of this size
  static constexpr std::size_t kPatience = 3;   // a smaller set's first guesses often end it
  static constexpr std::uint64_t kCostly = 64;  // nodes; a guess that took them is remembered
  static constexpr std::size_t kFreshBatch = 256, kMovesWorthAKnot = 64;

  bool decided(const Position& at, Value budget) const {
    return at.bounds.lower >= budget ||
           (game_.average ? at.bounds.exact() : at.bounds.upper < budget);
  }

  Bounds outcome(Value value, Value budget) const {
    return value >= budget ? Bounds{value} : Bounds{game_.average ? value : 0, value};
  }

  void count_node() {
    shared_.check();
    nodes_.store(nodes() + 1, std::memory_order_relaxed);
  }

  void recall(Position& at) {
    if (!game_.pruning.cache) return;
    if (const auto known = shared_.cache.find(at.key)) {
      at.bounds.tighten(*known);
      at.surveyed = true;
    }
  }

  void remember(Key key, Bounds bounds, std::uint64_t work) {
    if (!game_.pruning.cache) return;
    const Cache::Record record{key, bounds, Cache::effort_of(work)};
    journal_.add(record);
    if (!shared_.cache.store(record)) return;
    if (++fresh_ % kFreshBatch == 0 && shared_.cache.crowded_by(kFreshBatch)) shared_.stop = true;
  }

  // Lists the position's moves, and returns a bound on the guesses that are not among them.
  Value expand(Position& at, Value budget) {
    count_node();
    line_.keep_legal(at);
    std::vector<Move>& moves = line_.at(at.depth).moves;
    if (!knots_.apply(budget)) return surveyor_.list_moves(at, budget, nullptr, moves);
    return std::min(surveyor_.list_moves(at, budget, &knots_.refuted(at), moves), budget);
  }

  // Decides a position by trying its guesses.
  void branch(Position& at, Value budget) {
    const std::uint64_t nodes_before = nodes();
    budget = std::min(budget, at.bounds.upper);
    Value least = expand(at, budget), least_floor = least;
    for (const Move& move : line_.at(at.depth).moves)
      least_floor = std::min(least_floor, move.floor);
    at.bounds.tighten({least_floor});

    const bool large = at.size() >= kLargeSet;
    const bool ended_early = each_move(at, budget, large, [&](const Move& move) {
      if (large) recall(at);  // another thread may have done better
      if (decided(at, budget)) return true;
      budget = std::min(budget, at.bounds.upper);
      const Value value = attempt(at, move.column, budget);
      least = std::min(least, value);
      if (value < budget) {
        at.bounds.upper = value;
        if (large) remember(at.key, at.bounds, nodes() - nodes_before);
      }
      if (decided(at, budget)) return true;
      budget = std::min(budget, at.bounds.upper);
      return false;
    });
    if (!ended_early) at.bounds.tighten({std::min(least, at.bounds.upper)});
    remember(at.key, at.bounds, nodes() - nodes_before);
  }

  // Visits the moves that may beat the budget, which may fall meanwhile, until `visit` says to end.
  template <class Visit>
  bool each_move(Position& at, const Value& budget, bool share, Visit visit) {
    std::vector<Move>& moves = line_.at(at.depth).moves;
    const auto play = [&](Move& move) {
      if (move.tried || move.floor >= budget) return false;
      move.tried = true;
      if (at.depth == 0)
        shared_.tried_at_root.store(&move - moves.data(), std::memory_order_relaxed);
      return visit(move);
    };
    // Most small sets end after a few guesses, or with few left, so the rest are sorted later.
    if (at.size() < kLargeSet)
      for (auto next = moves.begin();
           next != moves.begin() + std::min({kPatience, breadth_, moves.size()}); ++next) {
        const auto best = std::min_element(next, moves.end());
        std::rotate(next, best, best + 1);
        if (play(*next)) return true;
      }
    if (at.size() < kLargeSet && breadth_ <= kPatience) return false;
    narrow_down(at, budget);
    if (at.depth == 0) shared_.moves_at_root.store(moves.size(), std::memory_order_relaxed);
    // The first move sets the budget for the rest, so every thread helps with it.
    for (Move& move : moves)
      if (!(share && &move != moves.data() && shared_.busy.has(key_of(at, move.column))))
        if (play(move)) return true;
    return share && std::ranges::any_of(moves, play);
  }

  // Leaves the moves that are worth trying, in order.
  void narrow_down(Position& at, Value budget) {
    std::vector<Move>& moves = line_.at(at.depth).moves;
    if (breadth_ > 1) line_.thin(at, budget, breadth_ < moves.size());
    if (breadth_ < moves.size()) {
      std::ranges::nth_element(moves, moves.begin() + breadth_, std::less{});
      moves.resize(breadth_);
    }
    std::sort(moves.begin(), moves.end());
  }

  static Key key_of(const Position& at, Index column) {
    return at.key + Key::of(Key::kGuess, at.view->guess[column]);
  }

  Value attempt(const Position& at, Index column, Value budget) {
    if (at.size() < kLargeSet) return play_out(at, column, budget);
    Position guessed = at;
    guessed.key = key_of(at, column);
    guessed.bounds = {};
    recall(guessed);
    if (decided(guessed, budget))
      return guessed.bounds.lower >= budget ? guessed.bounds.lower : guessed.bounds.upper;
    const Busy::Mark mark(shared_.busy, guessed.key);
    const std::uint64_t nodes_before = nodes();
    const Value value = play_out(at, column, budget);
    if (nodes() - nodes_before >= kCostly)
      remember(guessed.key, outcome(value, budget), nodes() - nodes_before);
    return value;
  }

  Split<Cell>& divide(const Position& at, Index column) {
    auto& step = line_.at(at.depth);
    step.guess = at.view->guess[column];
    step.group.reset();
    splitter_.split(at, column, step.split);
    for (Position& part : step.split.parts)
      shared_.cache.prefetch(part.key = splitter_.key_of(part));
    return step.split;
  }

  Value play_out(const Position& at, Index column, Value budget) {
    shared_.check();
    Split<Cell>& split = divide(at, column);
    if (const Value lower = splitter_.lower(split); lower >= budget) return lower;
    if (game_.average) return sum_parts(split, budget);
    const Value value = worst_part(split, budget);
    if (value >= budget && knots_.apply(budget)) learn_knot(at, budget);
    return value;
  }

  // Worth its scans only while many moves are left for it to refute.
  void learn_knot(const Position& at, Value budget) {
    auto& step = line_.at(at.depth);
    const auto open = [&](const Move& move) { return !move.tried && move.floor < budget; };
    if (std::ranges::count_if(step.moves, open) <
        std::min<std::size_t>(kMovesWorthAKnot, game_.guesses / 4))
      return;
    const auto hard = [](const Position& part) { return part.bounds.lower >= Knots<Cell>::kValue; };
    const auto part = std::ranges::find_if(step.split.parts, hard);
    if (part == step.split.parts.end()) return;
    if (const GuessSet* refuted = knots_.learn(*part))
      for (Move& move : step.moves)
        if (refuted->has(at.view->guess[move.column])) move.floor = budget;
  }

  // The largest part is the likeliest to fail.
  Value worst_part(Split<Cell>& split, Value budget) {
    if (game_.pruning.stages) {
      for (Position& part : split.parts) recall(part);
      if (const Value lower = splitter_.lower(split); lower >= budget) return lower;
    }
    Value worst = split.settled;
    for (auto part = split.parts.rbegin(); part != split.parts.rend(); ++part) {
      worst = std::max(worst, search(*part, budget - split.cost));
      if (split.cost + worst >= budget) {
        part->bounds.tighten({worst});
        break;
      }
    }
    return std::min(split.cost + worst, kNever);
  }

  // Each stage raises the parts' lower bounds, whose sum is a lower bound throughout.
  Value sum_parts(Split<Cell>& split, Value budget) {
    Value total = splitter_.lower(split);
    const auto raise = [&](auto improve) {
      for (Position& part : split.parts) {
        if (total >= budget) return;
        if (part.bounds.exact()) continue;
        const Value before = part.bounds.lower;
        improve(part);
        total = std::min(total + part.bounds.lower - before, kNever);
      }
    };
    if (game_.pruning.stages) {
      raise([&](Position& part) { recall(part); });
      raise([&](Position& part) {
        if (!part.surveyed) surveyor_.try_candidates(part);
      });
      raise([&](Position& part) { survey(part); });
    }
    const auto search_for = [&](Position& part, Value rise) {
      const Value allowance = part.bounds.lower + rise;
      part.bounds.tighten(outcome(search(part, allowance), allowance));
    };
    // The last steps up to a part's value cost the most. So each is first asked only for its share
    // of the rise that is needed, and what one cannot give is shared among the larger ones.
    if (game_.pruning.stages && budget < kNever) {
      const auto share = [](const Position& part) { return part.size() * std::sqrt(part.size()); };
      double shares = 0;
      for (const Position& part : split.parts) shares += part.bounds.exact() ? 0 : share(part);
      raise([&](Position& part) {
        const auto rise =
            static_cast<Value>(std::min(share(part) / shares, 1.0) * (budget - total));
        search_for(part, std::clamp<Value>(rise + 1, 1, budget - total));
        shares = std::max(shares - share(part), 1.0);
      });
    }
    raise([&](Position& part) { search_for(part, budget - total); });
    return total;
  }

  void survey(Position& part) {
    if (std::exchange(part.surveyed, true)) return;
    count_node();
    Position legal = part;
    line_.keep_legal(legal);
    surveyor_.scan(legal);
    part.bounds = legal.bounds;
    part.branching = legal.branching;
    remember(part.key, part.bounds, 0);
  }

  Shared& shared_;
  const Game& game_;
  Counting counting_;
  Splitter<Cell> splitter_;
  Surveyor<Cell> surveyor_;
  Knots<Cell> knots_;
  Line<Cell> line_;
  Journal journal_;
  std::size_t fresh_ = 0, breadth_ = 0;
  alignas(64) std::atomic<std::uint64_t> nodes_ = 0;
};

}  // namespace fewest
