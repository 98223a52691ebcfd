// The search for games whose rows may fit several replies, as _core has it.
#include <nanobind/stl/function.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include <cstring>

#include "overlaps/engine.hpp"

namespace nb = nanobind;

namespace fewest::overlaps {
namespace {

// A set of rows comes as the bytes of a Python int, the lowest first, in whole words.
Mask read_mask(const nb::bytes& bytes) {
  static_assert(std::endian::native == std::endian::little);
  Mask mask(bytes.size() / sizeof(Word));
  if (!mask.empty()) std::memcpy(mask.data(), bytes.c_str(), mask.size() * sizeof(Word));
  return mask;
}

std::vector<Mask> read_masks(const std::vector<nb::bytes>& sets) {
  std::vector<Mask> masks;
  for (const nb::bytes& bytes : sets) masks.push_back(read_mask(bytes));
  return masks;
}

void bind_sheet(nb::module_& module) {
  nb::class_<Sheet>(module, "Sheet")
      .def(nb::init())
      .def_rw("targets", &Sheet::targets)
      .def_rw("weights", &Sheet::weights)
      .def_rw("objective", &Sheet::objective)
      .def_rw("unit_costs", &Sheet::unit_costs)
      .def_rw("ends_by_pairs", &Sheet::ends_by_pairs)
      .def_rw("is_polishing", &Sheet::is_polishing)
      .def_rw("uses_isolation", &Sheet::uses_isolation)
      .def_rw("uses_shares", &Sheet::uses_shares)
      .def_rw("step_charge", &Sheet::step_charge)
      .def("add_question", [](Sheet& self, Index test, Value cost, bool is_whole,
                              const nb::bytes& blocked, const std::vector<nb::bytes>& leads,
                              std::vector<Index> lows, std::vector<Index> highs, Index setup,
                              Value setup_cost, double doubt) {
        self.questions.push_back({test, cost, is_whole, read_mask(blocked), read_masks(leads),
                                  std::move(lows), std::move(highs), setup, setup_cost, doubt});
      });
  nb::class_<Query>(module, "SheetQuery")
      .def("__init__", [](Query* self, const nb::bytes& rows, std::vector<Index> asked,
                          std::vector<Index> paid, const std::vector<nb::bytes>& halvings,
                          Value left, Width width) {
        new (self) Query{
            rows_of(read_mask(rows)), std::move(asked), std::move(paid), read_masks(halvings), left,
            width ? width : kAllMoves};
      });
}

void bind_engine(nb::module_& module) {
  const nb::call_guard<nb::gil_scoped_release> without_gil;
  nb::class_<Engine, Shell>(module, "SheetEngine")
      .def(nb::init<Sheet, std::size_t, unsigned>())
      .def(
          "search",
          [](Engine& self, const Query& query, Value budget, const Watcher& watch) {
            const Outcome outcome = self.search(query, budget, watch);
            return std::pair(outcome.value, outcome.is_proved);
          },
          without_gil)
      .def(
          "choose",
          [](Engine& self, const Query& query, Value budget, bool may_recall,
             const Watcher& watch) {
            const Move move = self.choose(query, budget, may_recall, watch);
            return std::pair(move.question, move.gap);
          },
          without_gil)
      .def("suggest",
           [](Engine& self, const Query& query) {
             const Move move = self.suggest(query);
             return std::pair(move.question, move.gap);
           })
      .def("isolate_parts", &Engine::isolate_parts)
      .def("learn",
           [](Engine& self, const Query& query, Value lower, Value upper) {
             const Bounds known = self.learn(query, {lower, upper});
             return std::pair(known.lower, known.upper);
           })
      .def("learn_safe_move",
           [](Engine& self, const Query& query, Index question, Index gap, Value upper) {
             self.learn_safe_move(query, {question, gap}, upper);
           })
      .def_prop_ro("has_rounded", &Engine::has_rounded);
}

}  // namespace
}  // namespace fewest::overlaps

void bind_overlaps(nb::module_& module) {
  fewest::overlaps::bind_sheet(module);
  fewest::overlaps::bind_engine(module);
}
