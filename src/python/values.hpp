// A config's keys and values, for Python.
#pragma once

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "input/keys.hpp"

namespace sojourn::python {

/// From a tree of bool, int, float, str, list and dict.
inline input::Value value_of(const pybind11::handle& given) {
  namespace py = pybind11;
  using Kind = input::Value::Kind;
  input::Value value;
  if (py::isinstance<py::dict>(given)) {
    for (const auto& [name, item] : given.cast<py::dict>())
      value.items.emplace_back(value_of(item)).key = name.cast<std::string>();
  } else if (py::isinstance<py::list>(given)) {
    value.kind = Kind::list;
    for (const py::handle item : given) value.items.push_back(value_of(item));
  } else if (py::isinstance<py::str>(given)) {
    value = {.kind = Kind::text, .text = given.cast<std::string>()};
  } else if (py::isinstance<py::bool_>(given)) {
    value = {.kind = Kind::boolean, .text = given.cast<bool>() ? "true" : "false"};
  } else {
    value = {.kind = Kind::number, .text = py::repr(given)};
    // TOML's integers have 64 bits, and the library reads any other number by its digits.
    if (py::isinstance<py::int_>(given) && given.attr("bit_length")().cast<int>() > 63)
      value.text += "e0";
  }
  return value;
}

inline void bind_values(pybind11::module_& module) {
  module.def("key_names", [](const std::string& table) { return input::key_names(table); });
  module.def("value_text", [](const pybind11::handle& value) { return value_of(value).to_toml(); });
  module.def("config_text", [](const pybind11::dict& root) { return value_of(root).to_config(); });
}

}  // namespace sojourn::python
