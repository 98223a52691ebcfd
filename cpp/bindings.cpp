// The module _core, whose Python interface is described in _core.pyi. A watcher is a function in
// Python: calling it takes the GIL, and gives signals such as Ctrl-C their turn.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "search/engine.hpp"
#include "table/columns.hpp"

namespace nb = nanobind;
using namespace fewest;

namespace {

constexpr nb::call_guard<nb::gil_scoped_release> kWithoutGil;

// The builds of the vector scans that this processor can run, the fastest first.
std::vector<std::pair<std::string, const Scanners*>> instruction_sets() {
  std::vector<std::pair<std::string, const Scanners*>> sets;
#ifdef FEWEST_X86
  if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl"))
    sets.emplace_back("avx512", &avx512_scanners);
  if (__builtin_cpu_supports("avx2")) sets.emplace_back("avx2", &avx2_scanners);
#endif
  sets.emplace_back("baseline", &baseline_scanners);
  return sets;
}

const Scanners& scanners_named(const std::string& name) {
  for (const auto& [known, scanners] : instruction_sets())
    if (known == name) return *scanners;
  throw nb::value_error("no such instruction set");
}

template <class Item>
nb::bytes as_bytes(const std::vector<Item>& items) {
  return nb::bytes(items.data(), items.size() * sizeof(Item));
}

// The base class of every engine.
void bind_shell(nb::module_& module) {
  nb::class_<Shell>(module, "Shell")
      .def("dump", [](Shell& self, std::size_t limit) { return as_bytes(self.dump(limit)); })
      .def("load",
           [](Shell& self, const nb::bytes& dumped) {  // Python aligns their data for words
             self.load({reinterpret_cast<const std::uint64_t*>(dumped.c_str()),
                        dumped.size() / sizeof(std::uint64_t)});
           })
      .def("start_journal", &Shell::start_journal)
      .def("dump_changes",
           [](Shell& self, std::size_t limit) { return as_bytes(self.dump_changes(limit)); })
      .def_prop_ro("nodes", &Shell::nodes)
      .def_prop_ro("progress", &Shell::progress)
      .def_prop_ro("cache_growths", &Shell::cache_growths);
}

template <class Cell>
void bind_engine(nb::module_& module, const char* name) {
  using Table = nb::ndarray<const Cell, nb::ndim<2>, nb::c_contig, nb::device::cpu>;
  nb::class_<Engine<Cell>, Shell>(module, name)
      .def(
          "__init__",
          [](Engine<Cell>* self, const Game& game, Table table, const std::string& simd,
             std::size_t cache_bytes, unsigned threads) {
            if (table.shape(0) != game.secrets || table.shape(1) % kBlock ||
                table.shape(1) < game.guesses)
              throw nb::value_error("the table does not fit the game");
            new (self) Engine<Cell>(game, table.data(), table.shape(1), scanners_named(simd),
                                    cache_bytes, threads);
          },
          nb::arg(), nb::arg().noconvert(), nb::arg(), nb::arg(), nb::arg(), nb::keep_alive<1, 3>())
      .def("search", &Engine<Cell>::search, kWithoutGil)
      .def("search_after", &Engine<Cell>::search_after, kWithoutGil)
      .def("choose", &Engine<Cell>::choose, kWithoutGil)
      .def("rank", &Engine<Cell>::rank, kWithoutGil)
      .def("prove", &Engine<Cell>::prove, kWithoutGil)
      .def("list_moves", &Engine<Cell>::list_moves, kWithoutGil)
      .def("list_shares", &Engine<Cell>::list_shares, kWithoutGil)
      .def("extract",
           [](Engine<Cell>& self, const Query& query, Value budget, const Watcher& watch) {
             const auto [value, steps] = [&] {
               const nb::gil_scoped_release release;
               return self.extract(query, budget, watch);
             }();
             return std::pair(value, as_bytes(steps));
           })
      .def("find_orbits", &Engine<Cell>::find_orbits)
      .def("learn", &Engine<Cell>::learn)
      .def_prop_ro("counters", &Engine<Cell>::counters);
}

template <class Cell>
void bind_relabel(nb::module_& module) {
  using Table = nb::ndarray<Cell, nb::ndim<2>, nb::c_contig, nb::device::cpu>;
  module.def(
      "relabel",
      [](Table table, bool common_first, const Watcher& watch) {
        const nb::gil_scoped_release release;
        return Relabeller(table.data(), table.shape(0), table.shape(1))
            .relabel(common_first, throttle(watch));
      },
      nb::arg().noconvert(), nb::arg(), nb::arg());
}

template <class Cell>
void bind_rate_columns(nb::module_& module) {
  using Table = nb::ndarray<const Cell, nb::ndim<2>, nb::c_contig, nb::device::cpu>;
  using Rows = nb::ndarray<const Index, nb::ndim<1>, nb::c_contig>;
  using Numbers = nb::ndarray<double, nb::ndim<1>, nb::c_contig>;
  module.def(
      "rate_columns",
      [](Table table, Rows rows, unsigned replies, Numbers scores, bool take_largest,
         const std::string& simd, Numbers ratings) {
        const std::size_t stride = table.shape(1);
        if (stride % kBlock || ratings.size() != stride || scores.size() <= rows.size())
          throw nb::value_error("the arrays do not fit the table");
        const Slice<Cell> slice{table.data(), stride, rows.data(), rows.size(), stride, replies};
        const Scanner<Cell> scanner = scanners_named(simd).for_cells<Cell>();
        const nb::gil_scoped_release release;
        ColumnRater<Cell>(scanner, slice, scores.data(), take_largest).rate(ratings.data());
      },
      nb::arg().noconvert(), nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(),
      nb::arg().noconvert());
  module.def(
      "rate_by_weight",
      [](Table table, Numbers chances, unsigned replies, Numbers ratings) {
        const std::size_t stride = table.shape(1);
        if (stride % kBlock || ratings.size() != stride || chances.size() != table.shape(0))
          throw nb::value_error("the arrays do not fit the table");
        const nb::gil_scoped_release release;
        rate_by_weight(table.data(), {chances.data(), chances.size()}, stride, replies,
                       ratings.data());
      },
      nb::arg().noconvert(), nb::arg(), nb::arg(), nb::arg().noconvert());
}

}  // namespace

