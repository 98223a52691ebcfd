// A position game as a graph. Python is slow only at the game's own methods, so a position's
// guesses are asked for only as far as a search needs them, and their parts are kept.
#pragma once
#include <algorithm>
#include <array>
#include <chrono>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <unordered_set>
#include <vector>

#include "graph/number.hpp"

namespace fewest::graph {

using Id = std::uint32_t;
using Ordinal = std::uint64_t;  // a guess's place in the game's order; the guess itself is not kept

// Functions in Python. src/fewest/search/graph.py says what each one does.
struct Game {
  nb::object guesses, parts, checked_parts, meet, is_dead_end, watch;
  nb::object cost;     // None if every guess costs 1
  nb::object replies;  // a set, or None
  bool is_additive, is_weighted;
  double cost_scale;
  // None, unless the game can bound its guesses without making their parts. Guesses are then
  // their own ordinals, and `rank` gives the most promising.
  nb::object survey, rank;
};

struct Move {
  Number charge;
  Ordinal guess : 40;
  Ordinal size : 24;  // its parts, without those where the game has ended
  std::uint32_t first;
  float rating;  // the lower, the more promising
};

struct Offer {
  Ordinal guess;
  Number bound;
};

struct Listing {
  std::vector<Move> moves;  // the hopeless ones, and then the others by rating
  std::vector<Id> parts;    // of each move, the largest first
  nb::object cursor;        // the game's iterator
  Ordinal asked = 0;
  std::size_t hopeless = 0;
  unsigned version = 0;  // changes with the order of the moves
  bool is_complete = false;
  std::vector<Offer> offers;  // from surveys, in the order in which they are to be asked
  Number unoffered;           // the least that any other guess costs

  // The least that a guess costs if it has not been asked about.
  const Number& rest() const { return asked < offers.size() ? offers[asked].bound : unoffered; }

  std::size_t bytes() const {
    return moves.capacity() * sizeof(Move) + parts.capacity() * sizeof(Id) +
           offers.capacity() * sizeof(Offer);
  }
  std::span<const Id> parts_of(const Move& move) const {
    return {parts.data() + move.first, move.size};
  }
};

struct Node {
  nb::object position;
  Number count, weight;
  double size;  // its count or weight, for ratings
  float floor;  // roughly what it is sure to cost, for a beam's ratings
  bool has_ended;
  std::optional<bool> is_dead_end;
  std::unique_ptr<Listing> listing;
};

struct Full {};  // the moves take all the memory that they may

struct AllowanceSpent : std::runtime_error {
  AllowanceSpent() : std::runtime_error("no more guesses may be asked about") {}
};

class Graph {
 public:
  // With a beam's `width`, it keeps only some moves of each position.
  Graph(Game game, std::size_t max_bytes, std::size_t width)
      : game(std::move(game)), max_bytes_(max_bytes), width_(width) {}

  Graph(const Graph&) = delete;

  const Game game;
  std::uint64_t asks = 0, allowance = UINT64_MAX;  // calls of `parts`
  Number dearest;                                  // charge so far
  std::size_t most_parts = 1;                      // of any guess so far

  std::size_t size() const { return nodes_.size(); }
  std::size_t bytes() const { return bytes_; }
  const Node& operator[](Id id) const { return nodes_[id]; }

  Id find(nb::handle position) {
    if (PyObject* known = PyDict_GetItemWithError(ids_.ptr(), position.ptr()))
      return static_cast<Id>(PyLong_AsSize_t(known));
    if (PyErr_Occurred()) throw nb::python_error();
    const nb::object facts = game.meet(position);
    nodes_.push_back({nb::borrow(position), Number(facts[0]), Number(facts[1]),
                      nb::cast<double>(facts[2]), nb::cast<float>(facts[3]),
                      nb::cast<bool>(facts[4]), std::nullopt, nullptr});
    ids_[position] = nodes_.size() - 1;
    return static_cast<Id>(nodes_.size() - 1);
  }

  Listing& listing(Id id) {
    if (!nodes_[id].listing) nodes_[id].listing = std::make_unique<Listing>();
    return *nodes_[id].listing;
  }

  // Lists as many guesses again, but stops early at one whose largest part is within `enough`.
  // A survey's guesses come one at a time, and only those that may be `wanted`.
  void list_more(Id id, const Budget& wanted, double enough = -1) {
    if (bytes_ > max_bytes_) throw Full{};
    Listing& list = listing(id);
    const Accounting accounting(bytes_, list);
    if (has_survey()) return list_offer(id, list, wanted);
    ++list.version;
    if (width_) list_beam(id, list);
    else list_batch(id, list, enough);
    if (list.is_complete) list.moves.shrink_to_fit(), list.parts.shrink_to_fit();
  }

