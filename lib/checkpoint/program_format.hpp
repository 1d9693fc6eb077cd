#pragma once
#include "checkpoint/columns.hpp"
#include "expr/program.hpp"

namespace nefsim::checkpoint {

/// Writes an expression, or reads and checks it: a list of terms that name their kinds and operations, and refer to
/// earlier terms by their places in that list.
void transfer_program(Column& at, expr::ProgramPtr& program);

}  // namespace nefsim::checkpoint
