#include "codegen/calls.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "codegen/expression.hpp"

namespace nefsim::codegen {
namespace {

using Names = std::vector<std::string>;

/// The next `count` elements of an array, as `pattern` spells them.
Names take(const char* pattern, std::size_t& next, std::size_t count) {
    Names names;
    for (std::size_t i = 0; i < count; ++i) names.push_back(fmt::format(fmt::runtime(pattern), next++));
    return names;
}

void append(Names& names, const Names& more) { names.insert(names.end(), more.begin(), more.end()); }

/// Writes calls of built-in and user-defined functions, and collects the definitions of the latter.
class Caller {
public:
    /// Statements that set `result`. Equations find their constants from `constants[next_constant]` on.
    std::string call(const types::DeviceFunction& function, const Names& parameters, const Names& state,
                     const Names& inputs, const std::string& result, std::size_t& next_constant) {
        if (!function.equations) return call_built_in(function, parameters, state, inputs, result);
        const expr::Lowered lowered = expr::lower(*function.equations);
        const std::string name = fmt::format("NAME(equations_{})", count_++);
        definitions += equations_function(lowered, name);
        Names arguments{fmt::format("constants + {}", next_constant)};
        next_constant += lowered.constants.size();
        for (const Names* names : {&parameters, &state, &inputs}) append(arguments, *names);
        for (const std::string& variable : state) arguments.push_back("&" + variable);
        return fmt::format("    {} {}({});\n", result, name, fmt::join(arguments, ", "));
    }

    std::string definitions;

private:
    static std::string call_built_in(const types::DeviceFunction& function, const Names& parameters, const Names& state,
                                     const Names& inputs, const std::string& result) {
        std::string text = "    {\n";
        Names arguments;
        if (!parameters.empty()) {
            text +=
                fmt::format("        const {} p = {{{}}};\n", function.parameters_type, fmt::join(parameters, ", "));
            arguments.emplace_back("p");
        }
        if (!state.empty()) {
            text += fmt::format("        {} s = {{{}}};\n", function.state_type, fmt::join(state, ", "));
            arguments.emplace_back("&s");
        }
        append(arguments, inputs);
        if (function.takes_dt) arguments.emplace_back("(real)dt");
        text += fmt::format("        {} {}({});\n", result, function.name, fmt::join(arguments, ", "));
        for (std::size_t i = 0; i < state.size(); ++i)
            text += fmt::format("        {} = s.{};\n", state[i], function.state[i].name);
        return text + "    }\n";
    }

    std::size_t count_ = 0;
};

std::string respond(const std::vector<types::DeviceFunction>& stages) {
    Caller caller;
    std::string body;
    std::size_t shared = 0;
    std::size_t own = 0;
    std::size_t state = 0;
    std::size_t further = 0;
    std::size_t constant = 0;
    for (const types::DeviceFunction& stage : stages) {
        Names parameters;
        for (const types::NamedValues& parameter : stage.parameters) {
            append(parameters,
                   plan::is_per_neuron(parameter) ? take("own[{}]", own, 1) : take("(real)shared[{}]", shared, 1));
        }
        Names inputs{"value"};
        append(inputs, take("further[{}]", further, stage.further_inputs));
        body +=
            caller.call(stage, parameters, take("state[{}]", state, stage.state.size()), inputs, "value =", constant);
    }
    return caller.definitions +
           "DEVICE_FN real NAME(respond)(global const scalar* constants, const scalar* shared, const real* own, real* "
           "state,\n"
           "                             real value, const real* further, scalar dt) {\n" +
           body + "    return value;\n}\n";
}

std::string change(const std::vector<ir::Rule>& rules) {
    Caller caller;
    std::string body;
    std::size_t constant = 0;
    std::size_t operand = 0;
    for (const ir::Rule& rule : rules) {
        const Names parameters = take("(real)constants[{}]", constant, rule.change.parameters.size());
        Names inputs{"weight"};
        append(inputs, take("operands[{}]", operand, rule.operands.size()));
        body += caller.call(rule.change, parameters, {}, inputs, body.empty() ? "sum =" : "sum +=", constant);
    }
    return caller.definitions +
           "DEVICE_FN real NAME(change)(global const scalar* constants, real weight, const real* operands, scalar dt) "
           "{\n"
           "    real sum = 0;\n" +
           body + "    return sum;\n}\n";
}

std::string evaluate(const plan::Form& form) {
    std::size_t input = 0;
    std::size_t output = 0;
    Names operands = take("inputs[{}]", input, form.expression_inputs);
    append(operands, take("outputs[{}]", output, form.expression_results));
    return expression_function(*form.expression, "NAME(expression)") +
           fmt::format("#define OPERANDS_OF_EXPRESSION {}\n", fmt::join(operands, ", "));
}

}  // namespace

std::string form_calls(const plan::Form& form) {
    if (!form.neuron_stages.empty()) return respond(form.neuron_stages);
    if (form.rules) return change(*form.rules);
    return form.expression ? evaluate(form) : "";
}

}  // namespace nefsim::codegen
