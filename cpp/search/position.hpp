// A position as the search holds it, a move at a position, and the parts that a move makes.
#pragma once

#include <bit>
#include <tuple>
#include <utility>
#include <vector>

#include "prune/counting.hpp"
#include "table/view.hpp"

namespace fewest {

// The sizes of every guess's parts: by block of columns, then by reply, then by column.
struct SizeTable {
  const std::uint16_t* sizes = nullptr;
  Index blocks = 0;

  explicit operator bool() const { return sizes; }

  // A column's size for the first reply. Those for the others follow at steps of kBlock.
  const std::uint16_t* find(Index column, unsigned replies) const {
    return sizes + column / kBlock * kBlock * replies + column % kBlock;
  }
};

template <class Cell>
struct Position {
  const View<Cell>* view;
  Indices rows;  // the candidates, in the view's `row_order`
  int guesses_left;
  unsigned branching;  // no legal guess makes more parts than this, a win aside
  Rooms rooms{};
  unsigned depth;              // below the position at which the search began
  Index last_guess;            // or kNone
  Index greedy_guess = kNone;  // where exceptions are counted, once the position is expanded
  int bit_price = 0;           // where prune/information.hpp starts to look
  Key key{};
  Key image_key{};  // see prune/symmetry.hpp; zero until it is found
  Bounds bounds{};
  SizeTable sizes{};          // of the legal guesses, if they have been kept
  bool was_widened = false;   // see prune/similar_sets.hpp
  bool looked_ahead = false;  // the cheap bounds are in `bounds`, or the cache had better ones

  std::size_t size() const { return rows.size(); }
  Slice<Cell> slice(unsigned replies) const { return view->slice(rows, replies); }

  // Where secrets are guesses too: whether a column names a candidate.
  bool is_candidate(Index column) const {
    return column < view->secret.size() &&
           std::ranges::binary_search(rows, column, view->row_order());
  }

  Value weight() const {
    Value total = 0;
    for (const Index row : rows) total += view->weight[row];
    return total;
  }

  Key record_key() const { return image_key == Key{} ? key : image_key; }

  // The key of this position with its next guess fixed.
  Key key_with_guess(Index column) const { return key + Key::of(Key::kGuess, view->guess[column]); }
};

// A guess that is worth searching at some position. Moves sort most promising first.
struct Move {
  Value lower;     // a strategy that starts with it costs at least this
  Value estimate;  // depends on the position alone, never on the cache, so the order is fixed
  Index column;
  bool tried = false;

  bool pending(Value budget) const { return !tried && lower < budget; }
  bool operator<(const Move& other) const {
    return std::tie(estimate, column) < std::tie(other.estimate, other.column);
  }
};
using Moves = std::vector<Move>;

// An estimate from a number that is not negative: the bits of such a double sort as it does.
inline Value order_by(double number) { return std::bit_cast<Value>(number); }

// The more that a guess tells for each unit of cost, the sooner it comes.
inline Value order_for_cost(double gain, Value cost) {
  return order_by((static_cast<double>(cost) + 1e-12) / std::max(gain, 1e-30));
}

// What one guess makes of a position.
template <class Cell>
struct Split {
  std::vector<Position<Cell>> parts;  // those that counting does not settle, smallest first
  Value charge = 0;                   // what the guess itself adds
  Value settled = 0;                  // the sum, or the largest, of the other parts' values
  std::size_t part_count = 0;         // of all parts, a win included
  bool wins = false;
  std::vector<Index> rows;  // the storage behind the parts' rows
  std::vector<std::vector<std::uint16_t>> sizes;
  std::size_t lent = 0;

  bool useless() const { return part_count == 1 && !wins; }

  // Storage for a part's `sizes`, which lasts as long as the parts do.
  std::vector<std::uint16_t>& lend_sizes() {
    if (lent == sizes.size()) sizes.emplace_back();
    return sizes[lent++];
  }
};

// Splits a position by a guess, and gives the parts their keys and first bounds.
template <class Cell>
class Splitter {
 public:
  using Position = fewest::Position<Cell>;

  Splitter(const Game& game, CountingBound& counting)
      : game_(game), counting_(counting), size_(game.replies), end_(game.replies),
        replies_seen_(game.replies + 1), reply_of_(game.secrets), first_seen_(game.replies) {}

  // Adds `salt` to every key from here on.
  void set_salt(Key salt) { salt_ = salt; }

  Key key_of(const Position& at) const {
    Key key = key_besides_rows(at);
    for (const Index row : at.rows) key += at.view->key[row];
    return key;
  }

  Key key_besides_rows(const Position& at) const {
    Key key = salt_;
    // No strategy needs more guesses than there are candidates, so a looser cap is left out.
    if (std::cmp_less(at.guesses_left, at.size()))
      key += Key::of(Key::kGuessesLeft, at.guesses_left);
    if (game_.rule == Rule::hard && at.last_guess != kNone) {
      const Index any_candidate = at.view->secret[at.rows[0]];
      for_each_required_trait(game_, at.last_guess, any_candidate,
                              [&](Index trait) { key += Key::of(Key::kTrait, trait); });
    }
    return key;
  }

