// What the threads of the search share, and what each has to itself.
#pragma once

#include <array>

#include "overlaps/sheet.hpp"
#include "shell/shell.hpp"

namespace fewest::overlaps {

// Whether the game ends with a set of rows, and if not, a few of them that show why.
class Endings {
 public:
  explicit Endings(const Sheet& sheet) : sheet_(sheet) {}

  // A question that keeps the game going, or nothing if it has ended. `among` must hold all that
  // split the rows. It also keeps the game going with any set that it applies to and has `cause`.
  const Question* find_open_question(RowSpan rows, Indices among, Rows& cause) {
    const Index first = first_row(rows[0]), other = find_rival(rows, first);
    if (other == kNone) return nullptr;
    for (const Index number : among) {
      const Question& question = sheet_.questions[number];
      if (question.is_blocked(rows) || !question.splits(rows)) continue;
      cause.clear();
      if (sheet_.ends_by_pairs) {
        if (find_pair(question, rows, cause)) return &question;
        continue;
      }
      find_split_rows(question, rows, cause);
      const Index known = first_row(cause[0]);
      if (find_rival(cause, known) == kNone) add_row(cause, find_rival(rows, known));
      return &question;
    }
    return nullptr;
  }

 private:
  // A row of another target.
  Index find_rival(RowSpan rows, Index row) const {
    return find_row(rows, [&](Index each) { return sheet_.targets[each] != sheet_.targets[row]; });
  }

  static void find_split_rows(const Question& question, RowSpan rows, Rows& cause) {
    if (question.is_scale()) {
      const auto [first, last] = question.find_extremes(rows);
      add_row(cause, first);
      add_row(cause, last);
      return;
    }
    const Index sharp = first_outside(rows, question.vague);
    add_row(cause, sharp == kNone ? first_row(rows[0]) : sharp);
    for (const Mask& lead : question.leads) {
      if (!lies_in(cause, lead)) continue;
      add_row(cause, first_outside(rows, lead));
    }
  }

  // Two rows of different targets that the question tells apart.
  bool find_pair(const Question& question, RowSpan rows, Rows& cause) {
    const auto has_partner = [&](Index row) {
      question.keep_overlapping(rows, row, overlapping_);
      subtract(rows, overlapping_, apart_);
      const Index partner = find_rival(apart_, row);
      if (partner == kNone) return false;
      add_row(cause, row);
      add_row(cause, partner);
      return true;
    };
    if (!question.is_scale()) return find_row(rows, has_partner) != kNone;
    const auto [first, last] = question.find_extremes(rows);  // if any row has a partner, these do
    return has_partner(first) || has_partner(last);
  }

  const Sheet& sheet_;
  Rows overlapping_, apart_;
};

// A beam of width w tries w moves at most, and gives the i-th of them the width w / i.
using Width = std::size_t;
constexpr Width kAllMoves = ~Width{0};

inline Width narrow(Width width, std::size_t place) {
  return width == kAllMoves ? width : std::bit_floor(width / place);
}

// A result below the budget is what some strategy costs. Any other is a lower bound, if proved. A
// sum below the budget is the optimum, if proved.
struct Outcome {
  Value value = 0;
  bool is_proved = true;
};

// The questions that may still be of use, and the most leads that any of them has.
struct Scope {
  Indices questions;
  std::size_t branches = 2;
};

struct Shared {
  explicit Shared(Sheet description) : sheet(std::move(description)) { sheet.prepare(); }

  Sheet sheet;
  std::atomic<bool> has_rounded = false;  // some weight did not divide exactly
};

class Context {
 public:
  static constexpr std::size_t kMaxDepth = 2000;  // so that the stack holds

  Context(Shared& common, Worker& its_worker) : shared(common), worker(its_worker) {}

  void begin(Indices paid) {
    is_paid_.assign(2 * sheet.questions.size(), false);
    paid_key = {};
    for (const Index test : paid) {
      is_paid_[test] = true;
      paid_key += key_of(Kind::paid, test);
    }
  }

  Value get_cost(const Question& question) const {
    return (is_paid_[question.test] ? 0 : question.cost) +
           (find_dues(question)[1] == kNone ? 0 : question.setup_cost);
  }

  // What the question would make free for others: its test and its setup, or kNone for either.
  using Dues = std::array<Index, 2>;
  Dues find_dues(const Question& question) const {
    const bool owes_test = !sheet.unit_costs && !question.is_whole && !is_paid_[question.test];
    const bool owes_setup = question.setup != kNone && !is_paid_[question.setup];
    return {owes_test ? question.test : kNone, owes_setup ? question.setup : kNone};
  }

  bool pays_ahead(const Question& question) const {
    return find_dues(question) != Dues{kNone, kNone};
  }

  // Marks a question's dues as paid, for as long as it lives.
  class Payment {
   public:
    Payment(Context& context, const Question& question)
        : context_(context), dues_(context.find_dues(question)), earlier_(context.paid_key) {
      for (const Index due : dues_)
        if (due != kNone) context.is_paid_[due] = true, context.paid_key += key_of(Kind::paid, due);
    }
    Payment(const Payment&) = delete;
    ~Payment() {
      for (const Index due : dues_)
        if (due != kNone) context_.is_paid_[due] = false;
      context_.paid_key = earlier_;
    }

   private:
    Context& context_;
    Dues dues_;
    Key earlier_;
  };

  void visit(std::size_t depth) {
    if (depth > kMaxDepth) throw std::overflow_error("the strategy is too deep");
    worker.enter_node();
  }

  Bounds probe(Key key) const { return team.cache.find(key).value_or(Bounds{}); }

  // The move with which a position was found to cost `upper`.
  void store_move(Key key, Value upper, Move move, std::uint64_t effort) {
    const Value packed = Value{move.question} << 32 | move.gap;
    worker.store(key + key_of(Kind::move, 0, upper), Bounds::exactly(packed), effort);
  }

  Move find_move(Key key, Value upper) const {
    const Value packed = probe(key + key_of(Kind::move, 0, upper)).upper;
    if (packed == kNever) return {};
    return {static_cast<Index>(packed >> 32), static_cast<Index>(packed)};
  }

  Shared& shared;
  Worker& worker;
  Team& team = worker.team;
  const Sheet& sheet = shared.sheet;
  Endings endings{sheet};
  Key paid_key;

 private:
  std::vector<bool> is_paid_;  // by test, and then by setup
};

}  // namespace fewest::overlaps
