// A set of the game's guesses, a bit for each.
#pragma once

#include <bit>
#include <functional>

#include "shell/types.hpp"

namespace fewest {

class GuessSet {
 public:
  explicit GuessSet(Index guesses) : words_((guesses + 63) / 64) {}

  bool has(Index guess) const { return words_[guess / 64] >> guess % 64 & 1; }
  void add(Index guess) { words_[guess / 64] |= std::uint64_t{1} << guess % 64; }
  void remove(Index guess) { words_[guess / 64] &= ~(std::uint64_t{1} << guess % 64); }
  std::size_t bytes() const { return words_.size() * sizeof words_[0]; }
  void clear() { std::ranges::fill(words_, 0); }

  void prefetch() const {
    for (std::size_t at = 0; at < words_.size(); at += 8) __builtin_prefetch(&words_[at]);
  }

  std::size_t count() const {
    std::size_t total = 0;
    for (const std::uint64_t word : words_) total += std::popcount(word);
    return total;
  }

  bool includes(const GuessSet& other) const {
    return std::ranges::equal(words_, other.words_, [](auto a, auto b) { return !(b & ~a); });
  }

  void fill(Index guesses) {
    std::ranges::fill(words_, ~std::uint64_t{0});
    if (guesses % 64) words_.back() >>= 64 - guesses % 64;
  }

  // A word at a time: adding the guesses one by one would wait for each store.
  void assign(Index guesses, auto is_in) {
    for (Index first = 0; first < guesses; first += 64) {
      std::uint64_t word = 0;
      for (Index guess = std::min(first + 64, guesses); guess-- > first;)
        word = word * 2 + is_in(guess);
      words_[first / 64] = word;
    }
  }

  void operator|=(const GuessSet& other) {
    std::ranges::transform(words_, other.words_, words_.begin(), std::bit_or{});
  }
  void operator&=(const GuessSet& other) {
    std::ranges::transform(words_, other.words_, words_.begin(), std::bit_and{});
  }

  // These two go in rising order.
  void for_each_missing(Index guesses, auto visit) const {
    for (std::size_t at = 0; at < words_.size(); ++at)
      for (std::uint64_t bits = ~words_[at]; bits; bits &= bits - 1)
        if (const Index guess = at * 64 + std::countr_zero(bits); guess < guesses) visit(guess);
  }

  void for_each(auto visit) const {
    for (std::size_t at = 0; at < words_.size(); ++at)
      for (std::uint64_t bits = words_[at]; bits; bits &= bits - 1)
        visit(static_cast<Index>(at * 64 + std::countr_zero(bits)));
  }

 private:
  std::vector<std::uint64_t> words_;
};

}  // namespace fewest
