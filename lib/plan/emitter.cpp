#include "plan/emitter.hpp"

#include <algorithm>

#include "ir/order.hpp"

namespace nefsim::plan {

ir::Input Slicer::slice(std::uint32_t first, std::uint32_t count) const {
    ir::Input part{count, {}};
    if (!definition_.input().terms.empty()) definition_.expand({ir::no_signal, first, 0, count}, part.terms);
    return part;
}

Emitter::Emitter(const Work& work, const SignalLayout& layout, Plan& plan, Details& details)
    : work(work),
      machine(work.machine),
      layout(layout),
      plan(plan),
      details(details),
      constants("weights", machine.real_bytes, plan.options.pool),
      tables("connections", 4),
      state("states", machine.real_bytes),
      feed("samples", 4),
      probes("probes", 4),
      faults_(work.operator_count()) {
    tables.reserve(sizeof(rows::Header) / 4);
    constants.add_reals(std::array{work.graph.dt});
    probes.reserve(plan.block_steps);
    for (const ir::OperatorId id : ir::step_order(work.graph)) {
        faults_[id] = fault_word(static_cast<std::uint32_t>(details.fault_members.size()));
        details.fault_members.push_back(work.graph.operators[id].member);
    }
}

void Emitter::write_entry(std::byte* entries, std::size_t real_bytes, std::size_t index, std::uint32_t ref,
                          double weight) {
    std::memcpy(entries + 2 * index * real_bytes, &ref, sizeof ref);
    Reals(entries, real_bytes).set(2 * index + 1, weight);
}

std::uint32_t Emitter::reserve_reals(ArenaBuilder& arena, std::size_t count, std::function<void(Reals)> fill) const {
    return arena.reserve(count, machine.width, [fill = std::move(fill), size = machine.real_bytes](std::byte* data) {
        fill(Reals(data, size));
    });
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
        write_entry(entries.data(), machine.real_bytes, index, ref, weight);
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
    result.entries = tables.add(entries, entry_words());
    return result;
}

}  // namespace nefsim::plan
