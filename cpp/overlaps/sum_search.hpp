// Branch and bound for the objectives whose parts add up: the average, the size and the losses.
//
// A row's weight is divided among the leads that it fits, and rounded down. So a lower bound always
// holds, and a value is exact unless the shared `has_rounded` is set.
#pragma once

#include <ranges>

#include "overlaps/isolation.hpp"
#include "overlaps/worst_search.hpp"
#include "shell/proportions.hpp"

namespace fewest::overlaps {

class SumSearch {
 public:
  struct Task {
    Value budget;
    Value left;  // guesses, or in polishing their cost
    Width width;
  };

  explicit SumSearch(Context& context)
      : context_(context), sheet_(context.sheet), lister_(context),
        oracle_(context, !sheet_.is_polishing), is_weighted_(!sheet_.weights.empty()),
        may_idle_(is_weighted_ && !sheet_.is_polishing),
        isolates_(may_idle_ && sheet_.uses_isolation && sheet_.objective == Objective::average &&
                  sheet_.count_words() == 1 && sheet_.cheapest > 0) {}

  // `halvings` has a set of rows for each time that they fitted both leads of a cut or a grouping.
  void begin(RowSpan rows, Indices asked, const std::vector<Mask>& halvings) {
    asked_.assign(asked.begin(), asked.end());
    if (!is_weighted_) return;
    weights_.resize(sheet_.weights.size());
    saved_.clear();
    for_each_row(rows, [&](Index row) {
      weights_[row] = sheet_.weights[row];
      for (const Index number : asked) divide(row, count_ways({number}, row));
      for (const Mask& halved : halvings) divide(row, has(halved, row) ? 2 : 1);
    });
  }

  Outcome search(RowSpan rows, Scope scope, Task task) {
    const Known known = look_up(rows, scope, task.left);
    return search(rows, scope, known, task, 0);
  }

  // The first move, in a fixed order, that keeps below the budget; in a beam, the best that it
  // finds.
  Move choose(RowSpan rows, Scope scope, Task task) {
    const Value least = task.width == kAllMoves ? task.budget - 1 : 0;
    return try_moves(rows, scope, least, task, 0).value < task.budget ? frames_[0].best : Move{};
  }

  // The move that a beam would try first, unless the game has ended.
  Move suggest(RowSpan rows, Scope scope) {
    if (!context_.endings.find_open_question(rows, scope.questions, scratch_)) return {};
    Frame frame;
    list_moves(rows, scope, true, frame);
    return frame.moves[0];
  }

  // For a proof: what `isolation` shows of each of the move's parts, or nothing if that is enough
  // to reach the target.
  std::optional<std::vector<Value>> isolate_parts(RowSpan rows, Move move, Value target) {
    const Question& question = sheet_.questions[move.question];
    const Value charge = charge_of(sheet_.objective, context_.get_cost(question),
                                   is_weighted_ ? weigh(rows) : 0, false);
    const Asking asking(*this, rows, move);
    const auto has_rival = [&](Index row) { return meets(scratch_, sheet_.rivals[row]); };
    std::vector<Value> bounds;
    for (const bool looks_further : {false, true}) {
      bounds.clear();
      for (Index lead = 0; lead < question.count_leads(); ++lead) {
        question.make_part(rows, move.gap, lead, scratch_);
        if (scratch_.empty()) continue;
        const bool goes_on = isolates_ && find_row(scratch_, has_rival) != kNone;
        bounds.push_back(goes_on ? bound_by_isolation(scratch_, looks_further) : 0);
      }
      if (std::reduce(bounds.begin(), bounds.end(), charge) >= target) return std::nullopt;
    }
    return bounds;
  }

