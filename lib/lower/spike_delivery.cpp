// On a CPU each task owns some rows, and writes their output. A GPU's tasks add to a ring of whole numbers, which the
// neurons that they feed empty themselves, or else a chore.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "ir/visit.hpp"
#include "lower/shared/synapse_columns.hpp"
#include "plan/agenda.hpp"
#include "support/counts.hpp"
#include "support/files.hpp"

namespace nefsim::lower {
namespace {

constexpr std::uint32_t collected_packs = 4;

double synapses_of(const ir::Projection& projection) {
    return real(projection.recipe ? projection.recipe->size() : projection.listing->size());
}

struct Deliveries : LoweringOf<ir::SpikeDelivery>, HasChores {
    using LoweringOf::LoweringOf;
    std::map<OperatorId, Rings> rings;
    std::map<ir::SignalId, std::vector<OperatorId>> readers;  // of the outputs, once for each term

    void find_readers() {
        for (const ir::Operator& any : graph.operators) {
            if (const auto* delivery = any.as<ir::SpikeDelivery>()) readers[delivery->output];
        }
        for (OperatorId id = 0; id < work.operator_count(); ++id) {
            ir::for_each_term(graph.operators[id], [&](const ir::Term& term) {
                if (const auto found = readers.find(term.signal); found != readers.end()) found->second.push_back(id);
            });
        }
    }

    /// Saves a phase in each step.
    bool hand_to_neurons(OperatorId id, ir::SignalId output) {
        if (readers[output].size() != 1) return false;
        ir::Operator& reader = graph.operators[readers[output][0]];
        auto* neurons = reader.as<ir::Neurons>();
        ir::SignalId any_output = ir::no_signal;
        ir::for_each_output(reader, [&](ir::SignalId signal) { any_output = signal; });
        if (neurons == nullptr || any_output == ir::no_signal || neurons->further.size() > 30) return false;
        std::vector<ir::Input*> inputs{&neurons->gained, &neurons->current};
        for (ir::Input& input : neurons->further) inputs.push_back(&input);
        for (std::size_t port = 0; port < inputs.size(); ++port) {
            std::vector<ir::Term>& terms = inputs[port]->terms;
            const auto term = std::ranges::find(terms, output, &ir::Term::signal);
            if (term == terms.end() || term->count != neurons->count || term->count != graph.size_of(output)) continue;
            neurons->inlets.resize(inputs.size());
            if (neurons->inlets[port].size > 0) return false;
            neurons->inlets[port] = waiting_for(op(id).delivered, term->delayed);
            neurons->inlets[port].terms[0].weight = term->weight;
            if (term->delayed) rings[id].late_output = output;
            terms.erase(term);
            op(id).waits_for = waiting_for(any_output, true);
            return true;
        }
        return false;
    }

    void legalize(OperatorId id) override {
        if (rings.contains(id)) return;
        if (readers.empty()) find_readers();
        Rings& own = rings[id] = {{0, graph.size_of(op(id).output)}};
        for (ir::Projection& projection : op(id).projections) {
            make_contiguous(id, projection.input);
            projection.spikes = find_bits(work, projection.input, id);
            own.longest_delay = std::max(own.longest_delay, projection.longest_delay());
        }
        if (!adds_atomically(machine)) return;
        const ir::SignalId output = std::exchange(op(id).output, {});
        op(id).delivered = graph.add_signal(1);
        if (hand_to_neurons(id, output)) return;
        work.added.push_back({ir::Chore{id, 0, {waiting_for(op(id).delivered)}, output}, graph.operators[id].member});
        op(id).waits_for = waiting_for(output, true);
    }

    double cost_of(const ir::Projection& projection) const {
        const double events = synapses_of(projection) * share_of_spikes(graph), columns = projection.input.size;
        return 30 + (projection.is_procedural ? 40 : 4) * machine.singly(events) +
               60 * columns * share_of_spikes(graph);
    }

