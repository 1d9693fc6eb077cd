// The operator itself runs on_pre. Its chores wait for it or it for them, so all are in one loop, and in each step the
// weights are copied, then spikes arrive, and then on_post runs.
#include <algorithm>
#include <cstring>
#include <utility>

#include "codegen/calls.hpp"
#include "ir/spikes.hpp"
#include "lower/shared/synapse_records.hpp"

namespace nefsim::lower {
namespace {

enum Job : std::uint32_t { keep_spikes, copy_weights, take_sums, run_on_post };

plan::Calls rule_function(const expr::ProgramPtr& program, std::size_t changed, std::size_t parameters) {
    codegen::Caller caller(false);
    codegen::Elements values{"values[{}]"};
    const codegen::Names state = values.take(changed);
    std::size_t constants = 0;
    caller.call({.equations = program}, values.take(parameters), state, {{"elapsed"}, {"error"}}, constants);
    return caller.finish(
        "real NAME(rule)(const Context* c, global const scalar* constants, real value, real* values,\n"
        "        real elapsed, real error)");
}

struct PlasticSynapses : LoweringOf<ir::EventSynapses>, HasChores {
    using LoweringOf::LoweringOf;

    struct Notes {
        double height = 0;            // of a spike that arrives
        std::uint32_t first_bit = 0;  // of post
        std::optional<SynapseRecords> records;
        std::uint32_t sums = 0;  // a GPU's, in the state
    };
    std::map<OperatorId, Notes> notes;

    ir::Input in_its_own_step(OperatorId id, ir::Input& spikes) const {
        ir::Input now{spikes.size, std::exchange(spikes.terms, {})};
        for (ir::Term& term : now.terms) term.delayed = false;
        make_plain(id, now);
        return now;
    }

    ir::SignalId add_chore(OperatorId id, Job job, std::vector<ir::Input> inputs, ir::SignalId output,
                           bool is_awaited) {
        if (output == ir::no_signal) output = graph.add_signal(1);
        work.added.push_back({ir::Chore{id, job, std::move(inputs), output}, graph.operators[id].member});
        op(id).waits_for.push_back(waiting_for(output, !is_awaited));
        return output;
    }

    void legalize(OperatorId id) override {
        ir::EventSynapses& own = op(id);
        if (own.error.size > 0) make_plain(id, own.error);
        if (notes.contains(id)) return;
        own.sent = graph.add_signal(1);
        const ir::Input after = waiting_for(own.sent), in_loop = waiting_for(own.sent, true);
        const ir::Input spikes = in_its_own_step(id, own.input);
        notes[id].height = ir::spike_unit(graph, spikes);
        add_chore(id, keep_spikes, {spikes, in_loop}, ir::no_signal, own.listing->shortest_delay() == 0);
        if (own.entries != ir::no_signal) add_chore(id, copy_weights, {in_loop}, std::exchange(own.entries, {}), true);
        if (adds_atomically(machine)) add_chore(id, take_sums, {after}, std::exchange(own.output, {}), false);
        if (!own.on_post) return;
        const ir::Input post = in_its_own_step(id, own.post);
        const ir::BitRange bits = find_bits(work, post, id);
        notes[id].first_bit = bits.first;
        add_chore(id, run_on_post, {post, bits.words, after, own.error}, ir::no_signal, false);
    }

    Price price_events(const ir::EventSynapses& own, const expr::Program& program) const {
        const double events = real(own.listing->size()) * share_of_spikes(graph), values = real(record_values(own));
        return {.cost = 60 + 3 * values * machine.singly(events) +
                        (30 + 3 * real(program.length())) * machine.packs(events),
                .flops = events * real(program.length()),
                .bytes = machine.bytes(2 * values * events),
                .other_bytes = 4 * real(own.listing->size())};
    }

    Price price(OperatorId id) const override { return price_events(op(id), *op(id).on_pre); }
    Price price_chore(const ir::Chore& chore) const override {
        const ir::EventSynapses& own = op(chore.owner);
        if (chore.job == run_on_post) return price_events(own, *own.on_post);
        return {20 + 10 * machine.packs(graph.size_of(chore.output))};
    }

