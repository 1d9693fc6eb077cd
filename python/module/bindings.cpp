// The module nefsim._core, whose interface is in python/nefsim/_core.pyi.
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <algorithm>
#include <cmath>

#include "expr/program.hpp"
#include "expr/syntax.hpp"
#include "python/module/process.hpp"
#include "python/module/simulation.hpp"
#include "python/module/statistics.hpp"
#include "types/registry.hpp"

namespace py = pybind11;
using Doubles = py::array_t<double, py::array::c_style | py::array::forcecast>;

/// NumPy gets an array's own memory only if nothing else holds it, since a script may write there.
template <>
struct py::detail::type_caster<nefsim::ArrayPtr> {
    PYBIND11_TYPE_CASTER(nefsim::ArrayPtr, const_name("numpy.ndarray"));

    bool load(handle source, bool /*convert*/) {
        const auto array = source.cast<Doubles>();
        value = nefsim::share(
            {nefsim::Shape(array.shape(), array.shape() + array.ndim()), {array.data(), array.data() + array.size()}});
        return true;
    }

    static handle cast(nefsim::ArrayPtr array, return_value_policy /*policy*/, handle /*parent*/) {
        if (array.use_count() > 1) array = nefsim::share(*array);
        const capsule owner(new nefsim::ArrayPtr(array),
                            [](void* held) { delete static_cast<nefsim::ArrayPtr*>(held); });
        return Doubles(array->shape, array->values.data(), owner).release();
    }
};

/// Places in the document mean nothing to someone who wrote Python, so they are left out.
template <>
struct py::detail::type_caster<nefsim::Problem> {
    static constexpr auto name = const_name("str");
    static handle cast(const nefsim::Problem& problem, return_value_policy /*policy*/, handle /*parent*/) {
        return str(problem.message).release();
    }
};