    Price price(OperatorId id) const override {
        const Rings& own = rings.at(id);
        Price price{.cost = (adds_atomically(machine) ? 16 : 3) * machine.packs(own.bounds.back())};
        // Each spike is a few cache lines that one core writes and all others read.
        price.sharing_seconds = 12 * tuning.thread_phase_seconds;
        price.other_bytes =
            (own.longest_delay + 1.0) * own.bounds.back() * (adds_atomically(machine) ? 8 : machine.real_bytes);
        for (const ir::Projection& projection : op(id).projections) {
            const double stored = stored_bytes(projection, machine);
            price.cost += cost_of(projection);
            // A team waits for memory at each spike.
            if (adds_atomically(machine)) price.cost += 1000 * share_of_spikes(graph) * projection.input.size;
            price.flops += 2 * synapses_of(projection) * share_of_spikes(graph);
            price.bytes += stored * share_of_spikes(graph);
            price.other_bytes += stored - machine.bytes(real(projection.weights.size()));
        }
        return price;
    }

    /// Refuses too many synapses before any is drawn.
    void tile(OperatorIds ids, PartialSums& /*sums*/) override {
        double bytes = 0, synapses = 0;
        for (const OperatorId id : ids) {
            for (const ir::Projection& projection : op(id).projections) {
                bytes += stored_bytes(projection, machine);
                synapses += projection.is_procedural ? 0 : synapses_of(projection);
            }
        }
        if (bytes <= real(machine.memory_bytes)) return;
        throw Error(Exit::no_resources, fmt::format("the model's {} synapses need {}, and the device has {}\n{}",
                                                    describe_count(static_cast<std::uint64_t>(synapses)),
                                                    describe_bytes(static_cast<std::uint64_t>(bytes)),
                                                    describe_bytes(machine.memory_bytes), ir::advice_on_too_many));
    }

    Form form(OperatorId id) const override {
        return spiking_form("synapses", {adds_atomically(machine) ? "delivery_atomic" : "delivery_owned"},
                            {{"DRAWS", std::ranges::any_of(op(id).projections, &ir::Projection::is_procedural)}});
    }

    const Rings& rings_of(Emitter& out, OperatorId id, double share = 1) {
        Rings& own = rings.at(id);
        if (!own.rings.empty()) return own;
        own.bounds = owned_rows(work, id, share, own.bounds.back());
        if (adds_atomically(machine)) own.unit = unit_of_sums(work, op(id));
        return own = add_rings(out, id, own);
    }

    void emit(Emitter& out, OperatorIds ids) override {
        if (adds_atomically(machine)) return emit_atomic(out, ids);
        // Outputs of one size mostly feed the same neurons, whose thread should then write them all.
        std::map<std::uint32_t, std::vector<OperatorId>> by_size;
        std::vector<std::uint32_t> sizes;
        const auto cost_of = [&](OperatorIds some) {
            return std::accumulate(some.begin(), some.end(), 0.0,
                                   [&](double sum, OperatorId id) { return sum + work.prices[id].cost; });
        };
        for (const OperatorId id : ids) {
            std::vector<OperatorId>& alike = by_size[graph.size_of(op(id).output)];
            if (alike.empty()) sizes.push_back(graph.size_of(op(id).output));
            alike.push_back(id);
        }
        for (const std::uint32_t size : sizes) {
            const std::vector<OperatorId>& alike = by_size[size];
            const bool go_together = alike.size() <= 4;
            const double all = cost_of(ids);
            const auto first = static_cast<std::ptrdiff_t>(out.tasks.size());
            for (const OperatorId id : alike)
                emit_owned(out, id, (go_together ? cost_of(alike) : work.prices[id].cost) / all);
            if (go_together)
                std::ranges::stable_sort(out.tasks.begin() + first, out.tasks.end(), {},
                                         [](const plan::Task& task) { return task.row[0]; });
        }
    }

