// The built-in learning rules. A new one takes a file in kernels/rules and an entry in `add_learning_rules`.
#include "types/rules.hpp"

#include <algorithm>

#include "support/suggest.hpp"
#include "types/built_in.hpp"
#include "types/catalog.hpp"
#include "types/equations.hpp"

namespace nefsim::types {

struct RuleModel {
    struct Operand {
        RuleSource source = RuleSource::pre;
        std::string synapse_field;
        std::string attribute;
    };

    /// A method of the builder's own, or the stem of a file in kernels/rules. Say that is two_words.cl: it defines
    /// `TwoWordsParams` with the rule's fields of kind `number`, in order, and `two_words_change`.
    Required<std::variant<RuleMethod, std::string>> change;
    std::vector<Operand> operands;
    RuleInput input = RuleInput::none;
    RuleTarget target = RuleTarget::any_weights;
    std::vector<std::string> attributes;
};

namespace {

using namespace fields;

ir::DeviceFunction device_function(const std::string& stem, std::vector<ir::NamedValues> parameters) {
    return {.files = {"kernels/rules/" + stem + ".cl"},
            .name = stem + "_change",
            .parameters_type = struct_prefix(stem) + "Params",
            .parameters = std::move(parameters)};
}

const std::string* stem_of(const Type& type) {
    return type.rule ? std::get_if<std::string>(&type.rule->change) : nullptr;
}

Field learning_rate(double fallback) { return number("learning_rate", fallback, at_least(0), "Scales every change"); }

}  // namespace

void add_learning_rules(Catalog& catalog) {
    using enum RuleSource;
    const auto add = [&](Type type, RuleModel model) {
        type.rule = std::make_shared<const RuleModel>(std::move(model));
        catalog.add(Category::learning_rule, std::move(type));
    };
    const ObjectPtr fast = catalog.make("Lowpass", {{"tau", 0.005}});
    const Field pre_synapse = synapse("pre_synapse", fast, "Filters the pre activities");
    const Field post_synapse = synapse("post_synapse", fast, "Filters the post activities");
    Field post_like_pre = post_synapse;
    post_like_pre.fallback = {};
    post_like_pre.fallback_from = "pre_synapse";
    const RuleModel::Operand error_input{error, "", "error"};
    const RuleModel::Operand pre_filtered{pre, "pre_synapse", "pre_filtered"};
    const RuleModel::Operand post_filtered{post, "post_synapse", "post_filtered"};

    add({.name = "PES",
         .description = "Lowers the error that is its input (actual less target) by gradient descent.",
         .fields = {learning_rate(1e-4), pre_synapse}},
        {.change = RuleMethod::gradient,
         .operands = {error_input, {pre, "pre_synapse", "activities"}},
         .input = RuleInput::error_vector,
         .attributes = {"error", "activities", "delta"}});
    add({.name = "RLS",
         .description = "Lowers the error that is its input by recursive least squares, as in FORCE learning.",
         .fields = {learning_rate(1e-3), pre_synapse}},
        {.change = RuleMethod::least_squares,
         .operands = {error_input, pre_filtered},
         .input = RuleInput::error_vector,
         .attributes = {"pre_filtered", "error", "delta", "inv_gamma"}});
    add({.name = "BCM",
         .description =
             "Strengthens active inputs of a neuron that fires above its running mean, and else weakens them.",
         .fields = {learning_rate(1e-9), pre_synapse, post_like_pre,
                    synapse("theta_synapse", catalog.make("Lowpass", {{"tau", 1}}), "Gives the running mean")}},
        {.change = "bcm",
         .operands = {post_filtered, {post, "theta_synapse", "theta"}, pre_filtered},
         .target = RuleTarget::full_weights,
         .attributes = {"theta", "pre_filtered", "post_filtered", "delta"}});
    add({.name = "Oja",
         .description = "Hebbian learning, with forgetting that bounds the weights.",
         .fields = {learning_rate(1e-6), pre_synapse, post_like_pre,
                    number("beta", 1, at_least(0), "The strength of forgetting")}},
        {.change = "oja",
         .operands = {post_filtered, pre_filtered},
         .target = RuleTarget::full_weights,
         .attributes = {"pre_filtered", "post_filtered", "delta"}});
    add({.name = "Voja",
         .description = "Turns the encoders of active post neurons towards the ensemble's input. An input of -1 to "
                        "the rule stops it.",
         .fields = {learning_rate(1e-2), post_synapse}},
        {.change = "voja",
         .operands = {{error}, post_filtered, {encoder_scale}, {post_input}},
         .input = RuleInput::one,
         .target = RuleTarget::encoders,
         .attributes = {"post_filtered", "scaled_encoders", "delta"}});
}

const Type& rule_from_equations() {
    static const Type type{.name = "learning rule from equations", .category = Category::learning_rule};
    return type;
}

const Type& event_rule_from_equations() {
    const auto check = [](const Object& rule) -> Verdict {
        std::vector<std::string> known;
        for (const ir::NamedValues& state : rule.equations->state) known.push_back(state.name);
        for (const auto& [name, start] : rule.is_set("initial_state") ? rule["initial_state"].map() : ValueMap()) {
            if (std::ranges::find(known, name) != known.end()) continue;
            return Complaint{"initial_state",
                             "names '" + name + "', which is no state of " + rule.name() + did_you_mean(name, known)};
        }
        return {};
    };
    static const Type type{.name = "learning rule with events",
                           .category = Category::learning_rule,
                           .fields = {by_position(of_kind(FieldKind::states, "initial_state", none, ""))},
                           .check = check};
    return type;
}

RuleMethod rule_method(const Object& rule) {
    if (rule.type == &event_rule_from_equations()) return RuleMethod::events;
    return rule.equations || stem_of(*rule.type) ? RuleMethod::function : std::get<RuleMethod>(rule.type->rule->change);
}

RuleInput rule_input(const Object& rule) { return rule.equations ? rule.equations->size_in : rule.type->rule->input; }

RuleTarget rule_target(const Object& rule) {
    if (!rule.equations) return rule.type->rule->target;
    for (const RuleOperand& operand : rule.equations->operands) {
        if (operand.source == RuleSource::post) return RuleTarget::full_weights;
    }
    return RuleTarget::any_weights;
}

std::vector<std::string> rule_attributes(const Object& rule) {
    if (!rule.equations) return rule.type->rule->attributes;
    if (rule_method(rule) == RuleMethod::events)
        return std::vector<std::string>(rule_input(rule) != RuleInput::none, "error");
    std::vector<std::string> names{"delta"};
    for (const RuleOperand& operand : rule.equations->operands) {
        if (!operand.attribute.empty()) names.push_back(operand.attribute);
    }
    return names;
}

std::vector<RuleOperand> rule_operands(const Object& rule) {
    if (rule.equations) return rule.equations->operands;
    std::vector<RuleOperand> operands;
    for (const auto& [source, synapse_field, attribute] : rule.type->rule->operands) {
        operands.push_back({source, synapse_field.empty() ? nullptr : rule.object(synapse_field), attribute});
    }
    return operands;
}

ir::DeviceFunction rule_function(const Object& rule, std::size_t columns, double dt) {
    if (rule.equations) return {.parameters = rule.equations->parameters, .equations = rule.equations->step};
    if (const std::string* stem = stem_of(*rule.type)) return device_function(*stem, numbers_of(rule));
    if (rule_method(rule) != RuleMethod::gradient)
        throw std::logic_error(rule.name() + " is not one function of a weight");
    return outer_product_rule(-rule.number("learning_rate") * dt / static_cast<double>(columns));
}

std::vector<ir::DeviceFunction> built_in_rule_functions() {
    std::vector all{outer_product_rule(0)};
    all.back().further_inputs = 2;
    for (const Type* type : all_types()) {
        const std::string* stem = stem_of(*type);
        if (stem == nullptr) continue;
        all.emplace_back(device_function(*stem, number_fields(type->fields))).further_inputs =
            type->rule->operands.size();
    }
    return all;
}

ir::DeviceFunction outer_product_rule(double scale) {
    ir::DeviceFunction function = device_function("outer_product", {{"scale", share(Array::scalar(scale))}});
    function.takes_dt = false;
    return function;
}

}  // namespace nefsim::types
