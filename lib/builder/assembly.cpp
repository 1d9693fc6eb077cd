#include "builder/assembly.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "builder/errors.hpp"
#include "expr/program.hpp"
#include "types/processes.hpp"
#include "types/synapses.hpp"

namespace nefsim::builder {
namespace {

std::string member_name(const model::Description& description, const model::Connection& connection) {
    if (!connection.named) return connection.name;
    return fmt::format("{} ({}->{})", connection.name, description.name_of(connection.pre),
                       description.name_of(connection.post));
}

/// Null unless the program's first result is constant and finite. The run reports a value that is not.
ArrayPtr constant_result(const expr::Program& program) {
    if (!program.is_constant()) return nullptr;
    std::vector<Array> unused;
    for (const expr::Variable& variable : program.variables()) unused.push_back(Array::filled(variable.shape));
    std::vector<double> values = std::move(program.evaluate(unused).front().values);
    const bool finite = std::ranges::all_of(values, [](double value) { return std::isfinite(value); });
    return finite ? share(Array::vector(std::move(values))) : nullptr;
}

}  // namespace

Assembly::Assembly(const model::Description& model, const Numbers& built_numbers, const Options& build_options)
    : description(model),
      numbers(built_numbers),
      options(build_options),
      nodes(model.nodes.size()),
      ensembles(model.ensembles.size()),
      connections(model.connections.size()) {
    graph.dt = model.dt;
    graph.members.reserve(probe_member(model.probes.size() + 1));
    graph.operators.reserve(nodes.size() + ensembles.size() + 2 * (connections.size() + model.probes.size()));
    for (const model::Node& node : model.nodes) graph.members.push_back({"node", node.name, node.where});
    for (const model::Ensemble& ensemble : model.ensembles) {
        graph.members.push_back({"ensemble", ensemble.name, ensemble.where});
    }
    for (const model::Connection& connection : model.connections) {
        graph.members.push_back({"connection", member_name(model, connection), connection.where});
    }
    for (const model::Probe& probe : model.probes) graph.members.push_back({"probe", probe.name, probe.where});
    if (model.stop) graph.members.push_back({"stop", model.stop->probe.name, model.stop->probe.where});
}

ir::SignalId Assembly::add_signal(std::size_t size, ir::MemberId member) {
    if (size > UINT32_MAX) {
        const std::string message =
            fmt::format("it needs a vector of {} values\nthe longest possible has {}", size, UINT32_MAX);
        throw blame(Error(Exit::no_resources, message), member);
    }
    return graph.add_signal(static_cast<std::uint32_t>(size));
}

ir::SignalId Assembly::on_demand(ir::SignalId& signal, std::size_t size, ir::MemberId member) {
    if (signal == ir::no_signal) signal = add_signal(size, member);
    return signal;
}

ir::Input Assembly::constant(ArrayPtr values, ir::MemberId member) {
    const std::size_t size = values->size();
    return add(ir::Constant{std::move(values)}, size, member);
}

ir::Input Assembly::product(ArrayPtr matrix, ir::Input input, ir::MemberId member) {
    const std::size_t rows = matrix->rows();
    return add(ir::MatrixProduct{std::move(matrix), std::move(input)}, rows, member);
}

ir::Input Assembly::filtered(const model::ObjectPtr& synapse, ir::Input input, ir::MemberId member) {
    if (!synapse) return input;
    const std::size_t size = input.size;
    return add(ir::Filter{dynamics(*synapse, member), std::move(input)}, size, member);
}

ir::Input Assembly::evaluated(const model::ProgramPtr& program, std::vector<ir::Input> inputs, ir::MemberId member) {
    if (ArrayPtr values = constant_result(*program)) return constant(std::move(values), member);
    inputs.resize(program->variables().size());
    const ir::SignalId output = add_signal(program->result_size(), member);
    graph.add(ir::Expression{program, std::move(inputs), {output}}, member);
    return graph.whole(output);
}

const ir::Dynamics& Assembly::dynamics(const types::Object& synapse, ir::MemberId member) {
    const auto known = dynamics_.find(synapse.digest);
    if (known != dynamics_.end()) return known->second;
    try {
        return dynamics_.emplace(synapse.digest, types::discretize(synapse, graph.dt)).first->second;
    } catch (const Error& error) {
        throw blame(error, member);
    }
}

ir::SignalId Assembly::add_process(const types::Object& process, std::size_t size, model::Seed seed,
                                   ir::MemberId member) {
    try {
        return types::add_process(graph, member, process, static_cast<std::uint32_t>(size), seed, options.memo);
    } catch (const Error& error) {
        throw blame(error, member);
    }
}

Error Assembly::blame(const Error& error, ir::MemberId member) const {
    const ir::Member& culprit = graph.members[member];
    return blamed(error, fmt::format("the {} {}: ", culprit.kind, culprit.name), culprit.where);
}

}  // namespace nefsim::builder
