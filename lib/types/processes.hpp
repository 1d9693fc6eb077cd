#pragma once
#include "ir/graph.hpp"
#include "support/memo.hpp"
#include "types/value.hpp"

namespace nefsim::types {

/// Adds the operators that produce a process of `size` values, and returns their signal. `default_seed` serves if the
/// process has no `seed`. Throws Error.
ir::SignalId add_process(ir::Graph& graph, ir::MemberId member, const Object& process, std::uint32_t size,
                         std::uint32_t default_seed, Memo* memo = nullptr);

}  // namespace nefsim::types
