#pragma once
#include "ir/checker.hpp"

namespace nefsim::ir {

/// In step k, row k modulo the number of rows.
struct PeriodicTable {
    static constexpr const char* kind = "PeriodicTable";
    Weights rows;
    Output output;
    NEFSIM_FIELDS(rows, output)

    static bool has_effects() { return false; }
    void check(const Checker& check) const {
        check.require(rows.is_matrix() && rows->rows() > 0, "has no rows");
        check.output(output, rows->columns());
    }
};

}  // namespace nefsim::ir
