// Checks claims, one at a time, on one thread.
#pragma once

#include <atomic>
#include <optional>
#include <string>

#include "guesses.hpp"
#include "information.hpp"
#include "look_ahead.hpp"

namespace checker {

// Why a statement should hold. Without `image`, every legal guess is tried.
struct Grounds {
  std::vector<Index> symmetries, cites;
  std::optional<Product> image;
  double bit_price = 0;
  bool looks_ahead = false;
};

// Either a cause, or a guess for which too little is shown.
struct Fault {
  Index claim = kNone;
  std::string cause;
  Index guess = kNone;
  Value shown = 0;
};

template <class Cell>
class alignas(64) ClaimChecker {
 public:
  ClaimChecker(const Game& game, const Table<Cell>& table, const Statements& statements,
               Symmetries& symmetries)
      : game_(game), table_(table), statements_(statements), symmetries_(symmetries),
        counting_(game), information_(game, table), open_(game, table), ahead_(game, table),
        size_(table.replies), end_(table.replies), replies_(table.replies + 1) {}

  // Gives up, without a verdict, once `stop` is set.
  std::optional<Fault> check(Index number, const Grounds& grounds, const std::atomic<bool>& stop) {
    number_ = number;
    claim_ = &statements_[number];
    if (grounds.image) {
      if (statements_.recall(move(*grounds.image), claim_->left, number) >= claim_->lower)
        return {};
      return Fault{number, "no earlier claim says as much of its image"};
    }
    if (claim_->left == 0) return {};  // its bound was checked as it was read
    std::vector<PermutationPtr> symmetries;
    for (const Index symmetry : grounds.symmetries) {
      if (!std::ranges::equal(move({{symmetry}, {}}), claim_->secrets()))
        return Fault{number, "one of its symmetries does not keep its candidates"};
      symmetries.push_back(symmetries_.get(symmetry));
    }
    open_.begin(*claim_, symmetries, /*may_copy=*/grounds.cites.empty());
    information_.begin(claim_->secrets(), grounds.bit_price);
    looks_ahead_ = grounds.looks_ahead;
    return check_guesses(grounds.cites, stop);
  }

 private:
  // Too many branches or too much room only weaken the counting, so the true numbers are found when
  // they are needed.
  std::optional<Fault> check_guesses(Indices cites, const std::atomic<bool>& stop) {
    weight_ = game_.weigh(claim_->secrets());
    left_ = one_fewer(claim_->left);
    bool is_sharp = looks_ahead_;
    if (is_sharp) count_sharply();
    else counting_.begin(cites.empty() ? open_.bound_branches() : table_.replies, left_);
    if (counting_.only_size_matters) close_many(cites);
    else if (game_.must_guess && game_.weighs()) open_.close_by_weights(counting_, claim_->lower);
    for (auto j = open_.find_open(0); j < open_.width() && !stop; j = open_.find_open(j + 1)) {
      if (information_.refutes(open_.guess_at(j), claim_->lower)) continue;
      Value shown = bound_guess(j, cites);
      if (shown < claim_->lower && !std::exchange(is_sharp, true)) {
        count_sharply();
        if (counting_.only_size_matters) close_many(cites);
        shown = bound_guess(j, cites);
      }
      if (shown < claim_->lower) return Fault{number_, "", open_.guess_at(j), shown};
    }
    return {};
  }

  void count_sharply() {
    const Index branches = open_.find_branches();
    std::vector<Index> rooms;
    if (counting_.only_size_matters && game_.must_guess) rooms = open_.find_rooms(branches);
    counting_.begin(branches, left_, rooms);
    if (looks_ahead_) ahead_.begin(claim_->secrets(), open_.is_legal(), counting_, left_, rooms);
  }

  // Where only sizes matter, all guesses have one charge.
  void close_many(Indices cites) {
    if (open_.width() == 0) return;
    const Value charge = game_.charge(0, weight_);
    const Value needed = claim_->lower < kInfinite ? claim_->lower - charge : kInfinite;
    if (game_.must_guess && cites.empty())
      open_.close_by_part_counts(counting_, counting_.branches(), needed);
    std::vector<const Statement*> enough;
    for (const Index number : cites) {
      const Statement& cited = statements_[number];
      if (cited.candidates > 1 && cited.left >= left_ && cited.lower >= needed)
        enough.push_back(&cited);
    }
    open_.close_keeping_together(enough);
    open_.close_by_sizes(counting_, needed);
  }

