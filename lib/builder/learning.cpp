#include <fmt/format.h>

#include "builder/matrices.hpp"
#include "builder/members.hpp"
#include "builder/terms.hpp"
#include "expr/program.hpp"
#include "support/memory.hpp"
#include "types/rules.hpp"

namespace nefsim::builder {
namespace {

using ir::Input;
using ir::Side;
using model::Connection;
using model::End;
using types::RuleSource;

/// The reference lasts only until the next operator is added.
ir::LearnedProduct& product_at(Assembly& assembly, ir::OperatorId product) {
    return *assembly.graph.operators[product].as<ir::LearnedProduct>();
}

/// For what a LearnedProduct and GradedSynapses both have.
decltype(auto) with_learner(Assembly& assembly, ir::OperatorId product, auto use) {
    auto* synapses = assembly.graph.operators[product].as<ir::GradedSynapses>();
    return synapses != nullptr ? use(*synapses) : use(product_at(assembly, product));
}

ir::OperatorId add_product(Assembly& assembly, ArrayPtr weights, Input input, std::string saved_as,
                           ir::MemberId member) {
    const std::size_t rows = weights->rows();
    assembly.add(ir::LearnedProduct{std::move(weights), {}, std::move(input), std::move(saved_as)}, rows, member);
    return static_cast<ir::OperatorId>(assembly.graph.operators.size() - 1);
}

void learn_encoders(Assembly& assembly, std::size_t ensemble) {
    if (assembly.ensembles[ensemble].learned_encoders != ir::no_operator) return;
    assembly.ensembles[ensemble].learned_encoders =
        add_product(assembly, assembly.numbers.ensembles[ensemble].encoders,
                    assembly.graph.whole(ensemble_input(assembly, ensemble)),
                    "ensembles/" + assembly.description.ensembles[ensemble].name, assembly.ensemble_member(ensemble));
}

/// Adds one rule of one connection.
class RuleMaker {
public:
    RuleMaker(Assembly& assembly, std::size_t connection, std::size_t rule)
        : assembly_(assembly),
          connection_(assembly.description.connections[connection]),
          type_(*connection_.rules[rule].type),
          wiring_(assembly.connections[connection].rules[rule]),
          member_(assembly.connection_member(connection)) {
        wiring_.product = learns_encoders(connection_.rules[rule])
                              ? assembly.ensembles[connection_.post.index].learned_encoders
                              : assembly.connections[connection].learned_weights;
    }

    void make() {
        if (wiring_.input.terms.empty() && types::rule_input(type_) == types::RuleInput::error_vector) {
            assembly_.warnings.push_back(
                {connection_.where, fmt::format("{} on {} gets no error, so it will learn nothing\n"
                                                "name the connection, and connect the error to NAME.learning_rule",
                                                type_.name(), assembly_.description.describe(connection_))});
        }
        if (wiring_.input.size > 0) wiring_.named_input = assembly_.graph.add_sum(std::move(wiring_.input), member_);
        if (auto* synapses = assembly_.graph.operators[wiring_.product].as<ir::EventSynapses>()) {
            if (wiring_.named_input != ir::no_signal)
                synapses->error = assembly_.graph.whole(wiring_.named_input, true);
            return;
        }
        std::vector<ir::Operand> operands;
        for (const types::RuleOperand& wanted : types::rule_operands(type_)) {
            ir::Operand operand = source(wanted.source);
            operand.input = assembly_.filtered(wanted.synapse, std::move(operand.input), member_);
            if (!wanted.attribute.empty()) wiring_.traces[wanted.attribute] = operand.input;
            operands.push_back(std::move(operand));
        }
        if (types::rule_method(type_) == types::RuleMethod::least_squares) {
            make_rls(operands[0], operands[1].input);
        } else {
            const std::size_t columns = weights_shape(assembly_, wiring_.product)[1];
            wiring_.present = {types::rule_function(type_, columns, assembly_.graph.dt), std::move(operands)};
        }
        if (!assembly_.options.no_learning) attach(wiring_.product, wiring_.present);
    }

private:
    /// A change takes effect in the next step, which computes it from the values of this one.
    void attach(ir::OperatorId product, ir::Rule rule) {
        for (ir::Operand& operand : rule.operands) {
            if (operand.input != encoder_scale_) operand.input = delayed(std::move(operand.input));
        }
        with_learner(assembly_, product, [&](auto& learner) { learner.rules.push_back(std::move(rule)); });
    }

    ir::Operand source(RuleSource source) {
        const End& post = connection_.post;
        switch (source) {
            case RuleSource::pre:
                return {Side::column,
                        with_learner(assembly_, wiring_.product, [](auto& learner) { return learner.input; })};
            case RuleSource::post:
                return {Side::row,
                        post.kind == End::Kind::ensemble ? read_whole(assembly_, post) : read_end(assembly_, post)};
            case RuleSource::post_input:
                return {Side::column, assembly_.graph.whole(ensemble_input(assembly_, post.index))};
            case RuleSource::encoder_scale: return {Side::row, encoder_scale()};
            case RuleSource::error: break;
        }
        Input error = assembly_.graph.whole(wiring_.named_input);
        if (types::rule_method(type_) == types::RuleMethod::gradient) error = encoded(std::move(error));
        const bool per_row = types::rule_input(type_) != types::RuleInput::one &&
                             error.size == weights_shape(assembly_, wiring_.product)[0];
        return {per_row ? Side::row : Side::all, std::move(error)};
    }

