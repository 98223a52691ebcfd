// The `nogoods` rule: refutes guesses by small hard subsets. It holds for the worst case of a
// classic game in which any guess is legal.
//
// A nogood is a set of secrets that no guess separates completely, so two guesses cannot finish it.
// Nor can they finish any set that contains it: a strategy for that set would serve the nogood too.
// So where three guesses must do, a guess that leaves a nogood of candidates in one part fails.
// Nogoods are cut out of parts that failed, and kept for other positions.
#pragma once

#include <mutex>
#include <shared_mutex>
#include <vector>

#include "prune/counting.hpp"
#include "prune/rules.hpp"
#include "search/position.hpp"
#include "shell/cache.hpp"
#include "table/guess_set.hpp"

namespace fewest {

// The nogoods that all threads have found so far.
class NogoodPool {
 public:
  using Citer = std::function<void(Indices secrets)>;

  explicit NogoodPool(Index secrets) : by_first_(secrets) {}

  bool full() const {
    const std::shared_lock lock(mutex_);
    return bytes_ > kMaxBytes;
  }

  // `refuted` has the guesses that leave the secrets all in one part.
  void add(Indices secrets, const GuessSet& refuted) {
    const std::lock_guard lock(mutex_);
    bytes_ += refuted.bytes() + kOverhead;
    std::vector<Index>& listed = by_first_[secrets[0]];
    listed.insert(listed.end(),
                  {static_cast<Index>(nogoods_.size()), static_cast<Index>(refuted.count()),
                   static_cast<Index>(secrets.size())});
    listed.insert(listed.end(), secrets.begin(), secrets.end());
    nogoods_.push_back({{secrets.begin(), secrets.end()}, refuted});
  }

  // For this and `write`, no search may be running.
  std::size_t size() const { return nogoods_.size(); }

  // Ends a dump with the separator and up to `limit` nogoods, after the `skipped` oldest: each
  // one's size, then its secrets.
  void write(std::size_t skipped, std::size_t limit, Words& words) const {
    if (skipped == size()) return;
    words.insert(words.end(), kSeparator.begin(), kSeparator.end());
    const std::size_t count = std::min(size() - skipped, limit);
    for (const Nogood& nogood : std::span(nogoods_).subspan(skipped, count)) {
      words.push_back(nogood.secrets.size());
      words.insert(words.end(), nogood.secrets.begin(), nogood.secrets.end());
    }
  }

  // A dump's cache records, and its nogoods.
  static std::pair<WordSpan, WordSpan> split_dump(WordSpan words) {
    constexpr std::size_t kStep = PackedRecord::kWords;
    for (std::size_t start = 0; start + kStep <= words.size(); start += kStep) {
      if (std::ranges::equal(words.subspan(start, kStep), kSeparator))
        return {words.first(start), words.subspan(start + kStep)};
    }
    return {words, {}};
  }

  // Adds to `refuted` the guesses of the nogoods whose secrets are all present, those that refute
  // most first, so that few are cited.
  void collect_refuted(const std::vector<std::uint8_t>& present, GuessSet& refuted,
                       const Citer& cite) const {
    const std::shared_lock lock(mutex_);
    std::vector<Found> found = list_present(present);
    std::ranges::sort(found, std::greater{});
    for (std::size_t i = 0; i < found.size(); ++i) {
      if (i + 2 < found.size()) nogoods_[found[i + 2].second].refuted.prefetch();
      const Nogood& nogood = nogoods_[found[i].second];
      if (cite && !refuted.includes(nogood.refuted)) cite(nogood.secrets);
      refuted |= nogood.refuted;
    }
  }

 private:
  // It has the length of a record, but cannot be one: its lower bound would be negative.
  static constexpr std::array<std::uint64_t, PackedRecord::kWords> kSeparator{~0ull, ~0ull, ~0ull,
                                                                              ~0ull};
  static constexpr std::size_t kMaxBytes = 16 << 20;
  static constexpr std::size_t kOverhead = 160;  // bytes for each nogood, besides its guesses

  using Found = std::pair<Index, Index>;  // how many guesses a nogood refutes, and its number

  struct Nogood {
    std::vector<Index> secrets;
    GuessSet refuted;
  };

  std::vector<Found> list_present(const std::vector<std::uint8_t>& present) const {
    std::vector<Found> found;
    for (std::size_t first = 0; first < present.size(); ++first) {
      if (!present[first]) continue;
      for (Indices rest = by_first_[first]; !rest.empty(); rest = rest.subspan(3 + rest[2])) {
        bool is_present = true;
        for (const Index secret : rest.subspan(3, rest[2])) is_present &= present[secret];
        if (is_present) found.emplace_back(rest[1], rest[0]);
      }
    }
    return found;
  }

  mutable std::shared_mutex mutex_;
  std::vector<Nogood> nogoods_;  // oldest first
  std::vector<std::vector<Index>>
      by_first_;  // for each nogood, its number, that count, its size and its secrets
  std::size_t bytes_ = 0;
};

template <class Cell>
class Nogoods {
 public:
  using Position = fewest::Position<Cell>;

  static constexpr Value kNogoodCost = 3;  // a nogood takes at least this many guesses

