// Decides whether a position's worst case is below a budget.
//
// A move fails as soon as one of its parts does, and that part's witness then refutes most of the
// other moves without a search. The witnesses of all the moves, together, are the position's own.
#pragma once

#include <deque>

#include "overlaps/move_lister.hpp"
#include "overlaps/sheet.hpp"

namespace fewest::overlaps {

// A few rows that show why a position is hard, and so refute every move that keeps them together.
//
// Any set that has the witness's rows, and none of those that it avoids, costs `lower` or more. The
// avoided rows would block a question, which can end the game early.
struct Witness {
  Rows rows, avoided;
  Value lower = 0;
  bool is_proved = true;  // otherwise only a beam has failed there
};

// One thread's latest witnesses, by the keys of their positions. The cache has only their bounds.
class WitnessStore {
 public:
  const Witness* find(Key key) const {
    if (slots_.empty()) return nullptr;
    const Slot& slot = slots_[key.low % kSlots];
    return slot.key == key ? &slot.witness : nullptr;
  }

  void keep(Key key, const Witness& witness) {
    if (witness.rows.size() + witness.avoided.size() > kMaxBlocks) return;
    if (slots_.empty()) slots_.resize(kSlots);
    Slot& slot = slots_[key.low % kSlots];
    slot.key = key;
    slot.witness = witness;
  }

 private:
  static constexpr std::size_t kSlots = 1 << 15, kMaxBlocks = 32;

  struct Slot {
    Key key;
    Witness witness;
  };
  std::vector<Slot> slots_;
};

// The witnesses that a position's moves have met so far.
class Refuters {
 public:
  struct Refuter : Witness {
    Rows nearby;         // those of the avoided rows that are in the position
    Index test = kNone;  // that was paid for on the way to it
    bool is_used = false;
  };

  void clear() { size_ = 0; }
  std::span<Refuter> all() { return {refuters_.data(), size_}; }

  Refuter& add(const Witness& witness, Index test, RowSpan position) {
    if (size_ == refuters_.size()) refuters_.emplace_back();
    Refuter& refuter = refuters_[size_++];
    static_cast<Witness&>(refuter) = witness;
    intersect(witness.avoided, position, refuter.nearby);
    refuter.test = test;
    refuter.is_used = false;
    return refuter;
  }

  // Whether the witness holds for one of the question's parts.
  static bool holds(const Refuter& refuter, const Question& question) {
    return std::ranges::any_of(question.leads, [&](const Mask& lead) {
      return lies_in(refuter.rows, lead) && !meets(refuter.nearby, lead);
    });
  }

  // The run of cuts around `gap` for one of whose parts it holds. It is empty if it fails at `gap`.
  static std::pair<Index, Index> find_held_cuts(const Refuter& refuter, const Question& question,
                                                Index gap) {
    const auto [first, last] = question.find_extremes(refuter.rows);
    Index from = question.lows[last], to = kNone;  // the lower part has its rows
    for_each_row(refuter.nearby, [&](Index row) { to = std::min(to, question.lows[row]); });
    if (from <= gap && gap < to) return {from, to};
    from = 0, to = question.highs[first];  // the upper part has them
    for_each_row(refuter.nearby, [&](Index row) { from = std::max(from, question.highs[row]); });
    if (from <= gap && gap < to) return {from, to};
    return {gap, gap};
  }

 private:
  std::vector<Refuter> refuters_;  // keeps its elements, and so their memory
  std::size_t size_ = 0;
};

class WorstSearch {
 public:
  struct Task {
    Value budget;
    Value left;  // guesses
    Width width;
  };

  // With `counts_steps`, every move costs 1.
  WorstSearch(Context& context, bool counts_steps)
      : context_(context), sheet_(context.sheet), lister_(context),
        counts_steps_(counts_steps || sheet_.unit_costs),
        cheapest_(counts_steps_ ? 1 : sheet_.cheapest) {}

  Outcome search(RowSpan rows, Scope scope, Task task) {
    const Value value = search(rows, scope, task, 0);
    return {value, value < task.budget || frames_[0].witness.is_proved};
  }

  // The first move, in a fixed order, that keeps below the budget. The game must not have ended.
  Move choose(RowSpan rows, Scope scope, Task task) {
    Frame& frame = get_frame(0);
    frame.witness = {};
    scope = lister_.narrow_scope(rows, scope.questions, false, frame.questions);
    const std::size_t cuts = task.width == kAllMoves ? kAllMoves : 1;
    lister_.list(rows, scope.questions, {true, !counts_steps_, task.width != kAllMoves, cuts},
                 frame.moves);
    frame.refuters.clear();
    for (RatedMove& move : frame.moves) move.was_put_off = true;
    return try_moves(rows, scope, task, 0) < task.budget ? frame.best : Move{};
  }

  Key make_key(RowSpan rows, Value left) const {
    const Key key = key_of(rows) + key_of(Kind::search, counts_steps_, left);
    return counts_steps_ ? key : key + context_.paid_key;
  }

