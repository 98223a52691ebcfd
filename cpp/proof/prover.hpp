// Writes the claims of a proof, each after those that it rests on.
//
// It asks the search which parts are hard, but writes only what the checker can confirm from one
// position: so it starts each position afresh, without inherited bounds, equivalent guesses or
// nogoods.
#pragma once

#include "proof/symmetries.hpp"
#include "search/search.hpp"

namespace fewest {

template <class Cell>
class Prover {
 public:
  using Position = fewest::Position<Cell>;

  // `history` holds the guesses that led to the position to be proved.
  Prover(Context<Cell>& context, Proof& proof, Indices history)
      : context_(context), search_(context), game_(context.game), proof_(proof),
        symmetries_(game_.symmetries, proof) {
    for (const Index guess : history) symmetries_.push_guess(guess);
  }

  // Proves that the position costs at least `target`, which must be true.
  void prove(const Position& given, Value target) {
    if (proof_.proved(given.key) >= target) return;
    context_.enter_node();
    Position at = without_bounds(given);
    context_.restrict_to_legal(at);
    Moves moves;
    context_.generator.generate(at, target, moves);
    const bool used_symmetry = keep_lowest_of_each_orbit(at, moves);
    std::sort(moves.begin(), moves.end());
    for (const Move& move : moves) refute(at, move.column, target);

    std::vector<Index> secrets;
    for (const Index row : at.rows) secrets.push_back(at.view->secret[row]);
    const Index after = game_.rule == Rule::hard ? at.last_guess : kNone;
    const Indices symmetries = used_symmetry ? symmetries_.declare() : Indices();
    proof_.add_claim(at.key, secrets, after, at.guesses_left, target, symmetries);
  }

 private:
  using Targets = std::vector<Value>;  // by part: the lower bound to prove

  Position without_bounds(Position at) const {
    at.bounds = {};
    at.branching = game_.replies;
    at.looked_ahead = false;
    return at;
  }

  // The checker tries the guess of each orbit that the file numbers lowest. Returns whether any
  // move was dropped.
  bool keep_lowest_of_each_orbit(const Position& at, Moves& moves) {
    if (moves.size() < 2 || symmetries_.group().empty()) return false;
    const auto guess_of = [&](const Move& move) { return at.view->guess[move.column]; };
    Orbits orbits(game_.guesses);
    for (const Permutation& symmetry : symmetries_.group())
      for (const Move& move : moves) orbits.join(guess_of(move), symmetry[guess_of(move)]);
    std::vector<Index> lowest_by_orbit(game_.guesses, kNone);
    for (const Move& move : moves) {
      Index& lowest = lowest_by_orbit[orbits.find(guess_of(move))];
      lowest = std::min(lowest, proof_.number_of(guess_of(move)));
    }
    const std::size_t dropped = std::erase_if(moves, [&](const Move& move) {
      return lowest_by_orbit[orbits.find(guess_of(move))] != proof_.number_of(guess_of(move));
    });
    return dropped > 0;
  }

  // Writes claims for the parts of one guess until they show that it costs the target.
  void refute(const Position& at, Index column, Value target) {
    Split<Cell>& split = context_.make_move(at, column);
    for (Position& part : split.parts) part.bounds.raise_lower(proof_.proved(part.key));
    if (context_.splitter.lower_bound(split) >= target) return;

    Targets shown;  // what the checker knows already
    for (const Position& part : split.parts) shown.push_back(part.bounds.lower);
    const Targets targets =
        game_.additive() ? plan_sum(split, shown, target) : plan_worst(split, target);
    symmetries_.push_guess(at.view->guess[column]);
    for (std::size_t i = 0; i < targets.size(); ++i)
      if (targets[i] > shown[i]) prove(split.parts[i], targets[i]);
    symmetries_.pop_guess();
  }

  // In the worst case one part is enough: the largest that the search finds too costly.
  Targets plan_worst(Split<Cell>& split, Value target) {
    Targets targets(split.parts.size());
    search_.part_search().search_worst(split, target);
    for (std::size_t i = targets.size(); i-- > 0;) {
      if (split.charge + split.parts[i].bounds.lower < target) continue;
      targets[i] = target - split.charge;
      break;
    }
    return targets;
  }

  // For the average, raises the parts' targets from what is shown until their sum is enough.
  Targets plan_sum(Split<Cell>& split, Targets targets, Value target) {
    const Value lacking = raise_by_look_ahead(split, targets, target);
    if (lacking > 0) raise_by_search(split, targets, target, lacking);
    return targets;
  }

  // A bound that one scan shows takes one claim, so those come first, from the largest parts.
  // Returns what the sum still lacks.
  Value raise_by_look_ahead(Split<Cell>& split, Targets& targets, Value target) {
    Value lacking = target - context_.splitter.lower_bound(split);
    for (std::size_t i = targets.size(); i-- > 0 && lacking > 0;) {
      Position& part = split.parts[i];
      if (proof_.proved(part.key) > 0) continue;
      Position scanned = without_bounds(part);
      context_.candidate_bound.tighten(scanned);
      if (!scanned.bounds.exact()) context_.look_ahead(scanned);
      const Value rise = std::clamp<Value>(scanned.bounds.lower - targets[i], 0, target);
      targets[i] += rise;
      part.bounds.raise_lower(targets[i]);
      lacking -= rise;
    }
    return lacking;
  }

  // Spreads what is lacking over the parts, in proportion to what the search finds they can give.
  void raise_by_search(Split<Cell>& split, Targets& targets, Value target, Value lacking) {
    for (Position& part : split.parts) context_.probe_cache(part);
    search_.part_search().search_sum(split, target);
    const auto spare_of = [&](std::size_t i) {
      return std::min(split.parts[i].bounds.lower - targets[i], target);
    };
    __int128_t spare_left = 0;
    for (std::size_t i = 0; i < targets.size(); ++i) spare_left += spare_of(i);
    for (std::size_t i = 0; i < targets.size() && spare_left != 0; ++i) {
      const Value spare = spare_of(i);
      const Value rise = std::min<__int128_t>(__int128_t{lacking} * spare / spare_left, spare);
      targets[i] += rise;
      lacking -= rise;
      spare_left -= spare;
    }
  }

  Context<Cell>& context_;
  Search<Cell> search_;
  const Game& game_;
  Proof& proof_;
  ProofSymmetries symmetries_;
};

}  // namespace fewest
