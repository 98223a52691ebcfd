// Finds a list within a budget, or shows that there is none. Some guess must cover the hardest
// conflict, so it branches on those that do. Any sample of the conflicts is sound to branch and
// prune by; only the partition says that a list is complete.
#pragma once

#include <deque>

#include "prune/group.hpp"
#include "static/cover.hpp"

namespace fewest::fixed {

class ExactSearch {
 public:
  ExactSearch(const Cover& cover, Group symmetries)
      : cover_(cover), guesses_(cover.costs.size()), words_((guesses_ + 63) / 64),
        cheapest_(std::ranges::min(cover.costs)), by_reply_(cover.replies), flags_(64 * words_),
        spent_(words_), levels_(1) {
    levels_[0].partition = Partition(cover);
    levels_[0].group = std::move(symmetries);
  }

  // After each turn it calls `go_on`, and gives up if that says no.
  std::optional<List> search(Value budget, const std::function<bool()>& go_on) {
    meter_.on_turn = [&] {
      if (!go_on()) throw GaveUp{};
    };
    Level& root = levels_[0];
    root.allowed.assign(words_, ~Word{0});
    root.allowed.back() >>= 64 * words_ - guesses_;
    root.rows.clear();
    list_.clear();
    if (root.partition.most_targets() > count_room(count_left(budget))) return std::nullopt;
    try {
      if (extend(budget)) return list_;
    } catch (const GaveUp&) {
    }
    return std::nullopt;
  }

  std::uint64_t nodes() const { return nodes_; }
  Value floor() const { return floor_; }  // no list costs less, by dual ascent at the root

 private:
  using Word = std::uint64_t;
  using Bits = std::vector<Word>;  // one for each guess
  struct GaveUp {};
  static constexpr std::size_t kDrawn = 256, kDrawnAtRoot = 1 << 16, kKept = 4096;
  static constexpr std::size_t kMaxWords = 1 << 20;  // of rows, at one level

  struct Row {
    std::size_t count;  // of its guesses that are allowed
    Conflict conflict;
    const Word* bits;  // the guesses that cover it
  };

  // The state after some guesses.
  struct Level {
    Partition partition;
    Bits allowed;           // no list within the budget goes on from here with any other guess
    std::vector<Row> rows;  // some of the conflicts that are left, the hardest first
    Bits storage;           // for the rows that were drawn at this level
    Group group;            // symmetries that fix the guesses
  };

  static bool has(const Word* bits, Index guess) { return bits[guess / 64] >> guess % 64 & 1; }
  static void clear(Bits& bits, Index guess) { bits[guess / 64] &= ~(Word{1} << guess % 64); }

  // Visits the guesses that are in both sets.
  template <class Visit>
  void for_each(const Word* bits, const Bits& allowed, Visit visit) const {
    for (std::size_t i = 0; i < words_; ++i)
      for (Word word = bits[i] & allowed[i]; word; word &= word - 1)
        visit(static_cast<Index>(64 * i + std::countr_zero(word)));
  }

  // How many guesses may follow the list so far.
  std::size_t count_left(Value budget) const {
    const std::size_t left = cover_.cap - list_.size();
    return cheapest_ ? std::min<std::size_t>(left, budget / cheapest_) : left;
  }

  // The counting bound: the most targets that so many guesses can tell apart.
  std::size_t count_room(std::size_t guesses) const {
    std::size_t room = 1;
    for (; guesses && room < cover_.parts.size(); --guesses) room *= cover_.replies;
    return room;
  }

  // Whether the list can be completed. Its level has a partition, allowed guesses and some rows.
  bool extend(Value budget) {
    const std::size_t depth = list_.size(), left = count_left(budget);
    Level& level = levels_[depth];
    if (!level.partition.size()) return true;
    if (level.rows.size() < kDrawn / 2) draw_rows(level, depth == 0);
    sort_rows(level);
    if (!price_rows(level, budget)) return false;

    if (depth && left > 1) {
      const Group& group = levels_[depth - 1].group;
      level.group = group.empty() ? group : stabilizer(group, list_.back());
    } else if (depth) {
      level.group.clear();
    }
    const std::vector<List> orbits = list_branches(level, left);
    if (levels_.size() == depth + 1) levels_.emplace_back();
    for (const List& orbit : orbits) {
      list_.push_back(orbit[0]);
      const Value rest = budget - cover_.costs[orbit[0]];
      if (descend(level, levels_[depth + 1], count_left(rest)) && extend(rest)) return true;
      list_.pop_back();
      // No list goes on with this guess, and so none does with a mirror image of it.
      for (const Index guess : orbit) clear(level.allowed, guess);
    }
    return false;
  }

  // Fills in the level after the list's last guess, unless that is soon seen to be hopeless.
  bool descend(const Level& level, Level& next, std::size_t left) {
    ++nodes_;
    const Index guess = list_.back();
    next.allowed = level.allowed;
    next.rows.clear();
    std::size_t work = 20;
    for (const Row& row : level.rows) {
      work += 3;
      if (has(row.bits, guess)) continue;
      // A last guess must cover every conflict, and a few hard ones usually leave no such guess.
      if (left <= 1) {
        work += words_ / 2;
        if (!left || !intersect(next.allowed.data(), row.bits, words_)) {
          meter_.add(work);
          return false;
        }
      }
      next.rows.push_back(row);
    }
    const std::size_t room = count_room(left);
    meter_.add(work + 12 * next.partition.split(cover_, level.partition, guess, room, by_reply_));
    return next.partition.most_targets() <= room;
  }

  static bool intersect(Word* __restrict bits, const Word* other, std::size_t words) {
    Word any = 0;
    for (std::size_t i = 0; i < words; ++i) any |= bits[i] &= other[i];
    return any;
  }