  // The guess's charge with the known bounds of its parts, or as much of that as meets the claim.
  Value bound_guess(std::size_t column, Indices cites) {
    const Index guess = open_.guess_at(column);
    size_parts(column, guess);
    if (parts_.size() == 1 && parts_[0].size() == claim_->candidates)
      return kInfinite;  // no progress
    if (looks_ahead_) std::ranges::sort(parts_, {}, [](Indices part) { return part.size(); });
    const Value charge = game_.charge(guess, weight_);
    Value rest = 0;
    known_.assign(parts_.size(), 0);
    const auto is_met_with = [&](auto bound) {
      for (std::size_t i = parts_.size(); i-- > 0 && add(charge, rest) < claim_->lower;) {
        const Value more = std::max(bound(parts_[i], known_[i]), known_[i]);
        rest = game_.combine(game_.objective == Objective::worst ? rest : rest - known_[i], more);
        known_[i] = more;
      }
      return add(charge, rest) >= claim_->lower;
    };
    // Each kind of known bound in turn, for all the parts, the cheapest kind first.
    const auto by_size = [&](Indices part, Value) { return counting_.floor_by_size(part.size()); };
    if (counting_.only_size_matters && is_met_with(by_size)) return claim_->lower;
    fill_parts(column);
    if (!counting_.only_size_matters)
      is_met_with([&](Indices part, Value) { return counting_.floor(part); });
    if (looks_ahead_)
      is_met_with([&](Indices part, Value) { return ahead_.bound_by_members(part); });
    else if (game_.must_guess && game_.objective == Objective::average && counting_.has_unit_costs)
      is_met_with([&](Indices part, Value floor) { return bound_by_members(part, floor); });
    is_met_with([&](Indices part, Value) { return recall(part, guess, cites); });
    if (!looks_ahead_ || add(charge, rest) >= claim_->lower) return add(charge, rest);
    const bool is_large = !parts_.empty() && ahead_.is_large(parts_.back());
    for (const bool by_sizes : {is_large, !is_large}) {
      for (std::size_t tier = 0; ahead_.reach_tier(tier, by_sizes, parts_, known_); ++tier)
        if (is_met_with([&](Indices part, Value known) {
              return ahead_.bound_by_tiers(part, known, tier, by_sizes);
            }))
          return claim_->lower;
    }
    is_met_with([&](Indices part, Value) { return ahead_.bound_exactly(part); });
    return add(charge, rest);
  }

  // Gives each part but a win its place in `sorted_`.
  void size_parts(std::size_t column, Index guess) {
    const Index won = open_.find_won(guess);
    const Index winning_reply = won == kNone ? kNone : table_.row(won)[guess];
    std::size_t count = 0;
    for (const Cell* row : open_.rows()) {
      const Index reply = replies_[count] = row[column];
      count += size_[reply]++ == 0;
    }
    sorted_.resize(claim_->candidates);
    parts_.clear();
    Index start = 0;
    for (const Index reply : std::span(replies_.data(), count)) {
      const Index size = std::exchange(size_[reply], 0);
      if (reply != winning_reply) parts_.emplace_back(&sorted_[start], size);
      end_[reply] = std::exchange(start, start + size);
    }
  }

  void fill_parts(std::size_t column) {
    const Index* secret = claim_->key.data();
    for (const Cell* row : open_.rows()) sorted_[end_[row[column]]++] = *secret++;
  }

  // Only a guess of a member can make the total less than twice the weight.
  Value bound_by_members(Indices part, Value floor) {
    if (part.size() <= 2) return 0;
    const Value twice = 2 * (counting_.only_size_matters ? std::ssize(part) : game_.weigh(part));
    if (floor >= twice) return 0;
    if (counting_.only_size_matters) return open_.has_separating_member(part) ? 0 : twice;
    return twice - open_.find_most_saved(part);
  }

  Value recall(Indices part, Index guess, Indices cites) {
    key_.assign(part.begin(), part.end());
    if (game_.rule == Rule::hard) append_required(game_, guess, part[0], key_);
    Value best = statements_.recall(key_, left_, number_);
    for (const Index number : cites) {
      const Statement& cited = statements_[number];
      if (cited.left >= left_ && cited.lower > best && std::ranges::includes(part, cited.secrets()))
        best = cited.lower;
    }
    return best;
  }

  // The image of the claim's candidates.
  Indices move(const Product& product) {
    key_.clear();
    for (const Index secret : claim_->secrets()) key_.push_back(game_.guesses() + secret);
    symmetries_.move(product, key_);
    for (Index& point : key_) point -= game_.guesses();
    std::ranges::sort(key_);
    return key_;
  }

  const Game& game_;
  const Table<Cell>& table_;
  const Statements& statements_;
  Symmetries& symmetries_;
  Counting counting_;
  Information<Cell> information_;
  OpenGuesses<Cell> open_;
  LookAhead<Cell> ahead_;
  std::vector<Index> size_, end_, replies_;  // the first two by reply; sizes are 0 between splits

  // Of the claim at hand.
  Index number_ = 0;
  const Statement* claim_ = nullptr;
  Value weight_ = 0;
  bool looks_ahead_ = false;
  Index left_ = 0;  // after a guess
  std::vector<Index> sorted_, key_;
  std::vector<Indices> parts_;
  std::vector<Value> known_;  // by part
};

}  // namespace checker