  // What a guess costs at least, by the bounds that its parts have now.
  Value lower_bound(const Split<Cell>& split) const {
    Value rest = split.settled;
    for (const Position& part : split.parts) rest = game_.combine(rest, part.bounds.lower);
    return std::min(split.charge + rest, kNever);
  }

  // Whether each of a guess's parts has one target. Most guesses fail within a few rows.
  bool separates_targets(const Position& at, Index column) {
    const View<Cell>& view = *at.view;
    const std::uint64_t this_call = ++calls_;
    return std::ranges::all_of(at.rows, [&](Index row) {
      const Index target = game_.targets[view.secret[row]];
      auto& [call, first_target] = first_seen_[view.cells[row * view.stride + column]];
      if (std::exchange(call, this_call) != this_call) first_target = target;
      return first_target == target;
    });
  }

  // Fills `out`, leaving the parts' keys unset. Calls `on_size` for each part but a win.
  template <class OnSize>
  void split(const Position& at, Index column, Split<Cell>& out, OnSize on_size) {
    const View<Cell>& view = *at.view;
    const Index guess = view.guess[column];
    const int guesses_left = at.guesses_left - 1;
    out.part_count = sort_by_reply(at, column, out.rows);
    out.charge =
        charge_of(game_.objective, game_.costs[guess], weight(at), guess == at.greedy_guess);
    out.settled = 0;
    out.lent = 0;
    out.wins = false;
    unsettled_.clear();
    for (std::size_t i = 0; i < out.part_count; ++i) {
      const Index reply = replies_seen_[i];
      const Index size = std::exchange(size_[reply], 0);
      const Indices rows(out.rows.data() + end_[reply] - size, size);
      if (game_.confirm && rows[0] == column) {
        out.wins = true;
        continue;
      }
      on_size(size);
      const Bounds bounds =
          counting_.bounds(rows, view.secret.data(), at.branching, guesses_left, at.rooms);
      if (bounds.exact()) out.settled = game_.combine(out.settled, bounds.lower);
      else insert_by_size({rows, bounds.lower});
    }
    out.parts.clear();
    for (const Unsettled& part : unsettled_) {
      out.parts.push_back({.view = &view,
                           .rows = part.rows,
                           .guesses_left = guesses_left,
                           .branching = at.branching,
                           .rooms = at.rooms,
                           .depth = at.depth + 1,
                           .last_guess = guess,
                           .bit_price = at.bit_price,
                           .bounds = {.lower = part.lower}});
    }
  }

  void split(const Position& at, Index column, Split<Cell>& out) {
    split(at, column, out, [](Index) {});
  }

 private:
  // Lighter to move about than a position.
  struct Unsettled {
    Indices rows;
    Value lower;
  };

  // Only the average's charge depends on it.
  Value weight(const Position& at) const {
    if (!game_.minimises(Objective::average)) return 1;
    return counting_.uniform() ? static_cast<Value>(at.size()) : at.weight();
  }

  // One step of a stable insertion sort.
  void insert_by_size(Unsettled part) {
    std::size_t place = unsettled_.size();
    unsettled_.emplace_back();
    for (; place > 0 && unsettled_[place - 1].rows.size() > part.rows.size(); --place)
      unsettled_[place] = unsettled_[place - 1];
    unsettled_[place] = part;
  }

  // A stable counting sort of the position's rows. Returns the number of parts, and describes them
  // in `replies_seen_`, `size_` and `end_`.
  std::size_t sort_by_reply(const Position& at, Index column, std::vector<Index>& sorted) {
    const Cell* cells = at.view->cells + column;
    const std::size_t stride = at.view->stride;
    // Each cell is likely a cache miss. In a loop of their own, the misses overlap.
    for (std::size_t i = 0; i < at.size(); ++i) reply_of_[i] = cells[at.rows[i] * stride];
    std::size_t part_count = 0;
    for (std::size_t i = 0; i < at.size(); ++i) {
      const Index reply = reply_of_[i];
      // Written always and kept only if new: a branch here would often be mispredicted.
      replies_seen_[part_count] = reply;
      const bool is_new = size_[reply]++ == 0;
      part_count += is_new;
    }
    Index start = 0;
    for (std::size_t i = 0; i < part_count; ++i) {
      const Index reply = replies_seen_[i];
      end_[reply] = start;
      start += size_[reply];
    }
    if (sorted.size() < at.size()) sorted.resize(at.size());
    for (std::size_t i = 0; i < at.size(); ++i) {
      const Index place = end_[reply_of_[i]]++;
      sorted[place] = at.rows[i];
    }
    return part_count;
  }

  const Game& game_;
  CountingBound& counting_;
  Key salt_;
  std::vector<Index> size_;  // by reply; all zero between splits
  std::vector<Index> end_;   // by reply: where its part ends among the sorted rows
  std::vector<Index> replies_seen_;
  std::vector<Index> reply_of_;  // by place among the position's rows
  std::vector<Unsettled> unsettled_;
  std::vector<std::pair<std::uint64_t, Index>> first_seen_;  // by reply: a call, and a target
  std::uint64_t calls_ = 0;
};

}  // namespace fewest
