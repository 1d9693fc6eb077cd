#include <algorithm>

#include "lower/shared/cells.hpp"

namespace nefsim::lower {
namespace {

/// What one kind of dynamics asks of its file in kernels/filters.
struct FilterKernel {
    const char* name;
    const char* file;
    std::pair<const char*, std::uint64_t> own_switch;
    std::uint32_t most_steps;
    double flops;  // for each value
    std::size_t states;
    bool is_ring = false;
    std::vector<double> constants;
};

FilterKernel kernel_for(const ir::FirstOrder& /*lowpass*/) {
    return {"lowpass filters", "kernels/filters/first_order.cl", {"ORDER", 1}, 16, 4, 1};
}

FilterKernel kernel_for(const ir::StateSpace& system) {
    const std::size_t order = system.b.size();
    FilterKernel kernel{"linear filters",     "kernels/filters/state_space.cl",    {"ORDER", order},
                        order <= 2 ? 8U : 1U, 2 * real((order + 1) * (order + 1)), order};
    kernel.constants = {system.d};
    for (const auto* part : {&system.c, &system.b, &system.a}) {
        kernel.constants.insert(kernel.constants.end(), part->begin(), part->end());
    }
    return kernel;
}

FilterKernel kernel_for(const ir::MovingSum& sum) {
    const std::size_t taps = sum.taps.size();
    return {"moving sums", "kernels/filters/history.cl", {"HAS_TAPS", 1}, 4, 2 * real(taps), taps, true, sum.taps};
}

FilterKernel kernel_for(const ir::DelayLine& line) {
    return {"delays", "kernels/filters/history.cl", {"HAS_TAPS", 0}, 4, 4, line.steps, true};
}

struct Filters : LoweringOf<ir::Filter> {
    using LoweringOf::LoweringOf;

    FilterKernel kernel_of(OperatorId id) const {
        return std::visit([](const auto& dynamics) { return kernel_for(dynamics); }, op(id).dynamics);
    }

    Price price(OperatorId id) const override {
        const FilterKernel kernel = kernel_of(id);
        const ir::Input& input = op(id).input;
        const auto reads_neurons = [&](const ir::Term& term) {
            const ir::Operator& writer = graph.operators[work.writers[term.signal]];
            return writer.as<ir::Neurons>() != nullptr || writer.as<ir::Constant>() != nullptr;
        };
        return {.cost = std::max(machine.packs(input.size), 0.2) * (kernel.flops + 6),
                .flops = input.size * kernel.flops,
                .array_bytes = machine.bytes(2.0 * input.size * (op(id).is_delay() ? 1 : real(kernel.states))),
                .serial_share = 1.0 / 7,
                .joins_from = 4 * std::clamp(input.size, 256U, 4096U),
                // Filters after neurons share a phase with those that close the loop, which has lanes to spare.
                .trails_loop = tuning.filters_join_loops && std::ranges::all_of(input.terms, reads_neurons)};
    }

    Form form(OperatorId id) const override {
        const FilterKernel kernel = kernel_of(id);
        Form form = cells_form(work, id, op(id).input, kernel.name, kernel.file, kernel.most_steps, true);
        form.switches.push_back(kernel.own_switch);
        return form;
    }

    void emit(Emitter& out, OperatorIds ids) override {
        std::vector<Cells> all;
        for (const OperatorId id : ids) {
            FilterKernel kernel = kernel_of(id);
            const auto* lowpass = std::get_if<ir::FirstOrder>(&op(id).dynamics);
            all.push_back({id, &op(id).input, op(id).output, lowpass ? std::optional(lowpass->rate) : std::nullopt,
                           std::move(kernel.constants), static_cast<std::uint32_t>(kernel.states), kernel.is_ring});
        }
        emit_cells(out, std::move(all));
    }
};

}  // namespace

NEFSIM_LOWER(ir::Filter, Filters)

}  // namespace nefsim::lower
