// Depth-first branch and bound, on one thread. `Search` minimises over the guesses at a position;
// `PartSearch` combines the parts of one guess, and calls back for each part.
//
// The contract of every search function: a result below the budget is what some strategy costs,
// and for an additive objective it is the optimum. Any other result is a lower bound. So the budget
// is the beta of a fail-soft alpha-beta search. In the worst case any strategy within the budget
// will do, as with a null window.
//
// Threads all search the same position. They meet in the cache, and at large positions each puts
// off the moves that another is working on, and joins in on those only when nothing else is left.
#pragma once

#include <cmath>

#include "search/context.hpp"
#include "search/shares.hpp"
#include "shell/proportions.hpp"

namespace fewest {

template <class Cell>
class Search;

// Searches the parts of one guess, and combines their values.
//
// The `stages` rule. The guess's charge combined with lower bounds on its parts is a lower bound on
// the guess, however weak those are. Most guesses fail, so all parts get the cheap bounds before
// any gets a costly one, and the work ends as soon as the combination reaches the budget.
//
// The lower bounds that are found stay in the parts, where nogoods and the prover read them.
template <class Cell>
class PartSearch {
 public:
  using Position = fewest::Position<Cell>;

  PartSearch(Context<Cell>& context, Search<Cell>& search) : context_(context), search_(search) {}

  // For the worst case. The largest part is the likeliest to fail, so it goes first.
  Value search_worst(Split<Cell>& split, Value budget) {
    if (context_.game.pruning.stages) {
      for (Position& part : split.parts) context_.probe_cache(part);
      const Value lower = context_.splitter.lower_bound(split);
      if (lower >= budget) {
        context_.counters.add(Event::stages_cutoff);
        return lower;
      }
    }
    Value worst = split.settled;
    for (std::size_t i = split.parts.size(); i-- > 0;) {
      Position& part = split.parts[i];
      worst = std::max(worst, search_.search(part, budget - split.charge));
      if (split.charge + worst >= budget) {
        part.bounds.raise_lower(worst);
        break;
      }
    }
    return std::min(split.charge + worst, kNever);
  }

  // For an additive objective.
  Value search_sum(Split<Cell>& split, Value budget) {
    if (!context_.game.minimises(Objective::losses)) return search_in_order(split, budget);
    // Small parts seldom lose anything, so there the large ones end a guess soonest.
    std::ranges::reverse(split.parts);
    const Value result = search_in_order(split, budget);
    std::ranges::reverse(split.parts);
    return result;
  }

  // The rise that `search_sum` would first ask of each part, if each gave just that. It searches
  // none, so that other machines can.
  std::vector<Value> list_shares(Split<Cell>& split, Value budget) {
    Sum sum{split.parts, context_.splitter.lower_bound(split), budget};
    std::vector<Value> rises(split.parts.size());
    raise_cheaply(sum);
    raise_by_shares(sum, [&](Position& part, Value rise) {
      sum.total += rises[&part - split.parts.data()] = rise;
    });
    return rises;
  }

 private:
  Value search_in_order(Split<Cell>& split, Value budget) {
    Sum sum{split.parts, context_.splitter.lower_bound(split), budget};
    if (context_.game.pruning.stages) {
      raise_cheaply(sum);
      if (sum.failed()) {
        context_.counters.add(Event::stages_cutoff);
        return sum.total;
      }
      if (budget < kNever)
        raise_by_shares(sum, [&](Position& part, Value rise) { search_for_rise(part, rise); });
      if (sum.failed()) {
        context_.counters.add(Event::stages_share_cutoff);
        return sum.total;
      }
    }
    sum.raise_each([&](Position& part) { search_for_rise(part, sum.gap()); });
    return sum.total;
  }

  // The running lower bound on a guess.
  struct Sum {
    std::vector<Position>& parts;
    Value total;
    Value budget;

    bool failed() const { return total >= budget; }
    Value gap() const { return budget - total; }

    // One stage: lets `tighten` work on each part that is not exact, until the guess has failed.
    template <class Tighten>
    void raise_each(Tighten tighten) {
      for (Position& part : parts) {
        if (failed()) return;
        raise(part, tighten);
      }
    }

    template <class Tighten>
    void raise(Position& part, Tighten tighten) {
      if (part.bounds.exact()) return;
      const Value before = part.bounds.lower;
      tighten(part);
      total = std::min(total + part.bounds.lower - before, kNever);
    }
  };