  void draw_rows(Level& level, bool is_root) {
    const std::size_t room = std::max<std::size_t>(kMaxWords / words_, 16);
    std::vector<Conflict> drawn;
    if (is_root) {
      std::vector<std::pair<Index, std::uint64_t>> missed;
      for (const auto& [key, misses] : cover_.misses) missed.emplace_back(misses, key);
      std::ranges::sort(missed, std::greater());
      missed.resize(std::min({missed.size(), room, kKept}));
      for (const auto& [misses, key] : missed) drawn.emplace_back(key >> 32, key & kNone);
    }
    const std::size_t size = level.partition.size();
    const std::size_t draws =
        is_root ? std::min(kDrawnAtRoot, size * size) : std::min(kDrawn, size);
    for (std::size_t i = 0; i < std::min(draws, room); ++i)
      drawn.push_back(level.partition.draw_conflict(cover_, random_));
    std::ranges::sort(drawn);
    drawn.erase(std::unique(drawn.begin(), drawn.end()), drawn.end());

    level.storage.resize(drawn.size() * words_);
    Word* bits = level.storage.data();
    for (const Conflict& conflict : drawn) {
      write_bits(conflict, bits);
      level.rows.push_back({0, conflict, bits});
      bits += words_;
      meter_.add(50 + 12 * words_);
    }
  }

  void write_bits(Conflict conflict, Word* bits) {
    std::uint8_t* flags = flags_.data();
    cover_.compare(conflict, [flags](std::size_t guess, bool covers) { flags[guess] = covers; });
    static_assert(std::endian::native == std::endian::little);
    auto* bytes = reinterpret_cast<std::uint8_t*>(bits);
    for (std::size_t i = 0, end = 8 * words_; i < end; ++i) {
      Word eight;
      __builtin_memcpy(&eight, flags + 8 * i, 8);
      bytes[i] = eight * 0x0102040810204080 >> 56;  // gathers the low bit of each byte
    }
  }

  void sort_rows(Level& level) {
    std::vector<Row>& rows = level.rows;
    for (Row& row : rows) {
      row.count = 0;
      for (std::size_t i = 0; i < words_; ++i)
        row.count += std::popcount(row.bits[i] & level.allowed[i]);
    }
    meter_.add(rows.size() * (40 + 2 * words_));
    std::ranges::sort(rows, {}, [](const Row& row) { return std::pair(row.count, row.conflict); });
    rows.erase(std::ranges::unique(rows, {}, &Row::conflict).begin(), rows.end());
    rows.resize(std::min(rows.size(), kKept));
  }

  // Dual ascent. Each conflict in turn takes as much as it can out of the cost of every guess that
  // covers it. A list costs at least the sum of what was taken, plus what is left of its guesses'
  // costs. Returns whether that is within the budget, and disallows guesses with which it is not.
  bool price_rows(Level& level, Value budget) {
    slack_ = cover_.costs;
    std::ranges::fill(spent_, 0);
    Value bound = 0;
    for (const Row& row : level.rows) {
      if (!row.count) return false;
      std::size_t i = 0;
      while (i < words_ && !(row.bits[i] & spent_[i])) ++i;
      if (i < words_) continue;
      Value taken = kNever;
      for_each(row.bits, level.allowed,
               [&](Index guess) { taken = std::min(taken, slack_[guess]); });
      for_each(row.bits, level.allowed, [&](Index guess) {
        slack_[guess] -= taken;
        if (!slack_[guess]) spent_[guess / 64] |= Word{1} << guess % 64;
      });
      bound += taken;
    }
    if (list_.empty()) floor_ = std::max(floor_, bound);
    meter_.add(4 * guesses_);
    for (Index guess = 0; guess < guesses_; ++guess)
      if (bound + slack_[guess] > budget) clear(level.allowed, guess);
    return bound <= budget;
  }

  // The orbits of the guesses that cover the hardest conflict, each led by one of those guesses.
  // Large orbits and telling guesses come first, since the later branches do without them.
  std::vector<List> list_branches(const Level& level, std::size_t left) {
    std::vector<List> orbits;
    Bits unseen = level.allowed;
    for_each(level.rows[0].bits, level.allowed, [&](Index guess) {
      if (!has(unseen.data(), guess)) return;
      List& orbit = orbits.emplace_back(1, guess);
      clear(unseen, guess);
      for (std::size_t i = 0; i < orbit.size(); ++i)
        for (const Permutation& symmetry : level.group) {
          const Index image = symmetry[orbit[i]];
          if (has(unseen.data(), image)) orbit.push_back(image);
          clear(unseen, image);
        }
    });
    if (left <= 2) return orbits;
    const std::span hardest(level.rows.data(), std::min(level.rows.size(), kDrawn));
    std::vector<double> merits(guesses_);
    for (const List& orbit : orbits) {
      for (const Row& row : hardest)
        merits[orbit[0]] += has(row.bits, orbit[0]) / (1.0 * row.count);
      merits[orbit[0]] *= orbit.size() / (cover_.costs[orbit[0]] + 0.01);
      meter_.add(2 * hardest.size());
    }
    std::ranges::stable_sort(orbits, std::greater(), [&](const List& o) { return merits[o[0]]; });
    return orbits;
  }

  const Cover& cover_;
  std::size_t guesses_, words_;
  Value cheapest_, floor_ = 0;
  std::vector<List> by_reply_;
  std::vector<std::uint8_t> flags_;  // by guess
  std::vector<Value> slack_;         // by guess: what is left of its cost
  Bits spent_;                       // the guesses with no slack
  std::deque<Level> levels_;         // by the length of the list
  List list_;
  std::uint64_t nodes_ = 0;
  Meter meter_;
  Random random_;
};

}  // namespace fewest::fixed
