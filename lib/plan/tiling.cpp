#include "plan/tiling.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>

#include "ir/terms.hpp"
#include "plan/cost.hpp"

namespace nefsim::plan {
namespace {

/// How many tasks a matrix should give, so that it and the region's other matrices keep the device busy.
double wanted_tasks(const Work& work, ir::OperatorId id, double share) {
    const Machine& machine = work.machine;
    const ir::Operator& op = work.graph.operators[id];
    const RegionSchedule& region = work.region_of(id);
    if (region.driver == Driver::islands) return std::min(machine.max_teams, 8U) * share * region.islands;
    if (region.driver == Driver::stages && op.as<ir::MatrixProduct>() != nullptr) return 1;  // time gives the rest
    if (machine.is_cpu()) return 4 * machine.teams() * share;
    return machine.teams() * share;
}

Tiling tile_matrix(const Work& work, ir::OperatorId id, const Array& weights, double share) {
    const Machine& machine = work.machine;
    const auto rows = static_cast<std::uint32_t>(weights.rows());
    const auto columns = static_cast<std::uint32_t>(weights.columns());
    const auto* learned = work.graph.operators[id].as<ir::LearnedProduct>();
    Tiling tiling;
    if (learned != nullptr) {
        tiling.by_rows = 2 * columns >= machine.width || columns >= rows || learned->present_weights != ir::no_signal;
    } else {
        tiling.by_rows = 2 * rows < machine.width && columns > 2 * machine.width;
    }
    if (tiling.by_rows) {
        tiling.packs = machine.is_cpu() ? 1 : 4;
        tiling.rows = std::min(std::bit_floor(rows), 4U);
    } else if (learned != nullptr) {
        return {.rows = machine.width, .columns = columns};
    } else {
        // Several packs share each input, and a spike's column is read in longer pieces.
        const bool shares = work.is_staged(id) || work.notes[id].spike_height > 0;
        const std::uint32_t packs = machine.is_cpu() ? (work.notes[id].spike_height > 0 ? 4 : 2) : (shares ? 4 : 1);
        tiling.packs = rows >= packs * machine.width ? packs : 1;
        tiling.rows = tiling.packs * machine.width;
        tiling.in_quads = machine.device.has_ptx && !shares;
    }
    const std::uint32_t step = tiling.by_rows ? tiling.packs * machine.width : 32;
    const double most_parts = std::clamp(columns / std::max(step, 64U), 1U, 32U);
    const double parts =
        std::clamp(std::floor(wanted_tasks(work, id, share) / divide_up(rows, tiling.rows)), 1.0, most_parts);
    tiling.columns = round_up(divide_up(columns, static_cast<std::uint32_t>(parts)), step);
    return tiling;
}

const Array* matrix_of(const ir::Operator& op) {
    if (const auto* fixed = op.as<ir::MatrixProduct>()) return fixed->weights.get();
    const auto* learned = op.as<ir::LearnedProduct>();
    return learned != nullptr ? learned->weights.get() : nullptr;
}

void tile_matrices(Work& work) {
    std::vector<double> totals(work.schedule.regions.size());
    for (ir::OperatorId id = 0; id < work.operator_count(); ++id) {
        if (matrix_of(work.graph.operators[id]) != nullptr)
            totals[work.schedule.places[id].region] += effort(work, id).cost;
    }
    for (ir::OperatorId id = 0; id < work.operator_count(); ++id) {
        const Array* weights = matrix_of(work.graph.operators[id]);
        if (weights == nullptr) continue;
        const double share = effort(work, id).cost / totals[work.schedule.places[id].region];
        work.notes[id].tiling = tile_matrix(work, id, *weights, share);
    }
}

/// Replaces results by the sums of their parts.
class PartialSums {
public:
    explicit PartialSums(Work& work) : work_(work), reads_(work.graph.signals.size()), sums_(reads_.size()) {
        for (const ir::Operator& op : work.graph.operators) {
            for (const ir::Input* input : ir::inputs(op)) {
                for (const ir::Term& term : input->terms) reads_[term.signal] += term.count;
            }
        }
    }

    /// `result` is the sum of `count` ranges of `parts`, which start at `first` and lie `stride` apart.
    void define(ir::SignalId result, ir::SignalId parts, std::uint32_t first, std::uint32_t stride, std::uint32_t count,
                ir::MemberId member) {
        ir::Input sum{work_.graph.size_of(result), {}};
        for (std::uint32_t i = 0; i < count; ++i) sum.terms.push_back({parts, first + i * stride, 0, sum.size});
        // Readers add the parts up themselves, which saves a phase, unless many would repeat the work.
        if (count == 1 || reads_[result] <= 16 * static_cast<std::uint64_t>(sum.size)) {
            sums_[result] = std::make_unique<ir::Definition>(std::move(sum));
            work_.partial_sums.push_back({result, parts, first, stride, count});
        } else {
            shared_.push_back({ir::Sum{std::move(sum), result}, member});
        }
    }

    void finish() {
        for (ir::Operator& op : work_.graph.operators) {
            for (ir::Input* input : ir::inputs(op)) {
                std::vector<ir::Term> terms;
                for (const ir::Term& term : input->terms) {
                    if (sums_[term.signal]) {
                        sums_[term.signal]->expand(term, terms);
                    } else {
                        terms.push_back(term);
                    }
                }
                input->terms = std::move(terms);
            }
        }
        for (ir::Operator& op : shared_) work_.graph.operators.push_back(std::move(op));
        work_.notes.resize(work_.operator_count());
    }

private:
    Work& work_;
    std::vector<std::uint64_t> reads_;
    std::vector<std::unique_ptr<ir::Definition>> sums_;
    std::vector<ir::Operator> shared_;
};

/// All readouts of an ensemble go to the first one's signal, tile after tile.
void split_readouts(ir::Graph& graph, ir::Neurons& neurons, const Tiling& tiling, ir::MemberId member,
                    PartialSums& sums) {
    if (neurons.readouts.empty()) return;
    const std::uint32_t rows = readout_rows(neurons);
    const std::uint32_t tiles = divide_up(neurons.count, tiling.rows);
    const ir::SignalId parts = graph.add_signal(tiles * rows);
    std::uint32_t first = 0;
    for (ir::Readout& readout : neurons.readouts) {
        sums.define(std::exchange(readout.output, ir::no_signal), parts, first, rows, tiles, member);
        first += static_cast<std::uint32_t>(readout.weights->rows());
    }
    neurons.readouts[0].output = parts;
}

}  // namespace

void cut_into_tiles(Work& work) {
    tile_neurons(work);
    tile_matrices(work);
    PartialSums sums(work);
    for (ir::OperatorId id = 0; id < work.operator_count(); ++id) {
        ir::Operator& op = work.graph.operators[id];
        const Tiling& tiling = work.notes[id].tiling;
        if (auto* neurons = op.as<ir::Neurons>()) split_readouts(work.graph, *neurons, tiling, op.member, sums);
        const Array* weights = matrix_of(op);
        if (weights == nullptr || weights->columns() <= tiling.columns) continue;
        ir::SignalId& output = *ir::outputs(op)[0];
        const std::uint32_t rows = work.graph.size_of(output);
        const std::uint32_t count = divide_up(static_cast<std::uint32_t>(weights->columns()), tiling.columns);
        const ir::SignalId parts = work.graph.add_signal(count * rows);
        sums.define(std::exchange(output, parts), parts, 0, rows, count, op.member);
    }
    sums.finish();
}

}  // namespace nefsim::plan
