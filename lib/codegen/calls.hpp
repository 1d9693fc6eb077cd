// The few lines that join a form's template to the equations that it runs.
#pragma once
#include <string>

#include "plan/lowering.hpp"

namespace nefsim::codegen {

using Names = std::vector<std::string>;

/// Hands out the elements of an array, as `pattern` spells them.
struct Elements {
    const char* pattern;
    std::size_t next = 0;

    /// `before`, and then the next `count`.
    Names take(std::size_t count, Names before = {});
};

/// Writes a function that calls built-in and user-defined ones.
class Caller {
public:
    /// Adds statements that set `result`. Equations find their constants from `constants[next_constant]` on.
    void call(const ir::DeviceFunction& function, const Names& parameters, const Names& state, const Names& inputs,
              const std::string& result, std::size_t& next_constant);
    /// With the definitions that it needs.
    std::string function(const char* signature, const char* first_statement, const char* returned) const;

private:
    std::string definitions_, body_;
    std::size_t count_ = 0;
};

inline bool is_per_neuron(const ir::NamedValues& parameter) { return parameter.values->size() > 1; }

/// Equal where the code is equal.
Digest code_digest(const ir::DeviceFunction& function);

/// Gives a form the libraries and the digest of a function that its `calls` will call.
void will_call(plan::Form& form, const ir::DeviceFunction& function);

/// Those of a function that the model defines; a built-in one has none.
void append_constants(const ir::DeviceFunction& function, std::vector<double>& constants);

}  // namespace nefsim::codegen
