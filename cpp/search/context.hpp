// One thread's tools, and the steps that need no recursion. The search, the questions at the root
// and the prover are all built from these. A node is one pass over the guesses at one position: a
// look-ahead, or a list of moves.
#pragma once

#include <array>
#include <bit>

#include "prune/candidates.hpp"
#include "prune/nogoods.hpp"
#include "prune/similar_sets.hpp"
#include "search/greedy_rule.hpp"
#include "search/legal_guesses.hpp"
#include "search/move_generator.hpp"
#include "search/move_picker.hpp"
#include "search/rollouts.hpp"
#include "shell/shell.hpp"

namespace fewest {

// A position, as a caller gives it.
struct Query {
  std::vector<Index> candidates;  // ascending
  std::vector<Index> history;     // the guesses that led to them
  int guesses_left;
  std::size_t beam_width;            // the moves to try at each position, or 0 for all
  std::size_t shortlist_length = 0;  // see search/move_picker.hpp; only with a beam
};

// What the threads know of the game, and learn of it besides the cache.
struct Shared {
  Shared(Game description, const Scanners& vector_scans, std::size_t cache_bytes)
      : game(std::move(description)), scanners(vector_scans), nogoods(game.secrets),
        stabilizers(game.symmetries,
                    std::min(std::size_t{game.secrets} * game.guesses, cache_bytes / 4)) {}

  const Game game;
  const Scanners& scanners;
  const std::vector<GuessSet> guesses_by_trait = index_traits(game);
  NogoodPool nogoods;
  ScannedSets scanned_sets{game.secrets};
  StabilizerTree stabilizers;
};

// Which of a guess's parts to look ahead at first: those that should gain most for what they cost.
// It goes by what look-aheads have found for sets of about the same size.
class ScanOrder {
 public:
  static constexpr double kAfterWidening = 0.1;  // the rate of a set that was scanned with another

  void record(std::size_t size, Value weight, Value lower) {
    if (lower >= kNever || weight == 0) return;
    Mean& mean = means_[find_bucket(size)];
    mean.count = std::min(mean.count + 1, kMaxRemembered);
    mean.per_weight += (static_cast<double>(lower) / weight - mean.per_weight) / mean.count;
  }

  // More is better. A size that has not been tried yet comes first.
  double rate(std::size_t size, Value weight, Value lower) const {
    const Mean& mean = means_[find_bucket(size)];
    if (mean.count == 0) return kUntried;
    return (mean.per_weight * weight - lower) / (size + kOverhead);
  }

 private:
  static constexpr unsigned kMaxRemembered = 64;
  static constexpr std::size_t kOverhead = 4;  // of a scan, in rows
  static constexpr double kUntried = 1e30;

  struct Mean {
    double per_weight = 0;
    unsigned count = 0;
  };

  // Sixteen for each doubling.
  static std::size_t find_bucket(std::size_t size) {
    const unsigned shift = std::max<int>(std::bit_width(size) - 5, 0);
    return 16 * shift + (size >> shift);
  }

  std::array<Mean, 16 * 32> means_{};
};

template <class Cell>
struct alignas(64) Context {
  using Position = fewest::Position<Cell>;

  Counters counters;
  Shared& shared;
  Worker& worker;
  Team& team = worker.team;
  const Game& game = shared.game;
  const Scanner<Cell> scanner = shared.scanners.for_cells<Cell>();
  CountingBound counting{game};
  Splitter<Cell> splitter{game, counting};
  SearchStack<Cell> stack{shared.stabilizers};
  LegalGuesses<Cell> legal_guesses{game, shared.guesses_by_trait};
  GreedyChoice<Cell> greedy{game, scanner};
  CandidateBound<Cell> candidate_bound{game, counting, counters};
  PartCounts<Cell> part_counts{game, scanner, counting, counters};
  Nogoods<Cell> nogoods{game, shared.nogoods, scanner, counting, counters};
  MoveGenerator<Cell> generator{game, worker, scanner, counting, part_counts, splitter, counters};
  MovePicker<Cell> picker{game, team, shared.scanners, stack, counting, counters};
  Rollouts<Cell> rollouts{game, worker};
  ScanOrder scan_order;

  Context(Shared& common, Worker& its_worker) : shared(common), worker(its_worker) {}
  Context(const Context&) = delete;

