#include "run/faults.hpp"

#include <fmt/format.h>

namespace nefsim::run {
namespace {

/// 0.051, and not 0.051000000000000004.
std::string time_text(std::uint64_t step, double dt) { return fmt::format("{:.14g}", static_cast<double>(step) * dt); }

}  // namespace

Error fault_error(const PlannedModel& model, std::uint32_t word, std::uint64_t step) {
    const plan::Fault fault = model.plan.fault(word);
    const ir::Member& member = model.members.at(fault.member);
    const std::string subject = member.kind == "stop" ? "the stop condition" : member.kind + " " + member.name;
    const char* found = fault.bad_index ? "an index is out of range" : "a value became NaN or infinite";
    const char* remedy = fault.bad_index ? "keep a computed index within its array, with clip or % for example"
                                         : "look for a division by zero, a root or logarithm of a negative number, or "
                                           "a loop or learning rule that grows without bound";
    return {
        Exit::bad_value,
        {{member.where, fmt::format("in {}, {} at t = {} s\n{}", subject, found, time_text(step, model.dt), remedy)}}};
}

Error overflow_error(const plan::ProbeBuffer& buffer, std::uint64_t step, double dt) {
    return {
        Exit::no_resources,
        fmt::format("probe {} has more than {} events in the one step at t = {} s, which is all that fit in memory\n"
                    "probe these neurons without \"events\", or raise --prealloc",
                    buffer.probe.name, buffer.capacity, time_text(step, dt))};
}

}  // namespace nefsim::run
