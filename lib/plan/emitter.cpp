#include "plan/emitter.hpp"

#include <algorithm>

#include "ir/order.hpp"

namespace nefsim::plan {

Emitter::Emitter(const Work& work, const SignalLayout& layout, Plan& plan, Details& details)
    : work(work),
      machine(work.machine),
      layout(layout),
      plan(plan),
      details(details),
      constants("constants", machine.real_bytes, machine, plan.options.pool),
      tables("connections", 4, machine),
      state("states", machine.real_bytes, machine),
      feed("samples", 4, machine),
      probes("probes", 4, machine),
      places_(work.operator_count()) {
    for (WeightBuffers* buffers : {&plan.fixed_weights, &plan.learned_weights}) {
        buffers->precision = machine.precision;
        buffers->largest = std::min<std::uint64_t>(machine.max_buffer_bytes / machine.real_bytes, UINT32_MAX);
    }
    tables.add(std::vector<rows::Header>(1));
    constants.add_reals(std::array{work.graph.dt});
    probes.reserve(plan.block_steps);
    for (const ir::OperatorId id : ir::step_order(work.graph)) {
        places_[id] = static_cast<std::uint32_t>(details.faults.size());
        details.faults.push_back({work.graph.operators[id].member});
    }
}

std::uint32_t Emitter::fault(ir::OperatorId id) const {
    const bool is_checked = work.graph.members[work.graph.operators[id].member].part_of == ir::no_member;
    return is_checked ? fault_word(places_[id]) : all_well;
}

void Emitter::explain_fault(ir::OperatorId id, const char* found, const char* remedy) {
    details.faults[places_[id]] = {work.graph.operators[id].member, found, remedy};
}

rows::Base Emitter::add_fixed(std::uint64_t count, WeightBuffers::Layout fill, const Origin& origin) {
    count = round_up(count, machine.width);
    ConstantPool* const pool = plan.options.pool;
    if (pool != nullptr) return pool->add(plan.fixed_weights, work.contents, count, std::move(fill), origin);
    return plan.fixed_weights.add(count, std::move(fill));
}

rows::Base Emitter::add_learned(std::uint64_t count, WeightBuffers::Layout fill) {
    return plan.learned_weights.add(round_up(count, machine.width), std::move(fill));
}

rows::Base Emitter::add_fixed(const ir::Weights& weights) {
    return add_fixed(weights.size(), [weights](const Transfer& transfer) {
        const auto move = transfer.of(*weights);
        for (std::size_t i = 0, size = weights.size(); i < size; ++i) move(i, i);
    });
}

void Emitter::keep_state(const PackedState& piece) {
    if (piece.variables > 0 && piece.count > 0) details.states.push_back(piece);
}

rows::Gather Emitter::gather_in_order(const ir::Input& input) {
    const std::size_t depth = input.terms.size() / input.size;
    bool are_runs = input.terms.size() == depth * input.size;
    for (std::size_t i = 0; are_runs && i < input.terms.size(); ++i) {
        const ir::Term &term = input.terms[i], &first = input.terms[i % depth];
        are_runs = term.to == i / depth && term.weight == first.weight &&
                   layout.ref(term.signal, term.from, term.delayed) ==
                       layout.ref(first.signal, first.from + term.to, first.delayed);
    }
    if (!are_runs) return gather(input, false);
    ir::Input runs{input.size, {input.terms.begin(), input.terms.begin() + static_cast<std::ptrdiff_t>(depth)}};
    for (ir::Term& term : runs.terms) term.count = input.size;
    return gather(runs, true);
}

rows::Gather Emitter::gather(const ir::Input& input, bool with_runs) {
    const auto is_run = [&](const ir::Term& term) { return with_runs && term.count == input.size; };
    rows::Gather result{};
    std::vector<std::uint32_t> depths;
    for (const ir::Term& term : input.terms) {
        if (is_run(term)) {
            ++result.runs;
            continue;
        }
        depths.resize(input.size);
        for (std::uint32_t i = 0; i < term.count; ++i) result.depth = std::max(result.depth, ++depths[term.to + i]);
    }

    const std::size_t count = result.runs + static_cast<std::size_t>(result.depth) * input.size;
    std::vector<std::byte> entries(count * 2 * machine.real_bytes);
    const auto write = [&](std::size_t index, std::uint32_t ref, double weight) {
        std::memcpy(&entries[2 * index * machine.real_bytes], &ref, sizeof ref);
        write_real(entries.data(), 2 * index + 1, machine.precision, weight);
    };
    for (std::size_t i = result.runs; i < count; ++i) write(i, SignalLayout::zero_ref(), 0);
    std::ranges::fill(depths, 0);
    std::size_t runs = 0;
    for (const ir::Term& term : input.terms) {
        const std::uint32_t first = layout.ref(term.signal, term.from, term.delayed);
        if (is_run(term)) {
            write(runs++, first, term.weight);
            continue;
        }
        for (std::uint32_t i = 0; i < term.count; ++i) {
            const std::size_t depth = depths[term.to + i]++;
            write(result.runs + depth * input.size + term.to + i, first + i, term.weight);
        }
    }
    result.entries = tables.add(entries, machine.real_bytes / 2);
    return result;
}

}  // namespace nefsim::plan
