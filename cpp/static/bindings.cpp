// The searches for static strategies, as _core has them. They keep the GIL,
// and call back into Python after each turn of a few milliseconds.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

#include "static/exact_search.hpp"
#include "static/local_search.hpp"

namespace nb = nanobind;
using namespace fewest;
using namespace fewest::fixed;

void bind_static(nb::module_& module) {
  using Table = nb::ndarray<nb::ro, nb::ndim<2>, nb::c_contig, nb::device::cpu>;
  nb::class_<Cover>(module, "Cover")
      .def(
          "__init__",
          [](Cover* self, Table table, unsigned replies, std::vector<Index> parts,
             std::vector<Index> targets, std::vector<Value> costs, std::size_t cap) {
            if (table.itemsize() > 2 || parts.empty() || table.shape(0) != parts.size() ||
                targets.size() != parts.size() || costs.empty() || table.shape(1) < costs.size())
              throw nb::value_error("the table does not fit the game");
            new (self) Cover{table.data(),
                             table.itemsize() == 2,
                             table.shape(1),
                             replies,
                             std::move(parts),
                             std::move(targets),
                             std::move(costs),
                             cap,
                             {}};
          },
          nb::arg().noconvert(), nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(),
          nb::keep_alive<1, 2>());
  nb::class_<LocalSearch>(module, "LocalSearch")
      .def(nb::init<Cover&, List>(), nb::keep_alive<1, 2>())
      .def("improve", &LocalSearch::improve);
  nb::class_<ExactSearch>(module, "ExactSearch")
      .def(nb::init<const Cover&, Group>(), nb::keep_alive<1, 2>())
      .def("search", &ExactSearch::search)
      .def_prop_ro("nodes", &ExactSearch::nodes)
      .def_prop_ro("floor", &ExactSearch::floor);
}
