// Row by row for rates, and spike by spike for spikes.
#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "ir/visit.hpp"
#include "lower/shared/spiking.hpp"

namespace nefsim::lower {
namespace {

constexpr std::uint32_t atomic_packs = 4;

/// Lays out the entries of rows [first, end). Entry i, of row r, is number `place(i)`, and has the ref `ref(i, r)`.
void move_entries(const plan::Transfer& transfer, const ir::Weights& weights, std::uint32_t first, std::uint32_t end,
                  auto place, auto ref) {
    const auto move = transfer.of(*weights);
    const std::vector<std::uint64_t>& starts = weights.pattern->row_starts;
    for (std::uint32_t r = first; r < end; ++r) {
        for (std::uint64_t i = starts[r]; i < starts[r + 1]; ++i) {
            const std::size_t at = 2ULL * place(i);
            const std::uint32_t own = ref(i, r);
            std::memcpy(transfer.image + at * real_bytes(transfer.precision), &own, sizeof own);
            move(at + 1, i);
        }
    }
}

struct SparseMatrices : LoweringOf<ir::SparseProduct> {
    using LoweringOf::LoweringOf;

    std::vector<std::vector<OperatorId>> readers;  // by signal, once for each term; made when it is first needed
    std::map<std::tuple<ir::SignalId, std::uint32_t, std::uint32_t, bool>, ir::SignalId> lists;

    const ir::Signal& source(OperatorId id) const { return graph.signals[op(id).input.terms[0].signal]; }

    bool delivers_spikes(OperatorId id) const {
        return source(id).type == ir::Type::spikes && (machine.has_atomics64 || !adds_atomically(machine));
    }

    /// The value of 1 in fixed point. Sums overflow only if a row's neurons average 2^16 spikes each in one step.
    double fixed_point_unit(OperatorId id) const {
        const std::vector<std::uint64_t>& starts = op(id).weights.pattern->row_starts;
        const std::vector<double>& values = work.contents.at(op(id).weights.values.get())->values;
        double largest = 0;
        for (std::size_t r = 0; r + 1 < starts.size(); ++r) {
            double sum = 0;
            // Rounded as on the device, from where a checkpoint takes them.
            for (std::uint64_t i = starts[r]; i < starts[r + 1]; ++i) {
                sum += std::abs(machine.precision == Precision::float32 ? static_cast<float>(values[i]) : values[i]);
            }
            largest = std::max(largest, sum);
        }
        largest *= source(id).unit * std::abs(op(id).input.terms[0].weight);
        return std::ldexp(1.0, std::max(std::ilogb(largest > 0 ? largest : 1), -70) + 1 - 47);
    }

    ir::Filter* only_filter_on(ir::SignalId signal) {
        if (readers.empty()) {
            readers.resize(graph.signals.size());
            for (OperatorId id = 0; id < work.operator_count(); ++id) {
                ir::for_each_term(graph.operators[id],
                                  [&](const ir::Term& term) { readers[term.signal].push_back(id); });
            }
        }
        auto* filter = readers[signal].size() == 1 ? graph.operators[readers[signal][0]].as<ir::Filter>() : nullptr;
        return filter != nullptr && filter->input == graph.whole(signal) ? filter : nullptr;
    }

    /// Products that read the same spikes share their list.
    ir::Input list_of(OperatorId id) {
        ir::Input spikes = op(id).input;
        ir::Term& term = spikes.terms[0];
        term.weight = 1;
        const auto [found, is_new] = lists.try_emplace({term.signal, term.from, term.count, term.delayed});
        if (is_new) {
            found->second = graph.add_signal(ir::SpikeList::size_for(spikes.size));
            work.added.push_back({ir::SpikeList{std::move(spikes), found->second}, graph.operators[id].member});
        }
        ir::Input counts = graph.whole(found->second);
        counts.size = counts.terms[0].count =
            1;  // which stands for all of it, or it would be priced as if it were full
        return counts;
    }

    /// Atomics add spikes up in fixed point. A sum turns that into reals, or a filter if it is the only reader.
    void legalize(OperatorId id) override {
        make_contiguous(id, op(id).input);
        if (delivers_spikes(id) && !adds_atomically(machine) && op(id).listed.size == 0) op(id).listed = list_of(id);
        const ir::SignalId result = op(id).output;
        if (!delivers_spikes(id) || !adds_atomically(machine) || graph.signals[result].type == ir::Type::fixed_point)
            return;
        const ir::SignalId sums = op(id).output = graph.add_signal(graph.size_of(result));
        graph.set_type(sums, ir::Type::fixed_point, fixed_point_unit(id));
        if (ir::Filter* filter = only_filter_on(result)) {
            filter->input = graph.whole(sums);
        } else {
            work.added.push_back({ir::Sum{graph.whole(sums), result}, graph.operators[id].member});
        }
    }

    Price price(OperatorId id) const override {
        // Networks that are wired neuron by neuron fire more slowly than those that represent values.
        const double entries = real(op(id).weights.size()) * (delivers_spikes(id) ? 0.02 : 1);
        const double scan =
            delivers_spikes(id) ? 10 * machine.packs(op(id).input.size) : 8.0 * op(id).weights.pattern->rows();
        return {.cost = 60 + 4 * machine.singly(entries) + scan,
                .flops = 2 * entries,
                .bytes = machine.bytes(2 * entries),
                .exchanges = true};
    }

