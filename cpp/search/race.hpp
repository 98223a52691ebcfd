// Threads that all work on one job. The first to finish gives the result, and stops the others.
#pragma once

#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <optional>
#include <system_error>
#include <thread>

#include "search/shared.hpp"

namespace fewest {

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

}  // namespace fewest
