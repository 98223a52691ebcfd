// One thread's tools, and the steps that need no recursion. The search, the questions at the root
// and the prover are all built from these.
#pragma once

#include <functional>

#include "cache/client.hpp"
#include "prune/candidates.hpp"
#include "prune/nogoods.hpp"
#include "search/greedy_rule.hpp"
#include "search/legal_guesses.hpp"
#include "search/move_generator.hpp"
#include "search/move_picker.hpp"

namespace fewest {

// A position, as a caller gives it.
struct Query {
  std::vector<Index> candidates;  // ascending
  std::vector<Index> history;     // the guesses that led to them
  int guesses_left;
  std::size_t beam_width;            // the moves to try at each position, or 0 for all
  std::size_t shortlist_length = 0;  // see search/shortlist.hpp; only with a beam
};

template <class Cell>
struct Context {
  using Position = fewest::Position<Cell>;

  Counters counters;
  Shared& shared;
  const Game& game = shared.game;
  CountingBound counting{game};
  Splitter<Cell> splitter{game, counting};
  SearchStack<Cell> stack{game};
  LegalGuesses<Cell> legal_guesses{game};
  GreedyChoice<Cell> greedy{game, shared.scanner<Cell>()};
  CacheClient cache{shared, counters};
  CandidateBound<Cell> candidate_bound{game, counting, counters};
  PartCounts<Cell> part_counts{game, shared.scanner<Cell>(), counting, counters};
  Nogoods<Cell> nogoods{shared, counting, counters};
  MoveGenerator<Cell> generator{shared, counting, part_counts, splitter, counters};
  MovePicker<Cell> picker{shared, stack, counters};
  std::function<void()> on_node;  // set only while the search has to run on the caller's thread

  explicit Context(Shared& common) : shared(common) {}
  Context(const Context&) = delete;

  // Prepares for a search, and returns its root. The query must outlive the search.
  Position begin(const View<Cell>& table, const Query& query) {
    generator.set_beam_width(query.beam_width);
    picker.set_beam_width(query.beam_width);
    picker.set_shortlist_length(query.shortlist_length);
    // A beam search's strategies are real, but its lower bounds are not, so it has its own keys.
    splitter.set_salt(query.beam_width > 0 ? Key::of(Key::kBeamWidth, query.beam_width) : Key{});
    stack.begin(query.history);
    Position root{.view = &table,
                  .rows = query.candidates,
                  .guesses_left = query.guesses_left,
                  .branching = game.replies,
                  .depth = 0,
                  .last_guess = query.history.empty() ? kNone : query.history.back()};
    root.bounds =
        counting.bounds(root.rows, table.secret.data(), root.branching, root.guesses_left);
    root.key = splitter.key_of(root);
    return root;
  }

  // A node is one pass over the guesses at one position: a look-ahead, or a list of moves.
  std::uint64_t nodes() const { return counters.nodes.value(); }

  // Counts a node, or throws if the search must end.
  void enter_node() {
    if (on_node) on_node();
    shared.throw_if_stopped();
    counters.nodes.add(1);
  }

  // Tightens a position's bounds by what the cache holds.
  void probe_cache(Position& at) {
    if (cache.probe(at.key, at.bounds)) at.looked_ahead = true;
  }

  void restrict_to_legal(Position& at) {
    if (game.rule != Rule::any) legal_guesses.restrict_view(at, stack[at.depth].view);
  }

  // What must be known of a position before one of its guesses is made.
  void prepare_to_move(Position& at) {
    restrict_to_legal(at);
    if (!game.minimises(Objective::exceptions)) return;
    const Index column = greedy.find(at);
    at.greedy_guess = column == kNone ? kNone : at.view->guess[column];
  }

  // Tightens a position's bounds by one scan of its guesses, unless that has been done.
  void look_ahead(Position& at) {
    if (at.looked_ahead) return;
    at.looked_ahead = true;
    enter_node();
    Position legal = at;  // `at` keeps its view, as its siblings reuse the frame
    restrict_to_legal(legal);
    part_counts.look_ahead(legal);
    at.bounds = legal.bounds;
    at.branching = legal.branching;
    cache.store(at.key, at.bounds, 0);
  }

  // Lists the position's moves in its frame. Returns a lower bound on the guesses left out.
  Value expand(Position& at, Value budget) {
    enter_node();
    prepare_to_move(at);
    Moves& moves = stack[at.depth].moves;
    if (at.greedy_guess != kNone) return generator.generate_with_greedy(at, budget, moves);
    if (!nogoods.applies_to(budget)) return generator.generate(at, budget, moves);
    return generator.generate_unrefuted(at, budget, nogoods.refuted_guesses(at), moves);
  }

  // Plays a guess. The split, whose parts have their keys, lasts until the next one at this depth.
  Split<Cell>& make_move(const Position& at, Index column) {
    shared.throw_if_stopped();
    auto& frame = stack[at.depth];
    frame.start_guess(at.view->guess[column]);
    splitter.split(at, column, frame.split);
    for (Position& part : frame.split.parts) {
      part.key = splitter.key_of(part);
      shared.cache.prefetch(part.key);
    }
    return frame.split;
  }

  // What a result of `Search` under this budget says about the value.
  Bounds bounds_from(Value result, Value budget) const {
    if (result >= budget) return {.lower = result};
    return game.additive() ? Bounds::exactly(result) : Bounds{.upper = result};
  }
};

}  // namespace fewest
