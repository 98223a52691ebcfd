// Derives lower bounds from the graph and the floors alone, each after those that it rests on. The
// search's bounds only say where to look, so they may be doubtful ones from a checkpoint.
#pragma once
#include "graph/search.hpp"

namespace fewest::graph {

class Prover {
 public:
  // The floors are those of `believer`. `claim` hears of each bound as it is derived.
  Prover(Search& search, Search& believer, nb::object claim, bool has_strict_cap)
      : search_(search), believer_(believer), graph_(search.graph), claim_(std::move(claim)),
        has_strict_cap_(has_strict_cap) {}

  // False if the state costs less, or if claims cannot show it.
  bool prove(State state, const Number& value) {
    routes_.try_emplace(state.id, state.id, 0);
    const auto attempt = [&] {
      pending_.clear();
      return derive(state, value).run();
    };
    if (search_.within_memory(attempt)) return true;
    return std::exchange(is_generous_, false) && search_.within_memory(attempt);
  }

  // The position and guess by which it was first met. A goal has itself.
  std::pair<Id, Ordinal> get_route(Id id) const { return routes_.at(id); }

 private:
  Number get_known(State state) {
    const auto found = proved_.find(state.key());
    return found == proved_.end() ? believer_.at(state).floor : found->second;
  }

  Recursion<bool> derive(State state, Number value) {
    if (get_known(state) >= value) co_return true;
    // Claiming all that the search knows spares later claims, unless play goes round.
    const Number& lower = search_.at(state).lower;
    if (is_generous_ && value < lower && (has_strict_cap_ || !lower.is_infinite())) value = lower;
    if (state.left == 0 || (!has_strict_cap_ && graph_[state.id].weight < value)) co_return false;
    Number& pending = pending_.try_emplace(state.key(), -1).first->second;
    if (pending >= 0 && (is_generous_ || value >= pending)) co_return false;
    const Number outer = std::exchange(pending, value);
    graph_.tick();
    graph_.list_all(state.id, Budget::below(value));
    const Listing& list = graph_.listing(state.id);
    const std::vector<Move> moves = list.moves;  // a search may reorder them
    for (const Move& move : moves)
      for (const Id part : list.parts_of(move))
        routes_.try_emplace(part, state.id, Ordinal{move.guess});
    for (const Move& move : moves) {
      if (show(state, list, move) >= value) continue;
      bool is_refuted;
      if (graph_.game.is_additive && !value.is_infinite())
        is_refuted = co_await refute_by_sum(state, move, value);
      else is_refuted = co_await refute_by_one_part(state, move, value - move.charge);
      if (!is_refuted) co_return false;
    }
    pending = outer;
    if (get_known(state) < value) {
      proved_[state.key()] = value;
      ++search_.progress;
      claim_(state.id, state.left, value.to_python());
    }
    co_return true;
  }

  // What the claims so far show of a move.
  Number show(State state, const Listing& list, const Move& move) {
    Number rest;
    for (const Id part : list.parts_of(move)) {
      const Number known = get_known(state.after(part));
      rest = graph_.game.is_additive ? rest + known : std::max(rest, known);
    }
    return move.charge + rest;
  }

  // The smallest part that is known to be hard enough is the quickest to check.
  Recursion<bool> refute_by_one_part(State state, Move move, Number needed) {
    const std::span<const Id> parts = graph_.listing(state.id).parts_of(move);
    for (const bool searches : {false, true}) {
      for (std::size_t turn = 0; turn < parts.size(); ++turn) {
        const State part = state.after(parts[searches ? turn : parts.size() - 1 - turn]);
        if (searches) search_.solve(part, Budget::below(needed), needed.is_infinite());
        if (search_.at(part).lower >= needed) co_return co_await derive(part, needed);
      }
    }
    co_return false;
  }

  Recursion<bool> refute_by_sum(State state, Move move, Number value) {
    const Listing& list = graph_.listing(state.id);
    if (search_.search_move(state, move, Budget::below(value)).run() < value) co_return false;
    for (std::size_t turn = move.size; turn-- > 0;) {
      const Number shown = show(state, list, move);
      if (shown >= value) break;
      const State part = state.after(list.parts_of(move)[turn]);
      const Number wanted = std::min(search_.at(part).lower, get_known(part) + (value - shown));
      const bool is_derived = co_await derive(part, wanted);
      if (!is_derived) co_return false;
    }
    co_return show(state, list, move) >= value;
  }

  Search &search_, &believer_;
  Graph& graph_;
  const nb::object claim_;
  const bool has_strict_cap_;
  bool is_generous_ = true;
  std::unordered_map<std::uint64_t, Number> proved_, pending_;  // by state
  std::unordered_map<Id, std::pair<Id, Ordinal>> routes_;
};

}  // namespace fewest::graph
