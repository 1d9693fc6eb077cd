#pragma once
#include "ir/checker.hpp"
#include "ir/device_function.hpp"

namespace nefsim::ir {

/// What a rule's operand holds one value for.
enum class Side { row, column, all };

constexpr auto names_of(Side /*any*/) { return std::to_array<std::string_view>({"row", "column", "all"}); }

struct Operand {
    Side side = Side::row;
    Input input;
    NEFSIM_FIELDS(side, input)
};

/// Gives the change of one weight.
struct Rule {
    DeviceFunction change;
    std::vector<Operand> operands;
    NEFSIM_FIELDS(change, operands)

    void check(const Checker& check, std::size_t rows, std::size_t columns) const {
        for (const auto& [side, input] : operands) {
            check.require(input.size == (side == Side::row      ? rows
                                         : side == Side::column ? columns
                                                                : 1),
                          "has an operand of the wrong size");
        }
    }
};

/// From step 2 on, first adds every rule's change to the weights, all from the old weights; so operands that are not
/// constant are read delayed. Then output = weights * input.
struct LearnedProduct {
    static constexpr const char* kind = "LearnedProduct";
    Weights weights;  // at the start, or in a checkpoint as they then are
    std::vector<Rule> rules;
    Input input;
    std::string saved_as;  // the path of the final weights in the result, or empty
    Output output;
    Output present_weights;  // those that this step used, by rows
    NEFSIM_FIELDS(weights, rules, input, saved_as, output, present_weights)

    bool has_effects() const { return !saved_as.empty(); }
    void check(const Checker& check) const {
        check.product(weights, input.size, output);
        check.output(present_weights, weights.size());
        for (const Rule& rule : rules) rule.check(check, weights.rows(), weights.columns());
    }
};

}  // namespace nefsim::ir
