#include "model/members/weights.hpp"

#include <algorithm>

#include "model/decoding.hpp"
#include "model/spikes.hpp"
#include "model/values.hpp"
#include "support/memory.hpp"
#include "types/convolution.hpp"
#include "types/rules.hpp"
#include "types/sparse.hpp"
#include "types/transform_types.hpp"

namespace nefsim::model {
namespace {

using types::Category;

double product(std::size_t a, std::size_t b) { return static_cast<double>(a) * static_cast<double>(b); }

bool is_matrix(const Transform& transform) {
    return transform.values.distribution || (transform.values.array && transform.values.array->rank() == 2);
}

bool has_repeats(const Slice& slice) {
    if (!slice.indices) return false;
    std::vector<std::size_t> sorted = *slice.indices;
    std::ranges::sort(sorted);
    return std::ranges::adjacent_find(sorted) != sorted.end();
}

/// "the function gives 2 and post takes 3", for messages.
std::string sizes_text(const Connection& connection) {
    return fmt::format("{} gives {} and post takes {}",
                       connection.function || connection.targets ? "the function" : "pre",
                       describe(Shape{connection.size_mid}), connection.size_out);
}

Shape matrix_shape(const Connection& connection) { return {connection.size_out, connection.size_mid}; }

void check_stated_shape(const types::Object& transform, const Connection& connection, const Fields& fields) {
    if (!transform.has_field("shape") || !transform.is_set("shape")) return;
    if (transform.counts("shape") == matrix_shape(connection)) return;
    fail(fields.at("transform"), "has the shape {}, but must have {}, since {}", describe(transform.counts("shape")),
         describe(matrix_shape(connection)), sizes_text(connection));
}

void set_dense(const types::Value& init, Connection& connection, const Fields& fields) {
    Reading& reading = fields.scope().reading();
    connection.transform.kind = Transform::Kind::dense;
    if (init.is_object()) {
        reading.admit_values(product(connection.size_out, connection.size_mid), fields.at("transform"));
        connection.transform.values.distribution = init.object();
    } else {
        ArrayPtr array = init.array();
        if (array->rank() == 2 && array->shape != matrix_shape(connection) && reading.files.is_table(array)) {
            array = array->size() == 1 ? share(Array::scalar(array->values[0])) : flatten_thin(array);
        }
        const bool is_square = connection.size_mid == connection.size_out;
        const bool is_diagonal = array->rank() == 0 || array->shape == Shape{connection.size_out};
        if (array->shape != matrix_shape(connection) && !(is_square && is_diagonal)) {
            fail(fields.at("transform"), "is {}, but {}\nit must be a {} matrix, with a row for each value of post{}",
                 describe(init.array()->shape), sizes_text(connection), describe(matrix_shape(connection)),
                 is_square ? fmt::format(", or a number, or a vector of {}", connection.size_out) : "");
        }
        connection.transform.values.array = array;
    }
    if (is_matrix(connection.transform) && (has_repeats(connection.pre.slice) || has_repeats(connection.post.slice))) {
        fail(fields.at("transform"),
             "is a matrix, which cannot go with a repeated index in pre or post\n"
             "add up the matrix's columns or rows for that index instead");
    }
}

void check_sparse(const types::Object& sparse, const Connection& connection, const Fields& fields) {
    const Item item = fields.at("transform");
    if (const ArrayPtr indices = sparse.array("indices")) {
        for (std::size_t i = 0; i + 1 < indices->size(); i += 2) {
            const double row = indices->values[i];
            const double column = indices->values[i + 1];
            if (row < static_cast<double>(connection.size_out) && column < static_cast<double>(connection.size_mid))
                continue;
            fail(item,
                 "has the indices [{}, {}], outside of its {} matrix\neach pair is a row of post and a column of pre, "
                 "from 0",
                 row, column, describe(matrix_shape(connection)));
        }
        return;
    }
    if (!sparse.flag("self") && (has_repeats(connection.pre.slice) || has_repeats(connection.post.slice)))
        fail(item, "has \"self\": false, which cannot go with a repeated index in pre or post");
    if (types::has_recipe(sparse)) return;  // it may need no memory
    const double entries =
        on_behalf_of(item, [&] { return types::expected_entries(sparse, connection.size_out, connection.size_mid); });
    require_memory(
        2 * sizeof(double) * entries, item->where, [&] { return item.path; }, ir::advice_on_too_many);
    fields.scope().reading().admit_values(2 * entries, item);
}

void check_convolution(const types::Object& convolution, const Connection& connection, const Fields& fields) {
    const types::ConvolutionShape shape = types::convolution_shape(convolution);
    if (shape.size_in() != connection.size_mid || shape.size_out() != connection.size_out) {
        fail(fields.at("transform"), "turns {} values into {}, but {}", shape.size_in(), shape.size_out(),
             sizes_text(connection));
    }
    const auto weights = static_cast<double>(element_count(shape.kernel_shape()));
    fields.scope().reading().admit_values(weights, fields.at("transform"));
}

bool is_sparse(const Transform& transform) { return transform.object && transform.object->is("Sparse"); }

std::optional<std::string> objection_to_events(const types::Object& rule, const Connection& connection,
                                               const Description& description) {
    if (connection.rules.size() > 1) return "acts on spikes, and must be the connection's only rule";
    if (spike_height(connection, description) == 0) {
        return "needs a pre that spikes\nuse spiking neurons, as in \"cells.neurons\", or a PoissonSpikes or "
               "SpikeTrain node";
    }
    if (rule.equations->learning.on_post &&
        (connection.post.kind == End::Kind::node || spike_height(connection.post, description) == 0))
        return "has \"on_post\", and so needs a post that spikes\nuse spiking neurons, or one of their inputs";
    if (is_sparse(connection.transform) || is_matrix(connection.transform)) return std::nullopt;
    return "needs synapses to change\ngive a Sparse transform or a matrix";
}

/// Why the rule cannot change what this connection has, if it cannot.
std::optional<std::string> objection(const types::Object& rule, const Connection& connection,
                                     const Description& description) {
    const bool from_neurons = connection.pre.kind == End::Kind::neurons || spike_height(connection, description) > 0;
    const bool into_neurons = connection.post.kind == End::Kind::neurons;
    const bool has_synapses = is_sparse(connection.transform);
    if (has_synapses && connection.transform.object->flag("procedural"))
        return "cannot change procedural synapses, since those are not stored\nremove \"procedural\"";
    if (types::rule_method(rule) == types::RuleMethod::events)
        return objection_to_events(rule, connection, description);
    const bool needs_all = types::rule_method(rule) == types::RuleMethod::least_squares ||
                           types::rule_target(rule) == types::RuleTarget::encoders;
    if (connection.transform.kind == Transform::Kind::object && (!has_synapses || needs_all)) {
        return fmt::format("cannot go with a {} transform\nuse a matrix", connection.transform.object->name());
    }
    if (types::rule_target(rule) == types::RuleTarget::encoders) {
        if (has_neurons(connection.post, description) && !connection.full_weights) return std::nullopt;
        return "changes the encoders of post\npost must be an ensemble of neurons, reached without \"weights\": true";
    }
    if (!from_neurons && !is_decoded(connection, description)) {
        return "learns from the activities of pre\npre must be neurons, or an ensemble that is not Direct";
    }
    if (from_neurons && !has_synapses && !is_matrix(connection.transform)) {
        return fmt::format("needs a matrix to change\ngive a transform such as \"zeros({}, {})\"", connection.size_out,
                           connection.size_mid);
    }
    const bool whole_pre = connection.pre.slice.form == Slice::Form::whole;
    const bool between_neurons =
        from_neurons && into_neurons && whole_pre && connection.post.slice.form == Slice::Form::whole;
    if (types::rule_target(rule) == types::RuleTarget::full_weights && !connection.full_weights && !between_neurons) {
        return "needs a weight for every pair of neurons\n"
               "connect two ensembles with \"solver\": {\"type\": \"LstsqL2\", \"weights\": true}, "
               "or all of a.neurons to all of b.neurons with a matrix";
    }
    if (types::rule_method(rule) == types::RuleMethod::gradient && (into_neurons || connection.full_weights) &&
        connection.post.slice.form == Slice::Form::list) {
        return "must encode its error here, which a list of indices in post does not allow\nuse a range such as [2:5]";
    }
    if (types::rule_method(rule) == types::RuleMethod::least_squares && connection.pre.kind == End::Kind::neurons &&
        connection.size_in != description.ensembles[connection.pre.index].n_neurons) {
        return "needs all the neurons of pre\nremove the index";
    }
    return std::nullopt;
}

std::size_t input_size(const types::Object& rule, const Connection& connection, const Description& description) {
    switch (types::rule_input(rule)) {
        case types::RuleInput::none: return 0;
        case types::RuleInput::one: return 1;
        case types::RuleInput::per_row: return weight_rows(connection, description);
        case types::RuleInput::error_vector: break;
    }
    const bool into_neurons = connection.post.kind == End::Kind::neurons;
    return into_neurons ? description.ensembles[connection.post.index].dimensions : connection.size_out;
}

}  // namespace

bool is_decoded(const Connection& connection, const Description& description) {
    return has_neurons(connection.pre, description);
}

std::size_t weight_columns(const Connection& connection, const Description& description) {
    return is_decoded(connection, description) ? description.ensembles[connection.pre.index].n_neurons
                                               : connection.size_mid;
}

std::size_t weight_rows(const Connection& connection, const Description& description) {
    return connection.full_weights ? description.ensembles[connection.post.index].n_neurons : connection.size_out;
}

types::Value read_transform(const Item& item, Scope& scope) {
    types::Value value = read_value(item, scope, Category::transform);
    if (value.is_array()) require_finite(*value.array(), item);
    const Category category = value.is_object() ? value.object()->type->category : Category::transform;
    if (value.is_flag() || (category != Category::transform && category != Category::distribution)) {
        fail(item, "must be numbers, a distribution or a transform, but is {}", types::to_text(value));
    }
    return value;
}

void apply_transform(const types::Value& transform, Connection& connection, const Fields& fields) {
    if (transform.is_none()) {
        if (connection.size_mid == connection.size_out) return;
        fail(fields.item(), "does not fit: {}\nuse an index on either end, or a {} matrix as the transform",
             sizes_text(connection), describe(matrix_shape(connection)));
    }
    if (transform.is_array() || transform.object()->type->category == Category::distribution) {
        return set_dense(transform, connection, fields);
    }
    const types::Object& object = *transform.object();
    check_stated_shape(object, connection, fields);
    if (object.is("Dense")) return set_dense(object["init"], connection, fields);
    if (is_decoded(connection, fields.scope().reading().description)) {
        fail(fields.at("transform"), "is {}, which cannot follow decoders\nconnect from neurons or from a node",
             object.name());
    }
    (object.is("Sparse") ? check_sparse : check_convolution)(object, connection, fields);
    connection.transform = {Transform::Kind::object, {}, transform.object()};
}

void check_decoding(const ObjectPtr& solver, const Ensemble& ensemble, const Values& own_points, std::size_t size,
                    bool into_ensemble, const Fields& fields) {
    if (solver && solver->flag("weights") && types::sees_final_targets(*solver) && !into_ensemble) {
        fail(fields.at("solver"), "is {} with \"weights\", which needs ensembles of neurons as pre and post",
             solver->name());
    }
    const Item& item = fields.item();
    if (!solver || !types::gives_decoders(*solver)) {
        const std::size_t points = count_eval_points(ensemble, own_points ? own_points : ensemble.eval_points);
        if (points == 0) {
            fail(item, "needs decoders of {}, whose n_eval_points is 0\ngive it some points", ensemble.name);
        }
        const double values = product(points, ensemble.n_neurons + ensemble.dimensions + size);
        require_memory(values * sizeof(double), item->where, [&] {
            return fmt::format("{}, to solve for the decoders of {} at {} eval points,", item.path, ensemble.name,
                               points);
        });
    }
    const ArrayPtr values = solver && types::gives_decoders(*solver) ? solver->array("values") : nullptr;
    if (const Shape wanted = {ensemble.n_neurons, size}; values && values->shape != wanted) {
        fail(fields.at("solver"), "has values of {}, but needs {}: a row for each neuron, a column for each output",
             describe(values->shape), describe(wanted));
    }
}

void apply_solver(Connection& connection, const Fields& fields) {
    Reading& reading = fields.scope().reading();
    const Description& description = reading.description;
    if (!is_decoded(connection, description)) {
        if (!fields.has("solver") || connection.pre.kind == End::Kind::ensemble) return;
        if (connection.solver->flag("weights") && types::sees_final_targets(*connection.solver)) {
            fail(fields.at("solver"), "is {} with \"weights\", which needs an ensemble as pre",
                 connection.solver->name());
        }
        return reading.diagnostics.warn(fields.at("solver"), "has no effect, since pre is not an ensemble");
    }
    const bool into_ensemble = has_neurons(connection.post, description);
    const Ensemble& pre = description.ensembles[connection.pre.index];
    check_decoding(connection.solver, pre, connection.eval_points, connection.size_mid, into_ensemble, fields);
    connection.full_weights = connection.solver && connection.solver->flag("weights") && into_ensemble;
    reading.admit_values(product(pre.n_neurons, connection.size_mid), fields.item());
    if (!connection.full_weights || !types::sees_final_targets(*connection.solver)) return;
    const ArrayPtr& given = connection.transform.values.array;
    if (connection.transform.kind == Transform::Kind::none || (given && given->rank() == 1)) {
        fail(fields.at("solver"),
             "is {} with \"weights\", which needs a number or a matrix as the transform\n"
             "\"transform\": 1 passes the value on as it is",
             connection.solver->name());
    }
    reading.admit_values(product(pre.n_neurons, weight_rows(connection, description)), fields.item());
}

void apply_rules(Connection& connection, const Fields& fields) {
    Reading& reading = fields.scope().reading();
    for (Rule& rule : connection.rules) {
        const Item item = fields.at("learning_rule_type");
        if (const auto reason = objection(*rule.type, connection, reading.description)) {
            fail(item, "is {}, which {}", rule.type->name(), *reason);
        }
        rule.size_in = input_size(*rule.type, connection, reading.description);
        if (types::rule_target(*rule.type) == types::RuleTarget::encoders || is_sparse(connection.transform)) continue;
        const std::size_t rows = weight_rows(connection, reading.description);
        const std::size_t columns = weight_columns(connection, reading.description);
        const bool least_squares = types::rule_method(*rule.type) == types::RuleMethod::least_squares;
        if (least_squares && rule.size_in != 1 && rule.size_in != rows) {
            fail(item,
                 "is RLS, whose error has {} values here for {} rows of weights\n"
                 "RLS does not encode its error: use it on decoders, or use PES",
                 rule.size_in, rows);
        }
        reading.admit_values(product(rows + (least_squares ? columns : 0), columns), item);
    }
}

}  // namespace nefsim::model
