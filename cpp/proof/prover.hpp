// Writes the claims of a proof, each after those that it rests on.
//
// It asks the search which parts are hard, but leaves out only what the checker can see for itself:
// what counting, information and a look at a part's guesses show, symmetries, and subsets that it
// cites. Threads all prove the same position, and share out the guesses as the search does.
#pragma once

#include <numeric>

#include "proof/proof.hpp"
#include "search/search.hpp"
#include "shell/types.hpp"

namespace fewest {

// How far a part's bound could be raised.
struct Spare {
  Value amount;
  std::size_t size;
  bool is_deep;  // the bound took a search, and not just one scan
};

// Chooses which of a guess's parts to prove, and how far, so that the proof stays small. Returns,
// by part, rises that add up to what is lacking or more. A bound that one scan shows takes one
// claim, so those go first, and whole. The last steps of a search cost the most, so the rest is
// spread over the deep parts, in proportion to what they can give.
inline std::vector<Value> share_out(Value lacking, const std::vector<Spare>& spares) {
  std::vector<Value> rises(spares.size());
  std::vector<std::size_t> order(spares.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater{}, [&](std::size_t i) {
    return std::pair(static_cast<double>(spares[i].amount) / (spares[i].size + 8), i);
  });
  __int128_t deep_spare = 0;
  for (const std::size_t i : order) {
    if (spares[i].is_deep) deep_spare += spares[i].amount;
    else if (lacking > 0) lacking -= rises[i] = spares[i].amount;
  }
  for (std::size_t i = 0; i < spares.size() && lacking > 0 && deep_spare > 0; ++i) {
    if (!spares[i].is_deep) continue;
    const Value spare = spares[i].amount;
    rises[i] = std::min<__int128_t>(__int128_t{lacking} * spare / deep_spare, spare);
    lacking -= rises[i];
    deep_spare -= spare;
  }
  return rises;
}

template <class Cell>
class Prover {
 public:
  using Position = fewest::Position<Cell>;

  Prover(Context<Cell>& context, Proof& proof)
      : context_(context), search_(context), game_(context.game), proof_(proof),
        sieve_(game_, context.shared.scanners, context.counting, context.counters) {}

  // Proves that the position costs at least `target`, which must be true.
  void prove(Position at, Value target) {
    if (proof_.find(at.key).lower >= target) return;
    context_.worker.enter_node();
    at.bounds = {};
    context_.restrict_to_legal(at);
    Moves moves;
    Proof::Grounds grounds;
    grounds.cites = list_moves(at, target, moves);
    grounds.bit_price = context_.generator.information.price();
    Yields yields;
    sieve_.find_yields(at, moves, context_.part_counts.by_column(), yields);
    grounds.symmetries = drop_symmetric(at, moves);
    grounds.looks_ahead = game_.guesses >= kManyGuesses && sieve_.sift(at, target, moves, yields);
    std::sort(moves.begin(), moves.end());
    const bool is_shared = at.size() >= kLargeSet;
    for (const bool defers : {is_shared, false}) {
      for (Move& move : moves) {
        const Key key = at.key_with_guess(move.column);
        if (move.tried || (defers && context_.team.busy.has(key))) continue;
        std::optional<BusyMoves::Mark> mark;
        if (is_shared) mark.emplace(context_.team.busy, key);
        refute(at, move.column, target);
        move.tried = true;
      }
    }
    proof_.add_claim(make_statement(at, target), grounds);
    if (at.image_key != Key{}) proof_.note_image(at.image_key, {target, list_steps_to_image(at)});
  }

 private:
  static constexpr Value kNogoodCost = Nogoods<Cell>::kNogoodCost;
  // With fewer guesses, a proof reads better without nogoods or the sieve.
  static constexpr Index kManyGuesses = 64;

  // The guesses that neither counting nor a nogood refutes. Returns the claims for those nogoods.
  std::vector<Index> list_moves(Position& at, Value target, Moves& moves) {
    if (!context_.nogoods.applies_to(target) || game_.guesses < kManyGuesses) {
      context_.generator.generate(at, target, moves);
      return {};
    }
    std::vector<Index> cites;
    const GuessSet& refuted = context_.nogoods.refuted_guesses(at, [&](Indices nogood) {
      Key key;
      for (const Index secret : nogood) key += Key::of(Key::kSecret, secret);
      if (proof_.find(key).lower < kNogoodCost)
        proof_.add_claim({key, {nogood.begin(), nogood.end()}, kUnlimited, kNogoodCost}, {});
      cites.push_back(proof_.find(key).number);
    });
    context_.generator.generate_unrefuted(at, target, refuted, moves);
    return cites;
  }

  // Returns the numbers of the symmetries, if any move was dropped for them.
  std::vector<Index> drop_symmetric(const Position& at, Moves& moves) {
    std::vector<Index> symmetries;
    if (moves.size() > 1 && MovePicker<Cell>::is_worth_symmetries(game_, at, moves)) {
      const Subgroup& subgroup = context_.stack.subgroup_at(at.depth);
      if (keep_lowest_of_each_orbit(at, subgroup.generators, moves)) {
        symmetries.resize(subgroup.generators.size());
        std::iota(symmetries.begin(), symmetries.end(), proof_.declare(*subgroup.lineage));
      }
    }
    return symmetries;
  }

