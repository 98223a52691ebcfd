// The rule of looking ahead: a part costs at least what counting gives for its best guess.
//
// `bound_exactly` is that rule. The other bounds are no higher, and far quicker: they try only the
// part's members, and the guesses that do best on all the claim's candidates. A guess's yield is
// the number of its parts, and perhaps also their sizes, each cut down to the room for two guesses.
// It cannot be more for a part than for the whole.
#pragma once

#include "counting.hpp"
#include "scans.hpp"

namespace checker {

template <class Cell>
class LookAhead {
 public:
  LookAhead(const Game& game, const Table<Cell>& table)
      : game_(game), table_(table), sizes_(table.replies), places_(game.secrets()) {}

  // `counting` is for the parts of the claim's guesses, after which `left` guesses are left.
  void begin(Indices secrets, std::span<const Byte> is_legal, const Counting& counting, Index left,
             Indices rooms) {
    secrets_ = secrets, is_legal_ = is_legal, left_ = left;
    rooms_.assign(rooms.begin(), rooms.end());
    counting_.begin(counting.branches(), one_fewer(std::max<Index>(left, 1)), rooms);
    std::vector<Index> own;
    for (Index place = 0; place < secrets.size(); ++place) {
      places_[secrets[place]] = place;
      own.push_back(game_.own_guesses[secrets[place]]);
    }
    square_.copy(table_, secrets, own);
    states_.resize(secrets.size());
    for (Ranking& ranking : rankings_) ranking.order.clear(), ranking.tiers = 0;
  }

  // Where parts are this large, their sizes say more than their number.
  bool is_large(Indices part) const {
    return rooms_.size() > 1 && 3 * part.size() >= 2 * rooms_[1];
  }

  // Call it first for each part. Under the consistent rule, there are no other guesses.
  Value bound_by_members(Indices part) {
    State& state = states_[places_[part[0]]] = {};
    if (part.size() <= 2 || left_ == 0) return 0;
    const bool has_others = game_.rule != Rule::consistent;
    const bool wants_sizes =
        !is_total() || (has_others ? is_large(part) : std::ssize(part) > 2 * counting_.branches());
    const Rows<Cell> rows = list_rows(square_, part);
    state.by_members = kInfinite;
    for (std::size_t i = 0; i < part.size();) {
      const std::size_t first = places_[part[i]];
      const Costs costs = wants_sizes ? find_costs(rows, first) : bound_totals(rows, first);
      for (; i < part.size() && places_[part[i]] < first + kLanes; ++i)
        state.by_members = std::min(state.by_members, with_win(costs[places_[part[i]] - first]));
    }
    if (!has_others) return state.by_members;
    const Value size = std::ssize(part);
    return is_total() ? std::min(state.by_members, 3 * size - std::min(size, counting_.branches()))
                      : 0;
  }

  // Makes one more tier of guesses ready, if there is one, and some part can still gain by it.
  bool reach_tier(std::size_t number, bool by_sizes, std::span<const Indices> parts,
                  std::span<const Value> known) {
    if (!is_total() || game_.rule == Rule::consistent || left_ == 0) return false;
    bool can_rise = false;
    for (std::size_t i = 0; i < parts.size(); ++i)
      can_rise |= states_[places_[parts[i][0]]].get_limit() > known[i];
    Ranking& ranking = rankings_[by_sizes];
    return can_rise && (number < ranking.tiers || extend(ranking, by_sizes));
  }

  // By the tiers up to this one.
  Value bound_by_tiers(Indices part, Value known, std::size_t number, bool by_sizes) {
    State& state = states_[places_[part[0]]];
    const Ranking& ranking = rankings_[by_sizes];
    const Value size = std::ssize(part);
    const Value untried = std::max(2 * size, (3 + by_sizes) * size - ranking.ceilings[number]);
    for (auto& next = state.tiers[by_sizes]; next <= number; ++next) {
      if (std::min(state.get_limit(), untried) <= known) return 0;
      const Copy& tier = ranking.copies[next];
      const Rows<Cell> rows = list_rows(tier, part);
      for (std::size_t first = 0; first < tier.width; first += kLanes) {
        const Costs costs = by_sizes ? find_costs(rows, first) : bound_totals(rows, first);
        state.by_others = std::min(state.by_others, std::ranges::min(costs));
      }
    }
    return std::min(state.get_limit(), untried);
  }

  Value bound_exactly(Indices part) {
    if (part.size() <= 2 || left_ == 0) return 0;  // counting is exact
    rows_.clear();
    for (const Index secret : part) rows_.push_back(table_.row(secret));
    std::vector<Byte> wins(table_.width);
    for (const Index secret : part) wins[game_.own_guesses[secret]] = true;
    Value least = kInfinite;
    for (std::size_t first = 0; first < table_.width; first += kLanes) {
      const Costs costs = find_costs(rows_, first);
      for (std::size_t j = first; j < std::min(first + kLanes, table_.width); ++j) {
        if (wins[j]) least = std::min(least, with_win(costs[j - first]));
        else if (is_legal_[j] && game_.rule != Rule::consistent)
          least = std::min(least, costs[j - first]);
      }
    }
    return least;
  }

