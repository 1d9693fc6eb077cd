// Which steps a probe keeps, in closed form: runs are too long to count them one by one.
#pragma once
#include <cstdint>
#include <vector>

#include "ir/kinds.hpp"

namespace nefsim::run {

/// The steps `first` to `first + count - 1`.
struct Block {
    std::uint64_t first = 1;
    std::uint32_t count = 0;

    std::uint64_t last() const { return first + count - 1; }
};

/// How many of the steps 1 to `step` are kept.
std::uint64_t kept_until(const ir::Sampling& sampling, std::uint64_t step);

/// The kept step that `earlier` kept steps come before. It must exist.
std::uint64_t kept_step(const ir::Sampling& sampling, std::uint64_t earlier);

/// The last step that is or could be in the same part of a reduction as `step`.
std::uint64_t part_end(const ir::Sampling& sampling, std::uint64_t step);

/// The step at which a reduction's row with the kept `step` in it is final, in a run that takes all its `steps`.
std::uint64_t planned_row_step(const ir::Sampling& sampling, std::uint64_t step, std::uint64_t steps);

/// For each row that the probe gets in `block`, the last step of the block that went into it.
std::vector<std::uint64_t> row_steps(const ir::Recording& probe, Block block);

/// The rows of a whole run.
std::uint64_t row_count(const ir::Recording& probe, std::uint64_t steps);

}  // namespace nefsim::run
