// Lies and boards, as _core has them. src/fewest/search/variants.py hands them to the graph.
#include <nanobind/stl/vector.h>

#include "variants/boards.hpp"
#include "variants/lies.hpp"

using namespace fewest::variants;

namespace {

template <class Kind>
void bind_kind(nb::class_<Kind> kind) {
  kind.def("meet", &Kind::meet)
      .def("floor", &Kind::floor)
      .def("parts", &Kind::parts)
      .def("survey", &Kind::survey)
      .def("rank", &rank<Kind>)
      .def("rate", &rate_one<Kind>);
}

}  // namespace

void bind_variants(nb::module_& module) {
  using Amounts = std::vector<std::int64_t>;
  nb::class_<Table>(module, "VariantTable")
      .def("__init__",
           [](Table* self, Words own_guesses, Words targets, Amounts weights, Amounts costs) {
             new (self) Table{own_guesses, targets, weights, costs, {}};
           })
      .def("fill", &Table::fill<std::uint8_t>, nb::arg().noconvert(), nb::arg())
      .def("fill", &Table::fill<std::uint16_t>, nb::arg().noconvert(), nb::arg())
      .def("set_group", [](Table& self, Table::Group group) { self.group = group; });
  bind_kind(nb::class_<Lies>(module, "Lies").def(nb::init<const Table&>(), nb::keep_alive<1, 2>()));
  bind_kind(nb::class_<Boards>(module, "Boards")
                .def(nb::init<const Table&, bool, bool>(), nb::keep_alive<1, 2>()));
}
