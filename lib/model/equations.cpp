#include "model/equations.hpp"

#include <algorithm>

#include "model/formats/text.hpp"
#include "model/programs.hpp"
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

void parse_neuron(Fields& fields, Definition& definition) {
    Reading& reading = fields.scope().reading();
    definition.variables = {"J", "output", "input"};  // the last two are attributes for probes
    fields.with("state", [&](const Item& state) { definition.state = definition.claim_entries(state); });
    fields.with("inputs", [&](const Item& inputs) {
        if (!inputs->is(Json::Kind::list)) fail(inputs, "must be a list of names, such as [\"ge\"]");
        for (std::size_t i = 0; i < inputs->items.size(); ++i) {
            definition.claim(definition.inputs.emplace_back(inputs.element(i).text()), inputs.element(i));
        }
    });
    definition.variables.erase("output");
    definition.variables.erase("input");
    fields.with("step", [&](const Item& steps) { definition.step.read_steps(steps, reading); });
    fields.with("output", [&](const Item& output) { definition.step.read_result(output, reading); });
    fields.with("rate", [&](const Item& rate) { definition.rate.emplace().read_result(rate, reading); });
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
    Fields fields(item, definition.is_neuron ? keys().neuron_equations : keys().rule_equations, scope);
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
    fields.require_sound();
    return definition;
}

/// Binds the type's parameters in `inner`, and returns the use's other fields.
types::ValueMap read_use(const Definition& definition, const types::Type& type, const Item& use, Scope& scope,
                         Scope& inner) {
    Keys known(type.fields.begin(), type.fields.end());
    for (const char* name : {"type", "description"}) known.emplace_back(types::Field{name});
    for (const Item& parameter : definition.parameters) known.emplace_back(types::Field{parameter->key});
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
        const bool is_wanted = is_own || (varying == Varying::own_and_outer_vectors && numbers->rank() == 1);
        if (!is_wanted || numbers->rank() > (definition.is_neuron ? 1 : 0)) continue;
        require_finite(*numbers, is_own ? *own : definition.item);
        parameters.push_back({name, numbers});
    }
    return parameters;
}

ProgramPtr compile_scalar(const ProgramText& text, const ProgramText::Signature& signature, Scope& scope,
                          const Item& definition) {
    ProgramPtr program = text.compile(signature, scope);
    if (!program->is_elementwise()) {
        fail(definition, "computes with a vector\nits equations are those of one neuron or weight: use numbers only");
    }
    return program;
}

void compile_neuron(const Definition& definition, ProgramText::Signature signature, Scope& scope,
                    types::Equations& equations) {
    signature.later_inputs = {{"J", {}}};
    if (definition.rate) equations.rate = compile_scalar(*definition.rate, signature, scope, definition.item);
    for (const NamedValues& state : equations.state) signature.state.push_back({state.name, {}});
    for (const std::string& input : equations.inputs) signature.later_inputs.push_back({input, {}});
    equations.step = compile_scalar(definition.step, signature, scope, definition.item);
    if (definition.rate) return;
    Scope measuring = scope.inner();
    measuring.bind("dt", types::measuring_dt);
    equations.measuring_step = compile_scalar(definition.step, signature, measuring, definition.item);
}

types::RuleInput read_rule_input(const Item& item, Scope& scope) {
    if (item->text == "post") return types::RuleInput::per_row;
    const ArrayPtr size = read_array(item, scope);
    if (size->size() != 1 || (size->values[0] != 0 && size->values[0] != 1)) fail(item, "must be 0, 1 or \"post\"");
    return size->values[0] == 1 ? types::RuleInput::one : types::RuleInput::none;
}

/// Fills in the operands, and returns the variables that stand for the weight and for them.
Variables read_operands(const Definition& definition, Scope& scope, types::Equations& equations) {
    using types::RuleSource;
    if (const Json* size_in = definition.item->find("size_in")) {
        equations.size_in = read_rule_input(definition.item.child(*size_in), scope);
    }
    Variables variables = {{"w", {}}};
    const auto add = [&](const std::string& name, types::RuleOperand operand) {
        variables.push_back({name, {}});
        equations.operands.push_back(std::move(operand));
    };
    const std::set<std::string> used = definition.step.names();
    add("pre", {RuleSource::pre, nullptr, ""});
    if (used.contains("post")) add("post", {RuleSource::post, nullptr, ""});
    if (equations.size_in != types::RuleInput::none) {
        add("error", {RuleSource::error, nullptr, "error"});
    } else if (used.contains("error") && scope.find("error") == nullptr) {
        fail(definition.item, "uses \"error\" but has no input\nset its \"size_in\" to 1 or \"post\"");
    }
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

void read_state(const Definition& definition, Scope& scope, types::Equations& equations) {
    equations.inputs = definition.inputs;
    for (const Item& state : definition.state) {
        const ArrayPtr start = read_array(state, scope);
        if (start->size() != 1) fail(state, "must be one number\n\"initial_state\" can give one for each neuron");
        equations.state.push_back({state->key, share(Array::scalar(start->values[0]))});
    }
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

void check_definition(const Item& definition, Scope& scope) { parse_definition(definition, scope); }

ObjectPtr read_equations(const Item& item, const Item& use, Scope& scope) {
    if (scope.is_inside(item)) fail(item, "uses itself in its own parameters");
    const Definition definition = parse_definition(item, scope);
    const types::Type& type = definition.is_neuron ? types::neuron_from_equations() : types::rule_from_equations();
    Scope inner = scope.inside(item);
    types::ValueMap given = read_use(definition, type, use, scope, inner);

    auto equations = std::make_shared<types::Equations>();
    equations->name = item->key;
    read_state(definition, inner, *equations);
    compile(definition, definition.is_neuron ? Variables{} : read_operands(definition, inner, *equations), inner,
            *equations);
    return finish_object(type, std::move(given), use, std::move(equations));
}

}  // namespace nefsim::model
