// Tries every guess of a claim about a position game, through the game's own methods.
//
// It only ever says yes. Whatever it cannot confirm goes to the plain checker, which gives the
// verdict and words it. Numbers stay Python's, and so are exact at any size.
#pragma once
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <algorithm>
#include <cstdint>
#include <deque>
#include <optional>
#include <utility>
#include <vector>

namespace checker {
namespace nb = nanobind;

class PositionChecker {
 public:
  // src/fewest/check/position_claims.py says what each member of `game` is.
  explicit PositionChecker(nb::handle game)
      : guesses_(game.attr("guesses")), parts_(game.attr("parts")), meet_(game.attr("meet")),
        charge_(game.attr("charge")), replies_(game.attr("replies")),
        has_one_charge_(nb::cast<bool>(game.attr("has_one_charge"))),
        is_additive_(nb::cast<bool>(game.attr("is_additive"))),
        is_weighted_(nb::cast<bool>(game.attr("is_weighted"))) {}

  // Whether every guess costs at least `lower`, by what `get_bound` says of its parts with so many
  // guesses left after it.
  bool refutes_all(nb::handle position, nb::handle left, nb::handle lower, nb::handle get_bound,
                   nb::handle watch) {
    const std::size_t number = find(position);
    if (kept_ > kMaxKept) {
      for (Place& each : places_) each.moves = {}, each.charges = {}, each.is_listed = false;
      kept_ = 0;
    }
    if (!places_[number].is_listed && !list_moves(number, watch)) return false;
    const Place& place = places_[number];
    std::size_t move = 0;
    nb::object needed;
    for (auto at = place.moves.begin(); at != place.moves.end(); at += 1 + *at, ++move) {
      if (!needed || !has_one_charge_) needed = lower - place.charges[move];
      nb::object shown = nb::int_(0);
      for (auto part = at + 1; part != at + 1 + *at && shown < needed; ++part) {
        const nb::object& bound = recall(places_[*part], left, get_bound);
        shown = is_additive_ ? shown + bound : bound;
      }
      if (shown < needed) return false;
    }
    return true;
  }

  // There is a new claim about it.
  void forget_bounds(nb::handle position) { places_[find(position)].bounds.clear(); }

 private:
  static constexpr std::size_t kMaxKept = 1 << 25;  // parts

  struct Place {
    nb::object position, count, weight;
    bool is_empty, is_listed = false;
    std::vector<std::pair<nb::object, nb::object>> bounds = {};  // by the guesses left
    std::vector<std::uint32_t> moves = {};  // each is its number of parts, and then those
    std::vector<nb::object> charges = {};
  };

  std::size_t find(nb::handle position) {
    if (PyObject* known = PyDict_GetItemWithError(numbers_.ptr(), position.ptr()))
      return PyLong_AsSize_t(known);
    if (PyErr_Occurred()) throw nb::python_error();
    const nb::object facts = meet_(position), count = facts[0];
    places_.push_back({nb::borrow(position), count, facts[1], count.equal(nb::int_(0))});
    numbers_[position] = places_.size() - 1;
    return places_.size() - 1;
  }

  static const nb::object& recall(Place& place, nb::handle left, nb::handle get_bound) {
    for (const auto& [known_left, bound] : place.bounds)
      if (known_left.equal(left)) return bound;
    nb::object bound = get_bound(place.position, left);
    return place.bounds.emplace_back(nb::borrow(left), std::move(bound)).second;
  }

  bool list_moves(std::size_t number, nb::handle watch) {
    Place& place = places_[number];
    place.moves.clear(), place.charges.clear();
    for (const nb::handle guess : guesses_(place.position)) {
      if (++asks_ % 256 == 0) watch();
      const std::size_t start = place.moves.size();
      bool is_idle = false;
      place.moves.push_back(0);
      if (!add_parts(number, parts_(place.position, guess), is_idle)) return false;
      place.moves[start] = static_cast<std::uint32_t>(place.moves.size() - start - 1);
      if (is_idle) place.moves.resize(start);  // the oracle can undo this guess
      else if (!has_one_charge_ || place.charges.empty())
        place.charges.push_back(charge_(place.position, guess));
    }
    kept_ += place.moves.size();
    return place.is_listed = true;
  }

  // False if the parts are not as they must be.
  bool add_parts(std::size_t number, const nb::object& given, bool& is_idle) {
    if (!PyDict_Check(given.ptr())) return false;
    Place& place = places_[number];
    const std::size_t start = place.moves.size();
    nb::object count = nb::int_(0), weight = nb::int_(0);
    for (const auto [reply, position] : nb::borrow<nb::dict>(given)) {
      if (PyObject_Hash(position.ptr()) == -1) return PyErr_Clear(), false;
      const std::size_t found = find(position);
      const Place& part = places_[found];
      if (part.is_empty) continue;
      if (!replies_.is_none()) {
        if (PySet_Contains(replies_.ptr(), reply.ptr()) != 1) return false;
        count = count + part.count;
      }
      if (is_weighted_) weight = weight + part.weight;
      is_idle |= found == number;
      place.moves.push_back(static_cast<std::uint32_t>(found));
    }
    return place.moves.size() > start && (replies_.is_none() || count >= place.count) &&
           (!is_weighted_ || weight.equal(place.weight));
  }

  const nb::object guesses_, parts_, meet_, charge_, replies_;
  const bool has_one_charge_, is_additive_, is_weighted_;
  nb::dict numbers_;
  std::deque<Place> places_;
  std::size_t kept_ = 0, asks_ = 0;
};

// For a claim about an interval. The tables are those of IntervalClaims, in position_claims.py.
class IntervalChecker {
 public:
  using Table = nb::ndarray<std::int16_t, nb::ndim<2>, nb::c_contig, nb::device::cpu>;

  // The claims of one value, and of one less. There are none of those if the value is 2.
  IntervalChecker(Table least_highs, std::optional<Table> earlier)
      : least_highs_(least_highs), earlier_(earlier) {}

  // The parts of the whole range in one state.
  struct Cuts {
    Table lows, highs, states;
  };

  // Adds the claim if it is new, and every guess has a part that holds an earlier one.
  bool add(int low, int high, int state, const Cuts& cuts) {
    const auto lows = cuts.lows.view(), highs = cuts.highs.view(), states = cuts.states.view();
    const auto is_costly = [&](std::size_t part, std::size_t guess) {
      const int from = std::max<int>(lows(part, guess), low);
      const int to = std::min<int>(highs(part, guess), high);
      return from < to && (!earlier_ || (*earlier_)(from, states(part, guess)) <= to);
    };
    // Neighbouring guesses are mostly refuted by the same part.
    for (std::size_t guess = 0, part = 0; guess < lows.shape(1); ++guess) {
      if (is_costly(part, guess)) continue;
      for (part = 0; !is_costly(part, guess);)
        if (++part == lows.shape(0)) return false;
    }
    if (least_highs_(low, state) <= high) return false;
    for (; low >= 0 && least_highs_(low, state) > high; --low)
      least_highs_(low, state) = static_cast<std::int16_t>(high);
    return true;
  }

 private:
  Table least_highs_;
  std::optional<Table> earlier_;
};

}  // namespace checker