 private:
  // Some of the table's columns, for the claim's candidates. The last is repeated to fill the
  // lanes.
  struct Copy {
    void copy(const Table<Cell>& table, Indices secrets, Indices guesses) {
      width = (guesses.size() + kLanes - 1) / kLanes * kLanes;
      cells.resize(secrets.size() * width + kLanes);
      Cell* __restrict out = cells.data();
      for (const Index secret : secrets) {
        const Cell* __restrict const row = table.row(secret);
        for (const Index guess : guesses) *out++ = row[guess];
        out = std::fill_n(out, width - guesses.size(), row[guesses.back()]);
      }
    }

    std::vector<Cell> cells;
    std::size_t width = 0;
  };

  struct Ranking {
    std::vector<Index> yields;    // by guess
    std::vector<Index> order;     // the legal guesses, those that yield most first
    std::vector<Copy> copies;     // by tier
    std::vector<Value> ceilings;  // by tier: no guess in a later one, or in none, yields more
    std::size_t tiers = 0, copied = 0;
  };

  // Of a part: what the guesses that have been tried cost at least.
  struct State {
    Value get_limit() const { return std::min(by_members, by_others); }

    Value by_members = 0, by_others = kInfinite;
    std::size_t tiers[2] = {};  // that have been scanned
  };

  // What each guess costs if it wins nothing.
  using Costs = std::array<Value, kLanes>;

  bool is_total() const { return game_.objective == Objective::average; }

  // A win was taken for a part of one secret. There is another part too, so that changes no
  // largest.
  Value with_win(Value cost) const { return cost - (is_total() && cost < kInfinite); }

  Rows<Cell> list_rows(const Copy& copy, Indices part) {
    rows_.resize(part.size());
    for (std::size_t i = 0; i < part.size(); ++i)
      rows_[i] = &copy.cells[places_[part[i]] * copy.width];
    return rows_;
  }

  Costs find_costs(Rows<Cell> rows, std::size_t first) {
    Costs costs = counting_.combine_floors(
        rows.size(), [&](auto visit) { sizes_.for_each(rows, first, visit); });
    for (Value& cost : costs) cost = add(cost, game_.charge(0, rows.size()));
    return costs;
  }

  // Only one secret of each part can be found with the second guess.
  Costs bound_totals(Rows<Cell> rows, std::size_t first) {
    if (table_.replies > kCommon) return find_costs(rows, first);
    Byte parts[2 * kLanes];
    bound_parts(rows, first, first + kLanes, table_.replies, parts);
    Costs costs;
    for (std::size_t j = 0; j < kLanes; ++j) costs[j] = 3 * std::ssize(rows) - parts[j];
    return costs;
  }

  bool extend(Ranking& ranking, bool by_sizes) {
    if (ranking.order.empty()) rank(ranking, by_sizes);
    const Indices rest = Indices(ranking.order).subspan(ranking.copied);
    if (2 * rest.size() <= ranking.order.size()) return false;
    std::size_t count = std::min(std::max(kLanes, ranking.copied / 3), rest.size());
    while (count < rest.size() && ranking.yields[rest[count]] == ranking.yields[rest[count - 1]])
      ++count;
    const std::size_t number = ranking.tiers++;
    ranking.copies.resize(std::max(ranking.copies.size(), ranking.tiers));
    ranking.ceilings.resize(ranking.tiers);
    ranking.copies[number].copy(table_, secrets_, rest.first(count));
    ranking.ceilings[number] = count < rest.size() ? ranking.yields[rest[count]] : 0;
    ranking.copied += count;
    return true;
  }

  void rank(Ranking& ranking, bool by_sizes) {
    std::vector<const Cell*> rows;
    for (const Index secret : secrets_) rows.push_back(table_.row(secret));
    std::vector<Index>& yields = ranking.yields;
    std::vector<Byte> parts(table_.width + kLanes);
    bound_parts<Cell>(rows, 0, table_.width, table_.replies, parts.data());
    yields.assign(parts.begin(), parts.end());
    std::ranges::replace(yields, kMany, rows.size());
    for (std::size_t first = 0; by_sizes && first < table_.width; first += kLanes) {
      const auto kept = sizes_.cut_down(rows, first, rooms_[0]);
      for (std::size_t j = 0; j < kLanes; ++j) yields[first + j] += kept[j];
    }
    // The secret that a guess names is not in any part of which that guess is no member.
    for (const Index secret : secrets_) yields[game_.own_guesses[secret]] -= 1 + by_sizes;
    // A counting sort, by how far a yield is short.
    std::vector<Index> starts(2 * rows.size() + 2);
    const auto get_start = [&](Index guess) { return &starts[2 * rows.size() - yields[guess]]; };
    for (Index guess = 0; guess < table_.width; ++guess) get_start(guess)[1] += is_legal_[guess];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    ranking.order.resize(starts.back());
    for (Index guess = 0; guess < table_.width; ++guess)
      if (is_legal_[guess]) ranking.order[(*get_start(guess))++] = guess;
    ranking.copied = 0;
  }

  const Game& game_;
  const Table<Cell>& table_;
  Counting counting_{game_};  // for the parts of a part's guesses
  PartSizes<Cell> sizes_;
  std::vector<const Cell*> rows_;

  // Of the claim at hand.
  Indices secrets_;
  std::span<const Byte> is_legal_;
  Index left_ = 0;
  std::vector<Index> rooms_;
  std::vector<Index> places_;  // by secret, among the candidates
  Copy square_;                // the candidates' replies to one another
  Ranking rankings_[2];        // by parts, and by sizes
  std::vector<State> states_;  // by the place of a part's first secret
};

}  // namespace checker