namespace nefsim::python {
namespace {

/// Copies one number, or one for each place. Returns whether `result` is that, and finite.
bool copy_result(const py::handle& result, std::span<double> output) {
    if (PyFloat_Check(result.ptr())) {
        std::ranges::fill(output, PyFloat_AsDouble(result.ptr()));
    } else {
        const Doubles values = Doubles::ensure(result);
        const auto size = values ? static_cast<std::size_t>(values.size()) : 0;
        if (size != 1 && size != output.size()) return false;
        for (std::size_t i = 0; i < output.size(); ++i) output[i] = values.data()[size == 1 ? 0 : i];
    }
    return std::ranges::all_of(output, [](double value) { return std::isfinite(value); });
}

/// `host` is a `nefsim.hosts.HostFunction`. This holds no reference, so it can be copied without the interpreter's
/// lock.
Host borrow(py::handle host) {
    const auto call = [host, function = py::handle(py::getattr(host, "function")),
                       has_output = host.attr("has_output").cast<bool>()](double t, std::span<const double> input,
                                                                          std::span<double> output) {
        const py::gil_scoped_acquire interpreter;
        const py::object result =
            input.empty() ? function(t) : function(t, Doubles(static_cast<py::ssize_t>(input.size()), input.data()));
        if (has_output && !copy_result(result, output)) host.attr("refuse")(t, result);
    };
    const auto rows = [host](std::uint64_t step) {
        const py::gil_scoped_acquire interpreter;
        const py::object found = host.attr("rows")(step);
        return found.is_none() ? nullptr : found.cast<ArrayPtr>();
    };
    return {call, rows, host.attr("ahead").cast<bool>(), host.attr("is_logged").cast<bool>()};
}

std::unique_ptr<Simulation> make_simulation(const Network& network, const device::Context& context,
                                            const py::list& hosts, bool float64, std::uint32_t block_steps,
                                            bool profiling, bool tells) {
    std::vector<Host> borrowed;
    for (const py::handle host : hosts) borrowed.push_back(borrow(host));
    const py::gil_scoped_release unlocked;
    return std::make_unique<Simulation>(network, context, std::move(borrowed),
                                        Simulation::Options{float64, block_steps, profiling, tells});
}

std::vector<Problem> build(Network& network, model::Seed noise_seed, const std::map<std::string, model::Seed>& seeds,
                           const py::function& report) {
    std::vector<Problem> warnings;
    const py::gil_scoped_release unlocked;
    watched([&] { warnings = network.build(noise_seed, seeds); },
            [&](const std::string& doing) {
                const py::gil_scoped_acquire interpreter;
                if (PyErr_CheckSignals() != 0) throw py::error_already_set();
                report(doing);
            });
    return warnings;
}

void advance(Simulation& simulation, std::uint64_t steps, const py::function& report) {
    const py::gil_scoped_release unlocked;
    simulation.advance(steps, [&] {
        const py::gil_scoped_acquire interpreter;
        if (PyErr_CheckSignals() != 0) throw py::error_already_set();
        report();
    });
}

using Variables = std::vector<std::pair<std::string, Shape>>;

expr::Program make_program(const Variables& variables, const std::vector<std::string>& steps,
                           const std::vector<std::string>& results, const NamedArrays& tables) {
    expr::ProgramBuilder builder(expr::scope_of({tables.begin(), tables.end()}));
    builder.allow_time();
    for (const auto& [name, shape] : variables) builder.add_variable(name, shape);
    for (const std::string& step : steps) builder.assign(expr::parse_assignment(step));
    for (const std::string& result : results) builder.add_result(*expr::parse(result));
    return *builder.finish();
}

std::vector<ArrayPtr> evaluate(const expr::Program& program, double t, const std::vector<ArrayPtr>& variables) {
    std::vector<Array> given;
    for (std::size_t i = 0; i < variables.size(); ++i)
        given.push_back({program.variables().at(i).shape, variables[i]->values});
    std::vector<ArrayPtr> results;
    for (Array& result : program.evaluate(given, t)) results.push_back(share(std::move(result)));
    return results;
}

std::vector<std::string> type_names() {
    std::vector<std::string> names;
    for (const types::Type* type : types::all_types()) names.push_back(type->name);
    return names;
}

void translate_error(std::exception_ptr thrown) {
    try {
        if (thrown) std::rethrow_exception(std::move(thrown));
    } catch (const Error& error) {
        py::set_error(py::module_::import("nefsim._core").attr("Error"), py::str("\n").attr("join")(error.problems()));
    }
}

void define(py::module_& module) {
    restore_blas_threads();
    module.attr("Error") =
        py::reinterpret_steal<py::object>(PyErr_NewException("nefsim._core.Error", nullptr, nullptr));
    py::register_local_exception_translator(translate_error);

    define_statistics(module);
    module.def("type_names", &type_names);
    py::class_<expr::Program>(module, "Program").def(py::init(&make_program)).def("__call__", &evaluate);
    module.def("device_names", &device_names);
    module.def("set_compiler_command",
               [](const std::vector<std::string>& words) { device::compiler_command() = words; });
    module.def("serve_compiler", &device::serve_compiler);
    py::class_<device::Context>(module, "Device")
        .def(py::init([](const std::string& wish) {
            return open_device(
                wish, [](const Problem& problem) { py::module_::import("warnings").attr("warn")(problem.message); });
        }))
        .def_property_readonly("name", [](const device::Context& context) { return context.device().name; });
    py::class_<Network>(module, "Network")
        .def(py::init<bool, const device::Context&>())
        .def("describe", &Network::describe)
        .def("build", &build)
        .def("ensemble", &Network::ensemble)
        .def("connection", &Network::connection);
    py::class_<Simulation>(module, "Run")
        .def(py::init(&make_simulation), py::keep_alive<1, 4>())  // the hosts
        .def_property_readonly("steps", &Simulation::steps)
        .def_property_readonly("has_failed", &Simulation::has_failed)
        .def("advance", &advance)
        .def("step", &Simulation::step, py::call_guard<py::gil_scoped_release>())
        .def("read", &Simulation::read)
        .def("write", &Simulation::write)
        .def("log", [](const Simulation& simulation) { return simulation.hosts().log(); })
        .def("host_seconds", [](const Simulation& simulation) { return simulation.hosts().seconds(); })
        .def("take_samples", &Simulation::take_samples)
        .def("new_warnings", &Simulation::new_warnings)
        .def("profile", &Simulation::profile);
}

}  // namespace
}  // namespace nefsim::python

PYBIND11_MODULE(_core, module) { nefsim::python::define(module); }
