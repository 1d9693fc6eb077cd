#pragma once
#include "ir/graph.hpp"
#include "support/memo.hpp"
#include "types/value.hpp"

namespace nefsim::types {

/// Adds the operators that produce a process of `size` values, and returns their signal. `default_seed` serves if the
/// process has no `seed`. Throws Error.
ir::SignalId add_process(ir::Graph& graph, ir::MemberId member, const Object& process, std::uint32_t size,
                         std::uint32_t default_seed, Memo* memo = nullptr);

/// One period of a WhiteSignal, with `size` columns. Step k shows row k modulo the number of rows. Throws Error.
Array white_signal_table(const Object& signal, std::size_t size, double dt, std::uint32_t seed);

/// A Piecewise process as polynomials over ranges of steps, without its output signal. Throws Error.
ir::Piecewise piecewise_operator(const Object& piecewise, double dt);

}  // namespace nefsim::types
