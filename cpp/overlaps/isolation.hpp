// The `isolation` rule: a row takes at least the steps that it would if it alone mattered.
//
// A row's specimen cannot end the game while a rival is left beside it. So let every question be
// chosen to be rid of its rivals soonest, let any be asked again, and let none be blocked. The
// steps that it then takes on average, times its weight, add up over the rows to a lower bound.
// Where many cells are unknown, that says far more than counting does.
#pragma once

#include <set>
#include <utility>

#include "overlaps/sheet.hpp"

namespace fewest::overlaps {

// For a table whose rows fit one word.
class Isolation {
 public:
  static constexpr Value kStep = 720720;  // which the likely numbers of states all divide

  explicit Isolation(const Sheet& sheet) : sheet_(sheet), ways_(sheet.targets.size()) {}

  // In units of 1 / kStep, rounded down. It looks one move ahead or two, and takes one more step to
  // be enough after those. The game must not have ended.
  Value count_steps(Index row, Word rows, bool looks_further) {
    if (memo_.empty()) prepare();
    const Word rivals = rows & sheet_.rivals[row][0];
    if (!rivals) return kStep;
    const bool is_affordable = ways_[row].leads.size() <= kMaxLeads;
    return looks_further && is_affordable ? look_two_ahead(row, rivals)
                                          : look_one_ahead(row, rivals);
  }

 private:
  static constexpr std::size_t kRemembered = 1 << 18, kMaxLeads = 400;

  struct Entry {
    Word rivals = 0;
    Index row = 0, steps = 0;
  };

  // The leads that one row fits, of one move after another.
  struct Ways {
    std::vector<Word> leads;
    std::vector<Index> counts;  // by move
  };

  void prepare() {
    memo_.resize(kRemembered);
    std::vector<std::set<std::vector<Word>>> by_row(ways_.size());
    for (const Question& question : sheet_.questions) {
      const Index gaps = question.is_scale() ? std::ranges::max(question.highs) : 1;
      for (Index gap = 0; gap < gaps; ++gap) {
        std::vector<Word> leads(question.count_leads());
        for (Index lead = 0; lead < leads.size(); ++lead)
          for (Index row = 0; row < ways_.size(); ++row)
            leads[lead] |= Word{question.fits(row, gap, lead)} << row;
        for (Index row = 0; row < ways_.size(); ++row) {
          std::vector<Word> own;
          std::ranges::copy_if(leads, std::back_inserter(own),
                               [&](Word lead) { return lead >> row & 1; });
          by_row[row].insert(own);
        }
      }
    }
    for (Index row = 0; row < ways_.size(); ++row) {
      // A sure lead is no use beside one that leaves only some of its rows.
      std::vector<std::vector<Word>> moves;
      std::vector<Word> sure;
      for (const std::vector<Word>& leads : by_row[row]) {  // a subset comes before its supersets
        const auto is_within = [&](Word earlier) { return !(earlier & ~leads[0]); };
        if (leads.size() == 1 && std::ranges::any_of(sure, is_within)) continue;
        if (leads.size() == 1) sure.push_back(leads[0]);
        moves.push_back(leads);
      }
      std::ranges::stable_sort(moves, {}, [](const auto& leads) { return leads.size(); });
      for (const std::vector<Word>& leads : moves) {
        ways_[row].leads.insert(ways_[row].leads.end(), leads.begin(), leads.end());
        ways_[row].counts.push_back(static_cast<Index>(leads.size()));
      }
    }
  }

  Value look_one_ahead(Index row, Word rivals) const {
    if (std::has_single_bit(rivals)) return kStep;
    Word can_end = 0;  // in its top bit: some lead leaves no rival
    for (const Word lead : ways_[row].leads) can_end |= ~(rivals & lead) & ((rivals & lead) - 1);
    if (!(can_end >> 63)) return 2 * kStep;
    return try_moves(row, rivals, {kStep, 2 * kStep}, [](Word) { return kStep; });
  }

  Value look_two_ahead(Index row, Word rivals) {
    Entry& entry = memo_[scramble(rivals + scramble(row)) % kRemembered];
    if (entry.rivals == rivals && entry.row == row) return entry.steps;
    Value steps = look_one_ahead(row, rivals);
    if (steps > kStep)
      steps = try_moves(row, rivals, {steps, 3 * kStep},
                        [&](Word left) { return look_one_ahead(row, left); });
    entry = {rivals, row, static_cast<Index>(steps)};
    return steps;
  }

  // The least within the bounds. After a lead that keeps all the rivals, the same move is as good
  // as it was before.
  Value try_moves(Index row, Word rivals, Bounds bounds, auto bound_rest) const {
    const Word* next = ways_[row].leads.data();
    for (const Index count : ways_[row].counts) {
      const std::span<const Word> leads(std::exchange(next, next + count), count);
      const auto is_of_use = [&](Word lead) { return (rivals & ~lead) != 0; };
      const Value useful = std::ranges::count_if(leads, is_of_use);
      Value total = count * kStep;
      for (const Word lead : leads)
        if (total < bounds.upper * useful && is_of_use(lead) && rivals & lead)
          total += bound_rest(rivals & lead);
      if (total < bounds.upper * useful) bounds.upper = total / useful;
      if (bounds.exact()) break;
    }
    return bounds.upper;
  }

  const Sheet& sheet_;
  std::vector<Ways> ways_;   // by row
  std::vector<Entry> memo_;  // it forgets an entry for a newer one
};

}  // namespace fewest::overlaps
