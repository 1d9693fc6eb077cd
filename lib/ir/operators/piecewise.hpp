#pragma once
#include <algorithm>

#include "ir/checker.hpp"

namespace nefsim::ir {

/// In step k, with j the last piece that starts at or before k, the polynomial of piece j at (k - first_steps[j]) * dt.
struct Piecewise {
    static constexpr const char* kind = "Piecewise";
    std::vector<std::uint64_t> first_steps;  // strictly rising from 0
    Weights coefficients;                    // pieces x (degree + 1) x size, the constant first
    Output output;
    NEFSIM_FIELDS(first_steps, coefficients, output)

    static bool has_effects() { return false; }
    void check(const Checker& check) const {
        check.require(!first_steps.empty() && first_steps.front() == 0 &&
                          std::ranges::adjacent_find(first_steps, std::greater_equal()) == first_steps.end(),
                      "has first steps that do not rise strictly from 0");
        check.require(coefficients && coefficients->rank() == 3 && coefficients->shape[0] == first_steps.size() &&
                          coefficients->shape[1] > 0,
                      "lacks a polynomial for each piece");
        check.output(output, coefficients->shape[2]);
    }
};

}  // namespace nefsim::ir
