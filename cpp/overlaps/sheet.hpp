// A game in which a row may fit several replies to a question, as the search sees it.
#pragma once

#include <numeric>

#include "overlaps/rows.hpp"
#include "shell/objective.hpp"

namespace fewest::overlaps {

// A test as a whole, two groups of its states, or all the cuts of a measurement.
struct Question {
  Index test = 0;
  Value cost = 1;
  bool is_whole = true;  // otherwise its test may be asked again, and is paid for once
  Mask blocked;          // the rows that it does not apply to; empty if there are none
  std::vector<Mask> leads;
  // A measurement has no leads, but the ranks of the ends of each row's range. The cut in gap g has
  // two leads: the rows with low <= g, and those with high > g.
  std::vector<Index> lows, highs;
  Index setup = kNone;  // numbered after the tests, and paid for once by any that share it
  Value setup_cost = 0;
  double doubt = 1;  // in polishing, an unreliable question counts as so many times dearer

  Mask vague = {};     // the rows that fit several leads
  Mask measured = {};  // the rows that fail to fit one side of some cut

  bool is_scale() const { return !lows.empty(); }
  std::size_t count_leads() const { return is_scale() ? 2 : leads.size(); }
  bool is_blocked(RowSpan rows) const { return !blocked.empty() && meets(rows, blocked); }

  bool fits(Index row, Index gap, Index lead) const {
    if (!is_scale()) return has(leads[lead], row);
    return lead == 0 ? lows[row] <= gap : highs[row] > gap;
  }

  void make_part(RowSpan rows, Index gap, Index lead, Rows& part) const {
    if (is_scale()) pick_rows(rows, part, [&](Index row) { return fits(row, gap, lead); });
    else pick_blocks(rows, part, [&](Block block) { return leads[lead][block.at]; });
  }

  // The row whose range ends first, and the one whose range starts last.
  std::pair<Index, Index> find_extremes(RowSpan rows) const {
    Index first = first_row(rows[0]), last = first;
    for_each_row_in(rows, measured, [&](Index row) {
      if (highs[row] < highs[first]) first = row;
      if (lows[row] > lows[last]) last = row;
    });
    return {first, last};
  }

  // Whether no lead holds all the rows.
  bool splits(RowSpan rows) const {
    if (!is_scale())
      return std::ranges::none_of(leads, [&](const Mask& lead) { return lies_in(rows, lead); });
    const auto [first, last] = find_extremes(rows);
    return highs[first] < lows[last];
  }

  // Sets `out` to those of the rows that always share some lead with this row.
  void keep_overlapping(RowSpan rows, Index row, Rows& out) const {
    if (is_scale()) {
      pick_rows(rows, out,
                [&](Index to) { return lows[to] <= highs[row] && lows[row] <= highs[to]; });
      return;
    }
    out.assign(rows.begin(), rows.end());
    for (Block& block : out) block.bits = 0;
    for (const Mask& lead : leads) {
      if (!has(lead, row)) continue;
      for (std::size_t i = 0; i < out.size(); ++i) out[i].bits |= rows[i].bits & lead[rows[i].at];
    }
    std::erase_if(out, [](Block block) { return !block.bits; });
  }
};

struct Move {
  Index question = kNone;
  Index gap = 0;  // of a cut
};

struct Sheet {
  std::vector<Question> questions;
  std::vector<Index> targets;  // by row; each is less than the number of rows
  std::vector<Value> weights;  // by row, if the objective has weights
  Objective objective = Objective::worst;
  bool unit_costs = true;
  bool ends_by_pairs =
      false;  // play goes on only while rows of different targets can be told apart
  // A key is to be made cheaper on average, and each step has a price. Any cap is then on cost, and
  // every question must split its rows.
  bool is_polishing = false;
  Value step_charge = 0;
  bool uses_isolation = true, uses_shares = true;  // rules that can be switched off