  void raise_cheaply(Sum& sum) {
    sum.raise_each([&](Position& part) { context_.probe_cache(part); });
    sum.raise_each([&](Position& part) {
      if (!part.looked_ahead) context_.candidate_bound.tighten(part);
    });
    sum.raise_each([&](Position& part) {
      if (context_.generator.suits_look_ahead(part)) context_.probe_image(part);
    });
    if (context_.game.minimises(Objective::exceptions)) {
      // Within a budget of 1 only the greedy rule is played, which is quicker than any scan.
      sum.raise_each([&](Position& part) {
        if (part.bounds.lower == 0) search_for_rise(part, 1);
      });
    } else {
      look_ahead(sum);
    }
  }

  void look_ahead(Sum& sum) {
    for (Position& part : sum.parts | std::views::reverse)
      if (!sum.failed()) sum.raise(part, [&](Position&) { context_.recall_similar(part); });
    const auto rate = [&](const Position& part) {
      if (part.looked_ahead || part.bounds.exact()) return -HUGE_VAL;
      if (part.was_widened) return ScanOrder::kAfterWidening;
      return context_.scan_order.rate(part.size(), context_.weigh(part), part.bounds.lower);
    };
    while (!sum.failed()) {
      const auto best = std::ranges::max_element(sum.parts, {}, rate);
      if (best == sum.parts.end() || rate(*best) == -HUGE_VAL) return;
      sum.raise(*best, [&](Position& part) { context_.look_ahead(part); });
    }
  }

  // Asks each part for its share of the gap. What one cannot give is shared among the larger ones.
  void raise_by_shares(Sum& sum, auto ask) {
    const auto share_of = [&](const Position& part) {
      return std::sqrt(static_cast<double>(part.size()) * std::max<Value>(context_.weigh(part), 1));
    };
    Proportions proportions;
    std::vector<Position*> large;
    for (Position& part : sum.parts) {
      if (part.bounds.exact()) continue;
      proportions.add(share_of(part));
      if (context_.generator.suits_look_ahead(part)) large.push_back(&part);
    }
    const bool is_foretold = large.size() >= 2 && sum.gap() <= proportions.total();
    if (!is_foretold || !context_.game.pruning.shares) large.clear();
    sum.raise_each([&](Position& part) {
      if (!large.empty() && &part >= large[0]) return;
      ask(part, proportions.take(share_of(part), sum.gap()));
    });
    if (!large.empty() && !sum.failed()) raise_large_parts(sum, large, ask);
  }

  void raise_large_parts(Sum& sum, const std::vector<Position*>& large, auto ask) {
    context_.counters.add(Event::shares_foretold);
    Shares shares;
    for (Position* part : large) {
      if (!part->sizes) sum.raise(*part, [&](Position&) { context_.scan(*part); });
      if (sum.failed() || !part->sizes) return;
      shares.add_part(part->size(), part->bounds.lower,
                      context_.generator.tally_bounds(*part, sum.gap()));
    }
    for (std::size_t i = 0; i < large.size() && !sum.failed(); ++i)
      if (const Value rise = shares.find_rise(i, sum.gap()))
        sum.raise(*large[i], [&](Position& part) { ask(part, rise); });
  }

  // Either raises the part's lower bound by at least `rise`, or finds its exact value.
  void search_for_rise(Position& part, Value rise) {
    const Value budget = part.bounds.lower + rise;
    const Value result = search_.search(part, budget);
    part.bounds.tighten(context_.bounds_from(result, budget));
  }

  Context<Cell>& context_;
  Search<Cell>& search_;
};

template <class Cell>
class Search {
 public:
  using Position = fewest::Position<Cell>;

  explicit Search(Context<Cell>& context) : context_(context) {}

  // Searches all strategies for a position.
  Value search(Position at, Value budget) {
    context_.probe_cache(at);
    if (!decided(at.bounds, budget) && !at.looked_ahead) context_.candidate_bound.tighten(at);
    if (!decided(at.bounds, budget) && context_.part_counts.must_separate(at, budget))
      context_.try_two_guesses(at);
    if (!decided(at.bounds, budget)) context_.probe_image(at);
    if (context_.suits_aspiration(at, budget)) aspire(at, budget);
    if (!decided(at.bounds, budget)) try_moves(at, budget);
    return result_from(at.bounds, budget);
  }

