#include "model/equations.hpp"

#include <algorithm>

#include "model/event_rules.hpp"
#include "model/formats/text.hpp"
#include "model/programs.hpp"
#include "model/spikes.hpp"
#include "model/values.hpp"
#include "types/equations.hpp"

namespace nefsim::model {
namespace {

using ir::NamedValues;
using Variables = std::vector<expr::Variable>;

/// A type as written, before any use gives its names values.
struct Definition {
    Item item;
    bool is_neuron = false;
    std::optional<DeclaredSpikes> spikes;
    std::vector<Item> parameters;
    std::vector<Item> state;
    std::vector<Item> traces;
    std::vector<std::string> inputs;
    std::set<std::string> variables;  // every name with a meaning of its own in the equations
    ProgramText step;
    std::optional<ProgramText> rate;

    void claim(const std::string& name, const Item& where) {
        if (!expr::is_identifier(name) || name == "dt" || !variables.insert(name).second) {
            fail(where, "cannot use the name {}\nit is taken, or is not made of letters, digits and _",
                 in_quotes(name));
        }
    }

    std::vector<Item> claim_entries(const Item& object) {
        std::vector<Item> entries = object.entries();
        for (const Item& entry : entries) claim(entry->key, entry);
        return entries;
    }
};

bool defines_neuron(const Item& item) {
    if (!item->is(Json::Kind::object)) fail(item, "must be an object, in {{ and }}, but is {}", describe(*item.json));
    const Json* kind = item->find("kind");
    if (kind == nullptr) return item->find("delta") == nullptr;  // its table of keys reports what is missing
    if (kind->text != "neuron" && kind->text != "learning_rule") {
        fail(item.child(*kind), "must be \"neuron\" or \"learning_rule\", but is {}", describe(*kind));
    }
    return kind->text == "neuron";
}

bool declares_spikes(const Item& item) {
    const bool declares = item->find("spike") != nullptr;
    if (declares && item->find("output") != nullptr)
        fail(item, "has both \"spike\" and \"output\"\ngive one: with \"spike\" the activity is 1 / dt or 0");
    for (const char* key : {"reset", "refractory"}) {
        if (!declares && item->find(key) != nullptr)
            fail(item.child(*item->find(key)),
                 "needs \"spike\"\ngive the condition for a spike there, in place of \"output\"");
    }
    return declares;
}

void parse_neuron(Fields& fields, Definition& definition) {
    Reading& reading = fields.scope().reading();
    definition.variables = {"J", "output", "input"};  // the last two are attributes for probes
    if (fields.has("spike")) definition.variables.insert({"t", "resting"});
    fields.with("state", [&](const Item& state) { definition.state = definition.claim_entries(state); });
    fields.with("inputs", [&](const Item& inputs) {
        if (!inputs->is(Json::Kind::list)) fail(inputs, "must be a list of names, such as [\"ge\"]");
        for (std::size_t i = 0; i < inputs->items.size(); ++i) {
            definition.claim(definition.inputs.emplace_back(inputs.element(i).text()), inputs.element(i));
        }
    });
    definition.variables.erase("output");
    definition.variables.erase("input");
    fields.with("rate", [&](const Item& rate) { definition.rate.emplace().read_result(rate, reading); });
    if (fields.has("spike")) return;
    fields.with("step", [&](const Item& steps) { definition.step.read_steps(steps, reading); });
    fields.with("output", [&](const Item& output) { definition.step.read_result(output, reading); });
}

void parse_rule(Fields& fields, Definition& definition) {
    definition.variables = {"w", "pre", "post", "error"};
    fields.with("traces", [&](const Item& traces) {
        definition.traces = definition.claim_entries(traces);
        for (const Item& trace : definition.traces) Fields(trace, keys().trace, fields.scope()).require_sound();
    });
    fields.with("delta", [&](const Item& delta) { definition.step.read_result(delta, fields.scope().reading()); });
}

Definition parse_definition(const Item& item, Scope& scope) {
    Definition definition;
    definition.item = item;
    definition.is_neuron = defines_neuron(item);
    const bool declares = definition.is_neuron && declares_spikes(item);
    const Keys& of_neuron = declares ? keys().spiking_equations : keys().neuron_equations;
    Fields fields(item, definition.is_neuron ? of_neuron : keys().rule_equations, scope);
    (definition.is_neuron ? parse_neuron : parse_rule)(fields, definition);
    fields.with("parameters", [&](const Item& parameters) {
        definition.parameters = parameters.entries();
        for (const Item& parameter : definition.parameters) {
            require_identifier(parameter);
            if (definition.variables.contains(parameter->key) || parameter->key == "type") {
                fail(parameter, "has a name that is taken\nchoose another");
            }
        }
    });
    if (declares) {
        std::set<std::string> names = definition.variables;
        for (const Item& parameter : definition.parameters) names.insert(parameter->key);
        if (definition.rate) names.merge(definition.rate->names());
        definition.spikes = declare_spikes(fields, definition.state, std::move(names));
        definition.step = definition.spikes->step;
        definition.variables.insert(definition.spikes->rest_steps);
    }
    fields.require_sound();
    return definition;
}

/// Binds the type's parameters in `inner`, and returns the use's other fields.
types::ValueMap read_use(const Definition& definition, const types::Type& type, const Item& use, Scope& scope,
                         Scope& inner) {
    const Keys known = keys_of_use(type, definition.parameters);
    Fields fields(use, known, scope);
    for (const Item& parameter : definition.parameters) {
        fields.with(parameter->key, [&](const Item& given) { inner.bind(given->key, read_value(given, scope)); });
        inner.declare(parameter);
    }
    types::ValueMap given = read_given(type, fields);
    inner.evaluate_parameters();
    return given;
}

/// Which parameters reach the equations as variables, and not as constants.
enum class Varying { own, own_and_outer_vectors, none };

std::vector<NamedValues> varying_parameters(const Definition& definition, Varying varying, Scope& scope) {
    std::set<std::string> used = definition.step.names();
    if (definition.rate) used.merge(definition.rate->names());
    std::vector<NamedValues> parameters;
    for (const std::string& name : used) {
        const types::Value* value = definition.variables.contains(name) ? nullptr : scope.find(name);
        if (value == nullptr || !value->is_array() || varying == Varying::none) continue;
        ArrayPtr numbers = flatten_thin(value->array());
        if (numbers->size() == 1) numbers = share(Array::scalar(numbers->values[0]));
        const auto own =
            std::ranges::find_if(definition.parameters, [&](const Item& item) { return item->key == name; });
        const bool is_own = own != definition.parameters.end();
        const bool is_refractory = definition.spikes && name == definition.spikes->refractory;
        const bool is_wanted =
            is_own || is_refractory || (varying == Varying::own_and_outer_vectors && numbers->rank() == 1);
        if (!is_wanted || numbers->rank() > (definition.is_neuron ? 1 : 0)) continue;
        require_finite(*numbers, is_own ? *own : definition.item);
        // As a constant it is folded, which saves a decay's exponential in every step.
        if (!definition.spikes || numbers->size() > 1) parameters.push_back({name, numbers});
    }
    return parameters;
}

void compile_neuron(const Definition& definition, ProgramText::Signature signature, Scope& scope,
                    types::Equations& equations) {
    signature.later_inputs = {{"J", {}}};
    if (definition.rate) equations.rate = compile_scalar(*definition.rate, signature, scope, definition.item);
    for (const NamedValues& state : equations.state) signature.state.push_back({state.name, {}});
    for (const std::string& input : equations.inputs) signature.later_inputs.push_back({input, {}});
    equations.takes_time = definition.spikes && definition.step.names().contains("t");
    if (equations.takes_time) signature.later_inputs.push_back({"t", {}});
    equations.step = compile_scalar(definition.step, signature, scope, definition.item);
    equations.spikes = definition.spikes || is_condition_over_dt(equations, scope.reading().description.dt);
    if (definition.rate) return;
    Scope measuring = scope.inner();
    measuring.bind("dt", types::measuring_dt);
    equations.measuring_step = compile_scalar(definition.step, signature, measuring, definition.item);
}

/// Fills in the operands, and returns the variables that stand for the weight and for them.
Variables read_operands(const Definition& definition, Scope& scope, types::Equations& equations) {
    using types::RuleSource;

    Variables variables = {{"w", {}}};
    const auto add = [&](const std::string& name, types::RuleOperand operand) {
        variables.push_back({name, {}});
        equations.operands.push_back(std::move(operand));
    };
    const std::set<std::string> used = definition.step.names();
    equations.size_in = read_rule_input(definition.item, used.contains("error"), scope);
    add("pre", {RuleSource::pre, nullptr, ""});
    if (used.contains("post")) add("post", {RuleSource::post, nullptr, ""});
    if (equations.size_in != types::RuleInput::none) add("error", {RuleSource::error, nullptr, "error"});
    for (const Item& trace : definition.traces) {
        Fields fields(trace, keys().trace, scope);
        std::string side;
        ObjectPtr synapse;
        fields.read("of", side);
        fields.read("synapse", synapse);
        fields.require_sound();
        add(trace->key, {side == "pre" ? RuleSource::pre : RuleSource::post, synapse, trace->key});
    }
    return variables;
}

/// A vector may be one value per neuron, or a table that the equations index; the first reading that compiles wins.
void compile(const Definition& definition, const Variables& operands, Scope& scope, types::Equations& equations) {
    std::optional<Error> first_error;
    for (const Varying varying : {Varying::own, Varying::own_and_outer_vectors, Varying::none}) {
        equations.parameters = varying_parameters(definition, varying, scope);
        ProgramText::Signature signature{{}, {}, operands, false, false};
        for (const NamedValues& parameter : equations.parameters) signature.inputs.push_back({parameter.name, {}});
        try {
            if (definition.is_neuron) return compile_neuron(definition, signature, scope, equations);
            equations.step = compile_scalar(definition.step, signature, scope, definition.item);
            return;
        } catch (const Error& error) {
            if (!first_error) first_error = error;
        }
    }
    throw Error(*first_error);
}

}  // namespace

Keys keys_of_use(const types::Type& type, const std::vector<Item>& parameters) {
    Keys known(type.fields.begin(), type.fields.end());
    for (const char* name : {"type", "description"}) known.emplace_back(types::Field{name});
    for (const Item& parameter : parameters) known.emplace_back(types::Field{parameter->key});
    return known;
}

std::vector<NamedValues> read_starts(const std::vector<Item>& state, const char* owner, Scope& scope) {
    std::vector<NamedValues> starts;
    for (const Item& variable : state) {
        const ArrayPtr start = read_array(variable, scope);
        if (start->size() != 1) fail(variable, "must be one number\n\"initial_state\" can give one for each {}", owner);
        starts.push_back({variable->key, share(Array::scalar(start->values[0]))});
    }
    return starts;
}

types::RuleInput read_rule_input(const Item& definition, bool uses_error, Scope& scope) {
    if (const Json* size_in = definition->find("size_in")) {
        const Item item = definition.child(*size_in);
        if (item->text == "post") return types::RuleInput::per_row;
        const ArrayPtr size = read_array(item, scope);
        if (size->size() != 1 || (size->values[0] != 0 && size->values[0] != 1)) fail(item, "must be 0, 1 or \"post\"");
        if (size->values[0] == 1) return types::RuleInput::one;
    }
    if (uses_error && scope.find("error") == nullptr)
        fail(definition, "uses \"error\" but has no input\nset its \"size_in\" to 1 or \"post\"");
    return types::RuleInput::none;
}

ProgramPtr compile_scalar(const ProgramText& text, const ProgramText::Signature& signature, Scope& scope,
                          const Item& definition) {
    ProgramPtr program = text.compile(signature, scope);
    if (!program->is_elementwise()) {
        fail(definition, "computes with a vector\nits equations are those of one neuron or weight: use numbers only");
    }
    return program;
}

void check_definition(const Item& definition, Scope& scope) {
    if (defines_event_rule(definition)) return check_event_rule(definition, scope);
    parse_definition(definition, scope);
}

ObjectPtr read_equations(const Item& item, const Item& use, Scope& scope) {
    if (scope.is_inside(item)) fail(item, "uses itself in its own parameters");
    if (defines_event_rule(item)) return read_event_rule(item, use, scope);
    const Definition definition = parse_definition(item, scope);
    const types::Type& type = definition.is_neuron ? types::neuron_from_equations() : types::rule_from_equations();
    Scope inner = scope.inside(item);
    types::ValueMap given = read_use(definition, type, use, scope, inner);

    auto equations = std::make_shared<types::Equations>();
    equations->name = item->key;
    equations->inputs = definition.inputs;
    equations->state = read_starts(definition.state, "neuron", inner);
    if (definition.spikes && !definition.spikes->refractory.empty()) {
        inner.bind(definition.spikes->refractory, read_refractory(item.child(*item->find("refractory")), inner));
        equations->state.push_back({definition.spikes->rest_steps, share(Array::scalar(0))});
    }
    compile(definition, definition.is_neuron ? Variables{} : read_operands(definition, inner, *equations), inner,
            *equations);
    return finish_object(type, std::move(given), use, std::move(equations));
}

}  // namespace nefsim::model