  void list_all(Id id, const Budget& wanted = Budget::below(Number::infinity())) {
    while (!listing(id).is_complete && wanted.admits(listing(id).rest())) list_more(id, wanted);
  }

  bool has_survey() const { return !game.survey.is_none(); }

  void forget_moves() {
    for (Node& node : nodes_) node.listing.reset();
    bytes_ = 0;
  }

  // Lets Python look for Ctrl-C and the deadline.
  void tick() {
    if (++ticks_ % 8) return;
    const auto now = std::chrono::steady_clock::now();
    if (now < due_) return;
    due_ = now + std::chrono::milliseconds(5);
    game.watch(nodes_.size());
  }

 private:
  static constexpr Ordinal kFirstBatch = 32, kLargestBatch = 1 << 16;
  static constexpr Ordinal kMaxOrdinal = (Ordinal{1} << 40) - 1;

  struct Accounting {
    Accounting(std::size_t& total, const Listing& list) : total(total), list(list) {
      total -= list.bytes();
    }
    ~Accounting() { total += list.bytes(); }
    std::size_t& total;
    const Listing& list;
  };

  // What one guess does.
  struct Split {
    Number charge;
    std::vector<Id> parts;
    double largest, rating;
    bool is_idle;  // the oracle can undo it
  };

  static nb::object call(nb::handle function, nb::handle position, nb::handle guess) {
    PyObject* arguments[] = {nullptr, position.ptr(), guess.ptr()};
    PyObject* result = PyObject_Vectorcall(function.ptr(), arguments + 1,
                                           2 | PY_VECTORCALL_ARGUMENTS_OFFSET, nullptr);
    if (!result) throw nb::python_error();
    return nb::steal(result);
  }

  static nb::object next(nb::handle iterator) {
    PyObject* item = PyIter_Next(iterator.ptr());
    if (!item && PyErr_Occurred()) throw nb::python_error();
    return nb::steal(item);
  }

  void ask(Id id, nb::handle guess, Split& split) {
    ++asks;
    const Node& node = nodes_[id];
    // Python's checks are slow, so they are left for whatever looks odd, and word its error.
    if (!read_parts(id, call(game.parts, node.position, guess), split) &&
        !read_parts(id, call(game.checked_parts, node.position, guess), split))
      throw nb::value_error("the game's methods do not always give the same results");
    Number cost = 1;
    if (!game.cost.is_none()) cost = Number(call(game.cost, node.position, guess));
    split.charge = cost * node.weight;
    if (dearest < split.charge) dearest = split.charge;
    if (split.rating < 0) split.rating /= cost.approximate() / game.cost_scale + 1e-12;
  }

  void pause_before_asking() {
    if (asks >= allowance) throw AllowanceSpent();
    tick();
  }

  bool read_parts(Id id, const nb::object& given, Split& split) {
    if (!PyDict_Check(given.ptr())) return false;
    const Node& node = nodes_[id];
    split.parts.clear();
    split.largest = 0;
    split.is_idle = false;
    Number count, weight;
    double squares = 0;
    std::size_t parts = 0;
    for (const auto [reply, position] : nb::borrow<nb::dict>(given)) {
      const std::optional<Id> found = find_if_hashable(position);
      if (!found) return false;
      const Node& part = nodes_[*found];
      if (part.count == 0) continue;
      if (!game.replies.is_none() && PySet_Contains(game.replies.ptr(), reply.ptr()) != 1)
        return false;
      ++parts;
      count = count + part.count, weight = weight + part.weight;
      split.largest = std::max(split.largest, part.size), squares += part.size * part.size;
      split.is_idle |= *found == id;
      if (!part.has_ended) split.parts.push_back(*found);
    }
    if (!parts || (!game.replies.is_none() && count < node.count)) return false;
    if (game.is_weighted && weight != node.weight) return false;
    if (split.parts.size() >> 24) throw nb::value_error("a guess has too many replies");
    most_parts = std::max(most_parts, parts);
    std::sort(split.parts.begin(), split.parts.end(), [&](Id a, Id b) {
      return std::pair(nodes_[b].size, a) < std::pair(nodes_[a].size, b);
    });
    // The share of the position that is left, less 1: at worst, or else on average.
    const double whole = std::max(node.size, 1e-100), expected = squares / (whole * whole);
    const bool by_largest = !game.is_additive && game.cost.is_none();
    split.rating = (by_largest ? (split.largest + expected / 2) / (whole + 0.5) : expected) - 1;
    return true;
  }

