// What every engine has, whatever its positions are: the cache, its growth and its dumps, the count
// of nodes, and the threads.
//
// An engine derives from `Shell`, and answers each question by passing a job to `run`. The job gets
// a `Worker`, on which it calls `enter_node` for each node and `store` for each result. It may be
// stopped at any node and begun again, so it must keep what it has learnt, as the cache does.
#pragma once

#include <deque>
#include <memory>

#include "shell/cache.hpp"
#include "shell/threads.hpp"

namespace fewest {

// What an engine's threads have in common.
struct Team {
  explicit Team(std::size_t cache_bytes) : cache(cache_bytes) {}

  Cache cache;
  BusyMoves busy;
  alignas(64) std::atomic<bool> stop = false;
  std::atomic<bool> has_company = false;  // several threads are at work
  alignas(64) std::atomic<std::size_t> tried_at_root = 0, moves_at_root = 0;  // to show progress
};

// One thread's place in the team.
class alignas(64) Worker {
 public:
  // For bounds that were found elsewhere, and so are worth keeping.
  static constexpr std::uint64_t kNodesBehindNews = 1 << 20;

  Worker(Team& its_team, std::size_t its_number) : team(its_team), number(its_number) {}

  std::uint64_t nodes() const { return nodes_.value(); }

  // Counts a node, or throws if the search must end.
  void enter_node() {
    if (on_node_) on_node_();
    throw_if_stopped();
    nodes_.add(1);
  }

  void throw_if_stopped() const {
    if (team.stop.load(std::memory_order_relaxed)) throw Stopped{};
  }

  // Records bounds that took `nodes` to find. Stops the search if the cache must grow.
  void store(Key key, Bounds bounds, std::uint64_t nodes) {
    const Record record{key, bounds, Record::effort_of(nodes)};
    if (journal_) note(record);
    const bool took_empty_entry = team.cache.store(record);
    if (!took_empty_entry || ++filled_ % kBatch != 0) return;
    team.cache.count_filled(kBatch);
    if (team.cache.wants_to_grow()) team.stop = true;
  }

  Team& team;
  const std::size_t number;

 private:
  friend class Shell;

  static constexpr std::size_t kBatch = 256;  // so that threads seldom touch the shared count
  static constexpr std::size_t kMaxJournal = 1 << 17;

  // Leaves the `limit` records with the most effort behind them, in no particular order.
  static void keep_costliest(std::vector<Record>& records, std::size_t limit) {
    if (records.size() <= limit) return;
    std::ranges::nth_element(records, records.begin() + limit, std::greater{}, &Record::effort);
    records.resize(limit);
  }

  void note(const Record& record) {
    if (journal_->size() == kMaxJournal) keep_costliest(*journal_, kMaxJournal / 2);
    journal_->push_back(record);
  }

  Counter nodes_;
  std::function<void()> on_node_;  // set while it works on the caller's thread
  std::size_t filled_ = 0;
  std::optional<std::vector<Record>> journal_;  // what it has stored since `start_journal`
};

// A search's own state for each worker, made when that worker first needs it.
template <class State>
class PerWorker {
 public:
  explicit PerWorker(std::size_t workers) : states_(workers) {}

  State& get(Worker& worker, auto& shared) {
    std::unique_ptr<State>& state = states_[worker.number];
    if (!state) state = std::make_unique<State>(shared, worker);
    return *state;
  }

  // No search may be running.
  void for_each(auto visit) const {
    for (const std::unique_ptr<State>& state : states_)
      if (state) visit(*state);
  }

 private:
  std::vector<std::unique_ptr<State>> states_;
};

class Shell {
 public:
  // The cache never takes more than `cache_bytes`, even while it grows.
  Shell(std::size_t cache_bytes, unsigned threads) : team_(cache_bytes) {
    for (unsigned number = 0; number < threads; ++number) workers_.emplace_back(team_, number);
  }
  virtual ~Shell() = default;

