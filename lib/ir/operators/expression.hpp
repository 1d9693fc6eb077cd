#pragma once
#include "expr/program.hpp"
#include "ir/checker.hpp"

namespace nefsim::ir {

/// An expression of t and the inputs, which are its other variables in order. Each result is flattened into an output.
/// A node's state is an output that the same operator reads delayed.
struct Expression {
    static constexpr const char* kind = "Expression";
    expr::ProgramPtr program;
    std::vector<Input> inputs;
    std::vector<Output> outputs;
    Output scratch;  // added by its lowering
    NEFSIM_FIELDS(program, inputs, outputs, scratch)

    /// A result that is not finite ends the run, whether or not anything reads it.
    static bool has_effects() { return true; }
    void check(const Checker& check) const {
        check.require(program && inputs.size() == program->variables().size() &&
                          outputs.size() == program->result_shapes().size(),
                      "does not match its program");
        for (std::size_t i = 0; i < outputs.size(); ++i) check.output(outputs[i], program->result_size(i));
        if (scratch != no_signal) check.output(scratch, check.size_of(scratch), Type::scratch);
    }
};

}  // namespace nefsim::ir