  std::optional<Id> find_if_hashable(nb::handle position) {
    if (PyObject* known = PyDict_GetItemWithError(ids_.ptr(), position.ptr()))
      return static_cast<Id>(PyLong_AsSize_t(known));
    if (!PyErr_Occurred()) return find(position);
    if (!PyErr_ExceptionMatches(PyExc_TypeError)) throw nb::python_error();
    PyErr_Clear();
    return std::nullopt;
  }

  // Many guesses do the same as a recent one, and are left out.
  void keep(Listing& list, Ordinal guess, const Split& split) {
    std::size_t hash = 0;
    for (const Id part : split.parts) hash = (hash + part) * 0x9E3779B1;
    std::uint32_t& recent = recent_[(hash >> 16) % recent_.size()];
    if (recent < list.moves.size() && list.moves[recent].charge == split.charge &&
        std::ranges::equal(list.parts_of(list.moves[recent]), split.parts))
      return;
    if (list.parts.size() + split.parts.size() > UINT32_MAX) throw Full{};
    recent = static_cast<std::uint32_t>(list.moves.size());
    const auto first = static_cast<std::uint32_t>(list.parts.size());
    list.parts.insert(list.parts.end(), split.parts.begin(), split.parts.end());
    list.moves.push_back(
        {split.charge, guess, split.parts.size(), first, static_cast<float>(split.rating)});
  }

  void list_batch(Id id, Listing& list, double enough) {
    if (!list.cursor) {
      nb::object cursor = nb::iter(game.guesses(nodes_[id].position));
      for (Ordinal skipped = 0; skipped < list.asked && next(cursor); ++skipped) {
      }
      list.cursor = std::move(cursor);
    }
    const Ordinal batch =
        std::clamp(list.asked, kFirstBatch, std::max(kLargestBatch, list.asked / 8));
    const Ordinal end = list.asked + batch,
                  earliest_end = list.asked + batch / 8 * (list.asked > 0);
    list.moves.reserve(list.moves.size() + std::min(batch, kLargestBatch));
    Split split;
    while (list.asked < end) {
      pause_before_asking();
      // An exception from here on loses a guess, or ends the game's generator, and so the cursor.
      nb::object cursor = std::move(list.cursor);
      const nb::object guess = next(cursor);
      list.is_complete = !guess;
      if (!guess) break;
      ask(id, guess, split);
      if (!split.is_idle) keep(list, list.asked, split);
      list.cursor = std::move(cursor);
      if (++list.asked > earliest_end && split.largest <= enough) break;
    }
    const auto by_rating = [](const Move& a, const Move& b) { return a.rating < b.rating; };
    const auto live = list.moves.begin() + list.hopeless;
    const auto fresh = std::is_sorted_until(live, list.moves.end(), by_rating);
    std::stable_sort(fresh, list.moves.end(), by_rating);
    std::inplace_merge(live, fresh, list.moves.end(), by_rating);
  }

  void list_offer(Id id, Listing& list, const Budget& wanted) {
    if (list.asked == list.offers.size()) return survey(id, list, wanted);
    pause_before_asking();
    Split split;
    const Ordinal guess = list.offers[list.asked].guess;
    ask(id, nb::int_(guess), split);
    if (!split.is_idle) keep(list, guess, split);
    ++list.asked;
  }

  // Values are whole here. A later survey may repeat the guesses of an earlier one.
  void survey(Id id, Listing& list, const Budget& wanted) {
    tick();
    const nb::handle position = nodes_[id].position;
    if (width_) {
      for (const nb::handle ranked : game.rank(position, width_))
        list.offers.push_back({nb::cast<Ordinal>(ranked), 0});
      list.unoffered = Number::infinity();
      return;
    }
    Number most = wanted.bound;
    if (!most.is_infinite()) most = Number(nb::int_(most.to_python()));
    if (!wanted.admits(most) && !most.is_infinite()) most = most - 1;
    const nb::object found = game.survey(position, list.unoffered.to_python(), most.to_python());
    std::unordered_set<Ordinal> known;
    for (const Offer& offer : list.offers) known.insert(offer.guess);
    for (const nb::handle offer : found[0])
      if (const auto guess = nb::cast<Ordinal>(offer[0]); !known.contains(guess))
        list.offers.push_back({guess, Number(offer[1])});
    list.unoffered = Number(found[1]);
  }

  // A beam. The widths 1 and 2 keep only the most even split: of the first few guesses, and of all.
  // A wider one also keeps ever fewer of the others, since the most even may be far from the best,
  // as when it breaks one of two eggs.

  struct Sighting {
    Ordinal guess;
    float floor;
    Split split;
    bool operator<(const Sighting& other) const {
      return std::tuple(split.is_idle, floor, split.rating, guess) <
             std::tuple(other.split.is_idle, other.floor, other.split.rating, other.guess);
    }
  };