 private:
  using Refuter = Refuters::Refuter;

  struct Frame {
    Witness witness;  // the result, if the search fails
    Move best;        // or if it succeeds
    std::vector<Index> questions;
    std::vector<RatedMove> moves;
    std::vector<std::pair<std::size_t, Index>> leads;
    Refuters refuters;
    Rows part;
  };

  Frame& get_frame(std::size_t depth) {
    if (depth == frames_.size()) frames_.emplace_back();
    return frames_[depth];
  }

  Value search(RowSpan rows, Scope scope, Task task, std::size_t depth) {
    Frame& frame = get_frame(depth);
    Witness& witness = frame.witness;
    const Question* open = context_.endings.find_open_question(rows, scope.questions, witness.rows);
    if (!open) return 0;
    witness.is_proved = true;
    witness.avoided.clear();
    if (!open->blocked.empty()) witness.avoided = rows_of(open->blocked);
    witness.lower = task.left == 0 ? kNever : cheapest_;
    if (witness.lower >= task.budget || refute_by_counting(rows, scope, task, witness))
      return witness.lower;

    const Key key = make_key(rows, task.left);
    const bool is_last = task.left == 1 || 2 * cheapest_ >= task.budget;
    if (!is_last) {
      const std::optional<Value> known = recall(key, rows, task, witness);
      if (known) return *known;
    }
    context_.visit(depth);
    const std::uint64_t nodes_before = context_.worker.nodes();
    frame.refuters.clear();
    if (is_last) {  // so no move is worth rating, and the game's going on is what refutes them
      list_unrated(scope, frame.moves);
      if (task.left == 1) witness.lower = kNever;
      frame.refuters.add(witness, kNone, rows);
      task.width = kAllMoves;
    } else {
      scope = lister_.narrow_scope(rows, scope.questions, false, frame.questions);
      lister_.list(rows, scope.questions, {true, !counts_steps_, task.width != kAllMoves, 1},
                   frame.moves);
    }
    const Value value = try_moves(rows, scope, task, depth);

    const std::uint64_t effort = context_.worker.nodes() - nodes_before;
    if (value < task.budget) {
      context_.store_move(key, value, frame.best, effort);
      context_.worker.store(key, {0, value}, effort);
      return value;
    }
    witness.lower = value;
    gather_witness(rows, scope, frame);
    if (!is_last) {
      context_.worker.store(witness.is_proved ? key : key_of_beam(key, task), {value}, effort);
      if (witness.is_proved) witnesses_.keep(key, witness);
    }
    return value;
  }

  static Key key_of_beam(Key key, Task task) { return key + key_of(Kind::width, 0, task.width); }

  // Some lead always keeps its share of the separate rows, and each of those needs an ending.
  bool refute_by_counting(RowSpan rows, Scope scope, Task task, Witness& witness) const {
    const std::size_t separate = count_in(rows, sheet_.separate);
    Value steps = 0;
    for (std::size_t room = 1; room < separate; room *= scope.branches) ++steps;
    const Value lower = steps > task.left ? kNever : steps * cheapest_;
    if (lower < task.budget) return false;
    pick_blocks(rows, witness.rows, [&](Block block) { return sheet_.separate[block.at]; });
    witness.avoided.clear();
    witness.lower = lower;
    return true;
  }

  std::optional<Value> recall(Key key, RowSpan rows, Task task, Witness& witness) const {
    Bounds known = context_.probe(key);
    if (known.upper < task.budget) return known.upper;
    const Witness* kept = witnesses_.find(key);
    if (kept && kept->lower >= task.budget) return (witness = *kept).lower;
    if (known.lower < task.budget) {
      if (task.width == kAllMoves) return std::nullopt;
      known = context_.probe(key_of_beam(key, task));
      if (known.lower < task.budget) return std::nullopt;
      witness.is_proved = false;
    }
    take_all(rows, witness);
    return witness.lower = known.lower;
  }

  void take_all(RowSpan rows, Witness& witness) const {
    witness.rows.assign(rows.begin(), rows.end());
    subtract(sheet_.ever_blocked, rows, witness.avoided);
  }

  static void list_unrated(Scope scope, std::vector<RatedMove>& moves) {
    moves.clear();
    for (const Index number : scope.questions) moves.push_back({{number}, 0, kNone - 1});
  }

