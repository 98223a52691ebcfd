// Looks for a cheaper list by swapping guesses in a list that is just too cheap to settle the game.
// A conflict weighs more each time that it is left over, which drives the search out of local
// minima.
#pragma once

#include <bit>
#include <limits>
#include <optional>

#include "static/cover.hpp"

namespace fewest::fixed {

class LocalSearch {
 public:
  LocalSearch(Cover& cover, List start)
      : cover_(cover), start_(std::move(start)), cheapest_(std::ranges::min(cover.costs)),
        slots_(std::bit_ceil(4 * cover.parts.size())), earlier_(cover.parts.size()),
        gains_(cover.costs.size()) {
    for (const Index part : cover.parts) signatures_.push_back(scramble(~std::uint64_t{part}));
  }

  // Takes one turn, or less if it finds a list that costs less than `to_beat`.
  std::optional<List> improve(Value to_beat, const std::function<void()>& watch) {
    meter_.on_turn = std::ref(watch);
    for (; !start_.empty(); start_.pop_back()) add(start_.back());
    for (credit_ += Meter::kTurn; meter_.work < credit_ && to_beat > cheapest_;) {
      while (cost_ >= to_beat || members_.size() > cover_.cap) remove_one();
      find_conflicts(nullptr);
      if (conflicts_.empty()) return list();
      thin_conflicts();
      if (cover_.misses.size() > kMaxWeighed) cover_.misses.clear();
      for (const Conflict& conflict : conflicts_) ++cover_.misses[Cover::key(conflict)];
      const bool is_full = cost_ + cheapest_ >= to_beat || members_.size() == cover_.cap;
      if (is_full && !members_.empty()) {
        remove_one();
        find_conflicts(nullptr);
        thin_conflicts();
      }
      add_best(to_beat);
    }
    return std::nullopt;
  }

 private:
  static constexpr std::size_t kMaxScored = 1024, kMaxWeighed = 1 << 20, kMaxDrawn = 32;
  static constexpr int kPartners = 3;  // in a large part, a secret is paired with only so many

  struct Member {
    Index guess;
    std::vector<std::uint16_t> replies;
    std::uint64_t term(Index secret) const { return scramble(guess) * replies[secret]; }
  };

  List list() const {
    List guesses;
    for (const Member& member : members_) guesses.push_back(member.guess);
    return guesses;
  }

  void add(Index guess) {
    Member& member = members_.emplace_back(guess, std::vector<std::uint16_t>(signatures_.size()));
    for (Index secret = 0; secret < signatures_.size(); ++secret) {
      member.replies[secret] = static_cast<std::uint16_t>(cover_.reply(secret, guess));
      signatures_[secret] += member.term(secret);
    }
    cost_ += cover_.costs[guess];
    meter_.add(4 * signatures_.size());
  }

  // Removes the member that is missed least for its cost, of a few drawn from all but the newest.
  void remove_one() {
    const std::size_t choices = std::max<std::size_t>(members_.size() - 1, 1);
    std::size_t worst = 0;
    double least = std::numeric_limits<double>::infinity();
    for (std::size_t draws = std::min(choices, kMaxDrawn); draws; --draws) {
      const std::size_t at = random_.below(choices);
      find_conflicts(&members_[at]);
      double loss = 0;
      for (const Conflict& conflict : conflicts_)
        if (members_[at].replies[conflict.first] != members_[at].replies[conflict.second])
          loss += weigh(conflict);
      loss /= price(members_[at].guess);
      if (loss < least) least = loss, worst = at;
    }
    for (Index secret = 0; secret < signatures_.size(); ++secret)
      signatures_[secret] -= members_[worst].term(secret);
    removed_ = members_[worst].guess;
    cost_ -= cover_.costs[removed_];
    members_.erase(members_.begin() + worst);
  }

  // Of the guesses that cover one random conflict, adds that which covers most weight for its cost.
  void add_best(Value to_beat) {
    std::ranges::fill(gains_, 0);
    float* gains = gains_.data();
    for (const Conflict& conflict : conflicts_) {
      cover_.compare(conflict, [gains, weight = weigh(conflict)](std::size_t guess, bool covers) {
        gains[guess] += covers ? weight : 0;
      });
      meter_.add(gains_.size() / 4 + 30);
    }
    Index best = kNone;
    double most = 0;
    const Conflict chosen = conflicts_[random_.below(conflicts_.size())];
    cover_.compare(chosen, [&](Index guess, bool covers) {
      if (!covers || cover_.costs[guess] >= to_beat) return;
      const double gain = guess == removed_ ? 0 : gains[guess] / price(guess);
      if (gain >= most) most = gain, best = guess;
    });
    meter_.add(4 * gains_.size());
    if (best != kNone) add(best);
  }

  // Secrets with equal replies have equal signatures, so this finds a conflict if there is any.
  void find_conflicts(const Member* without) {
    conflicts_.clear();
    std::ranges::fill(slots_, Slot{});
    const std::size_t mask = slots_.size() - 1;
    for (Index secret = 0; secret < signatures_.size(); ++secret) {
      const std::uint64_t signature = signatures_[secret] - (without ? without->term(secret) : 0);
      std::size_t at = signature >> 32 & mask;
      while (slots_[at].latest != kNone && slots_[at].signature != signature) at = (at + 1) & mask;
      Index other = earlier_[secret] = slots_[at].latest;
      slots_[at] = {signature, secret};
      for (int i = 0; i < kPartners && other != kNone; ++i, other = earlier_[other])
        if (cover_.targets[other] != cover_.targets[secret]) conflicts_.emplace_back(other, secret);
    }
    meter_.add(8 * signatures_.size() + 30 * conflicts_.size() + 100);
  }

  void thin_conflicts() {
    if (conflicts_.size() <= kMaxScored) return;
    for (std::size_t i = 0; i < kMaxScored; ++i)
      std::swap(conflicts_[i], conflicts_[i + random_.below(conflicts_.size() - i)]);
    conflicts_.resize(kMaxScored);
  }

  float weigh(Conflict conflict) const {
    const auto found = cover_.misses.find(Cover::key(conflict));
    return found == cover_.misses.end() ? 1 : 1 + found->second;
  }

  double price(Index guess) const { return cover_.costs[guess] + 0.01; }  // never zero

  struct Slot {
    std::uint64_t signature = 0;
    Index latest = kNone;  // the last secret that had it
  };

  Cover& cover_;
  List start_;
  Value cheapest_, cost_ = 0;
  std::vector<Member> members_;  // the oldest first
  Index removed_ = kNone;
  std::vector<std::uint64_t> signatures_;  // by secret: a hash of its part and its replies
  std::vector<Slot> slots_;
  std::vector<Index> earlier_;  // by secret: the one before it with the same signature
  std::vector<Conflict> conflicts_;
  std::vector<float> gains_;  // by guess
  Meter meter_;
  std::uint64_t credit_ = 0;  // the work that its turns so far allow
  Random random_;
};

}  // namespace fewest::fixed
