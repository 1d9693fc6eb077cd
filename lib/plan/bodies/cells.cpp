// Sums and filters.
#include <algorithm>

#include "plan/bodies/bodies.hpp"

namespace nefsim::plan {
namespace {

const ir::Dynamics* dynamics_of(const ir::Operator& op) {
    const auto* filter = op.as<ir::Filter>();
    return filter != nullptr ? &filter->dynamics : nullptr;
}

/// Several packs at once keep more loads in flight on a GPU, if there are enough to go round. In a CPU's stage, they
/// make each step touch a run of cache lines instead of one.
std::uint32_t packs_at_once(const Work& work, ir::OperatorId id) {
    const std::uint64_t packs = work.machine.packs(ir::inputs(work.graph.operators[id])[0]->size);
    if (work.machine.is_cpu()) return packs >= 32 ? 8 : 1;
    return !work.is_staged(id) && packs >= 2ULL * work.machine.teams() ? 8 : 1;
}

/// Operators whose outputs lie side by side, as one.
struct Strip {
    ir::Input input;
    std::uint32_t output = 0;
    std::vector<ir::OperatorId> ids;
    std::vector<std::uint32_t> ends;

    std::size_t index_at(std::uint32_t value) const { return std::ranges::upper_bound(ends, value) - ends.begin(); }
};

bool can_join(const Emitter& out, const Strip& strip, ir::OperatorId id, std::uint32_t output) {
    if (strip.ids.empty() || output != strip.output + strip.input.size || out.work.notes[id].fixed_unit > 0)
        return false;
    const ir::Dynamics* own = dynamics_of(out.work.graph.operators[id]);
    if (own == nullptr || std::holds_alternative<ir::FirstOrder>(*own)) return true;
    return *own == *dynamics_of(out.work.graph.operators[strip.ids[0]]);
}

/// Sets the constants that all tasks of a strip share, and returns the states of each value.
std::size_t share_dynamics(Emitter& out, const ir::Dynamics* dynamics, rows::CellsRow& row) {
    if (dynamics == nullptr) return 0;
    if (const auto* system = std::get_if<ir::StateSpace>(dynamics)) {
        std::vector<double> values{system->d};
        for (const auto* part : {&system->c, &system->b, &system->a})
            values.insert(values.end(), part->begin(), part->end());
        row.constants = out.constants.add_reals(values);
        return system->b.size();
    }
    if (const auto* sum = std::get_if<ir::MovingSum>(dynamics)) {
        row.constants = out.constants.add_reals(sum->taps);
        return row.length = static_cast<std::uint32_t>(sum->taps.size());
    }
    const auto* line = std::get_if<ir::DelayLine>(dynamics);
    return line != nullptr ? row.length = line->steps : 1;
}

/// What each value of a task takes from its own operator: the fault word, and the rate of a first-order filter.
void describe_values(Emitter& out, const Strip& strip, std::uint32_t first, std::uint32_t padded, rows::CellsRow& row) {
    const bool is_mixed = strip.index_at(first) != strip.index_at(first + row.count - 1);
    std::vector<std::uint32_t> faults;
    std::vector<double> rates;
    for (std::uint32_t i = 0; i < (is_mixed ? row.count : 1); ++i) {
        const ir::OperatorId id = strip.ids[strip.index_at(first + i)];
        faults.push_back(out.fault(id));
        const auto* lowpass = std::get_if<ir::FirstOrder>(dynamics_of(out.work.graph.operators[id]));
        if (lowpass != nullptr) rates.push_back(lowpass->rate);
    }
    row.faults = out.tables.add(faults);
    row.fault_stride = is_mixed ? 1 : 0;
    if (rates.empty()) return;
    rates.resize(is_mixed ? padded : out.machine.width, rates.back());
    row.constants = out.constants.add_reals(rates, out.machine.width);
    row.length = row.fault_stride;
}

void map_state(Emitter& out, const Strip& strip, std::uint32_t first, const rows::CellsRow& row, std::size_t states) {
    for (std::size_t i = strip.index_at(first); states > 0 && i <= strip.index_at(first + row.count - 1); ++i) {
        const ir::Dynamics& dynamics = *dynamics_of(out.work.graph.operators[strip.ids[i]]);
        const std::uint32_t start = i == 0 ? 0 : strip.ends[i - 1];
        const std::uint32_t from = std::max(first, start);
        out.details.state_map.add({.op = strip.ids[i],
                                   .first = from - start,
                                   .count = std::min(first + row.count, strip.ends[i]) - from,
                                   .offset = row.state,
                                   .variables = static_cast<std::uint32_t>(states),
                                   .skip = from - first,
                                   .is_ring = std::holds_alternative<ir::MovingSum>(dynamics) ||
                                              std::holds_alternative<ir::DelayLine>(dynamics)});
    }
}

void emit_strip(Emitter& out, const Strip& strip) {
    if (strip.ids.empty()) return;
    const Machine& machine = out.machine;
    const double unit = out.work.notes[strip.ids[0]].fixed_unit;
    const std::uint32_t at_once = packs_at_once(out.work, strip.ids[0]) * machine.width;
    rows::CellsRow row{};
    const std::size_t states = share_dynamics(out, dynamics_of(out.work.graph.operators[strip.ids[0]]), row);
    if (unit > 0) row.unit = out.constants.add_reals(std::array{unit});

    const Slicer slicer(strip.input);
    const auto cuts = cut_input(strip.input, machine.width, std::max(at_once, light_task_values(machine)));
    for (std::size_t i = 0; i + 1 < cuts.size(); ++i) {
        row.count = cuts[i + 1] - cuts[i];
        const std::uint32_t padded = round_up(row.count, at_once);
        if (unit > 0) {
            row.fixed_point = out.ref(strip.input) + cuts[i] * (8 / machine.real_bytes);
        } else {
            row.input = out.gather(slicer.slice(cuts[i], row.count));
        }
        row.output = strip.output + cuts[i];
        row.state = out.state.reserve(states * padded, machine.width);
        map_state(out, strip, cuts[i], row, states);
        describe_values(out, strip, cuts[i], padded, row);
        const double singles =
            (machine.is_cpu() ? 4.0 * row.count : 10.0) * (row.input.depth + (row.input.depth > 0 ? 1 : 0));
        out.add_task(row, 60 + singles + static_cast<double>(machine.packs(row.count)) * (12 + 4 * row.input.runs));
        out.tasks.back().can_be_held = !machine.is_cpu() && unit == 0 && at_once == machine.width && states <= 4 &&
                                       row.input.runs + row.input.depth <= rows::HELD_ENTRIES;
    }
}

}  // namespace

Form cells_form(const Work& work, ir::OperatorId id) {
    const ir::Dynamics* dynamics = dynamics_of(work.graph.operators[id]);
    const bool fixed_point = work.notes[id].fixed_unit > 0;
    Form form{"lowpass filters", {}, {"filters/first_order.cl", "operators/cells.cl"}};
    std::uint32_t steps = work.machine.is_cpu() || !work.is_staged(id) || fixed_point ? 1 : 16;
    if (dynamics == nullptr) {
        form = {"sums", {}, {"filters/none.cl", "operators/cells.cl"}};
        steps = std::min(steps, 4U);
        form.tile_steps = std::max(steps, stateless_tile_steps(work.machine));
    } else if (const auto* system = std::get_if<ir::StateSpace>(dynamics)) {
        form = {"linear filters", {}, {"filters/state_space.cl", "operators/cells.cl"}, {{"ORDER", system->b.size()}}};
        steps = std::min(steps, system->b.size() <= 2 ? 8U : 1U);
    } else if (!std::holds_alternative<ir::FirstOrder>(*dynamics)) {
        const bool has_taps = std::holds_alternative<ir::MovingSum>(*dynamics);
        form = {has_taps ? "moving sums" : "delays",
                {},
                {"filters/history.cl", "operators/cells.cl"},
                {{"HAS_TAPS", has_taps}}};
        steps = std::min(steps, 4U);
    }
    form.registers = 24;
    form.switches.insert(form.switches.end(),
                         {{"STEPS", steps}, {"PACKS", packs_at_once(work, id)}, {"FIXED_POINT", fixed_point}});
    return form;
}

void emit_cells(Emitter& out, OperatorIds ids) {
    std::vector<std::pair<std::uint32_t, ir::OperatorId>> by_output;
    for (const ir::OperatorId id : ids)
        by_output.emplace_back(out.layout.ref(ir::outputs(out.work.graph.operators[id])[0]), id);
    std::ranges::sort(by_output);
    Strip strip;
    for (const auto& [output, id] : by_output) {
        if (!can_join(out, strip, id, output)) emit_strip(out, std::exchange(strip, {{}, output}));
        const ir::Input& input = *ir::inputs(out.work.graph.operators[id])[0];
        for (ir::Term term : input.terms) {
            term.to += strip.input.size;
            strip.input.terms.push_back(term);
        }
        strip.input.size += input.size;
        strip.ids.push_back(id);
        strip.ends.push_back(strip.input.size);
    }
    emit_strip(out, strip);
}

}  // namespace nefsim::plan
