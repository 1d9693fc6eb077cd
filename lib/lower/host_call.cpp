#include <algorithm>
#include <bit>
#include <set>

#include "lower/shared/elements.hpp"

namespace nefsim::lower {
namespace {

/// The kernel only copies what the host has left in the feed.
struct HostCalls : Elementwise<ir::HostCall> {
    using Elementwise::Elementwise;

    std::set<OperatorId> gathered;

    /// Each input gets a sum of its own. Those lie side by side, so that one transfer serves them all.
    void legalize(OperatorId id) override {
        ir::Input& input = op(id).input;
        if (input.size == 0 || !gathered.insert(id).second) return;
        // What comes through synapses is added up a step early, which spares the step a launch.
        const bool early = std::ranges::all_of(
            input.terms, [&](const ir::Term& term) { return term.delayed && !graph.signals[term.signal].initial; });
        for (ir::Term& term : input.terms) term.delayed = term.delayed && !early;
        input = work.add_sum(std::move(input), id);
        input.terms[0].delayed = early;
    }

    Price price(OperatorId id) const override {
        return {.cost = 10, .host_turn = op(id).ahead ? std::nullopt : std::optional(op(id).function)};
    }

    Form element_form(const ir::HostCall& /*op*/) const override {
        return {"host functions", {"kernels/operators/host_call.cl"}};
    }

    void locate_input(const Emitter& out, const ir::Input& input, plan::HostCall& call) const {
        const std::uint32_t ref = out.ref(input);
        const bool is_local = (ref >> rows::REF_LOCAL_BIT & 1U) != 0;
        const std::uint64_t real_bytes = machine.real_bytes;
        call.input_ref = ref;
        call.input_offset = (ref & rows::REF_OFFSET_MASK) * real_bytes;
        call.input_stride = (is_local ? out.layout.local_frame() : out.layout.ring_frame()) * real_bytes;
        call.input_frames = is_local ? 2 : std::bit_ceil(out.plan.block_steps + 1);
        call.input_delay = input.terms[0].delayed ? 1 : 0;
    }

    /// Adds the call to the plan, before the region that is being built.
    rows::ElementsRow own_fields(Emitter& out, OperatorId id) const override {
        const auto& [function, ahead, input, output] = op(id);
        const std::uint32_t size = graph.size_of(output);
        const std::size_t real_words = machine.real_bytes / 4;
        const std::uint32_t word = out.feed.reserve(real_words * size * (ahead ? out.plan.block_steps : 1), real_words);
        plan::HostCall planned{function, input.size, size, ahead, out.plan.regions.size(), 4ULL * word};
        if (input.size > 0) locate_input(out, input, planned);

        std::vector<plan::HostCall>& calls = out.plan.host_calls;
        const auto turn = [](const plan::HostCall& other) { return std::pair(other.region, other.function); };
        calls.insert(std::ranges::upper_bound(calls, turn(planned), {}, turn), planned);
        return {.tables = word, .length = ahead ? size : 0};
    }
};

}  // namespace

NEFSIM_LOWER(ir::HostCall, HostCalls)

}  // namespace nefsim::lower
