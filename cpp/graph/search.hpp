// Branch and bound over the graph, with bounds kept for every state.
//
// Play may return to a position. That needs no special care: each guess uses up some of a finite
// budget, so a line of play always ends, and what is remembered never depends on the line taken.
#pragma once
#include <unordered_map>

#include "graph/graph.hpp"
#include "graph/recursion.hpp"

namespace fewest::graph {

constexpr std::uint32_t kNoCap = UINT32_MAX;

struct State {
  Id id;
  std::uint32_t left;

  State after(Id part) const { return {part, left == kNoCap ? kNoCap : left - 1}; }
  std::uint64_t key() const { return std::uint64_t{left} << 32 | id; }
};

struct Entry {
  State state;
  Number floor = 0, lower = 0, upper = Number::infinity();
  std::optional<Ordinal> best = {};  // meets `upper`; following these never goes round
  int paid = -1;                     // while it is being searched: the paid guesses that led to it
  unsigned loads_seen = 0;
  bool is_changed = false;
};

// Functions in Python. src/fewest/search/graph.py says what each one does.
struct Knowledge {
  nb::object floor, recall, can_end, refuse_free_cycle;
  bool counts_guesses;  // a value is a number of guesses
};

class Search {
 public:
  Search(Graph& graph, Knowledge knowledge)
      : graph(graph), knowledge(std::move(knowledge)), is_exact_(!this->knowledge.counts_guesses) {}

  Graph& graph;
  const Knowledge knowledge;
  std::uint64_t nodes = 0;
  unsigned loads = 0;  // of records from elsewhere, which `recall` looks up

  // A result that the budget admits is what some strategy costs, and in a sum the best one. Any
  // other is a lower bound. With `deepens`, it works up to the budget, which may be far above the
  // value.
  Number solve(State state, const Budget& budget, bool deepens) {
    // Counting up one guess at a time is slow for a long game, which then has every value found.
    is_exact_ |= nodes > kMaxVisits * graph.size();
    Budget trial = deepens ? budget.but_at_most(at(state).lower) : budget;
    for (;;) {
      const Number found = search(state, trial).run();
      if (trial.admits(found)) return found;
      // Bounds can climb round a cycle without the search ever going all the way round it.
      const bool may_go_round =
          has_cycles_ || found.approximate() > graph.size() * graph.dearest.approximate();
      if (may_go_round && state.left == kNoCap && found >= next_check_ && !found.is_infinite()) {
        next_check_ = found + found;
        mark_endless();
      }
      if (!budget.admits(at(state).lower)) return at(state).lower;
      is_exact_ |= nodes > kMaxVisits * graph.size();
      trial = budget.but_at_most(found + found.quarter());
    }
  }

  // The first move within the budget, for a state whose upper bound came from elsewhere.
  std::optional<Ordinal> choose(State state, const Budget& budget) {
    refresh(at(state));
    if (at(state).best && budget.admits(at(state).upper)) return at(state).best;
    at(state).upper = Number::infinity();
    solve(state, budget, false);
    return budget.admits(at(state).upper) ? at(state).best : std::nullopt;
  }

  // When the moves fill their memory they are forgotten, which costs time but changes no bound.
  template <class Work>
  auto within_memory(Work work) {
    for (std::uint64_t before = UINT64_MAX;;) {
      try {
        return work();
      } catch (Full) {
        if (std::exchange(before, progress) == progress) throw std::bad_alloc();
        graph.forget_moves();
      }
    }
  }
  std::uint64_t progress = 0;  // bounds that have moved

  Entry& at(State state) {
    if (state.left == kNoCap && state.id < uncapped_.size() && uncapped_[state.id]) [[likely]]
      return *uncapped_[state.id];
    return find_or_make(state);
  }

  Entry& learn(State state, const Number& lower, const Number& upper) {
    Entry& entry = at(state);
    refresh(entry);
    entry.is_changed |= entry.lower < lower || upper < entry.upper;
    tighten(entry, lower, upper);
    return entry;
  }

  template <class Visit>
  void for_each_entry(Visit visit) {
    for (Entry& entry : entries_) visit(entry.state, entry);
  }

  // The least that the move can cost, by what is known of its parts.
  [[gnu::flatten]] Number bound(State state, const Listing& list, const Move& move) {
    Number rest;
    for (const Id part : list.parts_of(move)) {
      const Number& lower = at(state.after(part)).lower;
      if (graph.game.is_additive) rest = rest + lower;
      else if (rest < lower) rest = lower;
    }
    return move.charge + rest;
  }

  Recursion<Number> search_move(State state, const Move& move, const Budget& budget, int paid = 0) {
    paid += Number(0) < move.charge;
    return graph.game.is_additive ? search_sum(state, move, budget, paid)
                                  : search_largest(state, move, budget, paid);
  }

 private:
  static constexpr std::uint64_t kMaxVisits = 16;  // to a position, on average
  static constexpr std::size_t kFewParts = 16;
  static constexpr Ordinal kMaxWait = 1 << 16;  // guesses

