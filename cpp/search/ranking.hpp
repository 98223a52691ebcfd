// The best few guesses at one position, collected from all threads. Equal values keep the moves'
// fixed order, so the result does not depend on which thread finished first.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <vector>

#include "search/types.hpp"

namespace fewest {

class Ranking {
 public:
  using Entry = std::pair<Index, Value>;  // a guess and its value

  // Keeps the `keep` best of the guesses that cost less than `budget`.
  Ranking(std::size_t keep, Value budget) : keep_(keep), budget_(budget) {}

  // What the move in this place must cost less than to enter; 0 if it has been dealt with.
  Value budget(std::size_t place) {
    const std::lock_guard lock(mutex_);
    if (done_.contains(place)) return 0;
    if (best_.size() < keep_) return budget_;
    const auto [value, last_place] = best_.rbegin()->first;
    const bool wins_a_tie = place < last_place;
    return wins_a_tie ? value + 1 : value;
  }

  // Marks a move as dealt with. It has a value only if it met its budget.
  void enter(std::size_t place, Index guess, std::optional<Value> value) {
    const std::lock_guard lock(mutex_);
    done_.insert(place);
    if (value) best_[{*value, place}] = guess;
    if (best_.size() > keep_) best_.erase(std::prev(best_.end()));
  }

  // Best first.
  std::vector<Entry> entries() {
    const std::lock_guard lock(mutex_);
    std::vector<Entry> entries;
    for (const auto& [rank, guess] : best_) entries.emplace_back(guess, rank.first);
    return entries;
  }

 private:
  std::size_t keep_;
  Value budget_;
  std::mutex mutex_;
  std::map<std::pair<Value, std::size_t>, Index> best_;  // guesses by value, then place
  std::set<std::size_t> done_;
};

}  // namespace fewest