  // Prepares for a search, and returns its root. The query must outlive the search.
  Position begin(const View<Cell>& table, const Query& query) {
    generator.set_beam_width(query.beam_width);
    picker.set_beam_width(query.beam_width);
    picker.set_shortlist_length(query.shortlist_length);
    // A beam search's strategies are real, but its lower bounds are not, so it has its own keys.
    splitter.set_salt(query.beam_width > 0 ? Key::of(Key::kBeamWidth, query.beam_width) : Key{});
    stack.begin(query.history);
    // Under the consistent rule, guesses can seldom come in another order.
    uses_images_ = game.pruning.images && game.confirm && game.rule == Rule::any &&
                   !game.symmetries.empty() && query.beam_width == 0;
    uses_similar_sets_ = game.pruning.similar_sets && game.rule == Rule::any &&
                         counting.classic() && query.beam_width == 0 &&
                         game.replies > kFewReplies && game.secrets <= ScannedSets::kMaxSecrets;
    uses_aspiration_ = game.pruning.aspiration && counting.classic() &&
                       game.minimises(Objective::average) && query.beam_width == 0;
    const bool has_rollouts =
        generator.information.enabled() && !counting.has_unit_costs() && game.rule == Rule::any;
    rollout_width_ = has_rollouts ? query.beam_width : 0;
    root_rows_ = query.candidates;
    if (!counting.uniform()) std::ranges::sort(root_rows_, table.row_order());
    Position root{.view = &table,
                  .rows = root_rows_,
                  .guesses_left = query.guesses_left,
                  .branching = game.replies,
                  .depth = 0,
                  .last_guess = query.history.empty() ? kNone : query.history.back()};
    root.bounds =
        counting.bounds(root.rows, table.secret.data(), root.branching, root.guesses_left);
    root.key = splitter.key_of(root);
    return root;
  }

  // Tightens `bounds` by the record under `key`, and returns whether there is one.
  bool probe(Key key, Bounds& bounds) {
    if (!game.pruning.cache) return false;
    const std::optional<Bounds> known = team.cache.find(key);
    if (!known) return false;
    counters.add(Event::cache_hit);
    bounds.tighten(*known);
    return true;
  }

  void store(Key key, Bounds bounds, std::uint64_t nodes) {
    if (game.pruning.cache) worker.store(key, bounds, nodes);
  }

  // Tightens a position's bounds by what the cache holds.
  void probe_cache(Position& at) {
    if (probe(at.record_key(), at.bounds)) at.looked_ahead = true;
  }

  // The same, for the record that the position shares with its images. That costs more.
  void probe_image(Position& at) {
    if (!uses_images_ || at.image_key != Key{} || at.size() < kImageSize * at.branching) return;
    const std::size_t guesses = stack.count_guesses(at.depth);
    if (guesses < 2 || guesses > Normalizer::kMaxGuesses) return;
    at.image_key = splitter.key_besides_rows(at) + stack.normalizer_at(at.depth).find_key(
                                                       list_secrets(at), at.view->original().key);
    if (!probe(at.image_key, at.bounds)) return;
    counters.add(Event::images_hit);
    at.looked_ahead = true;
  }

  // One scan of a large set costs as much as many nodes, so its record is as well worth keeping and
  // passing on. The caller may ask for the root's record by its plain key.
  void store(const Position& at, std::uint64_t nodes) {
    nodes += at.size() / kRowsInNode;
    store(at.record_key(), at.bounds, nodes);
    if (at.depth == 0 && at.record_key() != at.key) store(at.key, at.bounds, nodes);
  }

  void restrict_to_legal(Position& at) {
    if (game.rule != Rule::any) legal_guesses.restrict_view(at, stack[at.depth].view);
  }

  // What must be known of a position before one of its guesses is made.
  void prepare_to_move(Position& at) {
    restrict_to_legal(at);
    if (!game.minimises(Objective::exceptions)) return;
    const Index column = greedy.find(at);
    at.greedy_guess = column == kNone ? kNone : at.view->guess[column];
  }

  // Tightens a position's bounds by one scan of its guesses, unless that has been done.
  void look_ahead(Position& at) {
    if (!at.looked_ahead && !scan_with_similar(at)) scan(at);
  }

  // Returns whether it found a set to scan with the position's. It does so only once.
  bool scan_with_similar(Position& at) {
    if (at.size() < kWidenedSize || !is_worth_recalling(at) || std::exchange(at.was_widened, true))
      return false;
    const Indices wider = similar_sets_.widen(list_secrets(at));
    if (wider.empty()) return false;
    worker.enter_node();
    counters.add(Event::similar_sets_union);
    const unsigned max_parts =
        part_counts.find_most_parts(at.view->original().slice(wider, game.replies));
    shared.scanned_sets.add(wider, max_parts);
    part_counts.bound_by_parts(at, max_parts);
    return true;
  }

