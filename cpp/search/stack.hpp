// The line of play that one thread is searching: its scratch space at each depth, and the ways in
// which the guesses get fewer along it (the rule, twins and symmetry).
#pragma once

#include <memory>

#include "search/move_generator.hpp"
#include "prune/equivalent_guesses.hpp"

namespace fewest {

template <class Cell>
class Line {
 public:
  using Position = fewest::Position<Cell>;

  struct Step {
    View<Cell> view;
    std::vector<Move> moves;
    Split<Cell> split;
    Index guess = kNone;         // the one that `split` is for
    std::optional<Group> group;  // symmetries that fix it and all before it, found when needed
  };

  explicit Line(const Shared& shared) : game_(shared.game), twins_(game_, shared.scanner<Cell>()) {
    for (const std::vector<Index>& traits : game_.traits) {
      signatures_.push_back(0);
      for (const Index trait : traits) signatures_.back() |= bit_for(trait);
    }
  }

  // Successive searches mostly share the start of their history, and so its symmetries.
  void begin(Rows history) {
    const auto shared = std::ranges::mismatch(history, history_).in1 - history.begin();
    if (std::ssize(groups_) > shared) groups_.resize(shared);
    history_.assign(history.begin(), history.end());
  }

  Step& at(unsigned depth) {
    while (steps_.size() <= depth) steps_.push_back(std::make_unique<Step>());
    return *steps_[depth];
  }

  // Gives a position a view with only its legal guesses.
  void keep_legal(Position& position) {
    if (game_.rule == Rule::any || (game_.rule == Rule::hard && position.last_guess == kNone))
      return;
    const View<Cell>& from = *position.view;
    if (position.size() == from.width()) return;
    columns_.assign(position.rows.begin(), position.rows.end());
    if (game_.rule == Rule::hard) add_legal_others(position);
    View<Cell>& view = at(position.depth).view;
    position.rows = view.copy(from, position.rows, columns_);
    position.view = &view;
  }

  // Drops the moves that an earlier one stands for. Unless the search is
  // `narrow`, the position may move to a compact view.
  void thin(Position& position, Value budget, bool narrow) {
    std::vector<Move>& moves = at(position.depth).moves;
    std::erase_if(moves, [&](const Move& move) { return move.floor >= budget; });
    // Twins leave different guesses legal under the other rules.
    if (game_.pruning.twins && !narrow && game_.rule == Rule::any &&
        worth_a_copy(position, moves.size()))
      drop_twins(position, moves);
    if (game_.pruning.symmetry && moves.size() * position.size() * 8 >= game_.guesses)
      drop_mirror_images(position, moves);
  }

  // A symmetry that fixes every guess so far maps the position to itself, and so maps each guess to
  // one that is exactly as good. The orbits are those of the position's moves.
  Orbits orbits(const Position& position) {
    const View<Cell>& view = *position.view;
    Orbits orbits(view.width());
    for (const Permutation& symmetry : group(position.depth))
      for (const Move& move : at(position.depth).moves) {
        const Index image = symmetry[view.guess[move.column]], twin = view.column_of(image);
        if (twin != kNone && (view.guess[twin] == image || equals_twin(position, image, twin)))
          orbits.join(move.column, twin);
      }
    return orbits;
  }

  // The symmetries that fix the guesses before `depth`.
  const Group& group(unsigned depth) {
    if (depth == 0) {
      const auto latest = [&]() -> const Group& {
        return groups_.empty() ? game_.symmetries : groups_.back();
      };
      while (groups_.size() < history_.size())
        groups_.push_back(stabilizer(latest(), history_[groups_.size()]));
      return latest();
    }
    Step& step = at(depth - 1);
    if (!step.group) step.group = stabilizer(group(depth - 1), step.guess);
    return *step.group;
  }

 private:
  // A copy pays for itself only over a large subtree, unless it costs next to nothing.
  bool worth_a_copy(const Position& position, std::size_t moves) const {
    constexpr std::size_t kTrifle = 1 << 12, kLargeSet = 100, kManyMoves = 128;
    const std::size_t cells = position.size() * position.view->width();
    if (cells <= kTrifle) return moves * 4 >= position.view->width();
    return cells <= game_.most_cells_copied && position.size() >= kLargeSet && moves >= kManyMoves;
  }

  static std::uint64_t bit_for(Index trait) { return std::uint64_t{1} << scramble(trait) % 64; }

  void add_legal_others(const Position& position) {
    const View<Cell>& view = *position.view;
    std::uint64_t signature = 0;
    required_.clear();
    required_traits(game_, position.last_guess, view.secret[position.rows[0]], [&](Index trait) {
      required_.push_back(trait);
      signature |= bit_for(trait);
    });
    for (Index column = 0; column < view.width(); ++column) {
      const Index guess = view.guess[column];
      if ((signatures_[guess] & signature) == signature && !is_candidate(position, column) &&
          std::ranges::includes(game_.traits[guess], required_))
        columns_.push_back(column);
    }
  }

  // Splitting keeps rows in order.
  static bool is_candidate(const Position& position, Index column) {
    return std::ranges::binary_search(position.rows, column);
  }

  // A twin may be better than the guess that it stands for: cheaper, or able to win.
  bool equals_twin(const Position& position, Index guess, Index twin) const {
    return game_.costs[guess] == game_.costs[position.view->guess[twin]] &&
           !(game_.confirm && is_candidate(position, twin));
  }

  void drop_twins(Position& position, std::vector<Move>& moves) {
    const View<Cell>& from = *position.view;
    View<Cell>& view = at(position.depth).view;
    position.rows = twins_.compact(from, position.rows, view);
    position.view = &view;
    std::erase_if(moves, [&](const Move& move) {
      const Index twin = view.twin[move.column];
      return twin == kNone || view.guess[twin] != from.guess[move.column];
    });
    for (Move& move : moves) move.column = view.twin[move.column];
  }

  void drop_mirror_images(const Position& position, std::vector<Move>& moves) {
    if (group(position.depth).empty()) return;
    Orbits alike = orbits(position);
    std::vector<bool> taken(position.view->width());
    std::size_t kept = 0;
    for (const Move& move : moves) {
      const Index orbit = alike.find(move.column);
      if (!taken[orbit]) moves[kept++] = move;
      taken[orbit] = true;
    }
    moves.resize(kept);
  }

  const Game& game_;
  Twins<Cell> twins_;
  std::vector<std::unique_ptr<Step>> steps_;
  std::vector<Index> history_, columns_, required_;
  std::vector<Group> groups_;  // after each guess of the history, as far as they have been needed
  std::vector<std::uint64_t> signatures_;  // by guess: a bit for each trait, to rule most out fast
};

}  // namespace fewest
