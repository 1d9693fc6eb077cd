// The module nefsim._core, whose interface is in python/nefsim/_core.pyi. Only this file includes pybind11.
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <algorithm>
#include <atomic>
#include <cmath>

#include "expr/program.hpp"
#include "python/module/process.hpp"
#include "python/module/simulation.hpp"
#include "types/registry.hpp"

namespace nefsim::python {
namespace {

namespace py = pybind11;
using Doubles = py::array_t<double, py::array::c_style | py::array::forcecast>;

Doubles to_numpy(ArrayPtr array) {
    const Array& values = *array;
    const py::capsule owner(new ArrayPtr(std::move(array)), [](void* held) { delete static_cast<ArrayPtr*>(held); });
    return Doubles(values.shape, values.values.data(), owner);
}

py::dict to_numpy(const NamedArrays& arrays) {
    py::dict converted;
    for (const auto& [name, array] : arrays) converted[py::str(name)] = to_numpy(share(*array));
    return converted;
}

Array from_numpy(const Doubles& values) {
    return {Shape(values.shape(), values.shape() + values.ndim()), {values.data(), values.data() + values.size()}};
}

NamedArrays from_numpy(const py::dict& arrays) {
    NamedArrays copies;
    for (const auto& [name, array] : arrays)
        copies[name.cast<std::string>()] = share(from_numpy(array.cast<Doubles>()));
    return copies;
}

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

/// A `nefsim.hosts.HostFunction`, with its attributes at hand.
struct Callback {
    explicit Callback(const py::handle& host)
        : function(host.attr("function")),
          refuse(host.attr("refuse")),
          has_output(host.attr("has_output").cast<bool>()),
          ahead(host.attr("ahead").cast<bool>()) {}

    void operator()(double t, std::span<const double> input, std::span<double> output) const {
        const py::gil_scoped_acquire interpreter;
        const py::object result =
            input.empty() ? function(t) : function(t, Doubles(static_cast<py::ssize_t>(input.size()), input.data()));
        if (has_output && !copy_result(result, output)) refuse(t, result);
    }

    py::object function, refuse;
    bool has_output, ahead;
};

/// Runs without the interpreter's lock, which it takes for each call of Python.
class Run {
public:
    Run(const Network& network, const device::Context& context, const py::list& hosts, bool float64,
        std::uint32_t block_steps, bool profiling) {
        for (const py::handle host : hosts) callbacks_.emplace_back(host);
        const py::gil_scoped_release unlocked;
        std::vector<run::HostFunction> functions;
        functions.reserve(callbacks_.size());
        for (const Callback& callback : callbacks_) {
            functions.emplace_back([this, &callback, dt = network.prepared().built.graph.dt](
                                       std::uint64_t step, std::span<const double> input, std::span<double> output) {
                if (!callback.ahead) steps_called_ = step - 1;
                callback(static_cast<double>(step) * dt, input, output);
            });
        }
        simulation_ = std::make_unique<Simulation>(
            network, context, Simulation::Options{float64, block_steps, profiling}, std::move(functions));
    }

    void advance(std::uint64_t steps, const py::function& report) {
        const py::gil_scoped_release unlocked;
        try {
            simulation_->advance(steps, [&] {
                const py::gil_scoped_acquire interpreter;
                if (PyErr_CheckSignals() != 0) throw py::error_already_set();
                report();
            });
        } catch (...) {
            steps_called_ = 0;
            throw;
        }
    }

    /// A host function sees all steps before its own as done, though their samples may be under way.
    std::uint64_t steps() const { return std::max(simulation_->step(), steps_called_.load()); }
    Simulation& simulation() { return *simulation_; }

private:
    std::vector<Callback> callbacks_;
    std::atomic<std::uint64_t> steps_called_ = 0;
    std::unique_ptr<Simulation> simulation_;
};

Network make_network(std::string json, const py::dict& arrays, const py::list& hosts, bool optimize) {
    std::vector<HostNode> nodes;
    for (const py::handle host : hosts)
        nodes.push_back({host.attr("name").cast<std::string>(), host.attr("ahead").cast<bool>()});
    return {std::move(json), from_numpy(arrays), nodes, optimize};
}

expr::Program make_expression(const std::string& text, std::size_t size_in, const py::dict& tables) {
    const NamedArrays constants = from_numpy(tables);
    return *expr::compile(text, {{"x", {size_in}}}, expr::scope_of({constants.begin(), constants.end()}));
}

std::vector<std::string> type_names() {
    std::vector<std::string> names;
    for (const types::Type* type : types::all_types()) names.push_back(type->name);
    return names;
}

/// Places in the document mean nothing to someone who wrote Python, so they are left out.
void translate_error(std::exception_ptr thrown) {
    try {
        if (thrown) std::rethrow_exception(std::move(thrown));
    } catch (const Error& error) {
        std::string text;
        for (const Problem& problem : error.problems()) text += (text.empty() ? "" : "\n") + problem.message;
        py::set_error(py::module_::import("nefsim._core").attr("Error"), text.c_str());
    }
}

void define(py::module_& module) {
    using Unlocked = py::call_guard<py::gil_scoped_release>;
    restore_blas_threads();
    module.attr("Error") =
        py::reinterpret_steal<py::object>(PyErr_NewException("nefsim._core.Error", nullptr, nullptr));
    py::register_local_exception_translator(translate_error);

    module.def("type_names", &type_names);
    py::class_<expr::Program>(module, "Expression")
        .def(py::init(&make_expression))
        .def("__call__", [](const expr::Program& program, double t, const Doubles& x) {
            return to_numpy(share(std::move(program.evaluate({from_numpy(x)}, t).front())));
        });
    module.def("device_names", &device_names);
    py::class_<device::Context>(module, "Device")
        .def(py::init([](const std::string& wish) {
            return open_device(
                wish, [](const Problem& problem) { py::module_::import("warnings").attr("warn")(problem.message); });
        }))
        .def_property_readonly("name", [](const device::Context& context) { return context.device().name; });
    py::class_<Network>(module, "Network")
        .def(py::init(&make_network))
        .def("build", &Network::build, Unlocked())
        .def("ensemble",
             [](const Network& network, const std::string& name) { return to_numpy(network.ensemble(name)); })
        .def("connection",
             [](Network& network, const std::string& name) { return to_numpy(network.connection(name)); });
    py::class_<Run>(module, "Run")
        .def(py::init<const Network&, const device::Context&, const py::list&, bool, std::uint32_t, bool>())
        .def_property_readonly("steps", &Run::steps)
        .def("advance", &Run::advance)
        .def("take_samples",
             [](Run& run, const std::string& probe) { return to_numpy(share(run.simulation().take_samples(probe))); })
        .def("new_warnings",
             [](Run& run) {
                 std::vector<std::string> messages;
                 for (const Problem& problem : run.simulation().new_warnings()) messages.push_back(problem.message);
                 return messages;
             })
        .def("profile", [](Run& run) { return run.simulation().profile(); });
}

}  // namespace
}  // namespace nefsim::python

PYBIND11_MODULE(_core, module) { nefsim::python::define(module); }
