#include "run/batch.hpp"

#include "codegen/program.hpp"
#include "expr/program.hpp"
#include "plan/details.hpp"
#include "plan/rows.hpp"

namespace nefsim::run {
namespace {

void add_sampling(Digest& digest, const ir::Sampling& sampling) {
    digest.add(sampling.period).add_all(std::array{sampling.start, sampling.end, sampling.part_steps});
}

void add_launches(Digest& digest, const std::vector<plan::Launch>& launches) {
    for (const plan::Launch& launch : launches) digest.add(launch.kernel).add(launch.entry).add(launch.groups);
}

/// What the host computes for, or reads from, all runs in the same way.
void add_host_side(Digest& digest, const plan::Plan& plan) {
    const plan::Details& details = *plan.details;
    digest.add(details.dt).add_all(details.fault_members);
    for (const auto& [probe, offset, capacity] : plan.probes) {
        digest.add(probe.name).add_all(probe.shape).add(probe.reduction).add_all(std::array{offset, capacity});
        add_sampling(digest, probe.sampling);
    }
    for (const plan::SamplingFeed& feed : details.sampling_feeds) add_sampling(digest.add(feed.offset), feed.sampling);
    for (const plan::TimeFeed& feed : details.time_feeds) digest.add(feed.terms->digest()).add_all(feed.offsets);
    for (const plan::HostCall& call : plan.host_calls) {
        digest.add(call.function).add(call.size_in).add(call.size_out).add(call.ahead).add(call.region);
        digest.add(call.feed_offset).add(call.input_offset).add(call.input_stride).add(call.input_delay);
    }
    for (const plan::LearnedMatrix& matrix : details.learned) digest.add(matrix.path).add_all(matrix.tiles);
}

}  // namespace

Batch::Run& Batch::add(PlannedModel&& planned, std::uint64_t steps) {
    plan::Plan& plan = planned.plan;
    Run& run = runs.emplace_back(
        Run{steps, std::move(plan.tables.head), std::move(plan.state.head), std::move(plan.signals.head)});
    if (!constants) constants = std::make_shared<const std::vector<std::byte>>(std::move(plan.constants.head));
    if (model && !planned.graph) return run;
    const auto kept = std::make_shared<const PlannedModel>(std::move(planned));
    if (!model) model = kept;
    if (kept->graph) run.model = kept;
    return run;
}

Digest batch_digest(const plan::Plan& plan) {
    Digest digest = codegen::program_digest(plan);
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
