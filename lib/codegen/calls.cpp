#include "codegen/calls.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "codegen/expression.hpp"

namespace nefsim::codegen {
namespace {

using namespace instructions;
using Texts = std::vector<std::string>;

template <class Item>
void append(std::vector<Item>& items, const std::vector<Item>& more) {
    items.insert(items.end(), more.begin(), more.end());
}

Texts texts_of(const Names& names) {
    Texts texts;
    for (const Name& name : names) texts.push_back(name.text);
    return texts;
}

}  // namespace

std::string call_built_in(const ir::DeviceFunction& function, const Names& parameters, const Names& state,
                          const Names& inputs, const std::string& result) {
    std::string text = "    {\n";
    Texts arguments;
    if (!parameters.empty()) {
        text += fmt::format("        const {} p = {{{}}};\n", function.parameters_type,
                            fmt::join(texts_of(parameters), ", "));
        arguments.emplace_back("p");
    }
    if (!state.empty()) {
        text += fmt::format("        {} s = {{{}}};\n", function.state_type, fmt::join(texts_of(state), ", "));
        arguments.emplace_back("&s");
    }
    append(arguments, texts_of(inputs));
    if (function.takes_dt) arguments.emplace_back("(real)dt");
    text += fmt::format("        {} {}({});\n", result, function.name, fmt::join(arguments, ", "));
    for (std::size_t i = 0; i < state.size(); ++i)
        text += fmt::format("        {} = s.{};\n", state[i].text, function.state[i].name);
    return text + "    }\n";
}

Names Elements::take(std::size_t count, Names before) {
    for (std::size_t i = 0; i < count; ++i, ++next)
        before.push_back({fmt::format(fmt::runtime(pattern), next), first_operand + next});
    return before;
}

void Caller::call(const ir::DeviceFunction& function, const Names& parameters, const Names& state, Names inputs,
                  std::size_t& next_constant) {
    inputs.insert(inputs.begin(), {"value", VALUE_REGISTER});
    Names all = parameters;
    append(all, state);
    append(all, inputs);
    std::vector<std::size_t> operands;
    for (const Name& name : all) operands.push_back(name.operand);

    const bool is_first = count_++ == 0;
    const std::string result = !adds_ ? "value =" : is_first ? "sum =" : "sum +=";
    const std::size_t target = !adds_ ? VALUE_REGISTER : is_first ? OWN_REGISTERS : STATE_REGISTERS;  // rules have none
    if (function.equations) {
        const expr::Lowered lowered = expr::lower(*function.equations);
        const std::string name = fmt::format("NAME(equations_{})", count_);
        definitions_ += equations_function(lowered, name);
        Texts arguments = texts_of(all);
        for (const Name& variable : state) arguments.push_back("&" + variable.text);
        body_ +=
            fmt::format("    {} {}(constants + {}, {});\n", result, name, next_constant, fmt::join(arguments, ", "));
        encoder_.add_equations(*lowered.schedule, target, operands, parameters.size(), next_constant);
        next_constant += lowered.constants.size();
    } else {
        body_ += call_built_in(function, parameters, state, inputs, result);
        encoder_.add(operation_of(function), target, operands);
    }
    if (adds_ && !is_first) encoder_.add(expr::Op::add, OWN_REGISTERS, {OWN_REGISTERS, STATE_REGISTERS});
}

plan::Calls Caller::finish(const char* signature) {
    if (adds_) body_.insert(0, "    real sum = 0;\n");
    if (adds_) encoder_.add(count_ == 0 ? OP_ZERO : OP_COPY, VALUE_REGISTER, {OWN_REGISTERS});
    return {fmt::format("{}DEVICE_FN {} {{\n    const scalar dt = c->dt;\n{}    return {};\n}}\n", definitions_,
                        signature, body_, adds_ ? "sum" : "value"),
            encoder_.words()};
}

Digest code_digest(const ir::DeviceFunction& function) {
    Digest digest = function.equations ? expr::lower(*function.equations).structure : Digest().add(function.name);
    digest.add(function.state.size()).add(function.equations ? function.further_inputs : 0);
    for (const ir::NamedValues& parameter : function.parameters) digest.add(is_per_neuron(parameter));
    return digest;
}

void will_call(plan::Form& form, const ir::DeviceFunction& function) {
    append(form.libraries, function.equations ? Texts{"kernels/expressions.cl"} : function.files);
    form.calls_digest.add(code_digest(function));
}

void append_constants(const ir::DeviceFunction& function, std::vector<double>& constants) {
    if (!function.equations) return;
    for (const double constant : expr::lower(*function.equations).constants) constants.push_back(constant);
}

}  // namespace nefsim::codegen
