// The guesses that one claim has still to refute. Most are closed many at a time, by a bound that
// is no higher than the one that the rules give them.
#pragma once

#include "counting.hpp"
#include "game.hpp"
#include "scans.hpp"
#include "symmetries.hpp"

namespace checker {

// A column is a guess, or where few are open, a place in a copy of their cells.
template <class Cell>
class OpenGuesses {
 public:
  OpenGuesses(const Game& game, const Table<Cell>& table)
      : game_(game), table_(table), named_(game.guesses(), kNone), met_(table.replies),
        ranks_(table.replies), sizes_(table.replies) {
    for (Index secret = 0; game.must_guess && secret < game.secrets(); ++secret)
      named_[game.own_guesses[secret]] = secret;
    for (Index guess = 0; guess < game.traits.size(); ++guess)
      for (const Index trait : game.traits[guess]) having_[game.secrets() + trait].push_back(guess);
  }

  // Opens the legal guesses, or the lowest of each orbit. The symmetries must keep the candidates.
  void begin(const Statement& claim, const std::vector<PermutationPtr>& symmetries, bool may_copy) {
    claim_ = &claim;
    open_.assign(game_.guesses(), game_.rule != Rule::consistent);
    if (game_.rule == Rule::consistent)
      for (const Index secret : claim.secrets()) open_[game_.own_guesses[secret]] = true;
    for (const Index trait : Indices(claim.key).subspan(claim.candidates)) {
      for (const Index guess : having_[trait]) open_[guess] *= 2;
      for (Byte& open : open_) open /= 2;
    }
    is_legal_ = open_;
    if (!symmetries.empty()) keep_orbit_leaders(symmetries);
    lay_out_rows(may_copy);
    legal_ = open_;
    parts_.assign(width() + kLanes, kMany);
  }

  Rows<Cell> rows() const { return rows_; }
  std::span<const Byte> is_legal() const { return is_legal_; }  // by guess
  std::size_t width() const { return open_.size(); }
  Index guess_at(std::size_t column) const { return is_copy_ ? guesses_[column] : column; }

  // The first open column from this one on, or the width.
  std::size_t find_open(std::size_t from) const {
    if (from >= width() || open_[from]) return from;
    const void* found = std::memchr(&open_[from], 1, width() - from);
    return found ? static_cast<const Byte*>(found) - open_.data() : width();
  }

  // The candidate that a guess wins, or kNone.
  Index find_won(Index guess) const {
    const Index secret = named_[guess];
    return std::ranges::binary_search(claim_->secrets(), secret) ? secret : kNone;
  }

  // Scans the guesses. None makes more parts than the result, a win aside.
  Index bound_branches() {
    bound_parts(rows(), 0, width(), table_.replies, parts_.data());
    for_each_winner([&](std::size_t j) { parts_[j] -= parts_[j] < kMany; });
    Byte most = 0;
    const Byte *const parts = parts_.data(), *const legal = legal_.data();
    for (std::size_t j = 0, end = width(); j < end; ++j)
      most = std::max<Byte>(most, parts[j] & -legal[j]);
    return most < kMany ? most : table_.replies;
  }

  // The most parts that a guess makes, a win aside.
  Index find_branches() {
    bound_branches();
    Index most = 0;
    for (std::size_t j = 0; j < width(); ++j) {
      if (!legal_[j] || (parts_[j] <= most && parts_[j] < kMany)) continue;
      const Index parts = rows_.size() - count_repeats(j, rows_, rows_.size());
      most = std::max(most, parts - (find_won(guess_at(j)) != kNone));
    }
    return most;
  }

  // The most candidates that 2, 3... guesses can find, while that is not all of them. It follows
  // `find_branches`.
  std::vector<Index> find_rooms(Index branches) {
    constexpr std::size_t kMostGuesses = 5;
    std::vector<Index> rooms{branches};
    for_each_winner([&](std::size_t j) {
      if (legal_[j] && parts_[j] >= std::min<Index>(branches, kMany))
        rooms[0] = std::max<Index>(rooms[0], rows_.size() - count_repeats(j, rows_, rows_.size()));
    });
    while (rooms.back() < rows_.size() && rooms.size() + 1 < kMostGuesses) {
      Index most = 0;
      for (std::size_t first = 0; first < width() && most < rows_.size(); first += kLanes) {
        const auto kept = sizes_.cut_down(rows(), first, rooms.back());
        for (std::size_t j = first; j < std::min(first + kLanes, width()); ++j)
          most = std::max(most, legal_[j] * kept[j - first]);
      }
      rooms.push_back(most);
    }
    return rooms;
  }