void bind_static(nb::module_& module);  // in static/bindings.cpp
void bind_graph(nb::module_& module);
void bind_variants(nb::module_& module);  // in graph/bindings.cpp
void bind_overlaps(nb::module_& module);  // in overlaps/bindings.cpp

NB_MODULE(_core, module) {
  nb::set_leak_warnings(false);  // Python need not free everything as it exits
  module.attr("NEVER") = kNever;
  module.attr("NONE") = kNone;
  module.attr("UNLIMITED") = kUnlimited;
  module.def("stabilizer",
             [](const Group& group, Index point) { return stabilizer(group, point); });
  module.def("instruction_sets", [] {
    std::vector<std::string> names;
    for (const auto& set : instruction_sets()) names.push_back(set.first);
    return names;
  });

  nb::enum_<Rule>(module, "Rule")
      .value("any", Rule::any)
      .value("consistent", Rule::consistent)
      .value("hard", Rule::hard);
  nb::enum_<Objective>(module, "Objective")
      .value("worst", Objective::worst)
      .value("average", Objective::average)
      .value("size", Objective::size)
      .value("losses", Objective::losses)
      .value("exceptions", Objective::exceptions);
  nb::class_<GreedyRule>(module, "GreedyRule")
      .def(nb::init<std::vector<double>, bool, double, std::vector<Index>, std::vector<Index>>());
  nb::class_<Pruning>(module, "Pruning")
      .def_rw("scan", &Pruning::scan)
      .def_rw("information", &Pruning::information)
      .def_rw("symmetry", &Pruning::symmetry)
      .def_rw("images", &Pruning::images)
      .def_rw("candidates", &Pruning::candidates)
      .def_rw("sieve", &Pruning::sieve)
      .def_rw("tiers", &Pruning::tiers)
      .def_rw("branching", &Pruning::branching)
      .def_rw("rooms", &Pruning::rooms)
      .def_rw("aspiration", &Pruning::aspiration)
      .def_rw("similar_sets", &Pruning::similar_sets)
      .def_rw("stages", &Pruning::stages)
      .def_rw("shares", &Pruning::shares)
      .def_rw("equivalent_guesses", &Pruning::equivalent_guesses)
      .def_rw("nogoods", &Pruning::nogoods)
      .def_rw("cache", &Pruning::cache);
  nb::class_<Game>(module, "Game")
      .def(nb::init())
      .def_rw("secrets", &Game::secrets)
      .def_rw("guesses", &Game::guesses)
      .def_rw("replies", &Game::replies)
      .def_rw("objective", &Game::objective)
      .def_rw("greedy", &Game::greedy)
      .def_rw("confirm", &Game::confirm)
      .def_rw("rule", &Game::rule)
      .def_rw("weights", &Game::weights)
      .def_rw("costs", &Game::costs)
      .def_rw("targets", &Game::targets)
      .def_rw("traits", &Game::traits)
      .def_rw("symmetries", &Game::symmetries)
      .def_rw("pruning", &Game::pruning);
  nb::class_<Query>(module, "Query")
      .def(nb::init<std::vector<Index>, std::vector<Index>, int, std::size_t, std::size_t>());
  nb::class_<Proof>(module, "Proof")
      .def(nb::init<std::vector<Index>, std::string, double, std::size_t>())
      .def("take", &Proof::take);
  bind_relabel<std::uint8_t>(module);
  bind_relabel<std::uint16_t>(module);
  bind_relabel<std::uint32_t>(module);
  bind_rate_columns<std::uint8_t>(module);
  bind_rate_columns<std::uint16_t>(module);
  bind_shell(module);
  bind_engine<std::uint8_t>(module, "Engine8");
  bind_engine<std::uint16_t>(module, "Engine16");
  bind_static(module);
  bind_overlaps(module);
  bind_graph(module);
  bind_variants(module);
}
