// The search stack of one thread: the guesses that led to the position at each depth, and that
// position's working storage, which is reused from one visit to the next.
#pragma once

#include <memory>

#include "prune/symmetry.hpp"
#include "prune/tiers.hpp"
#include "search/position.hpp"

namespace fewest {

template <class Cell>
class SearchStack {
 public:
  // What is found, when it is needed, of the guesses up to some depth.
  struct Path {
    SubgroupPtr symmetries;  // that fix them
    Normalizer normalizer;
    bool has_normalizer = false;

    void reset() {
      symmetries.reset();
      has_normalizer = false;
    }
  };

  struct Frame {
    View<Cell> view;  // used if the position gets a copy of its own
    Moves moves;
    Yields yields;                // if the sieve wants them
    Value least_sifted = kNever;  // a lower bound on the moves that the sieve has dropped
    Index guess = kNone;          // the one being searched
    Split<Cell> split;            // by that guess
    Path path;                    // up to it

    void start_guess(Index next) {
      guess = next;
      path.reset();
    }
  };

  explicit SearchStack(StabilizerTree& stabilizers) : stabilizers_(stabilizers) {}

  // Sets the guesses that led to depth 0.
  void begin(Indices history) {
    history_.assign(history.begin(), history.end());
    path_to_root_.reset();
  }

  // A frame stays at its address as the stack grows.
  Frame& operator[](unsigned depth) {
    while (frames_.size() <= depth) frames_.push_back(std::make_unique<Frame>());
    return *frames_[depth];
  }

  std::size_t count_guesses(unsigned depth) const { return history_.size() + depth; }

  // Symmetries that fix every guess before `depth`.
  const Subgroup& subgroup_at(unsigned depth) { return *find_symmetries(depth); }
  const Group& symmetries_at(unsigned depth) { return subgroup_at(depth).generators; }

  // For the guesses before `depth`.
  Normalizer& normalizer_at(unsigned depth) {
    Path& path = path_to(depth);
    if (!std::exchange(path.has_normalizer, true)) {
      std::vector<Index> guesses = history_;
      for (unsigned above = 0; above < depth; ++above) guesses.push_back(frames_[above]->guess);
      path.normalizer.find(stabilizers_, guesses);
    }
    return path.normalizer;
  }

 private:
  Path& path_to(unsigned depth) { return depth == 0 ? path_to_root_ : (*this)[depth - 1].path; }

  const SubgroupPtr& find_symmetries(unsigned depth) {
    SubgroupPtr& found = path_to(depth).symmetries;
    if (found) return found;
    if (depth > 0)
      return found = stabilizers_.fix(find_symmetries(depth - 1), frames_[depth - 1]->guess);
    found = stabilizers_.root;
    for (const Index guess : history_) found = stabilizers_.fix(found, guess);
    return found;
  }

  StabilizerTree& stabilizers_;
  std::vector<std::unique_ptr<Frame>> frames_;
  std::vector<Index> history_;
  Path path_to_root_;
};

}  // namespace fewest