  // For a game where only sizes matter, and the secret must be guessed. Counting's bound never
  // rises more slowly as a part grows, so p parts come to no less than p even parts do.
  void close_by_part_counts(Counting& counting, Index branches, Value needed) {
    const auto count_fewest_open = [&](std::size_t secrets) -> Index {
      if (secrets == 0) return 0;
      for (Index parts = 1; parts <= branches && parts <= secrets; ++parts) {
        const Value large = counting.floor_by_size((secrets + parts - 1) / parts);
        const Value small = counting.floor_by_size(secrets / parts);
        const bool is_sum = game_.objective != Objective::worst && large < kInfinite;
        const Value rest = is_sum ? small * parts + (large - small) * (secrets % parts) : large;
        if (rest < needed) return std::min<Index>(parts, kMany);
      }
      return kMany;
    };
    const Byte fewest = count_fewest_open(rows_.size());
    const Byte with_win = count_fewest_open(rows_.size() - 1);
    for_each_winner([&](std::size_t j) { parts_[j] = parts_[j] >= with_win ? kMany : 0; });
    const Byte* const parts = parts_.data();
    Byte* const open = open_.data();
    for (std::size_t j = 0, end = width(); j < end; ++j) open[j] &= parts[j] >= fewest;
  }

  // For a game where only sizes matter.
  void close_by_sizes(Counting& counting, Value needed) {
    if (table_.replies > kCommon) return;
    for (std::size_t first = find_open(0); first < width(); first = find_open(first + kLanes)) {
      const std::span<Byte> open(&open_[first], std::min(kLanes, width() - first));
      if (std::ranges::count(open, 1) < 6) continue;
      const auto rests = counting.combine_floors(
          rows_.size(), [&](auto visit) { sizes_.for_each(rows(), first, visit); });
      for (std::size_t j = 0; j < open.size(); ++j) {
        if (!open[j]) continue;
        const Value rest = rests[j];
        const bool is_near = rest - counting.floor_by_size(1) < needed;  // a win costs nothing
        open[j] = rest < needed || (is_near && find_won(guess_at(first + j)) != kNone);
      }
    }
  }

  // For a game where the secret must be guessed, and weights matter. By counting, the k-th heaviest
  // secret of a part pays what a k-th secret adds to a part with equal weights.
  void close_by_weights(Counting& counting, Value lower) {
    const Indices secrets = claim_->secrets();
    if (secrets.size() < 2) return;
    sort_by_weight(secrets);
    heavy_rows_.clear();
    for (const Index place : order_) heavy_rows_.push_back(rows_[place]);
    steps_.assign(1, 0);
    while (steps_.size() <= secrets.size() && counting.floor_by_size(steps_.size()) < kInfinite)
      steps_.push_back(counting.floor_by_size(steps_.size()) -
                       counting.floor_by_size(steps_.size() - 1));
    if (steps_.size() < 2) return;
    const Value weight = game_.weigh(secrets);
    // Where a second secret in a part is too many, any repeat will do.
    const bool may_repeat = steps_.size() > 2;
    int shift = 0;
    while ((weight >> shift) > UINT16_MAX) ++shift;
    rounded_.clear();
    for (const Value each : weights_) rounded_.push_back(may_repeat ? each >> shift : 1);
    won_.assign(width(), 0);
    for_each_winner([&](std::size_t j) { won_[j] = game_.weights[find_won(guess_at(j))]; });
    for (std::size_t first = find_open(0); first < width(); first = find_open(first + kLanes)) {
      std::uint16_t repeated[kLanes] = {};
      weigh_repeats(Rows<Cell>(heavy_rows_), first, rounded_.data(), repeated);
      for (std::size_t j = first; j < std::min(first + kLanes, width()); ++j) {
        if (!open_[j]) continue;
        const Value own = game_.charge(guess_at(j), weight) - steps_[1] * won_[j];
        const Value later = Value{repeated[j - first]} << shift;
        if (may_repeat ? own + steps_[1] * weight + (steps_[2] - steps_[1]) * later >= lower
                       : later > 0)
          open_[j] = false;
        else open_[j] = sum_by_rank(j, own) < lower;
      }
    }
  }

  // The most by which a guess of one of these secrets can make their total less than twice their
  // weight.
  Value find_most_saved(Indices secrets) {
    sort_by_weight(secrets);
    Value most = 0;
    for (std::size_t member = 0; member < secrets.size() && weights_[member] > most; ++member) {
      const Index guess = game_.own_guesses[secrets[order_[member]]];
      const std::uint64_t now = ++calls_;
      Value saved = weights_[member];
      for (std::size_t i = 0; i < secrets.size() && saved > most; ++i)
        if (std::exchange(met_[table_.row(secrets[order_[i]])[guess]], now) == now)
          saved -= weights_[i];
      most = std::max(most, saved);
    }
    return most;
  }

  // Closes the guesses that leave some set of two or more secrets in one part. The same sets come
  // up for claim after claim. The rows must be no copies.
  void close_keeping_together(const std::vector<const Statement*>& sets) {
    if (sets.empty()) return;
    if (constant_.size() * width() > kMaxBitsRemembered) constant_.clear();
    std::vector<std::uint64_t> closed((width() + 63) / 64);
    for (const Statement* set : sets) {
      std::vector<std::uint64_t>& bits = constant_[set->key];
      if (bits.empty()) bits = find_constant(list_rows(set->secrets()), width());
      std::ranges::transform(closed, bits, closed.begin(), std::bit_or{});
    }
    for (std::size_t j = 0; j < width(); ++j) open_[j] &= ~closed[j / 64] >> j % 64;
  }