    Input encoder_scale() {
        const std::size_t ensemble = connection_.post.index;
        Array scale = *assembly_.numbers.ensembles[ensemble].gain;
        for (double& value : scale.values) value /= assembly_.description.ensembles[ensemble].radius;
        return encoder_scale_ = assembly_.constant(share(std::move(scale)), member_);
    }

    /// An error in the post ensemble's space, as one for each row of the weights.
    Input encoded(Input error) {
        const End& post = connection_.post;
        if (post.kind == End::Kind::neurons) return read_slice(times_encoders(std::move(error)), post.slice);
        if (!connection_.full_weights) return error;
        Input spread{assembly_.ensembles[post.index].vector.size, {}};
        add_to_slice(spread, post.slice, error);
        return assembly_.graph.whole(times_encoders(std::move(spread)));
    }

    ir::SignalId times_encoders(Input vector) {
        const ArrayPtr& fixed = assembly_.numbers.ensembles[connection_.post.index].encoders;
        const ir::OperatorId learned = assembly_.ensembles[connection_.post.index].learned_encoders;
        if (learned == ir::no_operator) return assembly_.product(fixed, std::move(vector), member_).terms[0].signal;
        const auto program = expr::compile("dot(encoders, x)", {{"encoders", fixed->shape}, {"x", {vector.size}}});
        return assembly_.evaluated(program, {present_weights(assembly_, learned), vector}, member_).terms[0].signal;
    }

    /// Gamma is a second learned matrix, and both changes are outer products with v / (1 + P.v), where v = Gamma P.
    void make_rls(const ir::Operand& error, const Input& activities) {
        const std::size_t n = activities.size;
        const auto neurons = static_cast<double>(n);
        require_memory(
            sizeof(double) * neurons * neurons, connection_.where,
            [&] { return "RLS on " + assembly_.description.describe(connection_); },
            "it keeps a value for each pair of pre neurons: use fewer, or PES");
        const ArrayPtr start = share(Array::scalar(type_.number("learning_rate") * assembly_.graph.dt / neurons));
        wiring_.gamma_product = add_product(assembly_, as_matrix(start, n), activities, "", member_);
        const Input v = assembly_.graph.whole(product_at(assembly_, wiring_.gamma_product).output);
        const Input gain = assembly_.evaluated(expr::compile("v / (1 + dot(p, v))", {{"v", {n}}, {"p", {n}}}),
                                               {v, activities}, member_);
        wiring_.gamma_present = {types::outer_product_rule(-1), {{Side::row, v}, {Side::column, gain}}};
        attach(wiring_.gamma_product, wiring_.gamma_present);
        wiring_.present = {types::outer_product_rule(-1), {error, {Side::column, gain}}};
    }

    Assembly& assembly_;
    const Connection& connection_;
    const types::Object& type_;
    RuleWiring& wiring_;
    ir::MemberId member_;
    Input encoder_scale_;  // the one operand that is constant
};

}  // namespace

void start_learning(Assembly& assembly) {
    for (std::size_t i = 0; i < assembly.connections.size(); ++i) {
        const Connection& connection = assembly.description.connections[i];
        for (const model::Rule& rule : connection.rules) {
            assembly.connections[i].rules.emplace_back().input.size = static_cast<std::uint32_t>(rule.size_in);
            if (learns_encoders(rule)) learn_encoders(assembly, connection.post.index);
        }
    }
    for (std::size_t i = 0; i < assembly.ensembles.size(); ++i) {
        if (assembly.is_changeable("ensembles/", assembly.description.ensembles[i].name)) learn_encoders(assembly, i);
    }
}

Input add_learned_weights(Assembly& assembly, std::size_t connection, Input activity) {
    ArrayPtr weights = as_matrix(connection_weights(assembly.description, assembly.numbers, connection), activity.size);
    const ir::OperatorId product = add_product(assembly, std::move(weights), std::move(activity),
                                               "connections/" + assembly.description.connections[connection].name,
                                               assembly.connection_member(connection));
    assembly.connections[connection].learned_weights = product;
    return assembly.graph.whole(product_at(assembly, product).output);
}

void add_rules(Assembly& assembly) {
    for (std::size_t connection = 0; connection < assembly.connections.size(); ++connection) {
        for (std::size_t rule = 0; rule < assembly.connections[connection].rules.size(); ++rule) {
            RuleMaker(assembly, connection, rule).make();
        }
    }
}

Input present_weights(Assembly& assembly, ir::OperatorId product) {
    ir::LearnedProduct& learned = product_at(assembly, product);
    return assembly.graph.whole(assembly.on_demand(learned.present_weights.signal, learned.weights->size(),
                                                   assembly.graph.operators[product].member));
}

Input weight_change(Assembly& assembly, ir::OperatorId product, const ir::Rule& rule, ir::MemberId member) {
    const Shape shape = weights_shape(assembly, product);
    return assembly.add(ir::WeightChange{static_cast<std::uint32_t>(shape[0]), static_cast<std::uint32_t>(shape[1]),
                                         rule, present_weights(assembly, product)},
                        element_count(shape), member);
}

Shape weights_shape(const Assembly& assembly, ir::OperatorId product) {
    if (const auto* synapses = assembly.graph.operators[product].as<ir::GradedSynapses>())
        return {synapses->rows, synapses->input.size};
    return assembly.graph.operators[product].as<ir::LearnedProduct>()->weights->shape;
}

}  // namespace nefsim::builder
