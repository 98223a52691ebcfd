// The knots that all threads have found so far. knots.hpp says what they are for.
#pragma once

#include <functional>
#include <mutex>
#include <shared_mutex>
#include <vector>

#include "search/types.hpp"

namespace fewest {

// A bit for each guess of the game.
class GuessSet {
 public:
  explicit GuessSet(Index guesses) : words_((guesses + 63) / 64) {}
  bool has(Index guess) const { return words_[guess / 64] >> guess % 64 & 1; }
  void put(Index guess, bool in) { words_[guess / 64] |= std::uint64_t{in} << guess % 64; }
  std::size_t bytes() const { return words_.size() * sizeof words_[0]; }
  void clear() { std::ranges::fill(words_, 0); }
  void operator|=(const GuessSet& other) {
    std::ranges::transform(words_, other.words_, words_.begin(), std::bit_or{});
  }

 private:
  std::vector<std::uint64_t> words_;
};

class KnotPool {
 public:
  struct Knot {
    std::vector<Index> secrets;
    GuessSet whole_under;
  };

  explicit KnotPool(Index secrets) : by_first_(secrets) {}

  bool full() const {
    const std::shared_lock lock(mutex_);
    return bytes_ > kMostBytes;
  }

  void add(Knot knot) {
    const std::lock_guard lock(mutex_);
    bytes_ += knot.whole_under.bytes() + kOverhead;
    order_.emplace_back(knot.secrets[0], by_first_[knot.secrets[0]].size());
    by_first_[knot.secrets[0]].push_back(std::move(knot));
  }

  // For this and `write`, no search may be running.
  std::size_t size() const { return order_.size(); }

  // Up to `most` knots, from the one that was added at `start`: each one's size, then its secrets.
  void write(std::size_t start, std::size_t most, Words& words) const {
    for (const auto& [first, place] :
         std::span(order_).subspan(start, std::min(size() - start, most))) {
      const std::vector<Index>& secrets = by_first_[first][place].secrets;
      words.push_back(secrets.size());
      words.insert(words.end(), secrets.begin(), secrets.end());
    }
  }

  // Adds the guesses that leave some knot whole, of those whose secrets are all present.
  void collect(const std::vector<std::uint8_t>& present, GuessSet& guesses) const {
    const std::shared_lock lock(mutex_);
    for (std::size_t first = 0; first < present.size(); ++first)
      if (present[first])
        for (const Knot& knot : by_first_[first])
          if (std::ranges::all_of(knot.secrets, [&](Index secret) { return present[secret]; }))
            guesses |= knot.whole_under;
  }

 private:
  static constexpr std::size_t kMostBytes = 16 << 20, kOverhead = 160;

  mutable std::shared_mutex mutex_;
  std::vector<std::vector<Knot>> by_first_;           // by their first secret
  std::vector<std::pair<Index, std::size_t>> order_;  // places in `by_first_`
  std::size_t bytes_ = 0;
};

}  // namespace fewest