  [[gnu::noinline]] Entry& find_or_make(State state) {
    if (state.left == kNoCap && state.id >= uncapped_.size()) uncapped_.resize(state.id + 1);
    Entry*& slot = state.left == kNoCap ? uncapped_[state.id] : capped_[state.key()];
    if (!slot) slot = &entries_.emplace_back(make(state));
    return *slot;
  }

  nb::object left_for_python(State state) const {
    return state.left == kNoCap ? Number::infinity().to_python() : nb::int_(state.left);
  }

  Entry make(State state) {
    const Node& node = graph[state.id];
    Entry entry{.state = state};
    if (node.has_ended) entry.upper = 0;
    else
      entry.lower = entry.floor =
          Number(knowledge.floor(node.position, left_for_python(state), node.count.to_python()));
    refresh(entry);
    return entry;
  }

  void refresh(Entry& entry) {
    if (entry.loads_seen == loads) return;
    const nb::object bounds =
        knowledge.recall(graph[entry.state.id].position, left_for_python(entry.state));
    tighten(entry, Number(bounds[0]), Number(bounds[1]));
    entry.loads_seen = loads;
  }

  static void tighten(Entry& entry, const Number& lower, const Number& upper) {
    if (entry.lower < lower) entry.lower = lower;
    if (upper < entry.upper) entry.upper = upper, entry.best.reset();
  }

  // The answer, if it takes no search.
  const Number* recall(const Entry& entry, const Budget& budget) const {
    if (!budget.admits(entry.lower)) return &entry.lower;
    if (is_exact_ ? entry.lower >= entry.upper : budget.admits(entry.upper)) return &entry.upper;
    return nullptr;
  }

  struct Activation {
    Activation(Entry& entry, int paid) : entry(entry), outer(std::exchange(entry.paid, paid)) {}
    ~Activation() { entry.paid = outer; }
    Entry& entry;
    int outer;
  };

  Recursion<Number> search(State state, Budget budget, int paid = 0) {
    Entry& entry = at(state);
    refresh(entry);
    if (const Number* known = recall(entry, budget)) co_return *known;
    const bool is_free =
        graph.game.is_weighted && state.left == kNoCap && graph[state.id].weight == 0;
    if (state.left == 0 || is_free) co_return settle_by_ending(entry, state);
    if (entry.paid >= 0) {
      has_cycles_ = true;
      if (entry.paid == paid) knowledge.refuse_free_cycle(graph[state.id].position);
    } else if (is_exact_ && !has_cycles_) {
      // The budget varies finely with the line of play. If each failure at least doubles what
      // the state is known to cost above its floor, it is searched only a few times.
      const Number doubled = entry.lower + (entry.lower - entry.floor);
      if (!budget.admits(doubled)) budget = Budget::at_most(doubled);
    }
    ++nodes;
    graph.tick();
    const Activation activation(entry, paid);
    Listing& list = graph.listing(state.id);
    Number least = Number::infinity();
    std::size_t next = list.hopeless, infinite = 0;
    for (unsigned version = list.version;;) {
      if (version != list.version) {
        version = list.version;
        next = list.hopeless, infinite = 0, least = Number::infinity();
      }
      const Budget wanted = budget.but_below(entry.upper);
      for (; next < list.moves.size(); ++next) {
        Number lower = bound(state, list, list.moves[next]);
        if (wanted.admits(lower)) break;
        infinite += lower.is_infinite();
        if (lower < least) least = std::move(lower);
      }
      if (next == list.moves.size() || should_wait(list, list.moves[next], wanted)) {
        if (list.is_complete) break;
        if (!wanted.admits(list.rest())) {
          least = std::min(least, list.rest());
          break;
        }
        graph.list_more(state.id, wanted, find_good_enough(state, budget));
        continue;
      }
      const Move move = list.moves[next++];
      const Number found = co_await search_move(state, move, wanted, paid);
      if (wanted.admits(found) && found < entry.upper) {
        entry.upper = found, entry.best = Ordinal{move.guess};
        note_change(entry);
      }
      if (const Number* known = recall(entry, budget)) co_return *known;
      if (found < least) least = found;
    }
    if (state.left == kNoCap && infinite > 0) set_aside_hopeless(list);
    entry.lower = std::max(entry.lower, std::min(least, entry.upper));
    note_change(entry);
    co_return entry.lower;
  }

  Recursion<Number> search_largest(State state, Move move, Budget budget, int paid) {
    const Listing& list = graph.listing(state.id);
    const Budget rest = budget - move.charge;
    // Any part that fails will do, and a small one is quick to refute. So the smallest of those
    // that look too large goes first. Otherwise the largest is the likeliest to fail.
    std::size_t too_large = 0;
    if (knowledge.counts_guesses && move.size > 1) {
      const double room = count_room(rest);
      while (too_large < move.size && graph[list.parts_of(move)[too_large]].size > room)
        ++too_large;
    }
    Number worst;
    for (std::size_t turn = 0; turn < move.size && rest.admits(worst); ++turn) {
      const State part =
          state.after(list.parts_of(move)[turn < too_large ? too_large - 1 - turn : turn]);
      Number found;
      if (const Number* known = recall(at(part), rest)) found = *known;
      else found = co_await search(part, rest, paid);
      if (worst < found) worst = found;
    }
    co_return move.charge + worst;
  }

