// A static strategy as a set cover. A conflict is a pair of secrets that have different targets and
// are still in one part. A guess covers the conflicts to whose secrets it replies differently.
#pragma once

#include <functional>
#include <unordered_map>
#include <utility>

#include "shell/types.hpp"

namespace fewest::fixed {

using Conflict = std::pair<Index, Index>;  // two rows, the lower first
using List = std::vector<Index>;           // guesses

struct Cover {
  const void* cells = nullptr;  // a row of `stride` replies for each secret
  bool wide = false;            // whether a cell has two bytes
  std::size_t stride = 0;
  unsigned replies = 0;        // every cell is below this
  std::vector<Index> parts;    // by secret: where it is before any guess
  std::vector<Index> targets;  // by secret
  std::vector<Value> costs;    // by guess
  std::size_t cap = 0;         // on the length of a list
  // How often the local search was left with each conflict. The exact search starts from these.
  std::unordered_map<std::uint64_t, Index> misses;

  static std::uint64_t key(Conflict conflict) {
    return std::uint64_t{conflict.first} << 32 | conflict.second;
  }

  Index reply(Index secret, Index guess) const {
    const std::size_t at = secret * stride + guess;
    return wide ? static_cast<const std::uint16_t*>(cells)[at]
                : static_cast<const std::uint8_t*>(cells)[at];
  }

  // Calls visit(guess, whether it covers the conflict) in a loop that the compiler can vectorise.
  template <class Visit>
  void compare(Conflict conflict, Visit visit) const {
    const auto scan = [&](const auto* table) {
      const auto *a = table + conflict.first * stride, *b = table + conflict.second * stride;
      for (std::size_t guess = 0, end = costs.size(); guess < end; ++guess)
        visit(guess, a[guess] != b[guess]);
    };
    if (wide) scan(static_cast<const std::uint16_t*>(cells));
    else scan(static_cast<const std::uint8_t*>(cells));
  }
};

// Counts work, in units of roughly a nanosecond. The searches take turns by it and not by the
// clock, so that every run is alike.
struct Meter {
  static constexpr std::uint64_t kTurn = 1 << 22;
  std::uint64_t work = 0, due = kTurn;
  std::function<void()> on_turn;  // it may throw

  void add(std::uint64_t amount) {
    for (work += amount; work >= due; due += kTurn) on_turn();
  }
};

struct Random {
  std::uint64_t draws = 0;
  Index below(std::size_t end) { return static_cast<Index>((scramble(++draws) >> 32) * end >> 32); }
};

// The secrets that some guesses leave unsettled, in the parts that the replies put them in.
class Partition {
 public:
  Partition() = default;

  explicit Partition(const Cover& cover) {
    std::vector<List> parts(std::ranges::max(cover.parts) + 1);
    for (Index secret = 0; secret < cover.parts.size(); ++secret)
      parts[cover.parts[secret]].push_back(secret);
    for (List& part : parts) {
      std::ranges::stable_sort(part, {}, [&](Index secret) { return cover.targets[secret]; });
      add(cover, part);
    }
  }

  // Becomes what the guess makes of `whole`, but stops once a part has over `room` targets. So it
  // starts with the part that has most. `by_reply` is scratch space, and is left empty.
  // Returns how many secrets it went through.
  std::size_t split(const Cover& cover, const Partition& whole, Index guess, std::size_t room,
                    std::vector<List>& by_reply) {
    places_.clear();
    most_targets_ = 0;
    std::size_t done = 0;
    while (done < whole.size() && most_targets_ <= room) {
      const Place& first = whole.places_[(whole.fullest_ + done) % whole.size()];
      const std::span part(&first, first.end - first.begin);
      for (const Place& place : part)
        by_reply[cover.reply(place.secret, guess)].push_back(place.secret);
      for (const Place& place : part) {
        List& piece = by_reply[cover.reply(place.secret, guess)];
        add(cover, piece);
        piece.clear();
      }
      done += part.size();
    }
    return done;
  }

  std::size_t size() const { return places_.size(); }
  std::size_t most_targets() const { return most_targets_; }  // in one part

  // Half the time it draws neighbours, which in many games are the hardest to separate.
  Conflict draw_conflict(const Cover& cover, Random& random) const {
    const Index at = random.below(size());
    const auto [secret, begin, end] = places_[at];
    Index other = random.below(2) ? std::min(at + 1, end - 1) : begin + random.below(end - begin);
    for (const Index instead : {begin, end - 1})
      if (cover.targets[places_[other].secret] == cover.targets[secret]) other = instead;
    return std::minmax(secret, places_[other].secret);
  }

 private:
  // A part is in order of target. One with a single target is settled, and is left out.
  void add(const Cover& cover, const List& part) {
    std::size_t targets = 1;
    for (std::size_t i = 1; i < part.size(); ++i)
      targets += cover.targets[part[i]] != cover.targets[part[i - 1]];
    if (targets == 1) return;
    const auto begin = static_cast<Index>(size()), end = static_cast<Index>(begin + part.size());
    if (targets > most_targets_) most_targets_ = targets, fullest_ = begin;
    for (const Index secret : part) places_.push_back({secret, begin, end});
  }

  struct Place {
    Index secret, begin, end;  // and the places of its part
  };
  std::vector<Place> places_;
  std::size_t most_targets_ = 0;
  Index fullest_ = 0;  // where the part with the most targets begins
};

}  // namespace fewest::fixed
