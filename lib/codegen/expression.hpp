#pragma once
#include <string>
#include <string_view>

#include "codegen/expression_encoder.hpp"

// Both kinds of function need kernels/expressions.cl before them.
namespace nefsim::codegen {

/// The bits that an expression's function returns.
inline constexpr unsigned result_not_finite = 1;
inline constexpr unsigned index_out_of_range = 2;

/// Its instructions, and OpenCL C that defines
///
///     DEVICE_FN uint NAME(expression)(const Context* c, uint part, uint parts, exact t,
///                         global const scalar* constants, global const exact* exact_constants,
///                         global const uint* integers, global scalar* scratch, global exact* exact_scratch,
///                         global const scalar* in0, ..., global scalar* out0, ...)
///
/// with an `in` for each variable and an `out` for each result, flattened by rows. No `out` may overlap an `in`.
/// It writes one of `parts` shares of each result, and each part needs scratch memory of its own.
/// All LANES lanes call it together, and each returns the faults that it saw. It neither begins nor ends with
/// team_sync(), so the caller needs one before the results are read or the scratch memory is used again.
plan::Calls expression_calls(const expr::Lowered& lowered, ExpressionUse use);

/// For a program that is elementwise and has no `t`, OpenCL C that defines
///
///     MODEL_FN real NAME(global const scalar* constants, real v0, real v1, ..., real* result1, ...)
///
/// which returns result 0. `real` may be a vector type.
std::string equations_function(const expr::Lowered& lowered, std::string_view name);

}  // namespace nefsim::codegen
