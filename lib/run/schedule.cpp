#include "run/schedule.hpp"

#include <algorithm>
#include <cmath>

namespace nefsim::run {

std::uint64_t kept_until(const ir::Sampling& sampling, std::uint64_t step) {
    step = std::min(step, sampling.end);
    if (step <= sampling.start) return 0;
    return sampling.periods_until(step) - sampling.periods_until(sampling.start);
}

std::uint64_t kept_step(const ir::Sampling& sampling, std::uint64_t earlier) {
    if (sampling.period <= 1) return sampling.start + earlier + 1;
    const std::uint64_t periods = sampling.periods_until(sampling.start) + earlier + 1;
    // The product may have been rounded down to a whole number.
    const auto step = static_cast<std::uint64_t>(std::ceil(static_cast<double>(periods) * sampling.period));
    return sampling.periods_until(step) < periods ? step + 1 : step;
}

std::uint64_t part_end(const ir::Sampling& sampling, std::uint64_t step) {
    if (sampling.part_steps == 0) return sampling.end;
    return std::min(sampling.end, sampling.start + (sampling.part(step) + 1) * sampling.part_steps);
}

std::uint64_t planned_row_step(const ir::Sampling& sampling, std::uint64_t step, std::uint64_t steps) {
    return kept_step(sampling, kept_until(sampling, std::min(steps, part_end(sampling, step))) - 1);
}

std::vector<std::uint64_t> row_steps(const ir::Recording& probe, Block block) {
    const ir::Sampling& sampling = probe.sampling;
    const std::uint64_t end = kept_until(sampling, block.last());
    std::vector<std::uint64_t> steps;
    for (std::uint64_t next = kept_until(sampling, block.first - 1); next < end; ++next) {
        if (probe.reduction != Reduction::none) {
            next = kept_until(sampling, std::min(block.last(), part_end(sampling, kept_step(sampling, next)))) - 1;
        }
        steps.push_back(kept_step(sampling, next));
    }
    return steps;
}

std::uint64_t row_count(const ir::Recording& probe, std::uint64_t steps) {
    const ir::Sampling& sampling = probe.sampling;
    const std::uint64_t kept = kept_until(sampling, steps);
    if (probe.reduction == Reduction::none || kept == 0) return kept;
    // Parts no longer than the period have at most one kept step each, and longer ones at least one.
    return std::min(kept, sampling.part(kept_step(sampling, kept - 1)) - sampling.part(kept_step(sampling, 0)) + 1);
}

}  // namespace nefsim::run