  void list_beam(Id id, Listing& list) {
    const nb::object guesses = game.guesses(nodes_[id].position);
    std::vector<Sighting> seen =
        PyRange_Check(guesses.ptr()) ? sample_range(id, guesses) : take_first(id, guesses);
    std::sort(seen.begin(), seen.end());
    std::erase_if(seen, [](const Sighting& each) { return each.split.is_idle; });
    list.moves.clear(), list.parts.clear();
    const auto offer = [&](const Sighting& each) {
      if (is_safe(each.split)) keep(list, each.guess, each.split);
    };
    auto at = seen.begin();
    while (at != seen.end() && list.moves.size() < std::max<std::size_t>(width_ / 4, 1))
      offer(*at++);
    // Each of the others tells less than the one before, by a fixed factor. It comes with the next,
    // which may be its mirror image.
    const std::size_t others = width_ < 4 ? 0 : (width_ + 7) / 8;
    for (std::size_t left = others; left > 0 && at != seen.end(); --left) {
      const double most = -std::prev(at)->split.rating, least = -seen.back().split.rating;
      const double wanted = most * std::pow(std::max(least, 1e-9) / most, 1.0 / (left + 1));
      while (std::next(at) != seen.end() && -at->split.rating > wanted) ++at;
      for (int turn = 0; turn < 2 && at != seen.end(); ++turn) offer(*at++);
    }
    list.is_complete = true;
  }

  Sighting sight(Id id, Ordinal ordinal, nb::handle guess) {
    Sighting sighting{ordinal, 0, {}};
    pause_before_asking();
    ask(id, guess, sighting.split);
    if (!game.is_additive)
      for (const Id part : sighting.split.parts)
        sighting.floor = std::max(sighting.floor, nodes_[part].floor);
    return sighting;
  }

  std::vector<Sighting> take_first(Id id, nb::handle guesses) {
    const Ordinal most = width_ == 1 ? 1 << 8 : 1 << 20;
    const nb::object cursor = nb::iter(guesses);
    std::vector<Sighting> seen;
    while (seen.size() < most) {
      const nb::object guess = next(cursor);
      if (!guess) break;
      seen.push_back(sight(id, seen.size(), guess));
      const bool is_perfect = seen.back().split.largest <= std::ceil(nodes_[id].size / most_parts);
      if (width_ <= 2 && seen.size() >= 1 << 8 && is_perfect && is_safe(seen.back().split)) break;
    }
    return seen;
  }

  // Places at growing steps from each end, and then ever nearer to the best of those.
  std::vector<Sighting> sample_range(Id id, nb::handle range) {
    const nb::object start = range[nb::slice(nb::none(), nb::int_(kMaxOrdinal), nb::none())];
    const Ordinal count = nb::len(start);
    std::vector<Sighting> seen;
    std::map<Ordinal, std::size_t> places;
    const auto look = [&](Ordinal at) {
      if (places.emplace(at, seen.size()).second)
        seen.push_back(sight(id, at, range[nb::int_(at)]));
    };
    const Ordinal few = std::max<Ordinal>(width_, 16);
    const double growth = std::pow(count / 2.0, 2.0 / few);
    for (Ordinal step = 0; step < (count + 1) / 2;) {
      look(step), look(count - 1 - step);
      step = count <= 2 * few ? step + 1 : std::max<Ordinal>(step + 1, (step + 1) * growth - 1);
    }
    if (count) look(count / 2);
    for (std::size_t before = 0; before < seen.size();) {
      before = seen.size();
      const auto best = places.find(std::min_element(seen.begin(), seen.end())->guess);
      const Ordinal lower = best == places.begin() ? best->first : std::prev(best)->first;
      const Ordinal upper = std::next(best) == places.end() ? best->first : std::next(best)->first;
      look((lower + best->first) / 2), look((best->first + upper) / 2);
    }
    return seen;
  }

  bool is_safe(const Split& split) {
    return std::ranges::none_of(split.parts, [&](Id id) {
      Node& part = nodes_[id];
      if (!part.is_dead_end) part.is_dead_end = nb::cast<bool>(game.is_dead_end(part.position));
      return *part.is_dead_end;
    });
  }

  const std::size_t max_bytes_, width_;
  std::size_t bytes_ = 0, ticks_ = 0;
  std::deque<Node> nodes_;
  nb::dict ids_;
  std::array<std::uint32_t, 1024> recent_{};  // moves, by a hash of their parts
  std::chrono::steady_clock::time_point due_;
};

}  // namespace fewest::graph
