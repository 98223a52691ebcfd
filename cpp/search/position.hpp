// A position as the search holds it, and how a guess splits one.
#pragma once

#include <utility>
#include <vector>

#include "prune/counting.hpp"
#include "table/view.hpp"

namespace fewest {

template <class Cell>
struct Position {
  const View<Cell>* view;
  Rows rows;           // the candidates
  int left;            // guesses
  unsigned branching;  // no legal guess makes more parts than this, a win aside
  unsigned depth;      // below the position at which the search began
  Index last_guess;    // or kNone
  Key key{};
  Bounds bounds{};
  bool surveyed = false;

  std::size_t size() const { return rows.size(); }
};

// The parts of one guess that counting does not settle, smallest first.
template <class Cell>
struct Split {
  std::vector<Position<Cell>> parts;
  Value cost = 0;         // of the guess: for the average, times the weight of the candidates
  Value settled = 0;      // the sum, or the largest, of the other parts' values
  std::size_t count = 0;  // of all parts, a win included
  bool wins = false;
  std::vector<Index> rows;

  bool useless() const { return count == 1 && !wins; }
};

template <class Cell>
class Splitter {
 public:
  Splitter(const Game& game, Counting& counting)
      : game_(game), counting_(counting), size_(game.replies), end_(game.replies),
        replies_(game.replies + 1), cells_(game.secrets) {}

  Key salt;  // added to every key

  Value combine(Value a, Value b) const {
    return game_.average ? std::min(a + b, kNever) : std::max(a, b);
  }

  // What a guess costs at least, by the bounds that its parts have now.
  Value lower(const Split<Cell>& split) const {
    Value rest = split.settled;
    for (const Position<Cell>& part : split.parts) rest = combine(rest, part.bounds.lower);
    return std::min(split.cost + rest, kNever);
  }

  // No strategy needs more guesses than there are candidates, so a looser cap is left out.
  Key key_of(const Position<Cell>& position) const {
    Key key = salt;
    for (const Index row : position.rows) key += position.view->key[row];
    if (std::cmp_less(position.left, position.size())) key += Key::of(Key::kLeft, position.left);
    if (game_.rule == Rule::hard && position.last_guess != kNone)
      required_traits(game_, position.last_guess, position.view->secret[position.rows[0]],
                      [&](Index trait) { key += Key::of(Key::kTrait, trait); });
    return key;
  }

  // Calls `sized` with the size of each part but a win. Leaves the parts' keys unset.
  template <class Sized>
  void split(const Position<Cell>& at, Index column, Split<Cell>& out, Sized sized) {
    const View<Cell>& view = *at.view;
    const Index guess = view.guess[column];
    out.count = sort_by_reply(at, column, out.rows);
    out.cost = game_.costs[guess] * weight(at);
    out.settled = 0;
    out.wins = false;
    out.parts.clear();
    open_.clear();
    for (std::size_t i = 0; i < out.count; ++i) {
      const Index size = std::exchange(size_[replies_[i]], 0);
      const Rows rows(out.rows.data() + end_[replies_[i]] - size, size);
      if (game_.confirm && rows[0] == column) {
        out.wins = true;
        continue;
      }
      sized(size);
      const Bounds bounds = counting_.bounds(rows, view.secret.data(), at.branching, at.left - 1);
      if (bounds.exact()) {
        out.settled = combine(out.settled, bounds.lower);
      } else {
        std::size_t place = open_.size();
        for (open_.emplace_back(); place && open_[place - 1].rows.size() > size; --place)
          open_[place] = open_[place - 1];
        open_[place] = {rows, bounds.lower};
      }
    }
    for (const Open& part : open_)
      out.parts.push_back(
          {&view, part.rows, at.left - 1, at.branching, at.depth + 1, guess, {}, {part.lower}});
  }

  void split(const Position<Cell>& at, Index column, Split<Cell>& out) {
    split(at, column, out, [](Index) {});
  }

 private:
  struct Open {
    Rows rows;
    Value lower;
  };

  Value weight(const Position<Cell>& at) const {
    if (!game_.average) return 1;
    if (counting_.uniform()) return static_cast<Value>(at.size());
    Value total = 0;
    for (const Index row : at.rows) total += game_.weights[at.view->secret[row]];
    return total;
  }

  // A counting sort. Returns the number of parts, whose replies it leaves in `replies_`.
  std::size_t sort_by_reply(const Position<Cell>& at, Index column, std::vector<Index>& sorted) {
    const Cell* cells = at.view->cells + column;
    const std::size_t stride = at.view->stride;
    std::size_t count = 0;
    for (std::size_t i = 0; i < at.size(); ++i) {
      const Index reply = cells_[i] = cells[at.rows[i] * stride];
      replies_[count] = reply;
      count += size_[reply]++ == 0;
    }
    Index begin = 0;
    for (std::size_t i = 0; i < count; ++i) end_[replies_[i]] = begin, begin += size_[replies_[i]];
    if (sorted.size() < at.size()) sorted.resize(at.size());
    for (std::size_t i = 0; i < at.size(); ++i) sorted[end_[cells_[i]]++] = at.rows[i];
    return count;
  }

  const Game& game_;
  Counting& counting_;
  std::vector<Index> size_, end_, replies_, cells_;
  std::vector<Open> open_;
};

}  // namespace fewest