  Key make_key(RowSpan rows, Value left) const {
    Key key = key_of(rows) + key_of(Kind::left, 0, left) + context_.paid_key;
    if (is_weighted_)
      for_each_row(rows, [&](Index row) {
        if (weights_[row] != sheet_.weights[row]) key += key_of(Kind::weight, row, weights_[row]);
      });
    if (may_idle_)
      for (const Index number : asked_)
        if (meets(rows, sheet_.questions[number].vague)) key += key_of(Kind::asked, number);
    return key;
  }

  // A record cannot hold two bounds that are far apart, so the upper one has its own.
  Bounds probe(Key key) const {
    return {context_.probe(key).lower, context_.probe(key + key_of(Kind::upper, 0)).upper};
  }

  void store(Key key, Bounds bounds, std::uint64_t effort) {
    if (bounds.lower > 0) context_.worker.store(key, {bounds.lower}, effort);
    if (bounds.upper < kNever)
      context_.worker.store(key + key_of(Kind::upper, 0), Bounds::exactly(bounds.upper), effort);
  }

  WorstSearch& oracle() { return oracle_; }

 private:
  static constexpr std::size_t kCutsInBeam = 4, kManyRows = 100, kRowsForOneThread = 8,
                               kRowsForShares = 6;

  struct Known {
    Key key;
    Bounds bounds;
  };

  struct Part {
    Rows rows;
    std::size_t size;
    Known known;
  };

  struct Frame {
    Move best;
    std::vector<Index> questions;
    std::vector<RatedMove> moves;
    std::vector<Part> parts;  // the first `part_count`; the others keep their memory
    std::size_t part_count = 0;
    std::vector<Key> tried;
  };

  Known look_up(RowSpan rows, Scope scope, Value left) {
    if (!context_.endings.find_open_question(rows, scope.questions, scratch_))
      return {{}, Bounds::exactly(0)};
    if (left == 0 && !sheet_.is_polishing)
      return {{}, Bounds::exactly(sheet_.objective == Objective::losses ? weigh(rows) : kNever)};
    Known known{make_key(rows, left), {}};
    known.bounds = probe(known.key);
    if (known.bounds.lower == 0) known.bounds.lower = bound_by_counting(rows, scope.branches);
    return known;
  }

  // Each separate row needs an ending of its own, and a step has only so many leads.
  Value bound_by_counting(RowSpan rows, std::size_t branches) {
    if (sheet_.objective == Objective::losses) return 0;
    pick_blocks(rows, scratch_, [&](Block block) { return sheet_.separate[block.at]; });
    const Value separate = count(scratch_), fan = branches;
    const Value steps = std::max<Value>((separate + fan - 3) / (fan - 1), 1);
    if (sheet_.objective == Objective::size) return steps;
    Value extra = 0;  // beyond one step for every row
    if (separate > fan) {
      Value lightest = kNever, room = 1, levels = 0;
      for_each_row(scratch_, [&](Index row) { lightest = std::min(lightest, weights_[row]); });
      for (; room * fan <= separate; room *= fan) ++levels;
      const Value deeper = separate - room + (separate - room + fan - 2) / (fan - 1);
      extra =
          std::max(lightest * (separate * (levels - 1) + deeper), bound_by_entropy(scratch_, fan));
    }
    return sheet_.cheapest * (weigh(rows) + extra) + steps * sheet_.step_charge;
  }

  Value bound_by_isolation(RowSpan rows, bool looks_further) {
    __int128_t total = 0;
    for_each_row(rows, [&](Index row) {
      total += __int128_t{weights_[row]} * isolation_.count_steps(row, rows[0].bits, looks_further);
    });
    return sheet_.cheapest * static_cast<Value>(total / Isolation::kStep);
  }

  Value bound_by_entropy(RowSpan rows, Value branches) const {
    const double mass = weigh(rows);
    double nats = 0;
    for_each_row(rows, [&](Index row) {
      if (weights_[row]) nats += weights_[row] * std::log(mass / weights_[row]);
    });
    constexpr double kMargin = 1e-9;  // for the rounding of doubles
    return static_cast<Value>(nats / std::log(branches) * (1 - kMargin) - mass * (1 + kMargin));
  }

