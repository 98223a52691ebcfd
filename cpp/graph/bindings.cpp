// The search of position games, as _core has it. It calls the game all the time, so it keeps the
// GIL.
#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>

#include "graph/prover.hpp"

using namespace fewest::graph;
using Object = nb::object;

namespace {

void bind_search(nb::module_& module) {
  nb::class_<Search>(module, "GraphSearch")
      .def(
          "__init__",
          [](Search* self, Graph& graph, Object floor, Object recall, Object can_end,
             Object refuse_free_cycle, bool counts_guesses) {
            new (self) Search(graph, {floor, recall, can_end, refuse_free_cycle, counts_guesses});
          },
          nb::keep_alive<1, 2>())
      .def_ro("nodes", &Search::nodes)
      .def_rw("loads", &Search::loads)
      .def("search",
           [](Search& self, Id id, std::uint32_t left, Object limit, bool is_inclusive,
              bool deepens) {
             const Number bound(limit);
             const Budget budget = is_inclusive ? Budget::at_most(bound) : Budget::below(bound);
             return self.within_memory([&] { return self.solve({id, left}, budget, deepens); })
                 .to_python();
           })
      .def("choose",
           [](Search& self, Id id, std::uint32_t left, Object limit) {
             const Budget budget = Budget::at_most(Number(limit));
             return self.within_memory([&] { return self.choose({id, left}, budget); });
           })
      .def("learn",
           [](Search& self, Id id, std::uint32_t left, Object lower, Object upper) {
             const Entry& entry = self.learn({id, left}, Number(lower), Number(upper));
             return nb::make_tuple(entry.lower.to_python(), entry.upper.to_python());
           })
      .def("list_moves",
           [](Search& self, Id id, std::uint32_t left) {
             self.within_memory([&] { self.graph.list_all(id); });
             nb::list moves;
             const Listing& list = self.graph.listing(id);
             for (const Move& move : list.moves)
               moves.append(nb::make_tuple(Ordinal{move.guess},
                                           self.bound({id, left}, list, move).to_python()));
             return moves;
           })
      .def("list_searched",
           [](Search& self, bool only_changed) {
             nb::list records;
             self.for_each_entry([&](State state, const Entry& entry) {
               const bool is_news = entry.floor < entry.lower || entry.best;
               if (only_changed ? entry.is_changed : is_news)
                 records.append(nb::make_tuple(self.graph[state.id].size, state.id, state.left));
             });
             return records;
           })
      .def("start_journal", [](Search& self) {
        self.for_each_entry([](State, Entry& entry) { entry.is_changed = false; });
      });
}

}  // namespace

void bind_graph(nb::module_& module) {
  nb::exception<AllowanceSpent>(module, "AllowanceSpentError");
  module.attr("NO_CAP") = kNoCap;
  nb::class_<Graph>(module, "Graph")
      .def("__init__",
           [](Graph* self, nb::handle game, std::size_t max_bytes, std::size_t width) {
             new (self) Graph(
                 {game.attr("guesses"), game.attr("parts"), game.attr("checked_parts"),
                  game.attr("meet"), game.attr("is_dead_end"), game.attr("watch"),
                  game.attr("cost"), game.attr("replies"), nb::cast<bool>(game.attr("is_additive")),
                  nb::cast<bool>(game.attr("is_weighted")),
                  nb::cast<double>(nb::float_(game.attr("cost_scale"))), game.attr("survey"),
                  game.attr("rank")},
                 max_bytes, width);
           })
      .def_ro("asks", &Graph::asks)
      .def_rw("allowance", &Graph::allowance)
      .def_prop_ro("bytes", &Graph::bytes)
      .def("find", &Graph::find, nb::arg().none())
      .def("get_position", [](const Graph& self, Id id) { return self[id].position; });
  bind_search(module);
  nb::class_<Prover>(module, "GraphProver")
      .def(nb::init<Search&, Search&, Object, bool>(), nb::keep_alive<1, 2>(),
           nb::keep_alive<1, 3>())
      .def("prove", [](Prover& self, Id id, std::uint32_t left,
                       Object value) { return self.prove({id, left}, Number(value)); })
      .def("get_route", &Prover::get_route);
}
