// The engine for games whose rows may fit several replies.
#pragma once

#include "overlaps/sum_search.hpp"

namespace fewest::overlaps {

struct Query {
  Rows rows;
  std::vector<Index> asked;    // whole tests, by their questions' numbers
  std::vector<Index> paid;     // tests
  std::vector<Mask> halvings;  // see SumSearch::begin
  Value left = kNever;
  Width width = kAllMoves;
};

class Engine : public Shell {
 public:
  Engine(Sheet sheet, std::size_t cache_bytes, unsigned threads)
      : Shell(cache_bytes, threads), shared_(std::move(sheet)), searches_(threads) {}

  Outcome search(const Query& query, Value budget, const Watcher& watch) {
    return ask(query, query.width == kAllMoves, watch, [&](auto& search, Scope scope) {
      return search.search(query.rows, scope, {budget, query.left, query.width});
    });
  }

  // A move that keeps below the budget, if there is one. With `may_recall` it is the one that
  // the cache knows as best; otherwise the first in a fixed order.
  Move choose(const Query& query, Value budget, bool may_recall, const Watcher& watch) {
    if (may_recall) {
      const Value upper = learn(query, {}).upper;
      const Move known = first_searches().context.find_move(make_key(query), upper);
      if (upper < budget && known.question != kNone) return known;
      // The cache may have kept the bound and lost its move, which a beam may not find again.
      const Move again = upper < budget ? search_move(query, upper + 1, watch) : Move{};
      if (again.question != kNone) return again;
    }
    return search_move(query, budget, watch);
  }

  // It looks no further than the move's own parts.
  Move suggest(const Query& query) {
    Searches& own = first_searches();
    return own.sum.suggest(query.rows, own.begin(query));
  }

  // `SumSearch::isolate_parts` for each of the moves.
  auto isolate_parts(const Query& query, const std::vector<std::pair<Index, Index>>& moves,
                     Value target) {
    Searches& own = first_searches();
    own.begin(query);
    std::vector<std::optional<std::vector<Value>>> bounds;
    for (const auto& [question, gap] : moves)
      bounds.push_back(own.sum.isolate_parts(query.rows, {question, gap}, target));
    return bounds;
  }

  // Adds to what is known of a position where the game has not ended, and returns all of that.
  Bounds learn(const Query& query, Bounds bounds) {
    Searches& own = first_searches();
    own.begin(query);
    const Key key = make_key(query);
    const bool is_news = bounds.lower > 0 || bounds.upper < kNever;
    if (is_news && is_worst()) first_worker().store(key, bounds, Worker::kNodesBehindNews);
    if (is_news && !is_worst()) own.sum.store(key, bounds, Worker::kNodesBehindNews);
    grow_cache_if_wanted();
    return is_worst() ? own.context.probe(key) : own.sum.probe(key);
  }

  // Tells a sum's oracle of a move with which the position's worst case is `upper`.
  void learn_safe_move(const Query& query, Move move, Value upper) {
    Searches& own = first_searches();
    own.begin(query);
    const Key key = own.sum.oracle().make_key(query.rows, kNever);
    own.context.store_move(key, upper, move, Worker::kNodesBehindNews);
    first_worker().store(key, {0, upper}, Worker::kNodesBehindNews);
    grow_cache_if_wanted();
  }

  // The records may rest on rounded weights.
  void load(WordSpan words) override {
    Shell::load(words);
    if (!words.empty() && !shared_.sheet.weights.empty()) shared_.has_rounded = true;
  }

  bool has_rounded() const { return shared_.has_rounded; }

 private:
  struct Searches {
    Searches(Shared& shared, Worker& worker)
        : context(shared, worker), worst(context, false), sum(context) {}

    Scope begin(const Query& query) {
      context.begin(query.paid);
      sum.begin(query.rows, query.asked, query.halvings);
      return {context.sheet.order, context.sheet.branches};
    }

    Context context;
    WorstSearch worst;
    SumSearch sum;
  };

  bool is_worst() const { return shared_.sheet.objective == Objective::worst; }

  Searches& first_searches() { return searches_.get(first_worker(), shared_); }

  Key make_key(const Query& query) {
    const Searches& own = first_searches();
    return is_worst() ? own.worst.make_key(query.rows, query.left)
                      : own.sum.make_key(query.rows, query.left);
  }

  Move search_move(const Query& query, Value budget, const Watcher& watch) {
    return ask(query, /*is_shared=*/false, watch, [&](auto& search, Scope scope) {
      return search.choose(query.rows, scope, {budget, query.left, query.width});
    });
  }

  // Runs `job(search, scope)` with the objective's search. Most questions take microseconds.
  template <class Job>
  std::invoke_result_t<Job, SumSearch&, Scope> ask(const Query& query, bool is_shared,
                                                   const Watcher& watch, Job job) {
    return run({.on_caller = true, .is_shared = is_shared}, watch, [&](Worker& worker) {
      Searches& own = searches_.get(worker, shared_);
      const Scope scope = own.begin(query);
      return is_worst() ? job(own.worst, scope) : job(own.sum, scope);
    });
  }

  Shared shared_;
  PerWorker<Searches> searches_;
};

}  // namespace fewest::overlaps
