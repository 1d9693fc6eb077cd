#include "lower/shared/cells.hpp"

#include <algorithm>

#include "lower/shared/slices.hpp"

namespace nefsim::lower {
namespace {

/// 0 unless the input is in fixed point.
double fixed_unit(const ir::Graph& graph, const ir::Input& input) {
    if (input.terms.empty()) return 0;
    const ir::Signal& signal = graph.signals[input.terms[0].signal];
    return signal.type == ir::Type::fixed_point ? signal.unit : 0;
}

std::uint32_t steps_at_once(const Work& work, OperatorId id) {
    return work.is_staged(id) ? work.machine.tuning.gathered_steps : 1;
}

/// Several packs at once keep more loads in flight on a GPU, if there are enough to go round. In a CPU's stage, they
/// make each step touch a run of cache lines instead of one.
std::uint32_t packs_at_once(const Work& work, OperatorId id, const ir::Input& input) {
    const Machine& machine = work.machine;
    const std::uint32_t enough = machine.tuning.wide_packs + machine.tuning.wide_packs_per_team * machine.teams();
    return steps_at_once(work, id) == 1 && machine.whole_packs(input.size) >= enough ? 8 : 1;
}

/// Operators whose outputs lie side by side, as one.
class Strip {
public:
    Strip(Emitter& out, std::span<const Cells> members) : out_(out), machine_(out.machine), members_(members) {
        for (const Cells& member : members) {
            for (ir::Term term : member.input->terms) {
                term.to += input_.size;
                input_.terms.push_back(term);
            }
            ends_.push_back(input_.size += member.input->size);
        }
    }

    void emit() {
        const Cells& model = members_[0];
        const double unit = fixed_unit(out_.work.graph, input_);
        const std::uint32_t at_once = packs_at_once(out_.work, model.id, *model.input) * machine_.width;
        rows::CellsRow row{.constants = out_.constants.add_reals(model.constants), .length = model.states};
        if (unit > 0) row.unit = out_.constants.add_reals(std::array{unit});

        const Slicer slicer(input_);
        const auto cuts = cut_input(input_, machine_.width, std::max(at_once, machine_.tuning.light_task_values));
        for (std::size_t i = 0; i + 1 < cuts.size(); ++i) {
            row.count = cuts[i + 1] - cuts[i];
            const std::uint32_t padded = round_up(row.count, at_once);
            if (unit > 0) {
                row.fixed_point = out_.ref(input_) + cuts[i] * (8 / machine_.real_bytes);
            } else {
                row.input = gather(slicer.slice(cuts[i], row.count));
            }
            row.output = out_.layout.ref(model.output, cuts[i]);
            row.state = out_.state.reserve(std::size_t{model.states} * padded, machine_.width);
            keep_state(cuts[i], row);
            describe_values(cuts[i], padded, row);
            const double singles = 4 * machine_.singly(round_up(row.count, machine_.tuning.lanes)) *
                                   (row.input.depth + (row.input.depth > 0 ? 1 : 0));
            out_.add_task(row, 60 + singles + real(machine_.whole_packs(row.count)) * (12 + 4 * row.input.runs));
            out_.tasks.back().can_be_held = unit == 0 && at_once == machine_.width && model.states <= 4 &&
                                            row.input.runs + row.input.depth <= rows::HELD_ENTRIES;
        }
    }

private:
    std::size_t index_at(std::uint32_t value) const { return std::ranges::upper_bound(ends_, value) - ends_.begin(); }

    /// Runs are added first, so a mixture would make the order of a sum depend on the neighbours.
    rows::Gather gather(const ir::Input& part) {
        const auto is_run = [&](const ir::Term& term) { return term.count == part.size; };
        return std::ranges::all_of(part.terms, is_run) ? out_.gather(part) : out_.gather_singly(part);
    }

    /// What each value of a task takes from its own operator: the fault word, and the rate.
    void describe_values(std::uint32_t first, std::uint32_t padded, rows::CellsRow& row) {
        const bool is_mixed = index_at(first) != index_at(first + row.count - 1);
        std::vector<std::uint32_t> faults;
        std::vector<double> rates;
        for (std::uint32_t i = 0; i < (is_mixed ? row.count : 1); ++i) {
            const Cells& member = members_[index_at(first + i)];
            faults.push_back(out_.fault(member.id));
            if (member.rate) rates.push_back(*member.rate);
        }
        row.faults = out_.tables.add(faults);
        row.fault_stride = is_mixed ? 1 : 0;
        if (rates.empty()) return;
        rates.resize(is_mixed ? padded : machine_.width, rates.back());
        row.constants = out_.constants.add_reals(rates, machine_.width);
        row.length = row.fault_stride;
    }

    void keep_state(std::uint32_t first, const rows::CellsRow& row) {
        for (std::size_t i = index_at(first); i <= index_at(first + row.count - 1); ++i) {
            const std::uint32_t start = ends_[i] - members_[i].input->size;
            const std::uint32_t from = std::max(first, start);
            out_.keep_state({.op = members_[i].id,
                             .first = from - start,
                             .count = std::min(first + row.count, ends_[i]) - from,
                             .offset = row.state,
                             .variables = members_[i].states,
                             .skip = from - first,
                             .is_ring = members_[i].is_ring});
        }
    }

    Emitter& out_;
    const Machine& machine_;
    std::span<const Cells> members_;
    ir::Input input_;
    std::vector<std::uint32_t> ends_;
};

}  // namespace

Form cells_form(const Work& work, OperatorId id, const ir::Input& input, const char* name, const char* filter,
                std::uint32_t most_steps, bool has_state) {
    const bool is_fixed_point = fixed_unit(work.graph, input) > 0;
    const std::uint32_t steps = is_fixed_point ? 1 : std::min(steps_at_once(work, id), most_steps);
    return {.name = name,
            .templates = {filter, "kernels/operators/cells.cl"},
            .switches = {{"STEPS", steps}, {"PACKS", packs_at_once(work, id, input)}, {"FIXED_POINT", is_fixed_point}},
            .tile_steps = has_state ? 0 : std::max(steps, work.machine.tuning.stateless_steps),
            .registers = 24};
}

void emit_cells(Emitter& out, std::vector<Cells> cells) {
    // Outputs that leave a loop lie in another frame than those that stay in it.
    std::ranges::sort(cells, {}, [&](const Cells& one) { return out.layout.ref(one.output); });
    std::span<const Cells> all = cells;
    const auto is_end = [&](const Cells& last, const Cells& next) {
        return out.layout.ref(next.output) != out.layout.ref(last.output, last.input->size) ||
               fixed_unit(out.work.graph, *next.input) > 0 || next.constants != last.constants ||
               next.states != last.states;
    };
    while (!all.empty()) {
        const auto last = std::ranges::adjacent_find(all, is_end);
        const std::size_t count = last == all.end() ? all.size() : last - all.begin() + 1;
        Strip(out, all.first(count)).emit();
        all = all.subspan(count);
    }
}

}  // namespace nefsim::lower
