// Runs searches on threads of their own, while the caller's thread watches for a reason to stop.
#pragma once

#include <chrono>
#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

#include "proof/prover.hpp"
#include "search/root.hpp"

namespace fewest {

// A position, as a caller gives it.
struct Query {
  std::vector<Index> candidates;  // in order
  std::vector<Index> history;     // the guesses that led to them
  int left;
  std::size_t breadth;  // the guesses to try at each position, or 0 for all
};

// Called a few times a second while a search runs. It ends the search by throwing.
using Watcher = std::function<void()>;

template <class Cell>
class Engine {
 public:
  Engine(Game game, const Cell* table, std::size_t stride, const Scanners& scanners,
         std::size_t cache_bytes, unsigned threads)
      : shared_(std::move(game), scanners, cache_bytes), table_(shared_.game, table, stride) {
    for (unsigned i = 0; i < threads; ++i)
      searches_.push_back(std::make_unique<Search<Cell>>(shared_));
  }

  Value search(const Query& query, Value budget, const Watcher& watch) {
    return run(query, watch, [&](auto& search, auto at) { return search.search(at, budget); });
  }

  Value search_after(const Query& query, Index guess, Value budget, const Watcher& watch) {
    return run(query, watch,
               [&](auto& search, auto at) { return Root(search, at).search_after(guess, budget); });
  }

  Index choose(const Query& query, Value budget, const Watcher& watch) {
    return run(query, watch,
               [&](auto& search, auto at) { return Root(search, at).choose(budget); });
  }

  std::vector<Ranking::Entry> rank(const Query& query, std::size_t keep, Value least, Value budget,
                                   const Watcher& watch) {
    Ranking ranking(keep, budget);
    return run(query, watch, [&](auto& search, auto at) {
      Root(search, at).rank(least, ranking);
      return ranking.entries();
    });
  }

  Listing list(const Query& query, Value budget, const Watcher& watch) {
    return run(
        query, watch, [&](auto& search, auto at) { return Root(search, at).list(budget); }, true);
  }

  std::pair<Value, Value> learn(const Query& query, Value lower, Value upper) {
    Search<Cell>& search = *searches_[0];
    const auto at =
        search.begin(table_, query.candidates, query.history, query.left, query.breadth);
    const Bounds known = Root(search, at).learn({lower, upper});
    return {known.lower, known.upper};
  }

  // What it has learnt, for checkpoints and other machines: the costliest records of the cache, and
  // if there are knots, a mark and then those.
  Words memory(std::size_t most) const { return with_knots(shared_.cache.dump(most), 0, most); }

  void restore(std::span<const std::uint64_t> words) {
    std::size_t end = 0;
    while (end + kKnotMark.size() <= words.size() &&
           !std::ranges::equal(words.subspan(end, kKnotMark.size()), kKnotMark))
      end += kKnotMark.size();
    shared_.cache.load(words.first(end));
    searches_[0]->knots().load(table_,
                               words.subspan(std::min(end + kKnotMark.size(), words.size())));
  }

  void restart_journal() {
    for (const auto& search : searches_) search->journal().restart();
    knots_before_journal_ = shared_.knots.size();
  }

  // `memory`, of what it has learnt since then.
  Words journal(std::size_t most) const {
    std::vector<Cache::Record> records;
    for (const auto& search : searches_) {
      std::ranges::copy(search->journal().records(), std::back_inserter(records));
      Journal::keep_costliest(records, most);
    }
    Words words;
    for (const Cache::Record& record : records) Cache::write(record, words);
    return with_knots(std::move(words), knots_before_journal_, most);
  }

  void prove(const Query& query, Value target, Proof& proof, const Watcher& watch) {
    const auto job = [&](auto& search, auto at) {
      Prover<Cell>(search, proof).prove(at, query.history, target);
      return true;
    };
    run(query, watch, job, true);
  }

  std::pair<std::size_t, std::size_t> progress() const {
    return {shared_.tried_at_root, shared_.moves_at_root};
  }

  std::uint64_t nodes() const {
    std::uint64_t total = 0;
    for (const auto& search : searches_) total += search->nodes();
    return total;
  }

 private:
  // As long as a record, and like none: no bound is negative.
  static constexpr std::array<std::uint64_t, 4> kKnotMark{~0ull, ~0ull, ~0ull, ~0ull};
  static constexpr std::size_t kTinySet = 8;  // has so few subsets that a thread would cost more
  static constexpr std::chrono::milliseconds kBeforeHelpers{1}, kBetweenWatches{20};

  Words with_knots(Words words, std::size_t start, std::size_t most) const {
    if (start == shared_.knots.size()) return words;
    words.insert(words.end(), kKnotMark.begin(), kKnotMark.end());
    shared_.knots.write(start, most, words);
    return words;
  }

  // A search also stops when the cache wants to grow, and then finds its way back through the
  // cache.
  template <class Job, class Result = std::invoke_result_t<Job, Search<Cell>&, Position<Cell>>>
  Result run(const Query& query, const Watcher& watch, Job job, bool alone = false) {
    std::optional<Result> result;
    std::exception_ptr failure;
    std::mutex mutex;
    std::condition_variable ended;
    const auto work = [&](Search<Cell>& search) {
      std::optional<Result> mine;
      std::exception_ptr my_failure;
      try {
        mine = job(search, search.begin(table_, query.candidates, query.history, query.left,
                                        query.breadth));
      } catch (const Stopped&) {
      } catch (...) {
        my_failure = std::current_exception();
      }
      const std::lock_guard lock(mutex);
      if (!result) result = std::move(mine);
      if (!failure) failure = my_failure;
      shared_.stop = true;
      ended.notify_one();
    };
    const auto stops_within = [&](std::chrono::milliseconds time) {
      std::unique_lock lock(mutex);
      return ended.wait_for(lock, time, [&] { return shared_.stop.load(); });
    };

    shared_.tried_at_root = shared_.moves_at_root = 0;
    while (!result) {
      shared_.cache.grow_if_crowded();
      shared_.stop = false;
      if (query.candidates.size() <= kTinySet) {
        work(*searches_[0]);
      } else {
        Crew crew{shared_};
        crew.threads.emplace_back(work, std::ref(*searches_[0]));
        if (!alone && !stops_within(kBeforeHelpers))
          for (std::size_t i = 1; i < searches_.size(); ++i)
            crew.threads.emplace_back(work, std::ref(*searches_[i]));
        while (!stops_within(kBetweenWatches)) watch();
      }
      if (failure) std::rethrow_exception(failure);
    }
    return std::move(*result);
  }

  // Stops and joins its threads however the scope is left.
  struct Crew {
    Shared& shared;
    std::vector<std::thread> threads{};
    ~Crew() {
      shared.stop = true;
      for (std::thread& thread : threads) thread.join();
    }
  };

  Shared shared_;
  View<Cell> table_;
  std::vector<std::unique_ptr<Search<Cell>>> searches_;
  std::size_t knots_before_journal_ = 0;
};

}  // namespace fewest