  bool shares_targets = false, has_doubts = false;
  Value cheapest = 1;        // that any step can cost
  std::size_t branches = 2;  // the most leads that any question has
  std::vector<Index> order;  // of the questions: those that apply to every row come first
  Rows ever_blocked;         // the rows that some question does not apply to
  // By row: those of other targets that some question tells from it. A long table has none.
  std::vector<Mask> rivals;
  Mask separate;  // rows of which no two can share an ending

  std::size_t count_words() const { return (targets.size() + kWordBits - 1) / kWordBits; }

  // Works out the second group of fields from the first.
  void prepare() {
    for (Question& question : questions) {
      question.vague.assign(count_words(), 0);
      Mask seen(count_words());
      for (const Mask& lead : question.leads) {
        for (Index at = 0; at < lead.size(); ++at) {
          question.vague[at] |= seen[at] & lead[at];
          seen[at] |= lead[at];
        }
      }
      if (question.is_scale()) question.measured = find_measured(question);
      branches = std::max(branches, question.count_leads());
      has_doubts |= question.doubt != 1;
      add_rows(ever_blocked, rows_of(question.blocked));
    }
    cheapest = questions.empty() || unit_costs ? 1 : kNever;
    if (!unit_costs)
      for (const Question& each : questions)
        cheapest = std::min(cheapest, each.is_whole ? each.cost : 0);
    order.resize(questions.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_partition(order, [&](Index at) { return questions[at].blocked.empty(); });
    std::vector<Index> sorted = targets;
    std::ranges::sort(sorted);
    shares_targets = std::ranges::adjacent_find(sorted) != sorted.end();
    find_separate();
    find_rivals();
  }

 private:
  Mask find_measured(const Question& question) const {
    const Index bottom = std::ranges::min(question.lows), top = std::ranges::max(question.highs);
    Mask measured(count_words());
    for (Index row = 0; row < targets.size(); ++row)
      if (question.lows[row] > bottom || question.highs[row] < top)
        measured[row / kWordBits] |= block_of(row).bits;
    return measured;
  }

  void find_rivals() {
    constexpr std::size_t kMaxRows = 2048;
    if (targets.size() > kMaxRows) return;
    Rows every, alike, fewer;
    for (Index row = 0; row < targets.size(); ++row) add_row(every, row);
    for (Index row = 0; row < targets.size(); ++row) {
      pick_rows(every, alike, [&](Index other) { return targets[other] != targets[row]; });
      Mask& apart = rivals.emplace_back(count_words());
      for (const Block& block : alike) apart[block.at] = block.bits;
      for (const Question& question : questions) {
        if (!question.blocked.empty() || (question.is_scale() && !has(question.measured, row)))
          continue;
        question.keep_overlapping(alike, row, fewer);
        alike.swap(fewer);
      }
      for (const Block& block : alike) apart[block.at] &= ~block.bits;
    }
  }

  // Greedily, the sharpest rows first. Measurements help only in a short table, as they take time.
  void find_separate() {
    constexpr std::size_t kMaxMeasured = 2000;
    std::vector<Index> vagueness(targets.size()), rows(targets.size());
    for (const Question& question : questions)
      for_each_row(rows_of(question.vague), [&](Index row) { ++vagueness[row]; });
    std::iota(rows.begin(), rows.end(), 0);
    std::ranges::stable_sort(rows, {}, [&](Index row) { return vagueness[row]; });
    separate.assign(count_words(), 0);
    std::vector<bool> is_taken(targets.size());
    Rows chosen, alike, fewer;
    for (const Index row : rows) {
      if (is_taken[targets[row]]) continue;
      alike = chosen;
      for (const Question& question : questions) {
        if (alike.empty()) break;
        if (!question.blocked.empty() || (question.is_scale() && rows.size() > kMaxMeasured))
          continue;
        question.keep_overlapping(alike, row, fewer);
        alike.swap(fewer);
      }
      if (!alike.empty()) continue;
      add_row(chosen, row);
      separate[row / kWordBits] |= block_of(row).bits;
      is_taken[targets[row]] = true;
    }
  }
};

}  // namespace fewest::overlaps
