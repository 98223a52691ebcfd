// The `sieve` rule: refutes guesses of a classic game by scans of their parts, without making
// positions of those. Most guesses that pass the counting bound fail in this way.
//
// Say a guess's parts hold x secrets beyond the knees of the counting bound (see
// search/size_scorer.hpp). For a set of k, it then has a total of at least 2k + x, or 1 less if it
// is a member of the set. The members' replies to one another are a small table, so their least x
// is soon found. Any other guess has x >= k - p, if it makes p parts at most, and prune/tiers.hpp
// bounds its x more closely. Under the consistent rule there is no other guess, and so the members
// decide the worst case too: the set fails if each of them leaves a part that is too large.
#pragma once

#include "prune/rules.hpp"
#include "prune/tiers.hpp"

namespace fewest {

template <class Cell>
class Sieve {
 public:
  using Position = fewest::Position<Cell>;

  Sieve(const Game& game, const Scanners& scanners, CountingBound& counting, Counters& counters)
      : game_(game), scanners_(scanners), counting_(counting), counters_(counters),
        has_only_members_(game.rule == Rule::consistent),
        enabled_(game.pruning.sieve && counting.classic() && sizeof(Cell) == 1 &&
                 (game.minimises(Objective::average) || (!game.additive() && has_only_members_))) {}

  // Keeps what `sift` will want to know of a position whose moves have just been listed. `parts`
  // bounds each column's, a win aside.
  void find_yields(const Position& at, const Moves& moves, const Cell* parts, Yields& yields) {
    if (!enabled_ || !game_.pruning.tiers || !game_.pruning.scan || has_only_members_) return;
    if (at.size() > kMaxSquare || moves.size() < kMovesWorthATier || at.branching < 2) return;
    at.rooms.list_knees(at.size(), at.branching, knees_);
    const bool has_large_parts =
        at.sizes && knees_.size() > 2 &&
        find_largest_part(at, moves[moves.size() / 2].column) >= kLargePart * knees_[2];
    yields.knees = has_large_parts ? 2 : 1;
    if (!has_large_parts) return yields.by_column.assign(parts, parts + at.view->width());
    yields.by_column.resize(at.sizes.blocks * kBlock);
    at.view->scanner.sum_excess(at.sizes.sizes, at.sizes.blocks, game_.replies, {knees_.data(), 2},
                                yields.by_column.data());
    yields.by_column.resize(at.view->width());
    const auto twice = static_cast<std::uint16_t>(2 * at.size());
    for (std::uint16_t& each : yields.by_column) each = twice - each;
  }

  // Drops moves that cost the budget or more, and returns whether there were any. Each must still
  // have the counting bound that it was listed with.
  bool sift(const Position& at, Value budget, Moves& moves, const Yields& yields) {
    if constexpr (sizeof(Cell) == 1) {
      if (!enabled_ || at.size() > kMaxSquare || moves.empty() || !find_knees(at, budget))
        return false;
      square_ = at.slice(game_.replies);
      if (at.view->width() != at.size())
        square_ = storage_.copy(at.view->scanner, square_, at.rows);
      tiers_.begin(at, yields, game_.replies);
      yield_knees_ = yields.by_column.empty() ? 1 : yields.knees;
      std::ranges::fill(cells_, kPadding);
      moves_left_ = moves.size();
      const std::size_t dropped = std::erase_if(moves, [&](const Move& move) {
        --moves_left_;
        return move.pending(budget) && fails(at, move.column, budget - move.lower);
      });
      counters_.add(Event::sieve_drop, dropped);
      return dropped > 0;
    }
    return false;
  }

 private:
  static constexpr Cell kPadding = 255;  // no reply has this number
  static constexpr std::size_t kMovesWorthATier = 8;
  static constexpr unsigned kMinSize = 3;
  static constexpr double kLargePart = 0.7;  // of the room for three guesses

  struct Part {
    Index size, reply;
    Index* members = nullptr;
    Value lower = 0;
    Value by_members = 0;         // what a strategy that starts with a member costs at least
    Value least_excess = kNever;  // of the guesses in the tiers so far
    unsigned tiers_scanned = 0;
  };

  std::size_t find_largest_part(const Position& at, Index column) const {
    const std::uint16_t* sizes = at.sizes.find(column, game_.replies);
    std::uint16_t largest = 0;
    for (unsigned reply = 0; reply < game_.replies; ++reply)
      largest = std::max(largest, sizes[reply * kBlock]);
    return largest;
  }

  // Returns false if no part is likely to fail.
  bool find_knees(const Position& at, Value budget) {
    if (at.branching < 2) return false;
    at.rooms.list_knees(at.size(), at.branching, knees_);
    if (game_.additive()) return true;
    // This guess and a member's come first. The one knee is what the guesses after those can find.
    if (budget < 4 || std::cmp_greater(budget - 3, knees_.size())) return false;
    knees_.assign(1, Index{knees_[budget - 4]});
    min_size_ = knees_[0] == 1 ? kMinSize : at.rooms.find(budget - 2, knees_[0], at.branching) / 2;
    return min_size_ < at.size();
  }

  bool fails(const Position& at, Index column, Value gap) {
    if (gap > std::ssize(at.rows) && game_.additive()) return false;
    const std::span<Part> parts = find_parts(at, column);
    if (game_.additive()) return raise_total(at, parts, gap);
    return std::ranges::any_of(
        parts, [&](Part& part) { return part.size >= min_size_ && scan_members(at, part, 1) > 0; });
  }

