// The table of `nefsim stats`, for `nefsim.load`.
#include "python/module/statistics.hpp"

#include <pybind11/numpy.h>
#include <pybind11/stl.h>

#include "stats/table.hpp"
#include "support/hdf5.hpp"

namespace py = pybind11;

namespace nefsim::python {
namespace {

py::object column_of(const Shape& shape, const std::vector<double>& values, bool is_whole) {
    const py::array_t<double> array(shape, values.data());
    return is_whole ? array.attr("astype")("int64") : py::object(array);
}

py::dict statistics(const std::string& path, std::vector<std::string> by, std::string where, std::string per,
                    std::vector<double> quantiles) {
    const stats::Request request{{std::move(by), std::move(where), std::move(per)}, std::move(quantiles)};
    const stats::Table table = [&] {
        const std::scoped_lock lock(hdf5::library_mutex);
        return stats::read_table(path, request);
    }();
    py::dict columns;
    for (const auto& [name, kind, numbers, texts] : table.keys) {
        columns[py::str(name)] =
            kind == results::KeyColumn::Kind::text
                ? py::module_::import("numpy").attr("array")(texts, "object")
                : column_of(numbers.shape, numbers.values, kind == results::KeyColumn::Kind::whole);
    }
    for (const auto& [name, values, is_count] : table.columns)
        columns[py::str(name)] = column_of({table.rows}, values, is_count);
    return columns;
}

}  // namespace

void define_statistics(py::module_& module) { module.def("statistics", &statistics); }

}  // namespace nefsim::python
