#include "plan/make_plan.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>

#include "ir/spikes.hpp"
#include "ir/visit.hpp"

namespace nefsim::plan {
namespace {

/// Schedules the work for its share of a device with this many compute units.
void schedule_for(Work& work, std::uint32_t units, const Options& options) {
    work.assess();
    double cost = 0;
    for (const Price& price : work.prices) cost += price.cost;
    work.machine.groups = work.machine.compute_units = units;
    work.machine.crowding = 1;
    work.machine.share_among(options.runs, cost);
    work.schedule = make_schedule(work, options.mode);
}

std::vector<PartialSum> cut_into_tiles(Work& work) {
    std::vector<std::vector<ir::OperatorId>> by_kind(work.lowerings.size());
    for (ir::OperatorId id = 0; id < work.operator_count(); ++id) {
        by_kind[work.graph.operators[id].kind.index()].push_back(id);
    }
    PartialSums sums(work);
    for (std::size_t kind = 0; kind < by_kind.size(); ++kind) work.lowerings[kind]->tile(by_kind[kind], sums);
    return sums.finish();
}

std::set<ir::SignalId> read_with_delay(const ir::Graph& graph) {
    std::set<ir::SignalId> signals;
    for (const ir::Operator& op : graph.operators) {
        ir::for_each_term(op, [&](const ir::Term& term) {
            if (term.delayed && term.count > 0) signals.insert(term.signal);
        });
    }
    return signals;
}

void locate_delayed(Emitter& out, const std::set<ir::SignalId>& signals, std::vector<PartialSum> sums) {
    const ir::Graph& graph = out.work.graph;
    std::ranges::sort(sums, {}, &PartialSum::result);
    for (const ir::SignalId signal : signals) {
        const auto found = std::ranges::lower_bound(sums, signal, {}, &PartialSum::result);
        const PartialSum sum = found != sums.end() && found->result == signal ? *found : PartialSum{signal, signal};
        if (out.work.writers[sum.parts] == ir::no_operator) continue;  // its lowering keeps it in the state
        const ir::Signal& parts = graph.signals[sum.parts];
        out.details.delayed_signals.push_back({signal, out.layout.ref(sum.parts, sum.first), graph.size_of(signal),
                                               parts.parts, parts.size / parts.parts});
    }
}

/// Long enough to hide the launches of a block, and short enough for its signals and samples to stay in cache or at
/// least small beside the model. One less than a power of two fills the ring of signals.
std::uint32_t choose_block_steps(const Work& work, const std::vector<Group>& groups, const SignalLayout& layout) {
    const Machine& machine = work.machine;
    std::set<std::tuple<std::uint32_t, std::uint32_t, std::uint32_t>> launches;
    std::vector<const Price*> sampled;
    double array_bytes = 0, other_bytes = 0;
    for (const Group& group : groups) {
        const bool staged = work.is_staged(group.operators[0]);
        launches.emplace(group.place.region, staged ? group.place.phase : 0, staged ? group.form : 0);
        for (const ir::OperatorId id : group.operators) {
            array_bytes += work.prices[id].array_bytes;
            other_bytes += work.prices[id].other_bytes;
            if (work.prices[id].sample_bytes) sampled.push_back(&work.prices[id]);
        }
    }
    const double overhead = (static_cast<double>(launches.size()) + 12) * machine.launch_seconds();
    // Weights may take nearly all of the device.
    const double spare = std::min((static_cast<double>(machine.memory_bytes) - array_bytes - other_bytes) / 4,
                                  static_cast<double>(machine.max_buffer_bytes));
    // A step reads few of the synapses, so they excuse leaving the cache only for a block that is very short.
    const auto budget_for = [&](std::uint32_t frames) {
        const double model_bytes = array_bytes + (frames <= 64 ? other_bytes : 0);
        return std::min(std::max(machine.tuning.block_bytes / machine.shares() / machine.crowding, model_bytes / 3),
                        std::max(spare, machine.tuning.block_bytes));
    };
    const auto bytes_for = [&](std::uint32_t frames) {
        std::uint64_t bytes = static_cast<std::uint64_t>(frames) * layout.ring_frame() * machine.real_bytes;
        for (const Price* price : sampled) bytes += 2 * price->sample_bytes(frames - 1);
        return static_cast<double>(bytes);
    };
    std::uint32_t frames = 2;
    const auto is_short = [&] { return frames < 64 || frames * work.schedule.step_seconds < 60 * overhead; };
    while (frames < 16384 && is_short() && bytes_for(2 * frames) <= budget_for(2 * frames)) frames *= 2;
    return frames - 1;
}

void count_member_bytes(Emitter& out) {
    const ir::Graph& graph = out.work.graph;
    std::vector<std::uint64_t>& bytes = out.plan.member_bytes;
    bytes.resize(graph.members.size());
    const auto add = [&](const ir::Operator& op, std::uint64_t values) {
        const ir::MemberId whole = graph.members[op.member].part_of;
        bytes[whole == ir::no_member ? op.member : whole] += values * out.machine.real_bytes;
    };
    for (const ir::Operator& op : graph.operators) {
        ir::for_each<ir::Weights>(op.kind,
                                  [&](const ir::Weights& own) { add(op, own.size() * (own.pattern ? 2 : 1)); });
        ir::for_each_output(op, [&](ir::SignalId signal) {
            const bool is_local = (out.layout.ref(signal) >> rows::REF_LOCAL_BIT) != 0;
            add(op, std::uint64_t{graph.size_of(signal)} * (is_local ? 2 : std::bit_ceil(out.plan.block_steps + 1)));
        });
    }
    for (ir::OperatorId id = 0; id < graph.operators.size(); ++id)
        add(graph.operators[id], static_cast<std::uint64_t>(out.work.prices[id].other_bytes) / out.machine.real_bytes);
    for (const PackedState& piece : out.details.states)
        add(graph.operators[piece.op], std::uint64_t{piece.count} * piece.variables);
}

void finish_arenas(Emitter& out) {
    Plan& plan = out.plan;
    const std::uint32_t ring_frames = std::bit_ceil(plan.block_steps + 1);
    plan.signals = out.layout.image(out.work, ring_frames);
    plan.signal_bytes_to_undo = out.layout.ring_start() * out.machine.real_bytes;
    plan.feed_bytes = out.feed.bytes();
    plan.probe_bytes = out.probes.bytes();
    plan.constants = out.constants.finish();
    plan.tables = out.tables.finish();
    plan.state = out.state.finish();
    require_room(plan.device_bytes(), "device memory", out.machine.memory_bytes);
    require_buffer("its signals", plan.signals.bytes, out.machine.max_buffer_bytes);
    out.details.header = {
        .ring_mask = ring_frames - 1, .ring_frame = out.layout.ring_frame(), .local_frame = out.layout.local_frame()};
    std::ranges::copy(std::as_bytes(std::span(&out.details.header, 1)), plan.tables.head.begin());
}

}  // namespace

Plan make_plan(ir::Graph graph, const target::Target& device, const Options& options,
               const std::function<Lowerings(Work&)>& make_lowerings) {
    if (options.precision == Precision::float64 && !device.has_float64) {
        throw Error(Exit::no_resources, "the device has no float64\nuse --precision float32, or another --device");
    }
    Plan plan{.options = options, .dt = graph.dt, .members = graph.members};
    Work work{.contents = take_weights(graph), .machine = Machine(device, options.precision)};
    if (options.keeps_graph) plan.graph = std::make_shared<const ir::Graph>(graph);
    const std::set<ir::SignalId> delayed = read_with_delay(graph);
    work.graph = std::move(graph);
    work.lowerings = make_lowerings(work);

    ir::mark_spikes(work.graph);
    work.legalize();
    schedule_for(work, device.tuning.nominal_units != 0 ? device.tuning.nominal_units : device.compute_units, options);
    std::vector<PartialSum> partial_sums = cut_into_tiles(work);
    work.legalize();
    // All arithmetic is settled. What follows decides only where and when it is done.
    schedule_for(work, device.compute_units, options);

    const auto details = std::make_shared<Details>(Details{work.machine});
    const std::vector<Group> groups = make_groups(work, details->forms);
    const SignalLayout layout(work, groups);
    const std::uint64_t wanted =
        options.block_steps != 0 ? options.block_steps : choose_block_steps(work, groups, layout);
    plan.block_steps =
        static_cast<std::uint32_t>(std::clamp<std::uint64_t>(std::min(wanted, options.steps), 1, 1 << 30));
    plan.step_seconds = work.schedule.step_seconds;
    plan.details = details;

    Emitter out(work, layout, plan, *details);
    add_regions(out, groups);
    locate_delayed(out, delayed, std::move(partial_sums));
    if (options.counts_members) count_member_bytes(out);
    finish_arenas(out);
    // A grid barrier needs all groups of a batch to run at once.
    const double shares = work.machine.shares();
    plan.runs_at_once = plan.has_resident ? std::floor(shares) : shares * work.machine.crowding;
    if (std::ranges::count(work.schedule.regions, Driver::batched, &RegionSchedule::driver) > 0)
        plan.least_runs = work.machine.batch;
    plan.contents = std::move(work.contents);
    return plan;
}

}  // namespace nefsim::plan