  // Those that are worth a scan, the largest first.
  std::span<Part> find_parts(const Position& at, Index column) {
    const Cell* __restrict cells = at.view->cells + column;
    const std::size_t stride = at.view->stride;
    Cell* __restrict out = cells_;
#pragma GCC unroll 4
    for (const Index row : at.rows) *out++ = cells[row * stride];
    unsigned sizes[kPadding], keys[kPadding];
    scanners_.for_members.size_each_part(cells_, at.size(), game_.replies, sizes);
    std::size_t count = 0;
    for (unsigned reply = 0; reply < game_.replies; ++reply) {
      keys[count] = sizes[reply] << 8 | reply;
      count += sizes[reply] >= kMinSize && sizes[reply] <= kMaxMembers;
    }
    // Sorted by counting the larger ones, which takes no branch.
    for (std::size_t i = 0; i < count; ++i) {
      unsigned place = 0;
      for (std::size_t j = 0; j < count; ++j)
        place += static_cast<int>(keys[j]) > static_cast<int>(keys[i]);
      parts_[place] = {keys[i] >> 8, keys[i] & 0xff};
    }
    next_members_ = members_;
    return {parts_, count};
  }

  // The least excess, by the first few knees.
  Value scan_members(const Position& at, Part& part, std::size_t knees) {
    part.members = std::exchange(next_members_, next_members_ + part.size);
    scanners_.for_members.list_members(cells_, at.size(), part.reply, part.members);
    return scanners_.for_members.find_least_excess(select(square_, part), cells_,
                                                   {knees_.data(), knees});
  }

  static Slice<Cell> select(Slice<Cell> table, const Part& part) {
    table.rows = part.members, table.size = part.size;
    return table;
  }

  // What a part costs at least, if every guess but a member leaves so much excess.
  Value bound(const Part& part, Value excess) const {
    if (has_only_members_) return part.by_members;
    return std::min(part.by_members, 2 * Value{part.size} + excess);
  }

  // By counting alone, a guess that cannot win yields no more of a part than this.
  Value limit_yield(const Position& at, Value size) const {
    return std::min<Value>(size, at.branching) +
           (yield_knees_ == 2 ? std::min<Value>(size, knees_[2]) : 0);
  }

  // What the scans may well add to a part's bound.
  Value hope_for(const Position& at, const Part& part) const {
    if (has_only_members_) return 1 + part.size / 2;
    const Value usual_yield = at.branching / 2 + (yield_knees_ == 2 ? knees_[2] * 3 / 4 : 0);
    return 1 + std::max<Value>(limit_yield(at, part.size) + 1 - usual_yield, 0);
  }

  bool raise_total(const Position& at, std::span<Part> parts, Value gap) {
    const auto raise = [&](Part& part, Value lower) {
      if (lower > part.lower) gap -= lower - std::exchange(part.lower, lower);
      return gap <= 0;
    };
    const auto excess_from = [&](const Part& part, Value yield) {
      return static_cast<Value>(yield_knees_ * part.size) - yield;
    };
    Value hope = 0;
    for (const Part& part : parts) hope += hope_for(at, part);
    if (hope < gap) return false;
    for (Part& part : parts) {
      if (hope_for(at, part) == 0) continue;
      const bool wants_sizes =
          (has_only_members_ || yield_knees_ == 2) && part.size > 2 * at.branching;
      part.lower = counting_.lower_by_size(part.size, at.branching, kUnlimited, at.rooms);
      part.by_members = 2 * Value{part.size} - 1 + scan_members(at, part, wants_sizes ? 2 : 1);
      if (raise(part, bound(part, excess_from(part, limit_yield(at, part.size))))) return true;
    }
    const auto can_rise = [&](const Part& part) {
      return part.members && bound(part, part.least_excess) > part.lower;
    };
    for (unsigned number = 0; std::ranges::any_of(parts, can_rise); ++number) {
      if (number == tiers_.size() && (moves_left_ < kMovesWorthATier || !tiers_.extend())) break;
      for (Part& part : parts) {
        const Value untried = excess_from(part, tiers_[number].ceiling);
        if (bound(part, untried) <= part.lower) continue;
        while (part.tiers_scanned <= number && can_rise(part)) scan_tier(part);
        if (!can_rise(part) || !raise(part, bound(part, std::min(part.least_excess, untried))))
          continue;
        counters_.add(yield_knees_ == 1 ? Event::tiers_drop : Event::tiers_sizes_drop);
        return true;
      }
    }
    return false;
  }

  void scan_tier(Part& part) {
    const Slice<Cell> slice = select(tiers_[part.tiers_scanned++].table, part);
    const Value found =
        scanners_.for_members.find_least_excess(slice, nullptr, {knees_.data(), yield_knees_});
    part.least_excess = std::min(part.least_excess, found);
  }

  const Game& game_;
  const Scanners& scanners_;
  CountingBound& counting_;
  Counters& counters_;
  bool has_only_members_, enabled_;

  // Of the position at hand.
  Cells<Cell> storage_;
  Slice<Cell> square_{};  // the candidates' replies to one another
  Tiers<Cell> tiers_;
  std::vector<std::uint16_t> knees_;
  std::size_t min_size_ = 0;  // of a part that may well fail a worst case
  std::size_t yield_knees_ = 1, moves_left_ = 0;

  // Of the guess at hand.
  Cell cells_[kMaxSquare];
  Part parts_[kMaxSquare / kMinSize];
  Index members_[kMaxSquare + kSpareMembers];
  Index* next_members_ = members_;
};

}  // namespace fewest
