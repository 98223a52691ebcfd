// The `similar_sets` rule: bounds a set's parts by those of a set that has been scanned already.
//
// Say that no guess makes more than p parts of T. Then none makes more than p parts of the secrets
// that S shares with T, and each other secret of S adds one part at most. So no guess makes more
// than p + |S \ T| parts of S, and part_counts.hpp turns that into a lower bound. Openers that
// differ in one letter leave sets that differ in a few secrets. The rule needs any guess to be
// legal.
//
// If S must be scanned all the same, it pays to scan it together with T. The union of two such sets
// has only a few more parts, and holds nearly all of every other set of their family.
#pragma once

#include <bit>
#include <mutex>
#include <shared_mutex>

#include "shell/pages.hpp"
#include "shell/types.hpp"

namespace fewest {

// The scanned sets of all threads, as a matrix of bits and its transpose. It starts afresh when it
// is full.
class ScannedSets {
 public:
  static constexpr Index kMaxSecrets = 1 << 16;

  explicit ScannedSets(Index secrets)
      : secrets_(secrets), words_(secrets / 64 + 1),
        capacity_(std::min(kMaxBits / (secrets + 1), kMaxSets) / 128 * 128) {}

  void add(Indices secrets, unsigned max_parts) {
    const std::lock_guard lock(mutex_);
    if (sets_.empty() || sets_.size() == capacity_) clear();
    const std::size_t number = sets_.size();
    members_.resize(members_.size() + words_);
    for (const Index secret : secrets) {
      set_bit(&members_[number * words_], secret);
      set_bit(&holding_[secret * (capacity_ / 64)], number);
    }
    sets_.push_back({static_cast<unsigned>(secrets.size()), max_parts});
  }

  // One thread's working storage.
  class Finder {
   public:
    explicit Finder(const ScannedSets& pool) : pool_(pool) {}

    // No guess makes more parts of these secrets.
    std::size_t bound_parts(Indices secrets) {
      const std::shared_lock lock(pool_.mutex_);
      std::size_t least = secrets.size();
      for_each_similar(secrets, [&](std::size_t, Set set, std::size_t shared) {
        least = std::min(least, set.max_parts + secrets.size() - shared);
      });
      return least;
    }

    // The secrets with those of a set of their family, or nothing. They last until the next call.
    Indices widen(Indices secrets) {
      const std::shared_lock lock(pool_.mutex_);
      const std::size_t size = secrets.size();
      std::size_t most_shared = 0, chosen = 0;
      for_each_similar(secrets, [&](std::size_t number, Set set, std::size_t shared) {
        const bool is_sibling = set.size - shared <= size / 2 && size - shared >= size / 20;
        if (is_sibling && shared > most_shared) most_shared = shared, chosen = number;
      });
      union_.clear();
      for (std::size_t word = 0; most_shared > 0 && word < pool_.words_; ++word)
        for (Word bits = own_[word] | pool_.members_[chosen * pool_.words_ + word]; bits;
             bits &= bits - 1)
          union_.push_back(static_cast<Index>(word * 64 + std::countr_zero(bits)));
      return union_;
    }

   private:
    static constexpr std::size_t kSample = 12;
    using Words = std::uint64_t __attribute__((vector_size(16)));

    // Visits the sets that hold most of a sample of the secrets, with how many they hold in all.
    void for_each_similar(Indices secrets, auto visit) {
      if (pool_.sets_.empty()) return;
      own_.assign(pool_.words_, 0);
      for (const Index secret : secrets) set_bit(own_.data(), secret);
      const Word* sample[kSample];
      for (std::size_t i = 0; i < kSample; ++i)
        sample[i] = &pool_.holding_[secrets[(2 * i + 1) * secrets.size() / (2 * kSample)] *
                                    (pool_.capacity_ / 64)];
      for (std::size_t word = 0; word * 64 < pool_.sets_.size(); word += 2) {
        Words none_missed = ~Words{}, one = none_missed, two = one, three = two;  // or fewer
#pragma GCC unroll 12
        for (const Word* holding : sample) {
          const Words has = {holding[word], holding[word + 1]};
          three = (three & has) | two, two = (two & has) | one, one = (one & has) | none_missed;
          none_missed &= has;
        }
        for (std::size_t i = 0; i < 2; ++i) {
          for (Word bits = three[i]; bits; bits &= bits - 1) {
            const std::size_t number = (word + i) * 64 + std::countr_zero(bits);
            const Set set = pool_.sets_[number];
            if (set.size <= 2 * secrets.size()) visit(number, set, count_shared(number));
          }
        }
      }
    }

    std::size_t count_shared(std::size_t number) const {
      const Word* members = &pool_.members_[number * pool_.words_];
      std::size_t shared = 0;
      for (const Word word : own_) shared += std::popcount(word & *members++);
      return shared;
    }

    const ScannedSets& pool_;
    std::vector<std::uint64_t> own_;  // a bit for each secret
    std::vector<Index> union_;
  };

 private:
  using Word = std::uint64_t;
  static constexpr std::size_t kMaxBits = 1 << 27, kMaxSets = 1 << 15;

  struct Set {
    unsigned size, max_parts;
  };

  static void set_bit(Word* words, std::size_t place) {
    words[place / 64] |= Word{1} << place % 64;
  }

  void clear() {
    sets_.clear();
    members_.clear();
    holding_ = Pages<Word>(secrets_ * (capacity_ / 64));
  }

  const std::size_t secrets_, words_;  // and the words that a set of them takes
  const std::size_t capacity_;         // in sets
  mutable std::shared_mutex mutex_;
  std::vector<Set> sets_;
  std::vector<Word> members_;  // by set, then by secret
  Pages<Word> holding_;        // by secret, then by set
};

}  // namespace fewest
