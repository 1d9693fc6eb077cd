#include "builder/sparse_numbers.hpp"

#include "builder/errors.hpp"
#include "model/spikes.hpp"
#include "support/memo.hpp"
#include "support/memory.hpp"
#include "types/transform_types.hpp"

namespace nefsim::builder {
namespace {

using model::Connection;
using model::End;

enum class Form { matrix, listing, recipe };

constexpr double bytes_a_listed_synapse = 3 * sizeof(std::uint32_t) + sizeof(double);

bool are_same_cells(const End& pre, const End& post) {
    const auto of_neurons = [](const End& end) {
        return end.kind == End::Kind::neurons || end.kind == End::Kind::neuron_input ||
               end.kind == End::Kind::neuron_state;
    };
    return pre.index == post.index && (pre.kind == post.kind || (of_neurons(pre) && of_neurons(post)));
}

std::vector<std::uint32_t> own_rows(const Connection& connection) {
    const model::Slice &pre = connection.pre.slice, &post = connection.post.slice;
    std::vector<std::uint32_t> row_of, rows(connection.size_mid, ir::Recipe::no_row);
    for (std::uint32_t row = 0; row < post.count; ++row) {
        if (post[row] >= row_of.size()) row_of.resize(post[row] + 1, ir::Recipe::no_row);
        row_of[post[row]] = row;
    }
    for (std::size_t column = 0; column < std::min(pre.count, rows.size()); ++column) {
        if (pre[column] < row_of.size()) rows[column] = row_of[pre[column]];
    }
    return rows;
}

types::SparseSite site_of(const model::Description& description, const Connection& connection) {
    types::SparseSite site{connection.size_out, connection.size_mid, connection.seed, description.dt,
                           static_cast<double>(connection.delay_steps) * description.dt};
    if (connection.delays.array) site.delay = connection.delays.array;
    if (connection.delays.distribution) site.delay = connection.delays.distribution;
    if (!connection.transform.object->flag("self") && are_same_cells(connection.pre, connection.post))
        site.own_rows = own_rows(connection);
    return site;
}

/// Why no device can draw its synapses, or null.
const char* obstacle(const model::Description& description, const Connection& connection,
                     const types::SparseSite& site) {
    if (model::spike_height(connection, description) == 0) return "its pre does not spike";
    return types::obstacle_to_drawing(*connection.transform.object, site);
}

Form form_of(const model::Description& description, const Connection& connection, const types::SparseSite& site) {
    if (learns_weights(connection)) return Form::listing;
    if (obstacle(description, connection, site) == nullptr) return Form::recipe;
    if (connection.delays) return Form::listing;
    // One long delay is better kept where the values are fewest, which the passes see to.
    const double in_flight =
        static_cast<double>(connection.delay_steps) * static_cast<double>(connection.size_out + 128);
    const bool is_delayed = connection.delay_steps > 0 && in_flight <= 0x1p27;
    return is_delayed && model::spike_height(connection, description) > 0 ? Form::listing : Form::matrix;
}

SparseNumbers draw(const types::Object& sparse, types::SparseSite site, Form form) {
    if (form == Form::recipe) return {.recipe = std::make_shared<const ir::Recipe>(types::make_recipe(sparse, site))};
    if (form == Form::listing) return {.synapses = types::list_synapses(sparse, site)};
    if (types::is_plain_sparse(sparse))
        return {.matrix = types::draw_weights(sparse, site.rows, site.columns, site.seed)};
    site.delay = 0;
    const types::Synapses synapses = types::list_synapses(sparse, site);
    return {.matrix = types::by_rows(synapses, site.rows), .synapses = {.clipped_chances = synapses.clipped_chances}};
}

}  // namespace

bool is_sparse(const Connection& connection) {
    return connection.transform.object && types::has_pattern(*connection.transform.object);
}

bool has_event_rule(const Connection& connection) {
    return !connection.rules.empty() && types::rule_method(*connection.rules[0].type) == types::RuleMethod::events;
}

double bytes_to_draw(const model::Description& description, const Connection& connection) {
    const types::Object& sparse = *connection.transform.object;
    const Form form = form_of(description, connection, site_of(description, connection));
    if (form == Form::recipe) return 0;
    double each = form == Form::matrix ? sizeof(double) + sizeof(std::uint32_t) : 0;
    if (form == Form::listing || !types::is_plain_sparse(sparse)) each += bytes_a_listed_synapse;
    if (has_event_rule(connection)) {
        const types::Equations& rule = *connection.rules[0].type->equations;
        each += sizeof(double) * static_cast<double>(1 + rule.state.size() + rule.synapse_parameters.size());
    }
    return each * types::expected_entries(sparse, connection.size_out, connection.size_mid);
}

SparseNumbers draw_sparse(const model::Description& description, const Connection& connection, Memo* memo) {
    const types::Object& sparse = *connection.transform.object;
    const types::SparseSite site = site_of(description, connection);
    const Form form = form_of(description, connection, site);
    Digest key = Digest(sparse.digest).add("sparse").add(site.rows).add(site.columns).add(site.seed).add(form);
    if (form != Form::matrix) key.add(site.dt).add(site.delay.digest());
    const auto make = [&] { return draw(sparse, site, form); };
    const auto bytes = [&](const SparseNumbers&) {
        return static_cast<std::size_t>(bytes_to_draw(description, connection)) + sizeof(std::uint32_t) * site.columns;
    };
    SparseNumbers numbers = memo ? memo->get<SparseNumbers>(key.add_all(site.own_rows), make, bytes) : make();
    if (sparse.flag("procedural") && form != Form::recipe) numbers.why_stored = obstacle(description, connection, site);
    return numbers;
}

types::Synapses listed_synapses(const model::Description& description, const Numbers& numbers, std::size_t index) {
    if (const types::Synapses& known = numbers.connections[index].sparse.synapses; known.listing) return known;
    const Connection& connection = description.connections[index];
    const types::Object& sparse = *connection.transform.object;
    require_memory(
        3 * bytes_a_listed_synapse * types::expected_entries(sparse, connection.size_out, connection.size_mid),
        connection.where, [&] { return "the list of the synapses of " + description.describe(connection); },
        "it is only formed if they are probed or saved");
    try {
        return types::list_synapses(sparse, site_of(description, connection));
    } catch (const Error& error) {
        throw blamed(error, "the transform of " + description.describe(connection) + ": ", connection.where);
    }
}

}  // namespace nefsim::builder
