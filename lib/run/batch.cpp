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
    for (const plan::LearnedMatrix& matrix : details.learned) digest.add(matrix.path).add_all(matrix.tiles);
}

}  // namespace

Digest batch_digest(const plan::Plan& plan) {
    Digest digest = codegen::program_digest(plan);
    digest.add_all(std::array<std::uint64_t, 7>{plan.block_steps, plan.tables.head.size(), plan.state.head.size(),
                                                plan.signals.head.size(), plan.signals.bytes, plan.feed_bytes,
                                                plan.probe_bytes});
    digest.add_bytes(plan.tables.head.data(), sizeof(plan::rows::Header));
    for (const plan::Region& region : plan.regions) {
        digest.add(region.each_step);
        for (const plan::Launch& launch : region.launches) {
            digest.add(launch.kernel).add_all(std::array<std::uint64_t, 2>{launch.entry, launch.groups});
        }
    }
    add_host_side(digest, plan);
    return digest;
}

}  // namespace nefsim::run
