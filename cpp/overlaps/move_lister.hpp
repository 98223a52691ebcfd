// Lists a position's moves, the most promising first.
#pragma once

#include <cmath>

#include "overlaps/context.hpp"

namespace fewest::overlaps {

struct RatedMove : Move {
  Index first_gap = 0, last_gap = 0;  // the cuts that it stands for
  Index tier = 0;                     // a measurement's best cut is in the first, its next after it
  double rating = 0;                  // the least is best
  bool was_put_off = false;
};

struct Listing {
  bool for_worst_case;
  bool uses_costs;
  bool is_beam;
  std::size_t cuts_per_scale;  // kAllMoves lists even those whose parts hold another cut's parts
};

class MoveLister {
 public:
  explicit MoveLister(const Context& context)
      : context_(context), sheet_(context.sheet), below_(sheet_.targets.size()),
        above_(sheet_.targets.size()) {
    for (const Question& question : sheet_.questions) mean_cost_ += question.cost;
    mean_cost_ /= std::max<std::size_t>(sheet_.questions.size(), 1);
    is_weighted_ =
        std::ranges::any_of(sheet_.weights, [&](Value w) { return w != sheet_.weights[0]; });
  }

  // Keeps the questions that split the rows. With `keeps_idle`, also those that some rows might be
  // lucky with. One that is dropped is of no use to any subset.
  Scope narrow_scope(RowSpan rows, Indices questions, bool keeps_idle, std::vector<Index>& kept) {
    const std::size_t size = count(rows);
    std::size_t branches = 2;
    kept.clear();
    for (const Index number : questions) {
      const Question& question = sheet_.questions[number];
      std::size_t partial = 0, full = 0;
      for (const Mask& lead : question.leads) {
        const std::size_t fitting = count_in(rows, lead);
        partial += fitting && fitting < size;
        full += fitting == size;
      }
      const bool may_idle = keeps_idle && question.is_whole;
      if (question.is_scale() ? !question.splits(rows) : !partial || (full && !may_idle)) continue;
      kept.push_back(number);
      branches = std::max(branches, partial + full);
    }
    return {kept, branches};
  }

  // The moves of those questions that apply to the rows.
  void list(RowSpan rows, Indices questions, Listing listing, std::vector<RatedMove>& moves) {
    listing_ = listing;
    const bool counts_rivals = find_contenders(rows);
    const RowSpan rated = counts_rivals ? RowSpan(contenders_) : rows;
    make_chunks(rated);
    whole_ =
        counts_rivals ? score_rivals(rated) : score(tally([](Block block) { return block.bits; }));
    moves.clear();
    for (const Index number : questions) {
      const Question& question = sheet_.questions[number];
      if (question.is_blocked(rows)) continue;
      const std::size_t start = moves.size();
      if (question.is_scale())
        list_cuts(rows, counts_rivals && question.splits(rated) ? rated : rows, number, moves);
      else moves.push_back({{number}, 0, 0, 0, counts_rivals ? 0 : score_leads(question)});
      for (RatedMove& move : std::span(moves).subspan(start))
        move.rating =
            rate(question, counts_rivals ? score_rivals(question, move.gap) : move.rating);
    }
    std::ranges::stable_sort(moves, {},
                             [](const RatedMove& m) { return std::pair(m.tier, m.rating); });
  }

 private:
  // Where cells are unknown, the pairs that are still to be told apart measure a part far better
  // than its rows do. They take longer to count, which pays only in a beam.
  bool find_contenders(RowSpan rows) {
    if (!listing_.is_beam || sheet_.rivals.empty() || counts_weights()) return false;
    // Samples make many pairs, which say little of the steps that they take.
    if (sheet_.objective == Objective::size || (sheet_.is_polishing && sheet_.shares_targets))
      return false;
    pick_rows(rows, contenders_, [&](Index row) { return meets(rows, sheet_.rivals[row]); });
    return !contenders_.empty();
  }

  double score_rivals(RowSpan part) const {
    std::size_t pairs = 0;
    for_each_row(part, [&](Index row) { pairs += count_in(part, sheet_.rivals[row]); });
    const double amount = pairs, square = amount * amount;
    return listing_.for_worst_case ? square * square : amount * std::sqrt(std::sqrt(amount));
  }

  double score_rivals(const Question& question, Index gap) {
    double scores = 0;
    for (Index lead = 0; lead < question.count_leads(); ++lead) {
      question.make_part(contenders_, gap, lead, part_);
      scores += score_rivals(part_);
    }
    return scores;
  }

  double score_leads(const Question& question) const {
    double scores = 0;
    for (const Mask& lead : question.leads)
      scores += score(tally([&](Block block) { return block.bits & lead[block.at]; }));
    return scores;
  }

  // A set's weight, and the sum of the squares of its targets' weights.
  struct Tally {
    double mass = 0, squares = 0;

    void add(double& of_target, double weight) {
      mass += weight;
      squares += weight * (2 * of_target + weight);
      of_target += weight;
    }
  };

  struct Chunk {  // rows of one word, target and weight
    Block block;
    Index target;
    double weight;
  };

  bool counts_weights() const { return is_weighted_ && !listing_.for_worst_case; }
  bool rows_are_alike() const { return !sheet_.shares_targets && !counts_weights(); }
  double weigh(Index row) const { return counts_weights() ? sheet_.weights[row] + 1.0 : 1.0; }