    static Form rule_form(const char* name, const char* file, const ir::EventSynapses& own,
                          const expr::ProgramPtr& program, bool changes) {
        const std::size_t changed = 1 + own.state.size();
        Form form = spiking_form(
            name, {"event_rule", file},
            {{"VALUES", record_values(own)}, {"CHANGED", changes ? changed : 0}, {"HAS_ERROR", own.error.size > 0}});
        codegen::will_call(form, {.equations = program});
        form.calls_digest.add(changed);
        form.calls = [=, parameters = own.parameters.size()] { return rule_function(program, changed, parameters); };
        return form;
    }

    Form form(OperatorId id) const override {
        return rule_form("on_pre", "event_arrivals", op(id), op(id).on_pre, !op(id).only_sends);
    }
    Form chore_form(const ir::Chore& chore) const override {
        const ir::EventSynapses& own = op(chore.owner);
        if (chore.job == keep_spikes) return spiking_form("spikes in flight", {"event_history"});
        if (chore.job == copy_weights)
            return spiking_form("entries", {"event_entries"}, {{"VALUES", record_values(own)}});
        if (chore.job == take_sums) return spiking_form("sums of events", {"event_sums", "elements"});
        return rule_form("on_post", "event_post", own, own.on_post, true);
    }

    const SynapseRecords& records_of(Emitter& out, OperatorId id) {
        Notes& own = notes.at(id);
        if (own.records) return *own.records;
        double all = 0;
        for (const auto& [other, unused] : notes) all += work.prices[other].cost;
        if (adds_atomically(machine))
            own.sums = out.state.reserve(std::size_t{op(id).rows} * rows::DIGITS * 8 / machine.real_bytes, 32);
        return own.records.emplace(add_records(out, id, owned_rows(work, id, work.prices[id].cost / all, op(id).rows)));
    }

    /// `runner` is the operator or its chore.
    rows::Records describe(Emitter& out, OperatorId runner, const ir::EventSynapses& own,
                           const expr::ProgramPtr& program, double height) const {
        out.explain_fault(runner, "a synapse met a negative or huge number of spikes, or on a GPU sent over 10^18",
                          "on_pre and on_post cannot take negative spikes, such as those of a spiking Tanh\n"
                          "otherwise, look for a weight or an input that grows without bound");
        std::vector<double> constants{1 / height, height};
        codegen::append_constants({.equations = program}, constants);
        return {{},
                own.error.size > 0 ? out.ref(own.error) : 0,
                own.error.size > 1 ? 1U : 0,
                out.constants.add_reals(constants),
                out.fault(runner)};
    }

    static rows::Records of_owner(rows::Records records, const SynapseRecords::Owner& owner, std::uint32_t first_row) {
        records.first = owner.records;
        records.error += first_row * records.error_stride;
        return records;
    }

    /// On a CPU, one task for all lines.
    Division divide(OperatorId runner, double lines, double synapses) const {
        Division division{lines, synapses, 1U << 31};
        if (adds_atomically(machine)) divide_among_teams(work, runner, {&division, 1});
        return division;
    }

    void emit(Emitter& out, OperatorIds ids) override {
        for (const OperatorId id : ids) emit_arrivals(out, id, op(id));
    }

    void emit_arrivals(Emitter& out, OperatorId id, const ir::EventSynapses& own) {
        const SynapseRecords& laid = records_of(out, id);
        const rows::Records records = describe(out, id, own, own.on_pre, notes[id].height);
        const auto delays = static_cast<std::uint32_t>(laid.delays.size());
        const std::uint32_t columns = own.input.size,
                            together = adds_atomically(machine) ? divide_up(delays, 64) : delays;
        const Division division =
            divide(id, real(divide_up(delays, together)) * columns, real(own.listing->size()) / together);
        rows::ArrivalRow row{.parts = division.parts, .history = laid.history, .delays = out.tables.add(laid.delays)};
        const double tasks = real(laid.owners.size()) * divide_up(delays, together) *
                             divide_up(columns, division.width) * division.parts;
        for (const SynapseRecords::Owner& owner : laid.owners) {
            row.records = of_owner(records, owner, owner.first_row);
            row.starts = owner.starts;
            row.rows = owner.own_rows;
            row.output = adds_atomically(machine) ? notes[id].sums : out.layout.ref(own.output, owner.first_row);
            row.row_count = owner.rows;
            for (row.first_delay = 0; row.first_delay < delays; row.first_delay = row.end_delay) {
                row.end_delay = std::min(row.first_delay + together, delays);
                for (row.first = 0; row.first < columns; row.first = row.end) {
                    row.end = std::min(row.first + division.width, columns);
                    for (row.part = 0; row.part < row.parts; ++row.part)
                        out.add_task(row, 60 + work.prices[id].cost / tasks);
                }
            }
        }
    }

