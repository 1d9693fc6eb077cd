#include "codegen/calls.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "codegen/expression.hpp"

namespace nefsim::codegen {
namespace {

void append(Names& names, const Names& more) { names.insert(names.end(), more.begin(), more.end()); }

std::string call_built_in(const ir::DeviceFunction& function, const Names& parameters, const Names& state,
                          const Names& inputs, const std::string& result) {
    std::string text = "    {\n";
    Names arguments;
    if (!parameters.empty()) {
        text += fmt::format("        const {} p = {{{}}};\n", function.parameters_type, fmt::join(parameters, ", "));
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

}  // namespace

Names Elements::take(std::size_t count, Names before) {
    for (std::size_t i = 0; i < count; ++i) before.push_back(fmt::format(fmt::runtime(pattern), next++));
    return before;
}

void Caller::call(const ir::DeviceFunction& function, const Names& parameters, const Names& state, const Names& inputs,
                  const std::string& result, std::size_t& next_constant) {
    if (!function.equations) {
        body_ += call_built_in(function, parameters, state, inputs, result);
        return;
    }
    const expr::Lowered lowered = expr::lower(*function.equations);
    const std::string name = fmt::format("NAME(equations_{})", count_++);
    definitions_ += equations_function(lowered, name);
    Names arguments{fmt::format("constants + {}", next_constant)};
    next_constant += lowered.constants.size();
    for (const Names* names : {&parameters, &state, &inputs}) append(arguments, *names);
    for (const std::string& variable : state) arguments.push_back("&" + variable);
    body_ += fmt::format("    {} {}({});\n", result, name, fmt::join(arguments, ", "));
}

std::string Caller::function(const char* signature, const char* first_statement, const char* returned) const {
    return fmt::format("{}DEVICE_FN {} {{ {}\n{}    return {};\n}}\n", definitions_, signature, first_statement, body_,
                       returned);
}

Digest code_digest(const ir::DeviceFunction& function) {
    Digest digest = function.equations ? expr::lower(*function.equations).structure : Digest().add(function.name);
    digest.add(function.state.size()).add(function.further_inputs);
    for (const ir::NamedValues& parameter : function.parameters) digest.add(is_per_neuron(parameter));
    return digest;
}

void will_call(plan::Form& form, const ir::DeviceFunction& function) {
    append(form.libraries, function.equations ? Names{"kernels/expressions.cl"} : function.files);
    form.calls_digest.add(code_digest(function));
}

void append_constants(const ir::DeviceFunction& function, std::vector<double>& constants) {
    if (!function.equations) return;
    for (const double constant : expr::lower(*function.equations).constants) constants.push_back(constant);
}

}  // namespace nefsim::codegen
