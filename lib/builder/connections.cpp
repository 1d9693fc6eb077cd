#include <stdexcept>

#include <fmt/format.h>
#include "builder/members.hpp"
#include "builder/terms.hpp"
#include "expr/program.hpp"
#include "support/memory.hpp"
#include "types/neurons.hpp"
#include "types/transform_types.hpp"

namespace nefsim::builder {
namespace {

using ir::Input;
using model::Connection;
using model::End;

bool weights_change(const Assembly& assembly, const Connection& connection) {
    return learns_weights(connection) || assembly.is_changeable("connections/", connection.name);
}

/// Whether the connection has a row of weights for each post neuron. Otherwise its full weights stay factored: the
/// decoded value goes through the post ensemble's encoders, for n + m operations instead of n * m.
bool delivers_current(const Assembly& assembly, std::size_t index) {
    const Connection& connection = assembly.description.connections[index];
    if (!connection.full_weights) return false;
    const ConnectionWiring& wiring = assembly.connections[index];
    return wiring.output_probed || wiring.weights_probed || weights_change(assembly, connection) ||
           assembly.numbers.connections[index].solved_whole ||
           assembly.ensembles[connection.post.index].learned_encoders != ir::no_operator;
}

ir::SignalId sent_state(Assembly& assembly, const End& source) {
    const types::Object& neuron = *assembly.description.ensembles[source.index].neuron_type;
    return neuron_attribute(assembly, source.index, types::state_names(neuron).at(source.port));
}

Input apply_transform(Assembly& assembly, std::size_t index, Input value) {
    const Connection& connection = assembly.description.connections[index];
    const ConnectionNumbers& numbers = assembly.numbers.connections[index];
    const ir::MemberId member = assembly.connection_member(index);
    if (const model::ObjectPtr& object = connection.transform.object) {
        const ir::Weights weights = numbers.sparse.matrix ? numbers.sparse.matrix : numbers.transform;
        const ir::SignalId output = assembly.add_signal(connection.size_out, member);
        assembly.graph.add(types::transform_operator(*object, weights, std::move(value), output), member);
        return assembly.graph.whole(output);
    }
    if (!numbers.transform) return value;
    if (numbers.transform->rank() == 2) return assembly.product(numbers.transform, std::move(value), member);
    return scaled(std::move(value), *numbers.transform);
}

Input weighted_value(Assembly& assembly, std::size_t index, bool as_current) {
    const Connection& connection = assembly.description.connections[index];
    const ArrayPtr& decoders = assembly.numbers.connections[index].decoders;
    const ir::MemberId member = assembly.connection_member(index);
    Input value = decoders ? read_whole(assembly, connection.pre) : read_end(assembly, connection.pre);
    if (!decoders && connection.function && !connection.function->is_identity())
        value = assembly.evaluated(connection.function, {std::move(value)}, member);
    if (has_own_synapses(assembly, index)) return add_synapses(assembly, index, std::move(value));
    if (weights_change(assembly, connection)) return add_learned_weights(assembly, index, std::move(value));
    if (as_current) {
        return assembly.product(connection_weights(assembly.description, assembly.numbers, index), std::move(value),
                                member);
    }
    if (decoders) value = assembly.product(decoders, std::move(value), member);
    return apply_transform(assembly, index, std::move(value));
}

/// What the target gets of `output`, the value after the synapse.
Input arriving(Assembly& assembly, std::size_t index, Input output) {
    const Connection& connection = assembly.description.connections[index];
    const ir::MemberId member = assembly.connection_member(index);
    const std::uint64_t steps =
        (has_own_synapses(assembly, index) ? 0 : connection.delay_steps) + (connection.synapse ? 1 : 0);
    if (steps == 0) return output;
    const std::uint32_t size = output.size;
    if (steps > 1) {
        const double values = steps > UINT32_MAX ? 0x1p63 : static_cast<double>(steps) * size;
        require_memory(
            values * sizeof(float), connection.where,
            [&] { return "the delay of " + assembly.description.describe(connection); },
            "a delay is in seconds, and keeps the values of every step that it spans");
        const ir::DelayLine line{static_cast<std::uint32_t>(steps - 1)};
        output = assembly.add(ir::Filter{line, std::move(output)}, size, member);
    } else if (!connection.synapse) {
        output = assembly.graph.whole(assembly.graph.add_sum(std::move(output), member));
    }
    return delayed(std::move(output));
}

void warn_of_synapses(Assembly& assembly, std::size_t index) {
    const Connection& connection = assembly.description.connections[index];
    const SparseNumbers& sparse = assembly.numbers.connections[index].sparse;
    const auto warn = [&](const std::string& text) {
        assembly.warnings.push_back({connection.where, assembly.description.describe(connection) + text});
    };
    if (sparse.synapses.clipped_chances)
        warn(" has probabilities outside of 0 to 1\nthey count as never and as always");
    if (sparse.why_stored != nullptr)
        warn(fmt::format(" is procedural, but its synapses are stored\nthey are the same, but {}", sparse.why_stored));
}

Input& target_input(Assembly& assembly, const Connection& connection) {
    const End& post = connection.post;
    switch (post.kind) {
        case End::Kind::node: return assembly.nodes[post.index].input;
        case End::Kind::ensemble:
            return connection.full_weights ? assembly.ensembles[post.index].factored
                                           : assembly.ensembles[post.index].vector;
        case End::Kind::neurons: return assembly.ensembles[post.index].gained;
        case End::Kind::neuron_input: return assembly.ensembles[post.index].further.at(post.port);
        case End::Kind::rule: return assembly.connections[post.index].rules.at(post.port).input;
        case End::Kind::neuron_state:
        case End::Kind::connection: break;
    }
    throw std::logic_error("a connection cannot end at a connection or a state");
}

}  // namespace

void add_connection(Assembly& assembly, std::size_t index) {
    const Connection& connection = assembly.description.connections[index];
    warn_of_synapses(assembly, index);
    const bool as_current = delivers_current(assembly, index);
    Input output = assembly.filtered(connection.synapse, weighted_value(assembly, index, as_current),
                                     assembly.connection_member(index));
    if (assembly.connections[index].output_probed) assembly.connections[index].output = output;
    const Input value = arriving(assembly, index, std::move(output));
    if (as_current) {
        add_to_slice(assembly.ensembles[connection.post.index].current, model::Slice::whole(value.size), value);
    } else {
        add_to_slice(target_input(assembly, connection), connection.post.slice, value);
    }
}

Input read_whole(Assembly& assembly, const End& source) {
    if (source.kind == End::Kind::neuron_state) return assembly.graph.whole(sent_state(assembly, source));
    const bool is_node = source.kind == End::Kind::node;
    return assembly.graph.whole(is_node ? assembly.nodes[source.index].output
                                        : ensemble_output(assembly, source.index));
}

Input read_end(Assembly& assembly, const End& source) {
    if (source.kind == End::Kind::node) return read_node(assembly, source.index, source.slice);
    return read_slice(read_whole(assembly, source).terms[0].signal, source.slice);
}

}  // namespace nefsim::builder
