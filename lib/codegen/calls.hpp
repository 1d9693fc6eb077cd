// The few lines that join a form's template to the equations that it runs.
#pragma once
#include <string>

#include "codegen/call_encoder.hpp"
#include "plan/lowering.hpp"

namespace nefsim::codegen {

/// A value as the generated code spells it, and as the operand of an instruction.
struct Name {
    std::string text;
    std::size_t operand = 0;
};
using Names = std::vector<Name>;

/// Hands out the elements of an array, as `pattern` spells them. They are the operands from `first_operand` on.
struct Elements {
    const char* pattern;
    std::size_t first_operand = 0;
    std::size_t next = 0;

    /// `before`, and then the next `count`.
    Names take(std::size_t count, Names before = {});
};

/// Writes a function of `value` that calls built-in and user-defined ones.
class Caller {
public:
    /// Either each call's result is the `value` of the next, or all results are added up.
    explicit Caller(bool adds) : adds_(adds) {}

    /// `inputs` follow the value. Equations find their constants from `constants[next_constant]` on.
    void call(const ir::DeviceFunction& function, const Names& parameters, const Names& state, Names inputs,
              std::size_t& next_constant);
    /// With the definitions that it needs.
    plan::Calls finish(const char* signature);

private:
    bool adds_;
    std::size_t count_ = 0;
    std::string definitions_, body_;
    CallEncoder encoder_;
};

/// Statements that call a built-in function and put `result` before it.
std::string call_built_in(const ir::DeviceFunction& function, const Names& parameters, const Names& state,
                          const Names& inputs, const std::string& result);

inline bool is_per_neuron(const ir::NamedValues& parameter) { return parameter.values->size() > 1; }

/// Equal where the code is equal.
Digest code_digest(const ir::DeviceFunction& function);

/// Gives a form the libraries and the digest of a function that its `calls` will call.
void will_call(plan::Form& form, const ir::DeviceFunction& function);

/// Those of a function that the model defines; a built-in one has none.
void append_constants(const ir::DeviceFunction& function, std::vector<double>& constants);

}  // namespace nefsim::codegen
