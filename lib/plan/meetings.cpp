#include "plan/meetings.hpp"

#include <algorithm>

namespace nefsim::plan {
namespace {

#include "kernels/drivers/desk.cl"

}  // namespace

std::optional<std::uint32_t> add_meetings(Emitter& out, const Agenda& agenda, std::span<const std::uint32_t> starts) {
    const auto real_words = static_cast<std::uint32_t>(out.machine.real_bytes / 4);
    std::vector<std::uint32_t> by_phase(starts.back(), rows::NOWHERE);
    for (std::size_t region = 0; region < out.plan.regions.size(); ++region) {
        std::vector<std::uint32_t> refs, places;
        for (const HostCall& call : out.plan.host_calls) {
            if (call.ahead || call.region != region) continue;
            for (std::uint32_t i = 0; i < call.size_in; ++i) refs.push_back(call.input_ref + i);
            for (std::uint32_t i = 0; i < call.size_out; ++i)
                places.push_back(static_cast<std::uint32_t>(call.feed_offset / 4) + i * real_words);
        }
        if (std::max(refs.size(), places.size()) * real_words >= MOST_MET_WORDS) return {};
        std::vector record{static_cast<std::uint32_t>(refs.size()), static_cast<std::uint32_t>(places.size())};
        for (const auto* part : {&refs, &places}) record.insert(record.end(), part->begin(), part->end());
        by_phase[starts[region]] = out.tables.add(record);
    }
    return out.tables.add(std::vector{store_agenda(out, agenda), out.tables.add(by_phase)});
}

}  // namespace nefsim::plan
