#include "model/spikes.hpp"

#include <algorithm>
#include <cmath>

#include "expr/dag.hpp"
#include "model/values.hpp"
#include "types/neurons.hpp"

namespace nefsim::model {
namespace {

using expr::Op;

/// A value that is `height`, or unless it is constant may be 0 instead.
struct Pulse {
    double height = 0;
    bool is_constant = false;
};
using Pulses = std::vector<std::optional<Pulse>>;

std::optional<Pulse> pulse_of(const expr::Node& node, const Pulses& known, const types::Equations& equations) {
    using enum expr::Node::Kind;
    if (node.kind == constant) return Pulse{node.values->values[0], true};
    if (node.kind == variable && node.offset < equations.parameters.size()) {
        const Array& values = *equations.parameters[node.offset].values;
        if (values.size() == 1) return Pulse{values.values[0], true};
    }
    if (node.kind != elementwise) return {};
    if (expr::is_logical(node.op)) return Pulse{1};
    if (node.operands.size() < 2) return {};
    const std::optional<Pulse>&a = known[node.operands[node.operands.size() - 2]], &b = known[node.operands.back()];
    if (!a || !b) return {};
    if (node.op == Op::multiply) return Pulse{a->height * b->height, a->is_constant && b->is_constant};
    if (node.op == Op::divide && b->is_constant) return Pulse{a->height / b->height, a->is_constant};
    if (node.op == Op::select && (a->height == 0 || b->height == 0)) return Pulse{a->height + b->height};
    return {};
}

}  // namespace

double spike_height(const End& end, const Description& description) {
    if (end.kind == End::Kind::neurons || end.kind == End::Kind::neuron_input)
        return types::spike_height(*description.ensembles[end.index].neuron_type, description.dt);
    if (end.kind != End::Kind::node) return 0;
    const Node& node = description.nodes[end.index];
    return node.kind == Node::Kind::process && types::gives_spikes(*node.object) ? 1 / description.dt : 0;
}

double spike_height(const Connection& connection, const Description& description) {
    return connection.function && !connection.function->is_identity() ? 0 : spike_height(connection.pre, description);
}

DeclaredSpikes declare_spikes(Fields& definition, const std::vector<Item>& state, std::set<std::string> names) {
    Reading& reading = definition.scope().reading();
    const Item& item = definition.item();
    ProgramText steps, reset, spike, refractory;
    definition.with("step", [&](const Item& list) { steps.read_steps(list, reading); });
    definition.with("reset", [&](const Item& list) { reset.read_steps(list, reading); });
    definition.with("spike", [&](const Item& condition) { spike.read_result(condition, reading); });
    definition.with("refractory", [&](const Item& seconds) { refractory.read_result(seconds, reading); });
    definition.require_sound();
    for (const std::string& name : reset.assigned_names()) {
        const auto is_it = [&](const Item& variable) { return variable->key == name; };
        if (std::ranges::none_of(state, is_it) && !reset.names().contains(name))
            reading.diagnostics.warn(definition.at("reset"), fmt::format("assigns {}, which is no state", name));
    }
    for (const ProgramText* text : {&steps, &reset, &spike, &refractory}) {
        names.merge(text->names());
        names.merge(text->assigned_names());
    }
    const auto fresh = [&](std::string name) {
        while (!names.insert(name).second) name += "_";
        return name;
    };

    DeclaredSpikes made;
    const auto add = [&]<class... Names>(fmt::format_string<const Names&...> form, const Names&... parts) {
        made.step.add_step(fmt::format(form, parts...), item);
    };
    const bool rests = definition.has("refractory");
    if (rests) made = {{}, fresh("refractory"), fresh("rest_steps")};
    const std::string resting = fresh("rests"), spikes = fresh("spikes");
    add("{} = {} > 0", resting, rests ? made.rest_steps : "0");
    add("resting = {}", resting);
    made.step.add_steps(steps);
    made.step.assign(spikes, definition.at("spike"), reading);
    add("{0} = {0} and not {1}", spikes, resting);
    std::map<std::string, std::string> before;
    for (const Item& variable : state) {
        if (reset.assigned_names().contains(variable->key))
            add("{} = {}", before[variable->key] = fresh("unreset"), variable->key);
    }
    made.step.add_steps(reset);
    for (const auto& [name, kept] : before) add("{0} = {0} if {1} else {2}", name, spikes, kept);
    if (rests)
        add("{0} = round({1} / dt) - 1 if {2} else {0} - {3}", made.rest_steps, made.refractory, spikes, resting);
    made.step.set_result(fmt::format("1 / dt if {} else 0", spikes), item);
    return made;
}

ArrayPtr read_refractory(const Item& item, Scope& scope) {
    Array seconds = *flatten_thin(read_array(item, scope));
    if (seconds.rank() > 1 || seconds.size() == 0) fail(item, "must be one number, or one for each neuron");
    const double dt = scope.reading().description.dt;
    for (double& time : seconds.values) {
        if (time < 0) fail(item, "must be at least 0, but is {}", time);
        time = std::min(std::nearbyint(time / dt), 0x1p53) * dt;
    }
    return share(std::move(seconds));
}

bool is_condition_over_dt(const types::Equations& equations, double dt) {
    const expr::Dag& dag = equations.step->dag();
    Pulses known;
    for (const expr::Node& node : dag.nodes) known.push_back(pulse_of(node, known, equations));
    const std::optional<Pulse>& output = known[dag.results[0].node];
    return output && std::abs(output->height * dt - 1) < 1e-14;
}

}  // namespace nefsim::model
