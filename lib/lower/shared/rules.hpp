// Learning rules, as kernels/operators/rule_operands.cl reads them.
#pragma once
#include "lower/shared/kind.hpp"

namespace nefsim::lower {

using Rules = std::span<const ir::Rule>;

Form with_rules(Form form, Rules rules);

/// Stores each rule's parameters and then the constants of its equations.
std::uint32_t add_parameters(Emitter& out, Rules rules);

/// Stores the refs of the operands, which must be plain, for a tile that starts at this row and column.
std::uint32_t add_operands(Emitter& out, Rules rules, std::uint32_t row, std::uint32_t column);

}  // namespace nefsim::lower
