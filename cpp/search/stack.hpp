// The search stack of one thread: the guesses that led to the position at each depth, and that
// position's working storage, which is reused from one visit to the next.
#pragma once

#include <memory>
#include <optional>

#include "prune/stabilizer.hpp"
#include "search/position.hpp"

namespace fewest {

template <class Cell>
class SearchStack {
 public:
  struct Frame {
    View<Cell> view;  // used if the position gets a copy of its own
    Moves moves;
    Index guess = kNone;              // the one being searched
    Split<Cell> split;                // by that guess
    std::optional<Group> symmetries;  // that fix the guesses up to it; found when needed

    void start_guess(Index next) {
      guess = next;
      symmetries.reset();
    }
  };

  explicit SearchStack(const Game& game) : game_(game) {}

  // Sets the guesses that led to depth 0. Successive searches mostly share the start of their
  // history, and so its symmetries.
  void begin(Indices history) {
    const auto common = std::ranges::mismatch(history, history_).in1 - history.begin();
    if (std::ssize(history_symmetries_) > common) history_symmetries_.resize(common);
    history_.assign(history.begin(), history.end());
  }

  // A frame stays at its address as the stack grows.
  Frame& operator[](unsigned depth) {
    while (frames_.size() <= depth) frames_.push_back(std::make_unique<Frame>());
    return *frames_[depth];
  }

  // Symmetries that fix every guess before `depth`.
  const Group& symmetries_at(unsigned depth) {
    if (depth == 0) return symmetries_at_root();
    Frame& above = (*this)[depth - 1];
    if (!above.symmetries) above.symmetries = stabilizer(symmetries_at(depth - 1), above.guess);
    return *above.symmetries;
  }

 private:
  const Group& symmetries_at_root() {
    const auto latest = [&]() -> const Group& {
      return history_symmetries_.empty() ? game_.symmetries : history_symmetries_.back();
    };
    for (std::size_t i = history_symmetries_.size(); i < history_.size(); ++i)
      history_symmetries_.push_back(stabilizer(latest(), history_[i]));
    return latest();
  }

  const Game& game_;
  std::vector<std::unique_ptr<Frame>> frames_;
  std::vector<Index> history_;
  std::vector<Group> history_symmetries_;  // after each of those guesses, as far as needed
};

}  // namespace fewest