  Value try_moves(RowSpan rows, Scope scope, Task task, std::size_t depth) {
    Frame& frame = frames_[depth];
    Value least = kNever;
    std::size_t tried = 0;
    for (std::size_t place = 0; place < frame.moves.size(); ++place) {
      RatedMove move = frame.moves[place];
      const Question& question = sheet_.questions[move.question];
      if (question.is_blocked(rows)) continue;
      const Value cost = counts_steps_ ? 1 : context_.get_cost(question);
      Value found = cost >= task.budget ? cost : refute(move, cost, task.budget, frame);
      if (found < task.budget) {
        const Width width = narrow(task.width, tried + 1);
        if (width == 0) {
          frame.witness.is_proved = false;
          return task.budget;
        }
        std::optional<BusyMoves::Mark> mark;
        if (task.budget > kStepsForOneThread * cheapest_ && context_.team.has_company) {
          const Key key = key_of(rows) + key_of(Kind::move, move.question, move.gap);
          if (!std::exchange(move.was_put_off, true) && context_.team.busy.has(key)) {
            frame.moves.push_back(move);
            continue;
          }
          mark.emplace(context_.team.busy, key);
        }
        ++tried;
        found = try_move(rows, scope, move, cost, {task.budget, task.left, width}, depth);
        if (found < task.budget) {
          frame.best = move;
          return found;
        }
        frame.refuters.add(frames_[depth + 1].witness, question.test, rows);
        found = refute(move, cost, task.budget, frame);
      }
      least = std::min(least, found);
    }
    return least;
  }

  // What the move costs if that is below the budget. Otherwise the next frame has the witness.
  Value try_move(RowSpan rows, Scope scope, Move move, Value cost, Task task, std::size_t depth) {
    Frame& frame = frames_[depth];
    const Question& question = sheet_.questions[move.question];
    const Context::Payment payment(context_, question);
    const Task rest{task.budget == kNever ? kNever : task.budget - cost,
                    task.left == kNever ? kNever : task.left - 1, task.width};
    frame.leads.clear();
    for (Index lead = 0; lead < question.count_leads(); ++lead) {
      question.make_part(rows, move.gap, lead, frame.part);
      const std::size_t size = count(frame.part);
      if (size > 1) frame.leads.emplace_back(size, lead);
    }
    std::ranges::sort(frame.leads, std::greater{});  // the largest is the likeliest to fail
    Value worst = 0;
    for (const auto& [size, lead] : frame.leads) {
      question.make_part(rows, move.gap, lead, frame.part);
      worst = std::max(worst, search(frame.part, scope, rest, depth + 1));
      if (worst >= rest.budget) return task.budget;
    }
    return cost + worst;
  }

  // A lower bound on the move by some witness, if one reaches the budget, and otherwise 0. The cuts
  // that the move stands for, and that the witness spares, go back on the list.
  Value refute(const RatedMove& move, Value cost, Value budget, Frame& frame) const {
    const Question& question = sheet_.questions[move.question];
    const bool pays_ahead = !counts_steps_ && context_.pays_ahead(question);
    const std::span<Refuter> refuters = frame.refuters.all();
    for (auto refuter = refuters.rbegin(); refuter != refuters.rend(); ++refuter) {
      // The witness may have counted on paying for this test later.
      const Value bound =
          refuter->lower + (pays_ahead && refuter->test != question.test ? 0 : cost);
      if (bound < budget) continue;
      if (question.is_scale()) {
        const auto [from, to] = Refuters::find_held_cuts(*refuter, question, move.gap);
        if (from == to) continue;
        if (move.first_gap < from) add_cuts(move, move.first_gap, from - 1, frame);
        if (to <= move.last_gap) add_cuts(move, to, move.last_gap, frame);
      } else if (!Refuters::holds(*refuter, question)) {
        continue;
      }
      refuter->is_used = true;
      return std::min(bound, kNever);
    }
    return 0;
  }

  static void add_cuts(Move move, Index first, Index last, Frame& frame) {
    frame.moves.push_back({{move.question, std::midpoint(first, last)}, first, last});
  }

  // Every move has failed. The frame's witness starts as the rows that keep the game going.
  void gather_witness(RowSpan rows, Scope scope, Frame& frame) const {
    Witness& witness = frame.witness;
    const auto keeps_going = [](const Refuter& each) {
      return each.is_used && each.nearby.empty();
    };
    if (std::ranges::any_of(frame.refuters.all(), keeps_going)) {
      witness.rows.clear();
      witness.avoided.clear();
    }
    for (const Refuter& refuter : frame.refuters.all()) {
      if (!refuter.is_used) continue;
      witness.is_proved &= refuter.is_proved;
      add_rows(witness.rows, refuter.rows);
      subtract(refuter.avoided, rows, frame.part);
      add_rows(witness.avoided, frame.part);
    }
    if (!witness.is_proved) return take_all(rows, witness);
    if (sheet_.ever_blocked.empty()) return;
    for (const Index number : scope.questions) {
      const Question& question = sheet_.questions[number];
      if (question.is_blocked(rows) && !question.is_blocked(witness.rows))
        add_row(witness.rows, first_in(rows, question.blocked));
    }
  }

  static constexpr Value kStepsForOneThread = 4;

  Context& context_;
  const Sheet& sheet_;
  MoveLister lister_;
  bool counts_steps_;
  Value cheapest_;
  std::deque<Frame> frames_;  // by depth
  WitnessStore witnesses_;
};

}  // namespace fewest::overlaps
