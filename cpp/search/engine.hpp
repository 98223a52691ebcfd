// The engine for table games. search/root.hpp gives the contract of each question.
#pragma once

#include <map>
#include <string>

#include "proof/prover.hpp"
#include "search/root.hpp"

namespace fewest {

template <class Cell>
class Engine : public Shell {
 public:
  // `table` has a row of `stride` cells for each secret, and must outlive the engine.
  Engine(Game game, const Cell* table, std::size_t stride, const Scanners& scanners,
         std::size_t cache_bytes, unsigned threads)
      : Shell(cache_bytes, threads), shared_(std::move(game), scanners, cache_bytes),
        table_(shared_.game, table, stride, scanners.for_cells<Cell>()), contexts_(threads) {}

  Value search(const Query& query, Value budget, const Watcher& watch) {
    return ask(query, /*is_shared=*/true, watch,
               [&](auto& context, auto at) { return Root(context, at).search(budget); });
  }

  Value search_after(const Query& query, Index guess, Value budget, const Watcher& watch) {
    return ask(query, /*is_shared=*/true, watch, [&](auto& context, auto at) {
      return Root(context, at).search_after(guess, budget);
    });
  }

  Index choose(const Query& query, Value budget, const Watcher& watch) {
    return ask(query, /*is_shared=*/true, watch,
               [&](auto& context, auto at) { return Root(context, at).choose(budget); });
  }

  // A whole strategy for a position that `search` has found within the budget, and what it costs.
  std::pair<Value, std::vector<Step>> extract(const Query& query, Value budget,
                                              const Watcher& watch) {
    return ask(query, /*is_shared=*/false, watch, [&](auto& context, auto at) {
      std::pair<Value, std::vector<Step>> result;
      result.first = Extractor<Cell>(context).extract(at, budget, result.second);
      return result;
    });
  }

  // The `keep` best guesses that cost less than the budget, with their values.
  std::vector<Ranking::Entry> rank(const Query& query, std::size_t keep, bool one_per_orbit,
                                   Value optimum, Value budget, const Watcher& watch) {
    Ranking ranking(keep, budget);
    return ask(query, /*is_shared=*/true, watch, [&](auto& context, auto at) {
      Root(context, at).rank(optimum, one_per_orbit, ranking);
      return ranking.entries();
    });
  }

  Listing list_moves(const Query& query, Value budget, const Watcher& watch) {
    return ask(query, /*is_shared=*/false, watch,
               [&](auto& context, auto at) { return Root(context, at).list_moves(budget); });
  }

  std::vector<PartShare> list_shares(const Query& query, Index guess, Value budget,
                                     const Watcher& watch) {
    return ask(query, /*is_shared=*/false, watch, [&](auto& context, auto at) {
      return Root(context, at).list_shares(guess, budget);
    });
  }

  // Adds claims to the proof that show that the position costs at least `target`, which it must.
  void prove(const Query& query, Value target, Proof& proof, const Watcher& watch) {
    ask(query, query.candidates.size() >= kSharedProof, watch, [&](auto& context, auto at) {
      Prover<Cell>(context, proof).prove(at, target);
      return true;
    });
  }

  // For each of the game's guesses, the one that stands for its orbit under the symmetries that fix
  // the guesses so far.
  std::vector<Index> find_orbits(const Query& query) {
    Context<Cell>& context = first_context();
    context.begin(table_, query);
    Orbits orbits(shared_.game.guesses);
    for (const Permutation& symmetry : context.stack.symmetries_at(0))
      for (Index guess = 0; guess < symmetry.size(); ++guess) orbits.join(guess, symmetry[guess]);
    std::vector<Index> roots;
    for (Index guess = 0; guess < shared_.game.guesses; ++guess)
      roots.push_back(orbits.find(guess));
    return roots;
  }

  std::pair<Value, Value> learn(const Query& query, Value lower, Value upper) {
    Context<Cell>& context = first_context();
    const Bounds known = Root(context, context.begin(table_, query)).learn({lower, upper});
    return {known.lower, known.upper};
  }

  // A dump has up to `limit` nogoods after its records.
  Words dump(std::size_t limit) const override {
    Words words = Shell::dump(limit);
    shared_.nogoods.write(0, limit, words);
    return words;
  }

  void load(WordSpan words) override {
    const auto [records, nogoods] = NogoodPool::split_dump(words);
    Shell::load(records);
    first_context().nogoods.load(table_, nogoods);
  }

  void start_journal() override {
    Shell::start_journal();
    nogoods_before_journal_ = shared_.nogoods.size();
  }

  Words dump_changes(std::size_t limit) const override {
    Words words = Shell::dump_changes(limit);
    shared_.nogoods.write(nogoods_before_journal_, limit, words);
    return words;
  }

  // How often each event of prune/rules.hpp has happened. No search may be running.
  std::map<std::string, std::uint64_t> counters() const {
    std::map<std::string, std::uint64_t> totals;
    contexts_.for_each([&](const Context<Cell>& context) {
      for (std::size_t event = 0; event < kEventNames.size(); ++event)
        totals[kEventNames[event]] += context.counters.events[event];
    });
    return totals;
  }

 private:
  static constexpr std::size_t kTinySet = 8;  // has so few subsets that a thread would cost more
  static constexpr std::size_t kFewCells = 1 << 24;
  static constexpr std::size_t kSharedProof = 200;  // secrets; a smaller proof is alike every time

  Context<Cell>& first_context() { return contexts_.get(first_worker(), shared_); }

  // Runs `job(context, root)`. One node of a large table can take seconds, and then the caller only
  // watches. Otherwise it works itself, since most questions take less time than starting a thread.
  auto ask(const Query& query, bool is_shared, const Watcher& watch, auto job) {
    const std::size_t size = query.candidates.size();
    const bool has_short_nodes = size <= kTinySet || size * shared_.game.guesses <= kFewCells;
    return run({.on_caller = has_short_nodes, .is_shared = is_shared && size > kTinySet}, watch,
               [&](Worker& worker) {
                 Context<Cell>& context = contexts_.get(worker, shared_);
                 return job(context, context.begin(table_, query));
               });
  }

  Shared shared_;
  View<Cell> table_;
  PerWorker<Context<Cell>> contexts_;
  std::size_t nogoods_before_journal_ = 0;
};

}  // namespace fewest