    /// Until the task gets its form, that word has the number of its owner.
    void emit_owned(Emitter& out, OperatorId id, double share) {
        const Rings& own = rings_of(out, id, share);
        std::vector<std::vector<rows::ColumnsRow>> all(own.rings.size());
        std::vector<rows::ColumnsRow> none;
        for (const ir::Projection& projection : op(id).projections) {
            const auto by_owner = add_columns(out, projection, own, none);
            for (std::size_t i = 0; i < all.size(); ++i)
                all[i].insert(all[i].end(), by_owner[i].begin(), by_owner[i].end());
        }
        for (std::size_t i = 0; i < all.size(); ++i) {
            const rows::OwnerRow row{static_cast<std::uint32_t>(i),
                                     own.bounds[i + 1] - own.bounds[i],
                                     out.layout.ref(op(id).output, own.bounds[i]),
                                     out.tables.add(all[i]),
                                     static_cast<std::uint32_t>(all[i].size()),
                                     own.rings[i]};
            out.add_task(row, work.prices[id].cost * row.rows / own.bounds.back());
        }
    }

    void emit_atomic(Emitter& out, OperatorIds ids) {
        std::vector<Division> divisions;
        for (const OperatorId id : ids) {
            for (const ir::Projection& projection : op(id).projections)
                divisions.push_back({real(projection.input.size), synapses_of(projection)});
        }
        divide_among_teams(work, ids[0], divisions);
        auto division = divisions.begin();
        std::vector<rows::ColumnsRow> drawing;
        for (const OperatorId id : ids) {
            out.explain_fault(id, "over 32,768 spikes arrived from one neuron in one step",
                              "a GPU cannot add up that many; look for an input that grows without bound");
            for (const ir::Projection& projection : op(id).projections) {
                const auto [lines, synapses, width, parts] = *division++;
                const double cost = 100 + cost_of(projection) * std::min(width / lines, 1.0) / parts;
                const auto columns = add_columns(out, projection, rings_of(out, id), drawing);
                for (rows::ColumnsRow row : columns[0]) {
                    row.fault = out.fault(id);
                    row.parts = parts;
                    for (std::uint32_t first = row.first / width * width; first < row.end; first += width) {
                        for (row.part = 0; row.part < parts; ++row.part)
                            out.add_task(narrowed(row, first, first + width), cost);
                    }
                }
            }
        }
        if (drawing.empty()) return;
        std::vector<plan::Task> tasks = std::exchange(out.tasks, {});
        for (const rows::ColumnsRow& row : drawing) {
            for (std::uint32_t first = row.first; first < row.end; first += 64)
                out.add_task(narrowed(row, first, first + 64), 0);
        }
        plan::add_start(out, spiking_form("drawing synapses", {"delivery_drawing"}),
                        std::exchange(out.tasks, std::move(tasks)));
    }

    rows::Inlet inlet(Emitter& out, OperatorId id, const ir::Term& term) {
        const Rings& own = rings_of(out, id);
        return {own.rings[0], term.delayed ? 1U : 0, out.constants.add_reals(std::array{own.unit * term.weight})};
    }

    Price price_chore(const ir::Chore& chore) const override {
        return {20 + 8 * machine.packs(graph.size_of(chore.output))};
    }
    Form chore_form(const ir::Chore& /*chore*/) const override {
        return spiking_form("sums of spikes", {"delivery_sums"}, {{"PACKS", collected_packs}});
    }

    void emit_chore(Emitter& out, OperatorId /*id*/, const ir::Chore& chore) override {
        rows::CollectRow row{.inlet = inlet(out, chore.owner, chore.inputs[0].terms[0])};
        for (std::uint32_t first = 0, size = graph.size_of(chore.output); first < size; first += row.count) {
            row.count = std::min(collected_packs * machine.width, size - first);
            row.output = out.layout.ref(chore.output, first);
            out.add_task(row, 60);
            row.inlet.ring.state += row.count * (8 / machine.real_bytes);
        }
    }
};

}  // namespace

rows::Inlet place_of_inlet(Emitter& out, const ir::Input& inlet) {
    const OperatorId writer = out.work.writers[inlet.terms[0].signal];
    return static_cast<Deliveries&>(out.work.lowering_of(writer)).inlet(out, writer, inlet.terms[0]);
}

NEFSIM_LOWER(ir::SpikeDelivery, Deliveries)

}  // namespace nefsim::lower
