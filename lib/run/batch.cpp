#include "run/batch.hpp"

#include "codegen/program.hpp"
#include "plan/details.hpp"

namespace nefsim::run {
namespace {

void add_launches(Digest& digest, const std::vector<plan::Launch>& launches) {
    for (const plan::Launch& launch : launches) digest.add(launch.kernel).add(launch.entry).add(launch.groups);
}

/// What the host computes for, or reads from, all runs in the same way.
void add_host_side(Digest& digest, const plan::Plan& plan) {
    const plan::Details& details = *plan.details;
    for (const plan::Fault& fault : details.faults) digest.add(fault.member);
    for (const auto& [probe, offset, capacity] : plan.probes) {
        digest.add(probe.name).add_all(probe.shape).add(probe.reduction).add_all(std::array{offset, capacity});
        digest.add_bytes(&probe.sampling, sizeof probe.sampling);
    }
    for (const plan::Feed& feed : details.feeds) digest.add(feed.digest);
    for (const auto& [name, place] : plan.parameters) digest.add(name).add(place.offset).add(place.size);
    for (const plan::HostCall& call : plan.host_calls) {
        digest.add(call.function).add(call.size_in).add(call.size_out).add(call.ahead).add(call.region);
        digest.add(call.feed_offset).add(call.input_offset).add(call.input_stride).add(call.input_delay);
    }
    digest.add_all(plan.learned_weights.sizes).add(plan.state.bytes);
}

}  // namespace

Batch::Run& Batch::add(plan::Plan&& own, std::uint64_t steps) {
    Run& run = runs.emplace_back(Run{steps, std::move(own.tables.head), std::move(own.state.head),
                                     std::move(own.signals.head), std::move(own.contents)});
    const bool needs_own = own.graph || own.has_learned();
    if (!needs_own && own.options.pool != nullptr) run.weights.clear();
    if (plan && !needs_own) return run;
    const auto kept = std::make_shared<const plan::Plan>(std::move(own));
    if (!plan) plan = kept;
    if (needs_own) run.plan = kept;
    return run;
}

Digest batch_digest(const plan::Plan& plan) {
    Digest digest = codegen::program_digest(plan).add(plan.dt);
    digest.add_all(std::array<std::uint64_t, 7>{plan.block_steps, plan.tables.head.size(), plan.state.head.size(),
                                                plan.signals.head.size(), plan.signals.bytes, plan.feed_bytes,
                                                plan.probe_bytes});
    digest.add_bytes(plan.tables.head.data(), sizeof(plan::rows::Header));
    for (const plan::Region& region : plan.regions) {
        digest.add(region.each_step);
        add_launches(digest, region.launches);
        add_launches(digest, region.without_barrier);
    }
    add_host_side(digest, plan);
    return digest;
}

}  // namespace nefsim::run