  // Searches the strategies that start with one guess.
  Value search_guess(const Position& at, Index column, Value budget) {
    if (at.size() < kLargeSet) return split_and_search(at, column, budget);

    // Other threads, and this one after a restart, would repeat the work without a record of it.
    const Key key = at.key_with_guess(column);
    Bounds known;
    context_.probe(key, known);
    if (decided(known, budget)) {
      context_.counters.add(Event::cache_guess_cutoff);
      return result_from(known, budget);
    }
    const BusyMoves::Mark mark(context_.team.busy, key);
    const std::uint64_t nodes_before = context_.worker.nodes();
    const Value result = split_and_search(at, column, budget);
    const std::uint64_t nodes = context_.worker.nodes() - nodes_before;
    if ((nodes >= kNodesWorthARecord || at.depth == 0) && context_.game.pruning.cache) {
      context_.counters.add(Event::cache_guess_stored);
      context_.store(key, context_.bounds_from(result, budget), nodes);
    }
    return result;
  }

  PartSearch<Cell> part_search() { return {context_, *this}; }

 private:
  static constexpr std::uint64_t kNodesWorthARecord = 8;

  // Whether these bounds are enough to meet the contract.
  bool decided(Bounds bounds, Value budget) const {
    if (bounds.lower >= budget) return true;
    return context_.game.additive() ? bounds.exact() : bounds.upper < budget;
  }

  static Value result_from(Bounds decided, Value budget) {
    return decided.lower >= budget ? decided.lower : decided.upper;
  }

  // The `aspiration` rule. A loose budget lets every guess through to be scored, though a set with
  // many parts costs hardly more than its lower bound. Tight budgets either find the value, or
  // raise that bound, as any search does.
  void aspire(Position& at, Value budget) {
    for (const Value rise : {1, 2, 4}) {
      if (decided(at.bounds, budget)) return;
      context_.counters.add(Event::aspiration_window);
      Position tried = at;  // `at` keeps its view, as the next try reuses the frame
      try_moves(tried, std::min(at.bounds.lower + rise, budget));
      at.bounds = tried.bounds, at.branching = tried.branching, at.rooms = tried.rooms;
    }
  }

  // Tries a position's moves until its bounds are decided, and stores them.
  void try_moves(Position& at, Value budget) {
    const std::uint64_t nodes_before = context_.worker.nodes();
    const auto store = [&] { context_.store(at, context_.worker.nodes() - nodes_before); };
    budget = std::min(budget, at.bounds.upper);
    Value min_result = context_.expand(at, budget);  // over the guesses dealt with so far
    at.bounds.raise_lower(std::min(min_result, min_lower(context_.stack[at.depth].moves)));

    const bool large = at.size() >= kLargeSet;
    if (large) context_.counters.add(Event::path_large_set);
    const auto try_move = [&](const Move& move) {
      if (large) context_.probe_cache(at);  // another thread may have done better
      if (decided(at.bounds, budget)) return true;
      budget = std::min(budget, at.bounds.upper);
      const Value result = search_guess(at, move.column, budget);
      min_result = std::min(min_result, result);
      if (result < budget) {
        at.bounds.upper = result;
        if (large) store();  // for the other threads
      }
      if (decided(at.bounds, budget)) return true;
      budget = std::min(budget, at.bounds.upper);  // later moves must beat the best so far
      return false;
    };
    const bool cut_off = context_.picker.for_each_move(at, budget, /*defer_busy=*/large, try_move);
    min_result = std::min(min_result, context_.stack[at.depth].least_sifted);
    if (!cut_off) at.bounds.raise_lower(std::min(min_result, at.bounds.upper));
    store();
  }

  static Value min_lower(const Moves& moves) {
    Value lower = kNever;
    for (const Move& move : moves) lower = std::min(lower, move.lower);
    return lower;
  }

  Value split_and_search(const Position& at, Index column, Value budget) {
    Split<Cell>& split = context_.make_move(at, column);
    const Value lower = context_.splitter.lower_bound(split);
    if (lower >= budget) return lower;
    if (context_.game.additive()) return part_search().search_sum(split, budget);
    const Value result = part_search().search_worst(split, budget);
    if (result >= budget && context_.nogoods.applies_to(budget))
      context_.nogoods.learn_from_failure(at, split, budget, context_.stack[at.depth].moves);
    return result;
  }

  Context<Cell>& context_;
};

}  // namespace fewest