  void scan(Position& at) {
    at.looked_ahead = true;
    worker.enter_node();
    Position legal = at;  // `at` keeps its view, as its siblings reuse the frame
    restrict_to_legal(legal);
    if (generator.suits_look_ahead(legal)) {
      generator.look_ahead(legal, stack[at.depth - 1].split.lend_sizes());
    } else if (!generator.look_ahead_by_weight(legal)) {
      const unsigned max_parts = part_counts.look_ahead(legal);
      if (max_parts && is_worth_recalling(at)) shared.scanned_sets.add(list_secrets(at), max_parts);
    }
    scan_order.record(at.size(), weigh(at), legal.bounds.lower);
    at.bit_price = legal.bit_price;
    at.sizes = legal.sizes;
    at.rooms = legal.rooms;
    at.bounds = legal.bounds;
    at.branching = legal.branching;
    store(at, 0);
  }

  Value weigh(const Position& at) const {
    return counting.uniform() ? static_cast<Value>(at.size()) : at.weight();
  }

  // Whether the budget is so loose that it would keep nearly every guess at a set with many parts.
  bool suits_aspiration(const Position& at, Value budget) const {
    const Value slack = std::min(budget, at.bounds.upper) - at.bounds.lower;
    return uses_aspiration_ && slack > std::ssize(at.rows) &&
           at.size() < kAspiringSize * at.branching;
  }

  // Decides whether two guesses can finish a classic position.
  void try_two_guesses(Position& at) {
    worker.enter_node();
    Position legal = at;
    restrict_to_legal(legal);
    part_counts.try_to_separate(legal);
    at.bounds = legal.bounds;
    store(at, 0);
  }

  // Tightens a position's bounds by what a scan has found for a similar set.
  void recall_similar(Position& at) {
    if (at.looked_ahead || !is_worth_recalling(at)) return;
    const Value before = at.bounds.lower;
    part_counts.bound_by_parts(at, similar_sets_.bound_parts(list_secrets(at)));
    if (at.bounds.lower > before) counters.add(Event::similar_sets_bound);
  }

  // Lists the position's moves in its frame. Returns a lower bound on the guesses left out.
  Value expand(Position& at, Value budget) {
    worker.enter_node();
    prepare_to_move(at);
    const Value others = list_moves(at, budget, stack[at.depth].moves);
    picker.begin(at, part_counts.by_column());
    at.sizes = {};  // their storage, or the position's view, may now change
    return others;
  }

  // Plays a guess. The split, whose parts have their keys, lasts until the next one at this depth.
  Split<Cell>& make_move(const Position& at, Index column) {
    worker.throw_if_stopped();
    auto& frame = stack[at.depth];
    frame.start_guess(at.view->guess[column]);
    splitter.split(at, column, frame.split);
    for (Position& part : frame.split.parts) {
      part.key = splitter.key_of(part);
      team.cache.prefetch(part.key);
    }
    return frame.split;
  }

  // What a result of `Search` under this budget says about the value.
  Bounds bounds_from(Value result, Value budget) const {
    if (result >= budget) return {.lower = result};
    return game.additive() ? Bounds::exactly(result) : Bounds{.upper = result};
  }

  // They last until the next call.
  Indices list_secrets(const Position& at) {
    secrets_.clear();
    for (const Index row : at.rows) secrets_.push_back(at.view->secret[row]);
    return secrets_;
  }

 private:
  static constexpr std::size_t kRowsInNode = 16;
  // Below these sizes, a search or a scan is quicker than the rule that might spare it.
  static constexpr double kImageSize = 2.5;  // times the branching factor
  static constexpr std::size_t kRecalledSize = 24, kWidenedSize = 128;
  static constexpr std::size_t kAspiringSize = 4;  // times the branching factor, at most
  static constexpr unsigned kFewReplies = 32;      // a scan takes no more in one pass

  Value list_moves(Position& at, Value budget, Moves& moves) {
    if (at.greedy_guess != kNone) return generator.generate_with_greedy(at, budget, moves);
    if (nogoods.applies_to(budget))
      return generator.generate_unrefuted(at, budget, nogoods.refuted_guesses(at), moves);
    const Value others = generator.generate(at, budget, moves);
    if (rollout_width_ > 1) rollouts.narrow(at, rollout_width_, moves);
    return others;
  }

  bool is_worth_recalling(const Position& at) const {
    return uses_similar_sets_ && at.size() >= kRecalledSize && !generator.suits_look_ahead(at);
  }

  bool uses_images_ = false, uses_similar_sets_ = false, uses_aspiration_ = false;
  ScannedSets::Finder similar_sets_{shared.scanned_sets};
  std::size_t rollout_width_ = 0;
  std::vector<Index> root_rows_, secrets_;
};

}  // namespace fewest
