#pragma once
#include <pybind11/pybind11.h>

namespace nefsim::python {

void define_statistics(pybind11::module_& module);

}  // namespace nefsim::python