  void make_chunks(RowSpan rows) {
    chunks_.clear();
    if (rows_are_alike()) {
      for (const Block& block : rows) chunks_.push_back({block, 0, 1});
      return;
    }
    events_.clear();
    for_each_row(rows,
                 [&](Index row) { events_.push_back(Word{sheet_.targets[row]} << 32 | row); });
    std::ranges::sort(events_);
    for (const Word event : events_) {
      const Index row = static_cast<Index>(event);
      const Chunk chunk{block_of(row), sheet_.targets[row], weigh(row)};
      Chunk* last = chunks_.empty() ? nullptr : &chunks_.back();
      if (last && last->block.at == chunk.block.at && last->target == chunk.target &&
          last->weight == chunk.weight)
        last->block.bits |= chunk.block.bits;
      else chunks_.push_back(chunk);
    }
  }

  template <class Pick>
  Tally tally(Pick pick) const {
    if (rows_are_alike()) {
      int size = 0;
      for (const Chunk& chunk : chunks_) size += std::popcount(pick(chunk.block));
      return {double(size), double(size)};
    }
    Tally total;
    double of_target = 0;
    Index target = kNone;
    for (const Chunk& chunk : chunks_) {
      if (std::exchange(target, chunk.target) != target) of_target = 0;
      total.add(of_target, chunk.weight * std::popcount(pick(chunk.block)));
    }
    return total;
  }

  // How hard a part looks: by its pairs of rows with different targets, or by its entropy.
  double score(Tally part) const {
    const double pairs = part.mass * part.mass - part.squares;
    if (pairs <= 0 || part.squares <= 0) return 0;
    if (listing_.for_worst_case) return pairs * std::sqrt(pairs);
    return part.mass * std::log(part.mass * part.mass / part.squares);
  }

  double rate(const Question& question, double scores) const {
    if (!listing_.uses_costs) return scores;
    constexpr double kHopeless = 1e100, kTiny = 1e-9;
    const double share = scores / (whole_ + kTiny);
    if (share >= 1) return kHopeless * share;
    // A free cut is still a step to read, so it is not taken for nothing.
    const double cost = context_.get_cost(question) * question.doubt + mean_cost_ / 32 + kTiny;
    return cost / (listing_.for_worst_case ? -std::log(share + kTiny) : 1 - share);
  }

  // Sweeps over the ends of the rows' ranges. A row joins the lower part at its low end, and leaves
  // the upper part at its high end. `rows` may be a part of the position that the question splits.
  void list_cuts(RowSpan position, RowSpan rows, Index number, std::vector<RatedMove>& moves) {
    constexpr Word kIsHigh = Word{1} << 32;
    const Question& question = sheet_.questions[number];
    const auto rank_of = [](Word event) { return static_cast<Index>(event >> 33); };
    const auto [first, last] = question.find_extremes(rows);
    const Index first_gap = question.highs[first], last_gap = question.lows[last] - 1;
    Tally lower, upper;
    events_.clear();
    for_each_row(rows,
                 [&](Index row) { below_[sheet_.targets[row]] = above_[sheet_.targets[row]] = 0; });
    for_each_row(rows, [&](Index row) {
      upper.add(above_[sheet_.targets[row]], weigh(row));
      if (!has(question.measured, row)) return lower.add(below_[sheet_.targets[row]], weigh(row));
      events_.push_back(Word{question.lows[row]} << 33 | row);
      events_.push_back(Word{question.highs[row]} << 33 | kIsHigh | row);
    });
    std::ranges::sort(events_);
    const std::size_t start = moves.size();
    for (std::size_t i = 0; i + 1 < events_.size(); ++i) {
      const Word event = events_[i], next = events_[i + 1];
      const Index row = static_cast<Index>(event), gap = rank_of(event);
      if (event & kIsHigh) upper.add(above_[sheet_.targets[row]], -weigh(row));
      else lower.add(below_[sheet_.targets[row]], weigh(row));
      if (gap == rank_of(next) || gap < first_gap || gap > last_gap) continue;
      const bool is_tight = event & kIsHigh && !(next & kIsHigh);
      if (!is_tight && listing_.cuts_per_scale != kAllMoves) continue;
      moves.push_back({{number, gap}, gap, gap, 0, score(lower) + score(upper)});
    }
    keep_best_cuts(moves, start);
    if (listing_.cuts_per_scale == 1) {
      const auto [lowest, highest] = question.find_extremes(position);
      moves.back().first_gap = question.highs[lowest];
      moves.back().last_gap = question.lows[highest] - 1;
    }
  }

  void keep_best_cuts(std::vector<RatedMove>& moves, std::size_t start) const {
    const std::size_t kept = std::min(moves.size() - start, listing_.cuts_per_scale);
    std::ranges::partial_sort(moves.begin() + start, moves.begin() + start + kept, moves.end(), {},
                              [](const RatedMove& m) { return std::pair(m.rating, m.gap); });
    moves.resize(start + kept);
    for (std::size_t place = 0; place < kept; ++place) moves[start + place].tier = place;
  }

  const Context& context_;
  const Sheet& sheet_;
  double mean_cost_ = 0;
  bool is_weighted_ = false;
  Listing listing_{};
  double whole_ = 0;  // the score of the position itself
  Rows contenders_, part_;
  std::vector<Chunk> chunks_;
  std::vector<Word> events_;
  std::vector<double> below_, above_;  // by target: its weight on each side of a cut
};

}  // namespace fewest::overlaps
