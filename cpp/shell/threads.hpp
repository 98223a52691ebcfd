// How threads share a search, and how the caller follows it and stops it.
#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <optional>
#include <system_error>
#include <thread>

#include "shell/types.hpp"

namespace fewest {

// Called on the caller's thread, many times a second while a search runs. It ends the search by
// throwing. It may read `progress` and `nodes`, but ask nothing else of the engine.
using Watcher = std::function<void()>;
using Clock = std::chrono::steady_clock;
constexpr std::chrono::milliseconds kBetweenWatches{5};

// A watcher that may be called very often, and passes on only a call that is due.
inline Watcher throttle(const Watcher& watch) {
  return [&watch, due = Clock::now() + kBetweenWatches]() mutable {
    if (Clock::now() < due) return;
    watch();
    due = Clock::now() + kBetweenWatches;
  };
}

// Thrown through a search that must end now. Nothing unfinished is stored on the way out.
struct Stopped {};

// One thread adds to it, so that needs no locked instruction. Any thread may read it.
class Counter {
 public:
  void add(std::uint64_t amount) { value_.store(value() + amount, std::memory_order_relaxed); }
  std::uint64_t value() const { return value_.load(std::memory_order_relaxed); }

 private:
  std::atomic<std::uint64_t> value_ = 0;
};

// Threads that all work on one job. The first to finish gives the result, and stops the others.
template <class Result>
class Race {
 public:
  // Clears `stop`, the flag that ends every search.
  explicit Race(std::atomic<bool>& stop) : stop_(stop) { stop_ = false; }
  ~Race() { stop_and_join(); }

  // Runs `job` on this thread.
  template <class Job>
  void run(const Job& job) {
    std::optional<Result> result;
    std::exception_ptr failure;
    try {
      result = job();
    } catch (const Stopped&) {  // neither a result nor a failure
    } catch (...) {
      failure = std::current_exception();
    }
    const std::lock_guard lock(mutex_);
    if (!result_) result_ = std::move(result);
    if (!failure_) failure_ = failure;
    stop_ = true;
    stopped_.notify_one();
  }

  // Runs `job` on a new thread. Returns false if the system will not start one.
  template <class Job>
  bool try_start(Job job) {
    try {
      threads_.emplace_back([this, job] { run(job); });
      return true;
    } catch (const std::system_error&) {
      return false;
    }
  }

  // Waits for the race to stop, and returns whether it did in time.
  bool wait_for(std::chrono::milliseconds time) {
    std::unique_lock lock(mutex_);
    return stopped_.wait_for(lock, time, [&] { return stop_.load(); });
  }

  // Returns the result, or nothing if every job was stopped. Rethrows a job's failure.
  std::optional<Result> finish() {
    stop_and_join();
    if (failure_) std::rethrow_exception(failure_);
    return std::move(result_);
  }

 private:
  void stop_and_join() {
    stop_ = true;
    for (std::thread& thread : threads_) thread.join();
    threads_.clear();
  }

  std::atomic<bool>& stop_;
  std::mutex mutex_;
  std::condition_variable stopped_;
  std::optional<Result> result_;
  std::exception_ptr failure_;
  std::vector<std::thread> threads_;
};

// The moves that some thread is working on, by key. It is only advice: if two keys clash, a thread
// puts off the wrong move, which costs time but changes no value.
class BusyMoves {
 public:
  // Marks a move as busy for as long as it lives, unless the slot is taken.
  class Mark {
   public:
    Mark(BusyMoves& busy, Key key) : slot_(busy.slot(key)), owns_slot_(slot_.load() == 0) {
      if (owns_slot_) slot_.store(key.high);
    }
    Mark(const Mark&) = delete;
    ~Mark() {
      if (owns_slot_) slot_.store(0);
    }

   private:
    std::atomic<std::uint64_t>& slot_;
    bool owns_slot_;
  };

  bool has(Key key) { return slot(key).load() == key.high; }

 private:
  std::atomic<std::uint64_t>& slot(Key key) { return slots_[key.low % slots_.size()]; }

  std::array<std::atomic<std::uint64_t>, 1 << 14> slots_{};
};

}  // namespace fewest
