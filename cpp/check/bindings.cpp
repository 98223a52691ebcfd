// The compiled checker's Python interface. Only src/fewest/check/ calls it.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "checker.hpp"
#include "isolation.hpp"
#include "positions.hpp"

namespace nb = nanobind;
using namespace checker;
using List = std::vector<Index>;

namespace {

// For use without the GIL.
Watcher make_watcher(const nb::callable& watch) {
  return [&] {
    const nb::gil_scoped_acquire acquire;
    if (PyErr_CheckSignals()) throw nb::python_error();
    watch();
  };
}

template <class Cell>
void bind_checker(nb::module_& module, const char* name) {
  using Self = Checker<Cell>;
  using Replies = nb::ndarray<const Cell, nb::ndim<2>, nb::c_contig, nb::device::cpu>;
  const auto unlocked = nb::call_guard<nb::gil_scoped_release>();
  nb::class_<Self>(module, name)
      .def("__init__",
           [](Self* self, const Game& game, const Replies& replies, std::size_t largest,
              unsigned threads, const nb::callable& watch) {
             const nb::gil_scoped_release release;
             new (self) Self(game, replies.data(), largest, threads, make_watcher(watch));
           })
      .def("add_symmetry", [](Self& self, List images) { self.symmetries().add_checked(images); })
      .def("add_product",
           [](Self& self, List apply, List undo) { self.symmetries().add_product({apply, undo}); })
      .def("add_claim",
           [](Self& self, List secrets, Index after, Index left, Value lower, List symmetries,
              List cites, double bit_price, bool looks_ahead) {
             self.add_claim(std::move(secrets), after, left, lower,
                            {symmetries, cites, {}, bit_price, looks_ahead});
           })
      .def("add_image",
           [](Self& self, List secrets, Index left, Value lower, List apply, List undo) {
             self.add_claim(std::move(secrets), kNone, left, lower, {{}, {}, {{apply, undo}}});
           })
      .def(
          "check",
          [](Self& self, const nb::callable& watch) { return self.check(make_watcher(watch)); },
          unlocked)
      .def("recall", [](const Self& self, List secrets, List required, Index left) {
        return self.recall(secrets, required, left);
      });
}

}  // namespace

NB_MODULE(_checker, module) {
  nb::set_leak_warnings(false);  // Python need not free everything as it exits
  module.attr("INFINITE") = kInfinite;
  module.attr("NONE") = kNone;
  nb::enum_<Objective>(module, "Objective")
      .value("worst", Objective::worst)
      .value("average", Objective::average)
      .value("size", Objective::size)
      .value("losses", Objective::losses);
  nb::enum_<Rule>(module, "Rule")
      .value("any", Rule::any)
      .value("consistent", Rule::consistent)
      .value("hard", Rule::hard);
  nb::class_<Game>(module, "Game")
      .def(nb::init<Objective, Rule, bool, std::vector<Value>, std::vector<Value>, List, List,
                    std::vector<List>>());
  nb::class_<Fault>(module, "Fault")
      .def_ro("claim", &Fault::claim)
      .def_ro("cause", &Fault::cause)
      .def_ro("guess", &Fault::guess)
      .def_ro("shown", &Fault::shown);
  nb::class_<PositionChecker>(module, "PositionChecker")
      .def(nb::init<nb::handle>())
      .def("refutes_all", &PositionChecker::refutes_all, nb::arg().none(), nb::arg(), nb::arg(),
           nb::arg(), nb::arg())
      .def("forget_bounds", &PositionChecker::forget_bounds, nb::arg().none());
  nb::class_<Isolation>(module, "Isolation")
      .def(nb::init<std::vector<Isolation::Rows>, std::vector<std::vector<Isolation::Leads>>>())
      .def("count_steps", &Isolation::count_steps)
      .def("begin", &Isolation::begin)
      .def("reaches", &Isolation::reaches);
  using Table = IntervalChecker::Table;
  nb::class_<IntervalChecker::Cuts>(module, "Cuts").def(nb::init<Table, Table, Table>());
  nb::class_<IntervalChecker>(module, "IntervalChecker")
      .def(nb::init<Table, std::optional<Table>>(), nb::arg().noconvert(),
           nb::arg().noconvert().none())
      .def("add", &IntervalChecker::add);
  bind_checker<std::uint8_t>(module, "Checker8");
  bind_checker<std::uint16_t>(module, "Checker16");
  bind_checker<std::uint32_t>(module, "Checker32");
}
