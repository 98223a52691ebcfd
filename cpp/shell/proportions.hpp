// Shares out the rise that would refute a guess among its parts. Any sharing is sound.
//
// The last steps up to a part's value cost the most. So each part is first asked only for its
// proportion of the gap, and what it cannot give falls to those after it.
#pragma once

#include "shell/types.hpp"

namespace fewest {

class Proportions {
 public:
  void add(double share) { total_ += share; }

  // Of the parts that have not been asked.
  double total() const { return total_; }

  // The rise to ask of the next part: from 1 to all that is left of the gap.
  Value take(double share, Value gap) {
    const double fraction = std::min(share / total_, 1.0);
    total_ = std::max(total_ - share, 1.0);
    return std::clamp<Value>(static_cast<Value>(fraction * gap) + 1, 1, gap);
  }

 private:
  double total_ = 0;
};

}  // namespace fewest