  Nogoods(const Game& game, NogoodPool& pool, Scanner<Cell> scanner, const CountingBound& counting,
          Counters& counters)
      : game_(game), pool_(pool), scanner_(scanner), counters_(counters),
        enabled_(game_.pruning.nogoods && !game_.additive() && game_.rule == Rule::any &&
                 counting.classic()),
        present_(game_.secrets), parts_(game_.guesses + kBlock), refuted_(game_.guesses) {}

  // Whether the rule holds at a position with this budget: three guesses must do.
  bool applies_to(Value budget) const { return enabled_ && budget == kNogoodCost + 1; }

  // The guesses that leave a known nogood of the position's candidates in one part. The set is
  // valid until the next call to this object. `cite` hears of each nogood that adds to it.
  const GuessSet& refuted_guesses(const Position& at, const NogoodPool::Citer& cite = {}) {
    refuted_.clear();
    for (const Index row : at.rows) present_[at.view->secret[row]] = true;
    pool_.collect_refuted(present_, refuted_, cite);
    for (const Index row : at.rows) present_[at.view->secret[row]] = false;
    return refuted_;
  }

  // Learns a nogood from a split that failed, and raises the position's moves that it refutes to
  // the budget. That is worth its scans only while many moves are pending.
  void learn_from_failure(const Position& at, const Split<Cell>& split, Value budget,
                          Moves& moves) {
    const auto is_pending = [&](const Move& move) { return move.pending(budget); };
    const std::size_t pending = std::ranges::count_if(moves, is_pending);
    if (pending < std::min<std::size_t>(kMinPendingMoves, game_.guesses / 4)) return;

    const auto has_failed = [](const Position& part) { return part.bounds.lower >= kNogoodCost; };
    const auto part = std::ranges::find_if(split.parts, has_failed);
    if (part == split.parts.end() || pool_.full()) return;
    if (!is_nogood(*part->view, part->rows)) return;  // the part failed for want of guesses left

    counters_.add(Event::nogoods_learnt);
    const GuessSet& refuted = add_to_pool(part->view->original(), shrink(*part));
    for (Move& move : moves) {
      if (!refuted.has(at.view->guess[move.column])) continue;
      if (move.pending(budget)) counters_.add(Event::nogoods_sibling_drop);
      move.lower = budget;
    }
  }

  // Takes in nogoods as `NogoodPool::write` gives them, without trusting that they are nogoods.
  void load(const View<Cell>& table, WordSpan words) {
    if (!enabled_) return;
    while (!words.empty() && !pool_.full()) {
      const std::uint64_t size = words[0];
      if (size >= words.size()) return;
      const WordSpan members = words.subspan(1, size);
      const std::vector<Index> secrets(members.begin(), members.end());
      if (is_set_of_secrets(secrets) && is_nogood(table, secrets)) add_to_pool(table, secrets);
      words = words.subspan(1 + size);
    }
  }

 private:
  static constexpr std::size_t kMinPendingMoves = 64;

  bool is_set_of_secrets(Indices secrets) const {
    const bool ascending =
        std::ranges::adjacent_find(secrets, std::greater_equal{}) == secrets.end();
    return ascending && !secrets.empty() && secrets.back() < game_.secrets;
  }

  bool is_nogood(const View<Cell>& view, Indices rows) {
    const auto size = static_cast<unsigned>(rows.size());
    if (size <= 2) return false;
    const Slice<Cell> slice = view.slice(rows, game_.replies);
    return scanner_.count_parts(slice, size, /*enough=*/size, parts_.data()) < size;
  }

  // The secrets of a smaller nogood inside a part that is one: a smaller one refutes more guesses.
  // Drops runs of rows, long runs first, for as long as the rest is still a nogood.
  std::vector<Index> shrink(const Position& part) {
    std::vector<Index> rows(part.rows.begin(), part.rows.end());
    for (std::size_t run = rows.size() / 2; run > 0; run /= 2) {
      std::size_t start = 0;
      while (start + run <= rows.size()) {
        std::vector<Index> fewer = rows;
        fewer.erase(fewer.begin() + start, fewer.begin() + start + run);
        if (is_nogood(*part.view, fewer)) rows.swap(fewer);
        else start += run;
      }
    }
    std::vector<Index> secrets;
    for (const Index row : rows) secrets.push_back(part.view->secret[row]);
    return secrets;
  }

  // Returns the guesses that leave the nogood in one part.
  const GuessSet& add_to_pool(const View<Cell>& table, const std::vector<Index>& secrets) {
    scanner_.count_parts(table.slice(secrets, game_.replies), 0, kCountAll, parts_.data());
    refuted_.assign(game_.guesses, [&](Index guess) { return parts_[guess] == 1; });
    pool_.add(secrets, refuted_);
    return refuted_;
  }

  const Game& game_;
  NogoodPool& pool_;
  Scanner<Cell> scanner_;
  Counters& counters_;
  bool enabled_;
  std::vector<std::uint8_t> present_;  // by secret; all false between calls
  std::vector<Cell> parts_;            // by column
  GuessSet refuted_;
};

}  // namespace fewest
