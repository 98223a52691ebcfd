// A table game as the checker knows it. Nothing in this folder includes anything outside it.
// docs/internals/proofs.md states the rules, and src/fewest/check/plain.py is their plain form.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <utility>
#include <vector>

namespace checker {

using Index = std::uint32_t;
using Indices = std::span<const Index>;
using Value = std::int64_t;  // in whole units

constexpr Index kNone = ~Index{0};
constexpr Index kNoCap = kNone;  // as the guesses left
constexpr Value kInfinite = Value{1} << 61;

enum class Objective { worst, average, size, losses };
enum class Rule { any, consistent, hard };

inline void require(bool holds, const char* cause) {
  if (!holds) throw std::invalid_argument(cause);
}

inline Value add(Value a, Value b) { return std::min(a + b, kInfinite); }
inline Index one_fewer(Index left) { return left == kNoCap ? left : left - 1; }

struct Game {
  Objective objective;
  Rule rule;
  bool must_guess;
  std::vector<Value> weights, costs;       // all 1 where the objective does without them
  std::vector<Index> targets;              // by secret
  std::vector<Index> own_guesses;          // by secret: the guess that names it, or kNone
  std::vector<std::vector<Index>> traits;  // by guess, rising; under the hard rule

  Index secrets() const { return static_cast<Index>(weights.size()); }
  Index guesses() const { return static_cast<Index>(costs.size()); }

  // No strategy needs more guesses than there are secrets, so then no finite value is near
  // kInfinite. A sum that reaches it is truly infinite.
  void refuse_overflow() const {
    Value most = 0;
    for (const Value weight : weights) most = add(most, std::min(weight, kInfinite));
    for (const Value factor : {costs.empty() ? 1 : std::ranges::max(costs), Value{secrets()} + 1}) {
      if (most >= kInfinite / std::max<Value>(factor, 1)) throw std::overflow_error("too large");
      most *= std::max<Value>(factor, 1);
    }
  }

  bool weighs() const { return objective == Objective::average || objective == Objective::losses; }

  Value weigh(Indices secrets) const {
    Value weight = 0;
    for (const Index secret : secrets) weight += weights[secret];
    return weight;
  }

  Value charge(Index guess, Value weight) const {
    if (objective == Objective::losses) return 0;
    return objective == Objective::average ? costs[guess] * weight : costs[guess];
  }

  Value combine(Value a, Value b) const {
    return objective == Objective::worst ? std::max(a, b) : add(a, b);
  }
};

// The replies: a row for each secret, and a column for each guess.
constexpr std::size_t kLanes = 32;  // a scan may read so many cells past the end of a row

// Each guess's replies are numbered afresh, the commonest first.
template <class Cell>
struct Table {
  Table(Index secrets, Index guesses)
      : height(secrets), width(guesses), cells(height * width + kLanes) {}

  const Cell* row(Index secret) const { return cells.data() + secret * width; }

  // Fills some columns, and returns the most replies that any has. Given replies are below `range`.
  Index fill(const Cell* given, std::size_t range, std::size_t first, std::size_t columns) {
    std::vector<Index> entries(columns * range);  // by column and reply: a count, and then a number
    const auto for_each_cell = [&](auto visit) {
      for (std::size_t start = first; start < height * width; start += width)
        for (std::size_t j = 0; j < columns; ++j)
          visit(entries[j * range + given[start + j]], cells[start + j]);
    };
    for_each_cell([](Index& count, Cell&) { ++count; });
    std::size_t most = 0;
    for (std::size_t j = 0; j < columns; ++j) {
      std::vector<Index*> used;
      for (Index& count : std::span(entries).subspan(j * range, range))
        if (count > 0) used.push_back(&count);
      std::ranges::sort(used, std::greater{}, [](const Index* count) { return *count; });
      for (Index number = 0; number < used.size(); ++number) *used[number] = number;
      most = std::max(most, used.size());
    }
    for_each_cell([](Index number, Cell& cell) { cell = number; });
    return most;
  }

  std::size_t height, width;
  std::vector<Cell> cells;
  Index replies = 0;  // the most that a guess has
};

// What the claims say, in the file's order. Each is checked against earlier statements alone, so
// claims may be checked in any order.
struct Statement {
  std::vector<Index> key;  // the candidates, and then each required trait plus the game's secrets
  Index candidates;        // how many
  Index left;
  Value lower;
  Index previous = kNone;  // in its bucket

  Indices secrets() const { return {key.data(), candidates}; }
};

// Appends the traits that a guess shares with a secret, as a statement's key has them.
inline void append_required(const Game& game, Index guess, Index secret, std::vector<Index>& key) {
  for (const Index trait : game.traits[guess])
    if (std::ranges::binary_search(game.traits[game.own_guesses[secret]], trait))
      key.push_back(game.secrets() + trait);
}

class Statements {
 public:
  Index size() const { return static_cast<Index>(all_.size()); }
  const Statement& operator[](Index number) const { return all_[number]; }

  void push(Statement statement) {
    all_.push_back(std::move(statement));
    if (all_.size() * 2 <= latest_.size()) return link(size() - 1);
    latest_.assign(latest_.size() * 4, kNone);
    for (Index number = 0; number < size(); ++number) link(number);
  }

  void pop() {
    latest_[find_bucket(all_.back().key)] = all_.back().previous;
    all_.pop_back();
  }

  // The best statement before this number about the position, with at least so many guesses left.
  Value recall(Indices key, Index left, Index before) const {
    Value best = 0;
    visit(key, [&](Index number, const Statement& each) {
      if (number < before && each.left >= left) best = std::max(best, each.lower);
    });
    return best;
  }

  // The hash only finds statements: their keys are compared in full.
  void visit(Indices key, auto call) const {
    for (Index number = latest_[find_bucket(key)]; number != kNone; number = all_[number].previous)
      if (std::ranges::equal(all_[number].key, key)) call(number, all_[number]);
  }

 private:
  std::size_t find_bucket(Indices key) const {
    std::uint64_t hash = 0;
    for (const Index item : key) hash = (hash + item + 1) * 0x9e3779b97f4a7c15;
    return (hash >> 32) & (latest_.size() - 1);
  }

  void link(Index number) {
    all_[number].previous = std::exchange(latest_[find_bucket(all_[number].key)], number);
  }

  std::vector<Statement> all_;
  std::vector<Index> latest_ = std::vector<Index>(64, kNone);  // by bucket
};

}  // namespace checker