  // The largest part goes last, where it gains most from the exact values of the others.
  Recursion<Number> search_sum(State state, Move move, Budget budget, int paid) {
    const Listing& list = graph.listing(state.id);
    Number total = bound(state, list, move);
    for (std::size_t turn = move.size; turn-- > 0 && budget.admits(total);) {
      const State part = state.after(list.parts_of(move)[turn]);
      if (at(part).lower >= at(part).upper) continue;
      const Number before = at(part).lower;
      co_await search(part, budget - (total - before), paid);
      // Other parts may have gained too, but to add up very many again would take too long.
      if (move.size <= kFewParts || before.is_infinite()) total = bound(state, list, move);
      else
        for (std::size_t same = turn + 1; same-- > 0 && list.parts_of(move)[same] == part.id;)
          total = total + (at(part).lower - before);
    }
    co_return move.size <= kFewParts ? total : bound(state, list, move);
  }

  // The candidates that so many guesses could tell apart, if no guess has more replies than any so
  // far.
  double count_room(const Budget& budget) const {
    return std::pow(graph.most_parts, budget.bound.approximate() - !budget.is_inclusive);
  }

  // A part that looks too large is slow to refute, and a guess that is not listed yet may spare
  // that.
  bool should_wait(const Listing& list, const Move& move, const Budget& budget) const {
    if (list.is_complete || list.asked >= kMaxWait || !knowledge.counts_guesses) return false;
    if (graph.has_survey()) return false;
    return move.size && graph[list.parts_of(move)[0]].size > count_room(budget - move.charge);
  }

  // A guess is worth trying before any more are listed if it is as even as can be, or if it tells
  // half of what a guess can and uses up at most half of the budget's slack.
  double find_good_enough(State state, const Budget& budget) const {
    if (graph.game.replies.is_none() && graph.asks < 64) return -1;
    const double size = graph[state.id].size, branches = std::max<double>(graph.most_parts, 2);
    const double even = std::ceil(size / branches);
    if (!knowledge.counts_guesses) return even;
    const double slack = std::min(count_room(budget) / size, branches);
    return std::max(even, size / branches * std::sqrt(slack));
  }

  // The position is lost, or weighs nothing, but a strategy must still be able to play on to the
  // end.
  Number settle_by_ending(Entry& entry, State state) {
    if (!nb::cast<bool>(knowledge.can_end(graph[state.id].position)))
      entry.lower = Number::infinity();
    return entry.upper = entry.lower;
  }

  void note_change(Entry& entry) {
    entry.is_changed = true;
    ++progress;
  }

  void set_aside_hopeless(Listing& list) {
    const auto live = std::stable_partition(
        list.moves.begin() + list.hopeless, list.moves.end(), [&](const Move& move) {
          return std::ranges::any_of(list.parts_of(move),
                                     [&](Id part) { return is_dead_end(part); });
        });
    if (live == list.moves.begin() + list.hopeless) return;
    list.hopeless = live - list.moves.begin();
    ++list.version;
  }

  // By the graph alone, which other searches share.
  bool is_dead_end(Id id) const {
    const Listing* list = graph[id].listing.get();
    return list && list->is_complete && list->hopeless == list->moves.size();
  }

  // No budget is enough where the oracle can keep play going round among fully listed positions.
  void mark_endless() {
    std::vector<Id> doubtful;
    std::vector<bool> may_end(graph.size(), true);
    for (Id id = static_cast<Id>(uncapped_.size()); id-- > 0;) {
      const Listing* list = graph[id].listing.get();
      if (!uncapped_[id]) continue;
      if (uncapped_[id]->lower.is_infinite()) may_end[id] = false;
      else if (list && list->is_complete && uncapped_[id]->upper.is_infinite())
        may_end[id] = false, doubtful.push_back(id);
    }
    const auto find_way_out = [&](Id id) {
      const Listing& list = *graph[id].listing;
      const bool has_way = std::ranges::any_of(list.moves, [&](const Move& move) {
        return std::ranges::all_of(list.parts_of(move), [&](Id part) { return may_end[part]; });
      });
      may_end[id] = has_way;
      return has_way;
    };
    while (std::erase_if(doubtful, find_way_out)) graph.tick();
    for (const Id id : doubtful) {
      uncapped_[id]->lower = Number::infinity();
      note_change(*uncapped_[id]);
    }
  }

  std::deque<Entry> entries_;
  std::vector<Entry*> uncapped_;  // by position
  std::unordered_map<std::uint64_t, Entry*> capped_;
  bool is_exact_;  // whether a search goes on past the first strategy within its budget
  bool has_cycles_ = false;
  Number next_check_;  // the bound at which to look for endless play again
};

}  // namespace fewest::graph