    void emit_post(Emitter& out, OperatorId id, const ir::Chore& chore, const SynapseRecords& laid) {
        const ir::EventSynapses& own = op(chore.owner);
        const rows::Records records = describe(out, id, own, own.on_post, ir::spike_unit(graph, chore.inputs[0]));
        Division division = divide(id, own.rows, real(own.listing->size()));
        // Threads can share these rows out as they go.
        if (!adds_atomically(machine)) division.width = std::max(256U, round_up(laid.owners[0].rows / 4, 32));
        rows::PostRow row{.bits = out.ref(chore.inputs[1]), .parts = division.parts};
        for (const SynapseRecords::Owner& owner : laid.owners) {
            row.starts = owner.row_starts;
            row.places = owner.places;
            for (row.skip = 0; row.skip < owner.rows; row.skip += division.width) {
                const std::uint32_t first = owner.first_row + row.skip,
                                    count = std::min(division.width, owner.rows - row.skip);
                row.first = notes[chore.owner].first_bit + first;
                row.end = row.first + count;
                row.input = out.ref(chore.inputs[0]) + first;
                row.records = of_owner(records, owner, first);
                for (row.part = 0; row.part < row.parts; ++row.part)
                    out.add_task(row, 60 + work.prices[id].cost * count / own.rows / row.parts);
            }
        }
    }

    void emit_copies(Emitter& out, const ir::Chore& chore, const SynapseRecords& laid) const {
        const std::vector<ir::Sampling>& sampled = op(chore.owner).sampled;
        const std::uint32_t feed = out.feed.reserve(out.plan.block_steps);
        out.details.feeds.push_back(
            {Digest().add_all(sampled).add(feed), [=](std::uint64_t first, std::uint32_t steps, std::byte* all) {
                 for (std::uint32_t i = 0; i < steps; ++i) {
                     const std::uint32_t is_kept =
                         std::ranges::any_of(sampled, [&](const ir::Sampling& one) { return one.keeps(first + i); });
                     std::memcpy(all + 4ULL * (feed + i), &is_kept, 4);
                 }
             }});
        for (const SynapseRecords::Owner& owner : laid.owners) {
            const std::uint32_t most = std::max(1024U, owner.synapses / machine.teams());
            for (std::uint32_t first = 0; first < owner.synapses; first += most) {
                out.add_task(rows::EntriesRow{0, first, std::min(first + most, owner.synapses),
                                              out.layout.ref(chore.output), feed, owner.records, owner.listed},
                             100);
            }
        }
    }

    void emit_chore(Emitter& out, OperatorId id, const ir::Chore& chore) override {
        const SynapseRecords& laid = records_of(out, chore.owner);
        if (chore.job == run_on_post) return emit_post(out, id, chore, laid);
        if (chore.job == copy_weights) return emit_copies(out, chore, laid);
        const std::uint32_t size = chore.job == take_sums ? graph.size_of(chore.output) : chore.inputs[0].size;
        const std::uint32_t most = round_up(tuning.light_task_values, 32);
        for (std::uint32_t first = 0; first < size; first += most) {
            const std::uint32_t end = std::min(first + most, size);
            if (chore.job == take_sums) {
                out.add_task(rows::ElementsRow{.first = first,
                                               .end = end,
                                               .output = out.layout.ref(chore.output),
                                               .tables = notes[chore.owner].sums},
                             60);
            } else {
                out.add_task(rows::HistoryRow{0, out.ref(chore.inputs[0]), first, end, laid.history},
                             30 + 4 * machine.packs(end - first));
            }
        }
    }
};

}  // namespace

NEFSIM_LOWER(ir::EventSynapses, PlasticSynapses)

}  // namespace nefsim::lower
