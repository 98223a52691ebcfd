// The `shares` rule: shares out the rise that would refute a guess among its large parts, so that
// it costs least. Any sharing is sound.
//
// To raise a part's bound is to refute each of its guesses whose counting bound is below the new
// one, and the further below, the more that costs. So the counting bounds foretell what each step
// up will cost, and each step goes to the part where it should cost least.
#pragma once

#include <cmath>

#include "search/size_scorer.hpp"

namespace fewest {

class Shares {
 public:
  void add_part(std::size_t size, Value lower, BoundTally tally) {
    const auto secrets = static_cast<double>(size);
    Part& part =
        parts_.emplace_back(std::move(tally.guesses), secrets, std::exp(kSteepness / secrets));
    for (Value bound = tally.first; bound <= lower; ++bound) part.step_up();
  }

  // The share of one part, if it and those after it must give `gap` between them.
  Value find_rise(std::size_t first, Value gap) const {
    if (first + 1 == parts_.size()) return gap;
    std::vector<Part> parts(parts_.begin() + first, parts_.end());
    Value rise = 0;
    for (; gap > 0; --gap) {
      const auto cheapest = std::ranges::min_element(parts, {}, &Part::next_cost);
      cheapest->step_up();
      rise += cheapest == parts.begin();
    }
    return rise;
  }

 private:
  static constexpr double kSteepness = 10;  // a step costs e times as much after size / 10 steps

  struct Part {
    Part(std::vector<Index> by_bound, double first_cost, double its_growth)
        : guesses(std::move(by_bound)), cost_of_guess(first_cost), growth(its_growth) {}

    void step_up() {
      next_cost *= growth;
      if (steps < guesses.size()) next_cost += cost_of_guess * guesses[steps];
      ++steps;
    }

    std::vector<Index> guesses;
    double cost_of_guess, growth;  // of a guess's first step, and from one step to the next
    double next_cost = 0;
    std::size_t steps = 0;
  };

  std::vector<Part> parts_;
};

}  // namespace fewest