  Outcome search(RowSpan rows, Scope scope, Known known, Task task, std::size_t depth) {
    const auto [key, bounds] = known;
    if (bounds.exact()) return {bounds.upper};
    if (bounds.lower >= task.budget) return {bounds.lower};
    const Value budget = std::min(task.budget, bounds.upper);
    const Key beam_key = key + key_of(Kind::width, 0, task.width);
    if (task.width != kAllMoves && context_.probe(beam_key).lower >= budget) return {budget, false};
    const std::uint64_t nodes_before = context_.worker.nodes();
    Outcome outcome = try_moves(rows, scope, bounds.lower, {budget, task.left, task.width}, depth);
    const std::uint64_t effort = context_.worker.nodes() - nodes_before;
    const bool is_better = outcome.value < budget;
    if (is_better) context_.store_move(key, outcome.value, frames_[depth].best, effort);
    outcome.value = std::min(outcome.value, bounds.upper);
    store(key, {outcome.is_proved ? outcome.value : 0, is_better ? outcome.value : kNever}, effort);
    if (!outcome.is_proved) context_.worker.store(beam_key, {outcome.value}, effort);
    return outcome;
  }

  // It stops at a move that costs `least`, since none can cost less.
  Outcome try_moves(RowSpan rows, Scope scope, Value least, Task task, std::size_t depth) {
    context_.visit(depth);
    if (depth == frames_.size()) frames_.emplace_back();
    Frame& frame = frames_[depth];
    const bool is_beam = task.width != kAllMoves;
    scope = list_moves(rows, scope, is_beam, frame);
    frame.tried.clear();
    const auto is_scale = [&](Index number) { return sheet_.questions[number].is_scale(); };
    Outcome best{kNever, !is_beam || std::ranges::none_of(scope.questions, is_scale)};
    const auto consider = [&](Move move, Width width) {
      const Value budget = std::min(task.budget, best.value);
      const Outcome found = try_move(rows, scope, move, {budget, task.left, width}, depth);
      if (found.value < budget) frame.best = move;
      best = {std::min(best.value, found.value), best.is_proved && found.is_proved};
    };
    for (std::size_t place = 0; place < frame.moves.size(); ++place) {
      RatedMove move = frame.moves[place];
      if (std::ranges::count(asked_, move.question)) continue;
      const Width width = narrow(task.width, frame.tried.size() + 1);
      if (width == 0) {
        best.is_proved = false;
        break;
      }
      std::optional<BusyMoves::Mark> mark;
      if (context_.team.has_company && count(rows) > kRowsForOneThread) {
        const Key key = key_of(rows) + key_of(Kind::move, move.question, move.gap);
        if (!std::exchange(move.was_put_off, true) && context_.team.busy.has(key)) {
          frame.moves.push_back(move);
          continue;
        }
        mark.emplace(context_.team.busy, key);
      }
      if (!make_parts(rows, move, frame)) continue;
      consider(move, width);
      if (best.value <= least) return {best.value};
    }
    if (is_beam && best.value >= task.budget && has_cap(task)) {  // the oracle's way always fits
      const Key key = oracle_.make_key(rows, kNever);
      const Move safe = context_.find_move(key, context_.probe(key).upper);
      if (safe.question != kNone && make_parts(rows, safe, frame)) consider(safe, 1);
    }
    return best;
  }

  Scope list_moves(RowSpan rows, Scope scope, bool is_beam, Frame& frame) {
    scope = lister_.narrow_scope(rows, scope.questions, may_idle_, frame.questions);
    const bool uses_costs =
        sheet_.has_doubts || (!sheet_.unit_costs && sheet_.objective == Objective::average);
    // Among many rows, entropy would sooner peel a few off than repeat any.
    const bool is_deepest =
        sheet_.objective == Objective::losses ||
        (sheet_.is_polishing && sheet_.rivals.empty() && count(rows) > kManyRows);
    lister_.list(rows, scope.questions,
                 {is_deepest, uses_costs, is_beam, is_beam ? kCutsInBeam : kAllMoves}, frame.moves);
    return scope;
  }

