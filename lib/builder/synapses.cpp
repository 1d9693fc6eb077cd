// Connections whose synapses keep their own delays, or their own state.
#include <fmt/format.h>

#include "builder/members.hpp"
#include "builder/sparse_numbers.hpp"
#include "builder/terms.hpp"
#include "model/spikes.hpp"
#include "support/memory.hpp"
#include "types/equations.hpp"

namespace nefsim::builder {
namespace {

using ir::Input;
using model::Connection;

std::uint32_t narrow(std::size_t count) { return static_cast<std::uint32_t>(count); }

types::Synapses all_pairs(const Connection& connection, const ArrayPtr& matrix) {
    if (connection.delay_steps > 1 << 24) throw Error(Exit::bad_input, "its delay is longer than 2^24 steps");
    ir::Listing listing{.delays = {narrow(connection.delay_steps)}};
    for (std::size_t i = 0; i < matrix->size(); ++i) {
        listing.rows.push_back(narrow(i / connection.size_mid));
        listing.columns.push_back(narrow(i % connection.size_mid));
    }
    return {std::make_shared<const ir::Listing>(std::move(listing)), matrix};
}

ir::EventSynapses event_synapses(Assembly& assembly, std::size_t index, Input spikes) {
    const Connection& connection = assembly.description.connections[index];
    const ConnectionNumbers& numbers = assembly.numbers.connections[index];
    const types::Object& rule = *connection.rules[0].type;
    const types::Equations& equations = *rule.equations;
    const types::Equations::Events& programs = assembly.options.no_learning ? equations.frozen : equations.learning;
    const types::Synapses synapses =
        is_sparse(connection) ? numbers.sparse.synapses : all_pairs(connection, numbers.transform);
    const ir::Listing& listing = *synapses.listing;
    ir::EventSynapses op{.rows = narrow(connection.size_out),
                         .listing = synapses.listing,
                         .weights = synapses.weights,
                         .last_events = share(Array::filled({listing.size()})),
                         .on_pre = programs.on_pre,
                         .on_post = programs.on_post,
                         .only_sends = equations.only_sends,
                         .input = listing.shortest_delay() > 0 ? delayed(std::move(spikes)) : std::move(spikes),
                         .saved_as = "connections/" + connection.name};
    if (op.on_post)
        op.post = delayed(read_slice(ensemble_output(assembly, connection.post.index), connection.post.slice));
    const auto each = [&](const std::string& name, const types::Value& value) {
        const std::string field = "learning_rule_type." + name;
        return share(types::for_each_synapse(value, listing, model::derived_seed(connection.seed, field), field));
    };
    for (const auto& [name, value] : equations.synapse_parameters) op.parameters.push_back(each(name, value));
    const types::Value& given = rule["initial_state"];
    for (const auto& [name, start] : equations.state) {
        op.state_names.push_back(name);
        op.state.push_back(
            each("initial_state." + name, given.is_map() && given.map().contains(name) ? given.map().at(name) : start));
    }
    return op;
}

Input add_events(Assembly& assembly, std::size_t index, Input spikes) {
    const ir::MemberId member = assembly.connection_member(index);
    try {
        ir::EventSynapses op = event_synapses(assembly, index, std::move(spikes));
        assembly.connections[index].learned_weights = narrow(assembly.graph.operators.size());
        return assembly.add(std::move(op), assembly.description.connections[index].size_out, member);
    } catch (const Error& error) {
        throw assembly.blame(error, member);
    }
}

}  // namespace

bool has_own_synapses(const Assembly& assembly, std::size_t connection) {
    const SparseNumbers& sparse = assembly.numbers.connections[connection].sparse;
    return sparse.recipe || sparse.synapses.listing || has_event_rule(assembly.description.connections[connection]);
}

Input add_synapses(Assembly& assembly, std::size_t index, Input activity) {
    const Connection& connection = assembly.description.connections[index];
    if (has_event_rule(connection)) return add_events(assembly, index, std::move(activity));

    const SparseNumbers& sparse = assembly.numbers.connections[index].sparse;
    const auto& [listing, weights, clipped] = sparse.synapses;
    const std::uint32_t rows = narrow(connection.size_out);
    const std::uint32_t lead = (listing ? listing->shortest_delay() : connection.delay_steps) > 0 ? 1 : 0;
    const ir::MemberId member = assembly.connection_member(index);
    Input output{rows, {}};
    if (learns_weights(connection)) {
        assembly.connections[index].learned_weights = narrow(assembly.graph.operators.size());
        output = assembly.add(
            ir::GradedSynapses{rows, lead, listing, weights, {}, std::move(activity), "connections/" + connection.name},
            rows, member);
    } else if ((listing ? listing->size() : sparse.recipe->size()) == 0) {
        return output;
    } else if (model::spike_height(connection, assembly.description) == 0) {
        output = assembly.add(ir::GradedSynapses{rows, lead, listing, weights, {}, std::move(activity)}, rows, member);
    } else {
        const bool is_procedural = sparse.recipe && connection.transform.object->flag("procedural");
        const ir::Projection projection{std::move(activity), 0, rows, 1, lead, listing, weights, sparse.recipe,
                                        is_procedural};
        output = assembly.add(ir::SpikeDelivery{{projection}}, rows, member);
    }
    return lead > 0 ? delayed(std::move(output)) : output;
}

Input present_entries(Assembly& assembly, ir::OperatorId synapses, const ir::Sampling& sampling) {
    ir::Operator& op = assembly.graph.operators[synapses];
    auto* events = op.as<ir::EventSynapses>();
    if (events != nullptr) events->sampled.push_back(sampling);
    ir::Output& entries = events != nullptr ? events->entries : op.as<ir::GradedSynapses>()->entries;
    const std::size_t count = listing_of(op)->size();
    return count == 0 ? Input() : assembly.graph.whole(assembly.on_demand(entries.signal, count, op.member));
}

Input as_dense(const Assembly& assembly, std::size_t index, const Input& entries) {
    const Connection& connection = assembly.description.connections[index];
    if (!is_sparse(connection)) return entries;
    const double size = static_cast<double>(connection.size_out) * static_cast<double>(connection.size_mid);
    require_memory(
        size > UINT32_MAX ? 0x1p63 : 64 * size, connection.where,
        [&] { return "the whole weight matrix of " + assembly.description.describe(connection); },
        "probe its \"entries\" instead");
    const ir::Listing& listing = *assembly.numbers.connections[index].sparse.synapses.listing;
    Input dense{narrow(connection.size_out * connection.size_mid), {}};
    for (std::uint32_t i = 0; i < entries.size; ++i)
        dense.terms.push_back(
            {entries.terms[0].signal, i, narrow(listing.rows[i] * connection.size_mid + listing.columns[i]), 1});
    return dense;
}

ir::ListingPtr listing_of(const ir::Operator& op) {
    if (const auto* events = op.as<ir::EventSynapses>()) return events->listing;
    const auto* graded = op.as<ir::GradedSynapses>();
    return graded != nullptr ? graded->listing : nullptr;
}

}  // namespace nefsim::builder