  // What the engine has learnt, for checkpoints and other machines: up to `limit` cache records.
  // An engine that learns more than bounds extends this method and the next three.
  virtual Words dump(std::size_t limit) const { return team_.cache.dump(limit); }

  // Takes in a dump from an engine for the same game.
  virtual void load(WordSpan words) { team_.cache.load(words); }

  virtual void start_journal() {
    for (Worker& worker : workers_) worker.journal_.emplace();
  }

  // A dump of what the engine has learnt since `start_journal`.
  virtual Words dump_changes(std::size_t limit) const {
    std::vector<Record> records;
    for (const Worker& worker : workers_) {
      if (!worker.journal_) continue;
      records.insert(records.end(), worker.journal_->begin(), worker.journal_->end());
      Worker::keep_costliest(records, limit);
    }
    Words words;
    for (const Record& record : records) append_record(record, words);
    return words;
  }

  std::uint64_t nodes() const {
    std::uint64_t total = 0;
    for (const Worker& worker : workers_) total += worker.nodes();
    return total;
  }

  // The place of the move that is being tried at the root, and the number of moves there.
  std::pair<std::size_t, std::size_t> progress() const {
    return {team_.tried_at_root, team_.moves_at_root};
  }

  std::size_t cache_growths() const { return cache_growths_; }

 protected:
  struct Plan {
    // Whether the first worker uses the caller's thread, and calls the watcher between nodes. That
    // saves starting a thread, and lets the job call Python. It suits a job whose nodes are short.
    bool on_caller;
    bool is_shared;  // whether the other workers join in, if the job proves long
  };

  // Runs `job(worker)`, and returns the result of the first worker to finish. The workers also stop
  // when the cache wants to grow. They then start again, and the cache leads them back.
  template <class Job>
  auto run(Plan plan, const Watcher& watch, Job job) {
    team_.tried_at_root = 0;
    team_.moves_at_root = 0;
    const Watcher watch_if_due = throttle(watch);
    while (true) {
      grow_cache_if_wanted();
      auto result = run_once<std::invoke_result_t<Job, Worker&>>(plan, watch_if_due, job);
      if (result) return std::move(*result);
    }
  }

  // For work outside `run`.
  Worker& first_worker() { return workers_[0]; }

  void grow_cache_if_wanted() {
    if (!team_.cache.wants_to_grow()) return;
    team_.cache.grow();
    ++cache_growths_;
  }

 private:
  static constexpr std::chrono::milliseconds kBeforeMoreThreads{1};

  // Gives nothing if the workers stopped for the cache.
  template <class Result>
  std::optional<Result> run_once(Plan plan, const Watcher& watch_if_due,
                                 const std::function<Result(Worker&)>& job) {
    const auto job_for = [&](Worker& worker) { return [&] { return job(worker); }; };
    Race<Result> race(team_.stop);
    team_.has_company = false;
    bool wants_company = plan.is_shared && workers_.size() > 1;
    const Clock::time_point company_is_due = Clock::now() + kBeforeMoreThreads;
    const auto supervise = [&] {
      watch_if_due();
      if (!wants_company || Clock::now() < company_is_due) return;
      wants_company = false;
      team_.has_company = true;
      // Any one worker can finish the job, so go on with as many threads as will start.
      for (std::size_t number = 1; number < workers_.size(); ++number)
        if (!race.try_start(job_for(workers_[number]))) break;
    };

    Worker& first = first_worker();
    if (!plan.on_caller && race.try_start(job_for(first))) {
      while (!race.wait_for(wants_company ? kBeforeMoreThreads : kBetweenWatches)) supervise();
    } else {
      first.on_node_ = std::cref(supervise);
      race.run(job_for(first));  // which catches whatever the watcher throws
      first.on_node_ = nullptr;
    }
    return race.finish();
  }

  Team team_;
  std::deque<Worker> workers_;
  std::size_t cache_growths_ = 0;
};

}  // namespace fewest