  bool has_cap(Task task) const {
    return task.left != kNever && sheet_.objective != Objective::losses;
  }

  // Returns false for a move that does just what one before it did.
  bool make_parts(RowSpan rows, Move move, Frame& frame) const {
    const Question& question = sheet_.questions[move.question];
    const auto [test, setup] = context_.find_dues(question);
    Key effect = key_of(Kind::paid, test, context_.get_cost(question)) +
                 key_of(Kind::asked, setup, std::bit_cast<std::uint64_t>(question.doubt));
    // A whole test is used up, while after a cut with the same parts it could still be asked.
    if (may_idle_ && question.is_whole) effect += key_of(Kind::move, 0);
    frame.part_count = 0;
    for (Index lead = 0; lead < question.count_leads(); ++lead) {
      if (frame.part_count == frame.parts.size()) frame.parts.emplace_back();
      Part& part = frame.parts[frame.part_count];
      question.make_part(rows, move.gap, lead, part.rows);
      part.size = count(part.rows);
      if (!part.size) continue;
      ++frame.part_count;
      const Key key = key_of(part.rows);
      effect += {scramble(key.low), scramble(key.high)};
    }
    if (std::ranges::count(frame.tried, effect)) return false;
    frame.tried.push_back(effect);
    return true;
  }

  Outcome try_move(RowSpan rows, Scope scope, Move move, Task task, std::size_t depth) {
    Frame& frame = frames_[depth];
    const std::span<Part> parts(frame.parts.data(), frame.part_count);
    const Question& question = sheet_.questions[move.question];
    const Value cost = context_.get_cost(question);
    Value total = charge_of(sheet_.objective, cost, is_weighted_ ? weigh(rows) : 0, false);
    if (sheet_.is_polishing)
      total = static_cast<Value>(total * question.doubt) + sheet_.step_charge;
    const Value left = task.left == kNever ? kNever : task.left - (sheet_.is_polishing ? cost : 1);
    if (left < 0) return {kNever};

    const Context::Payment payment(context_, question);
    const Asking asking(*this, rows, move);
    for (Part& part : parts) {
      part.known = look_up(part.rows, scope, left);
      total = std::min(total + part.known.bounds.lower, kNever);
      if (total >= task.budget) return {total};
    }
    const bool must_refute = task.width == kAllMoves && task.budget < kNever;
    for (const bool looks_further : {false, true}) {
      for (Part& part : parts) {
        if (!must_refute || !isolates_ || part.known.bounds.exact()) continue;
        total += raise_lower(part, bound_by_isolation(part.rows, looks_further));
        if (total >= task.budget) return {total};
      }
    }
    // The largest part gains most from the exact values of the others.
    std::ranges::sort(parts, {},
                      [](const Part& part) { return std::pair(part.size, part.known.key.low); });
    if (has_cap(task)) {
      const Width width = task.width == kAllMoves ? kAllMoves : 2 * task.width;
      for (const Part& part : parts | std::views::reverse) {
        if (part.known.bounds.upper < kNever) continue;
        const Outcome worst = oracle_.search(part.rows, scope, {left + 1, kNever, width});
        if (worst.value > left) return {kNever, worst.is_proved};
      }
    }
    if (must_refute && is_weighted_ && sheet_.uses_shares && count(rows) >= kRowsForShares) {
      total += raise_by_shares(parts, scope, {task.budget - total, left, task.width}, depth + 1);
      if (total >= task.budget) return {std::min(total, kNever)};
    }
    bool is_proved = true;
    for (const Part& part : parts) {
      const Value others = total - part.known.bounds.lower;
      const Value budget = task.budget == kNever ? kNever : task.budget - others;
      const Outcome found =
          search(part.rows, scope, part.known, {budget, left, task.width}, depth + 1);
      is_proved &= found.is_proved;
      total = std::min(others + found.value, kNever);
      if (total >= task.budget) break;
    }
    return {total, is_proved};
  }

