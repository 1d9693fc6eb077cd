// What came of a block of one run. `bytes` is that run's probes buffer, with the status words and the event counts.
#pragma once
#include <cstring>
#include <optional>
#include <span>

#include "plan/plan.hpp"
#include "run/schedule.hpp"

namespace nefsim::run {

inline std::uint32_t word_at(std::span<const std::byte> bytes, std::uint64_t offset) {
    std::uint32_t value = 0;
    std::memcpy(&value, bytes.data() + offset, sizeof value);
    return value;
}

/// The first step of a block that did not go well.
struct BlockStatus {
    std::uint32_t step = 0;  // in the block, from 0
    std::uint32_t word = plan::all_well;
};

BlockStatus block_status(std::span<const std::byte> bytes, std::uint32_t steps);

/// The event probe that is nearest to its capacity, or furthest beyond it.
struct FullestEvents {
    const plan::ProbeBuffer* buffer = nullptr;
    double share = 0;
};

FullestEvents fullest_events(const plan::Plan& plan, std::span<const std::byte> bytes);

struct BlockOutcome {
    std::uint32_t good_steps = 0;
    bool stopped = false;  // by the model's `stop`
    std::optional<Error> failure;
};

/// Of a block that will not be repeated. If `status` is a stop, `block` must end there.
BlockOutcome block_outcome(const plan::Plan& plan, std::span<const std::byte> bytes, Block block, BlockStatus status);

}  // namespace nefsim::run
