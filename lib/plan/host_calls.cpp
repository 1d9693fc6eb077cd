#include "plan/host_calls.hpp"

#include <algorithm>
#include <bit>

#include "ir/order.hpp"
#include "ir/visit.hpp"

namespace nefsim::plan {
namespace {

bool is_called_each_step(const ir::Operator& op) {
    const auto* call = op.as<ir::HostCall>();
    return call != nullptr && !call->ahead;
}

void locate_input(const Emitter& out, const ir::Input& input, HostCall& call) {
    const std::uint32_t ref = out.ref(input);
    const bool is_local = (ref >> rows::REF_LOCAL_BIT & 1U) != 0;
    const std::uint64_t real_bytes = out.machine.real_bytes;
    call.input_offset = (ref & rows::REF_OFFSET_MASK) * real_bytes;
    call.input_stride = (is_local ? out.layout.local_frame() : out.layout.ring_frame()) * real_bytes;
    call.input_frames = is_local ? 2 : std::bit_ceil(out.plan.block_steps + 1);
    call.input_delay = input.terms[0].delayed ? 1 : 0;
}

/// An order of the step that has the calls in the order of their functions, unless one needs a later one's output.
std::vector<ir::OperatorId> order_by_calls(const ir::Graph& graph, const std::vector<ir::OperatorId>& writers) {
    std::vector<ir::OperatorId> order = ir::step_order(graph);
    std::vector<std::uint32_t> last_function(graph.operators.size());  // among the calls that lead to an operator
    for (const ir::OperatorId id : order) {
        const ir::Operator& op = graph.operators[id];
        if (is_called_each_step(op)) last_function[id] = op.as<ir::HostCall>()->function;
        ir::for_each_term(op, [&](const ir::Term& term) {
            if (!term.delayed) last_function[id] = std::max(last_function[id], last_function[writers[term.signal]]);
        });
    }
    std::ranges::stable_sort(order, {}, [&](ir::OperatorId id) { return last_function[id]; });
    return order;
}

}  // namespace

bool takes_turns_with_host(const ir::Graph& graph) { return std::ranges::any_of(graph.operators, is_called_each_step); }

void gather_host_inputs(ir::Graph& graph) {
    const auto is_from_last_step = [&](const ir::Term& term) {
        return term.delayed && !graph.signals[term.signal].initial;
    };
    for (std::size_t id = 0, count = graph.operators.size(); id < count; ++id) {
        auto* call = graph.operators[id].as<ir::HostCall>();
        if (call == nullptr || call->input.size == 0) continue;
        ir::Input input = std::move(call->input);
        // What comes through synapses is added up a step early, which spares the step a launch.
        const bool early = std::ranges::all_of(input.terms, is_from_last_step);
        for (ir::Term& term : input.terms) term.delayed = term.delayed && !early;
        const ir::SignalId sum = graph.add_sum(std::move(input), graph.operators[id].member);
        graph.operators[id].as<ir::HostCall>()->input = graph.whole(sum, early);
    }
}

std::vector<std::uint32_t> regions_between_host_calls(const ir::Graph& graph) {
    const std::vector<ir::OperatorId> writers = ir::writers(graph);
    std::vector<std::uint32_t> regions(graph.operators.size(), 1);
    std::uint32_t of_last_call = 1;
    for (const ir::OperatorId id : order_by_calls(graph, writers)) {
        const bool is_call = is_called_each_step(graph.operators[id]);
        const std::uint32_t gap = is_call ? 2 : 0;
        ir::for_each_term(graph.operators[id], [&](const ir::Term& term) {
            if (!term.delayed) regions[id] = std::max(regions[id], regions[writers[term.signal]] + gap);
        });
        if (is_call) of_last_call = regions[id] = std::max(regions[id], of_last_call);
    }
    const std::uint32_t last = *std::ranges::max_element(regions);
    for (std::size_t id = 0; id < regions.size(); ++id) {
        if (graph.operators[id].as<ir::Probe>() != nullptr) regions[id] = last;
    }
    return regions;
}

rows::ElementsRow add_host_call(Emitter& out, const ir::HostCall& call) {
    const std::uint32_t size = out.work.graph.size_of(call.output);
    const std::size_t real_words = out.machine.real_bytes / 4;
    const std::uint32_t word =
        out.feed.reserve(real_words * size * (call.ahead ? out.plan.block_steps : 1), real_words);
    HostCall planned{.function = call.function,
                     .size_in = call.input.size,
                     .size_out = size,
                     .ahead = call.ahead,
                     .region = out.plan.regions.size(),
                     .feed_offset = std::uint64_t{4} * word};
    if (call.input.size > 0) locate_input(out, call.input, planned);

    std::vector<HostCall>& calls = out.plan.host_calls;
    const auto turn = [](const HostCall& other) { return std::pair(other.region, other.function); };
    calls.insert(std::ranges::upper_bound(calls, turn(planned), {}, turn), planned);
    return {.tables = word, .length = call.ahead ? size : 0};
}

}  // namespace nefsim::plan