  // Returns by how much.
  static Value raise_lower(Part& part, Value lower) {
    const Value before = part.known.bounds.lower;
    part.known.bounds.raise_lower(lower);
    return part.known.bounds.lower - before;
  }

  // Asks each part for its share of the gap, which is the task's budget. Returns how far they have
  // risen between them.
  Value raise_by_shares(std::span<Part> parts, Scope scope, Task task, std::size_t depth) {
    const auto share_of = [&](const Part& part) {
      return part.known.bounds.exact() ? 0 : weigh(part.rows) * std::log(part.size);
    };
    Proportions proportions;
    for (const Part& part : parts) proportions.add(share_of(part));
    Value gap = task.budget;
    for (Part& part : parts) {
      const double share = share_of(part);
      if (share == 0 || gap <= 0) continue;
      const Value budget = part.known.bounds.lower + proportions.take(share, gap);
      const Value found =
          search(part.rows, scope, part.known, {budget, task.left, task.width}, depth).value;
      gap -= raise_lower(part, found);
      if (found < budget) part.known.bounds.upper = found;
    }
    return task.budget - gap;
  }

  // Divides the weights of the rows among a move's leads, for as long as it lives.
  class Asking {
   public:
    Asking(SumSearch& search, RowSpan rows, Move move)
        : search_(search), saved_(search.saved_.size()), asked_(search.asked_.size()) {
      if (!search.is_weighted_) return;
      const Question& question = search.sheet_.questions[move.question];
      if (question.is_whole) search.asked_.push_back(move.question);
      if (question.is_scale()) search.scratch_.assign(rows.begin(), rows.end());
      else
        pick_blocks(rows, search.scratch_, [&](Block block) { return question.vague[block.at]; });
      for_each_row(search.scratch_, [&](Index row) {
        search.saved_.emplace_back(row, search.weights_[row]);
        search.divide(row, search.count_ways(move, row));
      });
    }
    Asking(const Asking&) = delete;
    ~Asking() {
      for (; search_.saved_.size() > saved_; search_.saved_.pop_back())
        search_.weights_[search_.saved_.back().first] = search_.saved_.back().second;
      search_.asked_.resize(asked_);
    }

   private:
    SumSearch& search_;
    std::size_t saved_, asked_;
  };

  Value count_ways(Move move, Index row) const {
    const Question& question = sheet_.questions[move.question];
    Value ways = 0;
    for (Index lead = 0; lead < question.count_leads(); ++lead)
      ways += question.fits(row, move.gap, lead);
    return ways;
  }

  void divide(Index row, Value ways) {
    if (ways <= 1) return;
    if (weights_[row] % ways && !context_.shared.has_rounded) context_.shared.has_rounded = true;
    weights_[row] /= ways;
  }

  Value weigh(RowSpan rows) const {
    Value total = 0;
    for_each_row(rows, [&](Index row) { total += weights_[row]; });
    return total;
  }

  Context& context_;
  const Sheet& sheet_;
  MoveLister lister_;
  Isolation isolation_{sheet_};
  WorstSearch oracle_;  // says whether a part can keep within the cap
  bool is_weighted_;
  bool may_idle_;  // a test that rules out no row for sure may still lower the average
  bool isolates_;
  std::vector<Value> weights_;                  // by row, at the position in hand
  std::vector<std::pair<Index, Value>> saved_;  // rows and their weights before the latest moves
  std::vector<Index> asked_;                    // whole tests
  std::deque<Frame> frames_;                    // by depth
  Rows scratch_;
};

}  // namespace fewest::overlaps