  // The checker tries the guess of each orbit that the file numbers lowest. Returns whether any
  // move was dropped.
  bool keep_lowest_of_each_orbit(const Position& at, const Group& symmetries, Moves& moves) {
    if (symmetries.empty()) return false;
    const auto guess_of = [&](const Move& move) { return at.view->guess[move.column]; };
    Orbits orbits(game_.guesses);
    for (const Permutation& symmetry : symmetries)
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
    std::vector<Value> shown;  // by part: what the checker knows
    const Value lacking = recall_parts(split, target, shown);
    if (lacking <= 0) return;
    if (target >= kNever) return prove(find_endless_part(split), kNever);
    if (!game_.additive()) return prove(find_hard_part(split, target), target - split.charge);

    search_.part_search().search_sum(split, target);
    std::vector<Spare> spares;
    for (std::size_t i = 0; i < shown.size(); ++i) {
      const Position& part = split.parts[i];
      const std::optional<Record> known = context_.team.cache.find_record(part.record_key());
      const bool is_deep = known && known->effort > Record::effort_of(0);
      spares.push_back({std::min(part.bounds.lower - shown[i], target), part.size(), is_deep});
    }
    const std::vector<Value> rises = share_out(lacking, spares);
    for (std::size_t i = 0; i < shown.size(); ++i)
      if (rises[i] > 0) prove(split.parts[i], shown[i] + rises[i]);
  }

  // Finds what the checker knows of the parts, the cheapest kind first, and returns what is
  // lacking.
  Value recall_parts(Split<Cell>& split, Value target, std::vector<Value>& shown) {
    Value total = context_.splitter.lower_bound(split);
    for (const Position& part : split.parts) shown.push_back(part.bounds.lower);
    const auto raise_each = [&](auto find_bound) {
      for (std::size_t i = 0; i < shown.size() && total < target; ++i) {
        const Value lower = find_bound(split.parts[i], shown[i]);
        if (lower <= shown[i]) continue;
        total = game_.additive() ? total + lower - shown[i] : std::max(total, split.charge + lower);
        split.parts[i].bounds.raise_lower(shown[i] = lower);
      }
    };
    if (game_.minimises(Objective::average)) {
      raise_each([&](Position& part, Value) {
        context_.candidate_bound.tighten(part);
        return part.bounds.lower;
      });
    }
    raise_each([&](Position& part, Value) {
      return part.bounds.exact() ? 0 : proof_.find(part.key).lower;
    });
    raise_each([&](Position& part, Value known) { return mirror(part, known); });
    return target - total;
  }

  // If an image of the position has a better claim than is known, claims the same of the position.
  Value mirror(Position& at, Value known) {
    if (at.bounds.exact()) return 0;
    context_.probe_cache(at);
    context_.probe_image(at);
    if (at.image_key == Key{}) return 0;
    const Proof::Image image = proof_.find_image(at.image_key);
    if (image.lower > known)
      proof_.add_mirrored(make_statement(at, image.lower), list_steps_to_image(at), image);
    return image.lower;
  }

  // In the worst case one part is enough: the largest that the search finds too costly.
  const Position& find_hard_part(Split<Cell>& split, Value target) {
    search_.part_search().search_worst(split, target);
    return find_part(
        split, [&](const Position& part) { return split.charge + part.bounds.lower >= target; });
  }

  const Position& find_endless_part(Split<Cell>& split) {
    std::ranges::stable_sort(split.parts, {}, [](const Position& at) { return at.bounds.lower; });
    return find_part(split,
                     [&](const Position& part) { return search_.search(part, kNever) >= kNever; });
  }

  static const Position& find_part(const Split<Cell>& split, auto is_wanted) {
    for (const Position& part : split.parts | std::views::reverse)
      if (is_wanted(part)) return part;
    throw std::logic_error("the search does not confirm what is to be proved");
  }

  Proof::Statement make_statement(const Position& at, Value lower) {
    const Indices secrets = context_.list_secrets(at);
    const Index after = game_.rule == Rule::hard ? at.last_guess : kNone;
    return {at.key, {secrets.begin(), secrets.end()}, at.guesses_left, lower, after};
  }

  Product list_steps_to_image(const Position& at) {
    Product numbers;
    Normalizer& normalizer = context_.stack.normalizer_at(at.depth);
    normalizer.find_key(context_.list_secrets(at), at.view->original().key);
    normalizer.for_each_step_to_least([&](Normalizer::Step step) {
      numbers.push_back(proof_.declare(*step.first->lineage) + step.second);
    });
    return numbers;
  }

  Context<Cell>& context_;
  Search<Cell> search_;
  const Game& game_;
  Proof& proof_;
  Sieve<Cell> sieve_;
};

}  // namespace fewest
