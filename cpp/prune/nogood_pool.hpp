// The nogoods that all threads have found so far. nogoods.hpp says what they are for.
#pragma once

#include <functional>
#include <mutex>
#include <shared_mutex>
#include <vector>

#include "cache/record.hpp"

namespace fewest {

// A bit for each guess of the game.
class GuessSet {
 public:
  explicit GuessSet(Index guesses) : words_((guesses + 63) / 64) {}
  bool has(Index guess) const { return words_[guess / 64] >> guess % 64 & 1; }
  void add_if(Index guess, bool in) { words_[guess / 64] |= std::uint64_t{in} << guess % 64; }
  std::size_t bytes() const { return words_.size() * sizeof words_[0]; }
  void clear() { std::ranges::fill(words_, 0); }
  void operator|=(const GuessSet& other) {
    std::ranges::transform(words_, other.words_, words_.begin(), std::bit_or{});
  }

 private:
  std::vector<std::uint64_t> words_;
};

class NogoodPool {
 public:
  struct Nogood {
    std::vector<Index> secrets;
    GuessSet refuted;  // the guesses that leave them all in one part
  };

  explicit NogoodPool(Index secrets) : by_first_(secrets) {}

  bool full() const {
    const std::shared_lock lock(mutex_);
    return bytes_ > kMaxBytes;
  }

  void add(Nogood nogood) {
    const std::lock_guard lock(mutex_);
    bytes_ += nogood.refuted.bytes() + kOverhead;
    const Index first = nogood.secrets[0];
    order_.emplace_back(first, by_first_[first].size());
    by_first_[first].push_back(std::move(nogood));
  }

  // For this and `write`, no search may be running.
  std::size_t size() const { return order_.size(); }

  // Appends up to `limit` nogoods, after the `skipped` oldest: each one's size, then its secrets.
  void write(std::size_t skipped, std::size_t limit, Words& words) const {
    const std::size_t count = std::min(size() - skipped, limit);
    for (const auto& [first, place] : std::span(order_).subspan(skipped, count)) {
      const std::vector<Index>& secrets = by_first_[first][place].secrets;
      words.push_back(secrets.size());
      words.insert(words.end(), secrets.begin(), secrets.end());
    }
  }

  // Adds to `refuted` the guesses of each nogood whose secrets are all present.
  void collect_refuted(const std::vector<std::uint8_t>& present, GuessSet& refuted) const {
    const auto is_present = [&](Index secret) { return present[secret]; };
    const std::shared_lock lock(mutex_);
    for (std::size_t first = 0; first < present.size(); ++first) {
      if (!present[first]) continue;
      for (const Nogood& nogood : by_first_[first])
        if (std::ranges::all_of(nogood.secrets, is_present)) refuted |= nogood.refuted;
    }
  }

 private:
  static constexpr std::size_t kMaxBytes = 16 << 20;
  static constexpr std::size_t kOverhead = 160;  // bytes for each nogood, besides its guesses

  mutable std::shared_mutex mutex_;
  std::vector<std::vector<Nogood>> by_first_;         // by their first secret
  std::vector<std::pair<Index, std::size_t>> order_;  // places in `by_first_`, oldest first
  std::size_t bytes_ = 0;
};

}  // namespace fewest