    /// Every task that owns rows looks at every spike, so there are no more than threads. Stages have time.
    std::uint32_t owners(OperatorId id) const {
        return delivers_spikes(id) && !adds_atomically(machine) && work.region_of(id).driver == plan::Driver::lockstep
                   ? machine.groups
                   : 1;
    }

    Form form(OperatorId id) const override {
        if (!delivers_spikes(id)) return {"sparse matrices", {"kernels/operators/sparse_rows.cl"}, {}, 4};
        if (!adds_atomically(machine)) {
            const bool is_short = op(id).weights.size() < 24ULL * op(id).input.size * owners(id);
            return {"spike delivery", {"kernels/operators/spikes_owned.cl"}, {{"SHORT_COLUMNS", is_short}}, 4};
        }
        return {"spike delivery", {"kernels/operators/spikes_atomic.cl"}, {{"PACKS", atomic_packs}}, 1};
    }

    /// Cuts the rows into ranges whose entries each fit well into a buffer.
    void emit(Emitter& out, OperatorIds ids) override {
        for (const OperatorId id : ids) {
            const std::vector<std::uint64_t>& starts = op(id).weights.pattern->row_starts;
            const std::uint32_t size = op(id).weights.pattern->rows();
            const std::uint32_t most_rows = round_up(divide_up(size, owners(id)), machine.width);
            const std::uint64_t most_entries = out.plan.fixed_weights.largest / 8;
            for (std::uint32_t first = 0, end = 0; first < size; first = end) {
                const auto beyond = std::ranges::upper_bound(starts, starts[first] + most_entries) - starts.begin();
                end = std::clamp(static_cast<std::uint32_t>(beyond - 1), first + 1,
                                 first + std::min(most_rows, size - first));
                delivers_spikes(id) ? emit_columns(out, id, first, end) : emit_rows(out, id, first, end);
            }
        }
    }

    void emit_columns(Emitter& out, OperatorId id, std::uint32_t first, std::uint32_t end) const {
        const ir::Weights& weights = op(id).weights;
        const ir::Input& input = op(id).input;
        const ir::Pattern& pattern = *weights.pattern;
        std::vector<std::uint32_t> starts(input.size + 1);
        for (std::uint64_t i = pattern.row_starts[first]; i < pattern.row_starts[end]; ++i)
            ++starts[pattern.columns[i] + 1];
        std::partial_sum(starts.begin(), starts.end(), starts.begin());
        const auto layout = [=](const plan::Transfer& transfer) {
            std::vector<std::uint32_t> next = starts;
            move_entries(
                transfer, weights, first, end, [&](std::uint64_t i) { return next[weights.pattern->columns[i]]++; },
                [&](std::uint64_t /*i*/, std::uint32_t r) { return r - first; });
        };
        const double spike = source(id).unit;
        const double scale =
            input.terms[0].weight * (adds_atomically(machine) ? spike / graph.signals[op(id).output].unit : 1);
        rows::SparseRow row{.rows = end - first,
                            .starts = out.tables.add(starts),
                            .entries = out.add_fixed(2ULL * (starts.back() + rows::ENTRY_BLOCK), layout),
                            .output = out.layout.ref(
                                op(id).output, adds_atomically(machine) ? first * (8 / machine.real_bytes) : first),
                            .constants = out.constants.add_reals(std::array{scale, 1 / spike})};
        const std::uint32_t step = adds_atomically(machine) ? atomic_packs * machine.width : input.size;
        const double cost = work.prices[id].cost * row.rows / pattern.rows() / divide_up(input.size, step);
        for (std::uint32_t column = 0; column < input.size; column += step, row.starts += step) {
            row.columns = std::min(step, input.size - column);
            row.input = adds_atomically(machine) ? out.ref(input) + column : out.ref(op(id).listed);
            out.add_task(row, cost);
        }
    }

    void emit_rows(Emitter& out, OperatorId id, std::uint32_t first, std::uint32_t end) const {
        const ir::Weights& weights = op(id).weights;
        const std::uint64_t skipped = weights.pattern->row_starts[first];
        std::vector<std::uint32_t> starts;
        for (std::uint32_t r = first; r <= end; ++r) {
            starts.push_back(static_cast<std::uint32_t>(weights.pattern->row_starts[r] - skipped));
        }
        const auto layout = [=](const plan::Transfer& transfer) {
            move_entries(
                transfer, weights, first, end, [&](std::uint64_t i) { return i - skipped; },
                [&](std::uint64_t i, std::uint32_t /*r*/) { return weights.pattern->columns[i]; });
        };
        rows::SparseRow row{.starts = out.tables.add(starts),
                            .entries = out.add_fixed(2ULL * starts.back(), layout),
                            .input = out.ref(op(id).input),
                            .constants = out.constants.add_reals(std::array{op(id).input.terms[0].weight})};
        for (std::uint32_t r = 0; r < end - first; r += row.rows, row.starts += row.rows) {
            double cost = 0;
            for (row.rows = 0; r + row.rows < end - first && cost < tuning.sparse_task_cost; ++row.rows) {
                cost += tuning.sparse_row_cost + (starts[r + row.rows + 1] - starts[r + row.rows]);
            }
            row.output = out.layout.ref(op(id).output, first + r);
            out.add_task(row, 3 * cost / tuning.lanes);
        }
    }
};

}  // namespace

NEFSIM_LOWER(ir::SparseProduct, SparseMatrices)

}  // namespace nefsim::lower
