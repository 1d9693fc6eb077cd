#include "run/block_outcome.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace nefsim::run {
namespace {

/// 0.051, and not 0.051000000000000004.
std::string time_text(std::uint64_t step, double dt) { return fmt::format("{:.14g}", static_cast<double>(step) * dt); }

Error fault_error(const plan::Plan& plan, std::uint32_t word, std::uint64_t step) {
    const plan::Fault fault = plan.fault(word);
    const ir::Member& member = plan.members.at(fault.member);
    const std::string subject = member.kind == "stop" ? "the stop condition" : member.kind + " " + member.name;
    return {Exit::bad_value,
            {{member.where,
              fmt::format("in {}, {} at t = {} s\n{}", subject, fault.found, time_text(step, plan.dt), fault.remedy)}}};
}

Error overflow_error(const plan::ProbeBuffer& buffer, std::uint64_t step, double dt) {
    return {
        Exit::no_resources,
        fmt::format("probe {} has more than {} events in the one step at t = {} s, which is all that fit in memory\n"
                    "probe these neurons without \"events\", or raise --prealloc",
                    buffer.probe.name, buffer.capacity, time_text(step, dt))};
}

}  // namespace

BlockStatus block_status(std::span<const std::byte> bytes, std::uint32_t steps) {
    const std::span words(reinterpret_cast<const std::uint32_t*>(bytes.data()), steps);
    // All words are equal if each equals the next, which memcmp finds much sooner than a search does.
    if (words.empty() || (words[0] == plan::all_well &&
                          std::memcmp(words.data(), words.data() + 1, words.size_bytes() - sizeof words[0]) == 0)) {
        return {steps, plan::all_well};
    }
    const auto bad = std::ranges::find_if(words, [](std::uint32_t word) { return word != plan::all_well; });
    return {static_cast<std::uint32_t>(bad - words.begin()), *bad};
}

FullestEvents fullest_events(const plan::Plan& plan, std::span<const std::byte> bytes) {
    FullestEvents fullest;
    for (const plan::ProbeBuffer& buffer : plan.probes) {
        if (buffer.probe.event_height <= 0) continue;
        const double share = word_at(bytes, buffer.offset) / static_cast<double>(buffer.capacity);
        if (share > fullest.share) fullest = {&buffer, share};
    }
    return fullest;
}

BlockOutcome block_outcome(const plan::Plan& plan, std::span<const std::byte> bytes, Block block, BlockStatus status) {
    if (status.word != plan::all_well && status.word != plan::stop_requested) {
        return {.good_steps = status.step, .failure = fault_error(plan, status.word, block.first + status.step)};
    }
    if (const FullestEvents fullest = fullest_events(plan, bytes); fullest.share > 1) {
        return {.failure = overflow_error(*fullest.buffer, block.first, plan.dt)};
    }
    return {.good_steps = block.count, .stopped = status.word == plan::stop_requested};
}

}  // namespace nefsim::run