  // Whether guessing one of these secrets gives each of them a reply of its own.
  bool has_separating_member(Indices secrets) {
    const Rows<Cell> rows = list_rows(secrets);
    return std::ranges::any_of(secrets, [&](Index secret) {
      return count_repeats(game_.own_guesses[secret], rows, 1) == 0;
    });
  }

 private:
  static constexpr std::size_t kMaxBitsRemembered = 1 << 28;

  // Leaves their places in `order_`, the heaviest first, and their weights in `weights_`.
  void sort_by_weight(Indices secrets) {
    order_.resize(secrets.size());
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::sort(order_, std::greater{},
                      [&](Index place) { return game_.weights[secrets[place]]; });
    weights_.clear();
    for (const Index place : order_) weights_.push_back(game_.weights[secrets[place]]);
  }

  Value sum_by_rank(std::size_t column, Value total) {
    for (std::size_t i = 0; i < heavy_rows_.size(); ++i) {
      const Index rank = ++ranks_[heavy_rows_[i][column]];
      total = rank < steps_.size() ? add(total, steps_[rank] * weights_[i]) : 2 * kInfinite;
    }
    for (const Cell* row : heavy_rows_) ranks_[row[column]] = 0;
    return total;
  }

  void keep_orbit_leaders(const std::vector<PermutationPtr>& symmetries) {
    for (std::size_t leader = find_open(0); leader < width(); leader = find_open(leader + 1)) {
      for (guesses_.assign(1, leader); !guesses_.empty();) {
        const Index guess = guesses_.back();
        guesses_.pop_back();
        for (const PermutationPtr& symmetry : symmetries) {
          const Index image = symmetry->forward[guess];
          if (image > leader && std::exchange(open_[image], false)) guesses_.push_back(image);
        }
      }
    }
  }

  void lay_out_rows(bool may_copy) {
    const Rows<Cell> rows = list_rows(claim_->secrets());
    rows_.assign(rows.begin(), rows.end());
    Index count = 0;
    for (const Byte open : open_) count += open;
    is_copy_ = may_copy && count <= width() / 8;
    if (!is_copy_) return;
    guesses_.clear();
    for (std::size_t j = find_open(0); j < width(); j = find_open(j + 1)) guesses_.push_back(j);
    copy_.resize(rows_.size() * count + kLanes);
    Cell* out = copy_.data();
    for (const Cell*& row : rows_) {
      const Cell* const from = std::exchange(row, out);
      for (const Index guess : guesses_) *out++ = from[guess];
    }
    open_.assign(count, true);
  }

  // How many rows repeat an earlier one's cell in a column, counted up to a limit.
  Index count_repeats(std::size_t column, Rows<Cell> rows, Index limit) {
    const std::uint64_t now = ++calls_;
    Index repeats = 0;
    for (std::size_t i = 0; i < rows.size() && repeats < limit; ++i)
      repeats += std::exchange(met_[rows[i][column]], now) == now;
    return repeats;
  }

  // In the whole table. They last until the next call.
  Rows<Cell> list_rows(Indices secrets) {
    listed_.resize(secrets.size());
    for (std::size_t i = 0; i < secrets.size(); ++i) listed_[i] = table_.row(secrets[i]);
    return listed_;
  }

  void for_each_winner(auto call) {
    for (std::size_t j = 0; is_copy_ && j < width(); ++j)
      if (find_won(guesses_[j]) != kNone) call(j);
    for (const Index secret : claim_->secrets())
      if (!is_copy_ && game_.must_guess) call(game_.own_guesses[secret]);
  }

  const Game& game_;
  const Table<Cell>& table_;
  std::vector<Index> named_;                    // by guess: the secret that it wins, or kNone
  std::map<Index, std::vector<Index>> having_;  // by trait: its guesses
  std::vector<std::uint64_t> met_;              // by reply: the last call that met it
  std::vector<Index> ranks_;                    // by reply; all zero between calls
  std::uint64_t calls_ = 0;
  PartSizes<Cell> sizes_;
  std::map<std::vector<Index>, std::vector<std::uint64_t>> constant_;  // by set of secrets

  const Statement* claim_ = nullptr;
  bool is_copy_ = false;
  std::vector<Index> guesses_;  // by column of the copy
  std::vector<Cell> copy_;
  std::vector<const Cell*> rows_, listed_, heavy_rows_;
  std::vector<Index> order_;
  std::vector<Value> weights_, steps_, won_;  // by place in that order, by rank, and by column
  std::vector<std::uint16_t> rounded_;
  std::vector<Byte> is_legal_;
  std::vector<Byte> legal_, open_, parts_;  // by column
};

}  // namespace checker
