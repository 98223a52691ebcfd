// The `similar_sets` rule: bounds a set's parts by those of a set that has been scanned already.
//
// Say that no guess makes more than p parts of T. Then none makes more than p parts of the secrets
// that S shares with T, and each other secret of S adds one part at most. So no guess makes more
// than p + |S \ T| parts of S, and part_counts.hpp turns that into a lower bound. Openers that
// differ in one letter leave sets that differ in a few secrets. The rule needs any guess to be
// legal.
#pragma once

#include <mutex>
#include <shared_mutex>

#include "shell/types.hpp"

namespace fewest {

// The scanned sets of all threads. It starts afresh when it is full.
class ScannedSets {
 public:
  static constexpr Index kMaxSecrets = 1 << 16;

  explicit ScannedSets(Index secrets) : holding_(secrets) {}

  void add(Indices secrets, unsigned max_parts) {
    const std::lock_guard lock(mutex_);
    if (sets_.size() == kMaxSets || members_.size() > kMaxMembers) clear();
    for (const Index secret : secrets)
      holding_[secret].push_back(static_cast<Number>(sets_.size()));
    sets_.push_back(
        {static_cast<Index>(members_.size()), static_cast<Index>(secrets.size()), max_parts});
    members_.insert(members_.end(), secrets.begin(), secrets.end());
  }

  // One thread's working storage.
  class Finder {
   public:
    explicit Finder(const ScannedSets& pool) : pool_(pool), present_(pool.holding_.size()) {}

    // No guess makes more parts of these secrets.
    std::size_t bound_parts(Indices secrets) {
      const std::shared_lock lock(pool_.mutex_);
      find_likeliest(secrets);
      for (const Index secret : secrets) present_[secret] = true;
      std::size_t least = secrets.size();
      for (const auto& [estimate, number] : likeliest_) {
        const Set& set = pool_.sets_[number];
        std::size_t shared = 0;
        for (const Number member : std::span(pool_.members_).subspan(set.first, set.size))
          shared += present_[member];
        least = std::min(least, set.max_parts + secrets.size() - shared);
      }
      for (const Index secret : secrets) present_[secret] = false;
      return least;
    }

   private:
    static constexpr std::size_t kSample = 6, kCompared = 8;

    // Estimates each set's bound from how many of a sample of the secrets it holds.
    void find_likeliest(Indices secrets) {
      hits_.assign(pool_.sets_.size(), 0);
      likeliest_.clear();
      std::uint8_t* const hits = hits_.data();
      for (std::size_t i = 0; i < kSample; ++i) {
        const Index secret = secrets[(2 * i + 1) * secrets.size() / (2 * kSample)];
        for (const Number number : pool_.holding_[secret])
          if (++hits[number] == kSample * 2 / 3) likeliest_.emplace_back(0, number);
      }
      for (auto& [estimate, number] : likeliest_)
        estimate =
            pool_.sets_[number].max_parts + secrets.size() * (kSample - hits[number]) / kSample;
      if (likeliest_.size() <= kCompared) return;
      std::ranges::nth_element(likeliest_, likeliest_.begin() + kCompared);
      likeliest_.resize(kCompared);
    }

    const ScannedSets& pool_;
    std::vector<std::uint8_t> present_;  // by secret; all false between calls
    std::vector<std::uint8_t> hits_;     // by set
    std::vector<std::pair<std::size_t, Index>> likeliest_;
  };

 private:
  using Number = std::uint16_t;  // of a set, or of a secret
  static constexpr std::size_t kMaxSets = 65535, kMaxMembers = 1 << 22;

  struct Set {
    Index first, size;  // among the members
    unsigned max_parts;
  };

  void clear() {
    sets_.clear();
    members_.clear();
    for (std::vector<Number>& numbers : holding_) numbers.clear();
  }

  mutable std::shared_mutex mutex_;
  std::vector<Set> sets_;
  std::vector<Number> members_;
  std::vector<std::vector<Number>> holding_;  // by secret: the sets that hold it
};

}  // namespace fewest
