// What a caller can ask about the guesses at the position where a search begins.
#pragma once

#include "search/ranking.hpp"
#include "search/search.hpp"

namespace fewest {

// Guesses with their floors, and a bound on all the other guesses.
using Listing = std::pair<std::vector<std::pair<Index, Value>>, Value>;

template <class Cell>
class Root {
 public:
  Root(Search<Cell>& search, Position<Cell> at)
      : search_(search), shared_(search.shared_), line_(search.line_), moves_(line_.at(0).moves),
        at_(at) {}

  // `search` among the strategies that start with a legal guess.
  Value search_after(Index guess, Value budget) {
    line_.keep_legal(at_);
    moves_.clear();
    return search_.attempt(at_, at_.view->column_of(guess), budget);
  }

  // The first guess, in the fixed order, that costs less than a budget that can be met.
  Index choose(Value budget) {
    Index chosen = search_.surveyor_.perfect_candidate(at_);
    if (chosen != kNone) return chosen;
    search_.expand(at_, budget);
    search_.each_move(at_, budget, false, [&](const Move& move) {
      if (search_.attempt(at_, move.column, budget) < budget) chosen = guess_of(move);
      return chosen != kNone;
    });
    return chosen;
  }

  // Enters every guess that may be among the best, with its exact value. None is below `least`.
  void rank(Value least, Ranking& ranking) {
    search_.expand(at_, kNever);
    std::vector<Move> moves = moves_;
    std::sort(moves.begin(), moves.end());
    Orbits orbits = line_.orbits(at_);
    std::vector<Bounds> known(at_.view->width());  // by orbit
    shared_.moves_at_root = moves.size();
    for (const bool polite : {true, false})
      for (std::size_t place = 0; place < moves.size(); ++place) {
        const Index column = orbits.find(moves[place].column);
        if (polite && place && shared_.busy.has(search_.key_of(at_, column))) continue;
        const Value budget = ranking.budget(place);
        Bounds& bounds = known[column];
        bounds.tighten({std::max(least, moves[place].floor)});
        while (bounds.lower < std::min(budget, bounds.upper)) {
          const Value limit = std::min(budget, bounds.upper);
          bounds.tighten(search_.outcome(search_.attempt(at_, column, limit), limit));
        }
        ranking.enter(place, guess_of(moves[place]),
                      bounds.upper < budget ? std::optional(bounds.upper) : std::nullopt);
        if (polite) shared_.tried_at_root = place;
      }
  }

  // The guesses that the search would try for this budget, in its order.
  Listing list(Value budget) {
    Listing listing{{}, search_.expand(at_, budget)};
    search_.narrow_down(at_, budget);
    for (const Move& move : moves_) listing.first.emplace_back(guess_of(move), move.floor);
    return listing;
  }

  // Adds to what the cache holds on the position, and returns it all.
  Bounds learn(Bounds news) {
    if (news.lower > 0 || news.upper < kNever) search_.remember(at_.key, news, kWorkOfNews);
    search_.recall(at_);
    return at_.bounds;
  }

 private:
  static constexpr std::uint64_t kWorkOfNews = 1 << 20;  // found elsewhere, so worth keeping

  Index guess_of(const Move& move) const { return at_.view->guess[move.column]; }

  Search<Cell>& search_;
  Shared& shared_;
  Line<Cell>& line_;
  std::vector<Move>& moves_;
  Position<Cell> at_;
};

}  // namespace fewest
