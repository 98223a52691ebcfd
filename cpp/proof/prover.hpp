// Writes the claims of a proof, each after those that it rests on.
//
// It asks the search which parts are hard, but writes only what the checker can confirm from one
// position: so it starts each position afresh, without inherited bounds, twins or knots.
#pragma once

#include <deque>

#include "proof/proof.hpp"
#include "search/search.hpp"

namespace fewest {

template <class Cell>
class Prover {
 public:
  using Position = fewest::Position<Cell>;

  Prover(Search<Cell>& search, Proof& proof)
      : search_(search), game_(search.game_), proof_(proof) {}

  // The position must cost at least `target`. `history` holds the guesses that led to it.
  void prove(const Position& at, Rows history, Value target) {
    levels_.assign(1, {kNone, game_.symmetries, {}, {}});
    for (Index i = 0; i < game_.symmetries.size(); ++i) levels_[0].numbers.push_back(i);
    for (const Index guess : history) levels_.push_back({guess, {}, {}, {}});
    claim(at, target);
  }

 private:
  // The symmetries that fix the guesses so far, found and written out only when they are needed.
  struct Level {
    Index guess;
    std::optional<Group> group;
    std::vector<Loop> loops;
    std::vector<Index> numbers;
  };

  const Group& group(std::size_t depth) {
    Level& level = levels_[depth];
    if (!level.group) level.group = stabilizer(group(depth - 1), level.guess, &level.loops);
    return *level.group;
  }

  const std::vector<Index>& numbers(std::size_t depth) {
    Level& level = levels_[depth];
    if (level.numbers.size() == level.group->size()) return level.numbers;
    const std::vector<Index>& above = numbers(depth - 1);
    if (level.loops.empty()) return level.numbers = above;
    for (Loop loop : level.loops) {
      for (Word* word : {&loop.out, &loop.back})
        for (Index& generator : *word) generator = above[generator];
      level.numbers.push_back(proof_.add_symmetry(loop.out, loop.back));
    }
    return level.numbers;
  }

  Position afresh(Position at) const {
    at.bounds = {};
    at.branching = game_.replies;
    at.surveyed = false;
    return at;
  }

  void claim(const Position& given, Value target) {
    if (proof_.proved(given.key) >= target) return;
    search_.count_node();
    Position at = afresh(given);
    std::vector<Move> moves;
    search_.line_.keep_legal(at);
    search_.surveyor_.list_moves(at, target, nullptr, moves);
    const bool symmetric = drop_mirror_images(at, moves);
    std::sort(moves.begin(), moves.end());
    for (const Move& move : moves) refute(at, move.column, target);

    std::vector<Index> secrets;
    for (const Index row : at.rows) secrets.push_back(at.view->secret[row]);
    proof_.add_claim(at.key, secrets, game_.rule == Rule::hard ? at.last_guess : kNone, at.left,
                     target, symmetric ? Rows(numbers(levels_.size() - 1)) : Rows());
  }

  // Keeps the guess of each orbit that the file numbers lowest, which is the one the checker tries.
  bool drop_mirror_images(const Position& at, std::vector<Move>& moves) {
    if (moves.size() < 2 || group(levels_.size() - 1).empty()) return false;
    Orbits orbits(game_.guesses);
    const auto guess = [&](const Move& move) { return at.view->guess[move.column]; };
    for (const Permutation& symmetry : group(levels_.size() - 1))
      for (const Move& move : moves) orbits.join(guess(move), symmetry[guess(move)]);
    std::vector<Index> lowest(game_.guesses, kNone);
    for (const Move& move : moves) {
      Index& least = lowest[orbits.find(guess(move))];
      least = std::min(least, proof_.number_of(guess(move)));
    }
    return std::erase_if(moves, [&](const Move& move) {
      return lowest[orbits.find(guess(move))] != proof_.number_of(guess(move));
    });
  }

  // Writes claims for the parts of one guess until they show that it costs the target.
  void refute(const Position& at, Index column, Value target) {
    search_.shared_.check();
    Split<Cell>& split = search_.divide(at, column);
    for (Position& part : split.parts) part.bounds.tighten({proof_.proved(part.key)});
    const Value lacking = target - search_.splitter_.lower(split);
    if (lacking <= 0) return;
    std::vector<Value> before;
    for (const Position& part : split.parts) before.push_back(part.bounds.lower);
    const std::vector<Value> wanted =
        game_.average ? share_out(split, before, target) : hardest(split, target);
    levels_.push_back({at.view->guess[column], {}, {}, {}});
    for (std::size_t i = 0; i < wanted.size(); ++i)
      if (wanted[i] > before[i]) claim(split.parts[i], wanted[i]);
    levels_.pop_back();
  }

  std::vector<Value> hardest(Split<Cell>& split, Value target) {
    std::vector<Value> wanted(split.parts.size());
    search_.worst_part(split, target);
    for (std::size_t i = wanted.size(); i--;)
      if (split.cost + split.parts[i].bounds.lower >= target) {
        wanted[i] = target - split.cost;
        break;
      }
    return wanted;
  }

  // A bound that one scan shows takes one claim, so those come first, from the largest parts. What
  // is still lacking is spread over the parts in proportion to what the search knows they can give.
  std::vector<Value> share_out(Split<Cell>& split, std::vector<Value> wanted, Value target) {
    Value lacking = target - search_.splitter_.lower(split);
    for (std::size_t i = wanted.size(); i-- && lacking > 0;) {
      Position& part = split.parts[i];
      if (proof_.proved(part.key)) continue;
      Position scanned = afresh(part);
      search_.surveyor_.try_candidates(scanned);
      if (!scanned.bounds.exact()) search_.survey(scanned);
      const Value rise = std::clamp<Value>(scanned.bounds.lower - wanted[i], 0, target);
      part.bounds.tighten({wanted[i] += rise});
      lacking -= rise;
    }
    if (lacking <= 0) return wanted;

    for (Position& part : split.parts) search_.recall(part);
    search_.sum_parts(split, target);
    const auto spare = [&](std::size_t i) {
      return std::min(split.parts[i].bounds.lower - wanted[i], target);
    };
    __int128_t all_spare = 0;
    for (std::size_t i = 0; i < wanted.size(); ++i) all_spare += spare(i);
    for (std::size_t i = 0; i < wanted.size() && all_spare; ++i) {
      const Value has = spare(i);
      const Value rise = std::min<__int128_t>(__int128_t{lacking} * has / all_spare, has);
      all_spare -= has, lacking -= rise, wanted[i] += rise;
    }
    return wanted;
  }

  Search<Cell>& search_;
  const Game& game_;
  Proof& proof_;
  std::deque<Level> levels_;
};

}  // namespace fewest
