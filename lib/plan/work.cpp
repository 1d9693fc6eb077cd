#include "plan/work.hpp"

#include <utility>

#include "ir/spikes.hpp"
#include "ir/verify.hpp"
#include "ir/visit.hpp"

namespace nefsim::plan {

std::uint64_t Work::reals_of(ir::SignalId signal) const {
    const bool is_wide = graph.signals[signal].type == ir::Type::fixed_point;
    return std::uint64_t{graph.size_of(signal)} * (is_wide ? sizeof(std::int64_t) / machine.real_bytes : 1);
}

ir::Input Work::add_sum(ir::Input input, ir::OperatorId reader) {
    const ir::SignalId output = graph.add_signal(input.size);
    ir::inherit_spikes(graph, input, output);
    added.push_back({ir::naming(std::move(input), output), graph.operators[reader].member});
    return graph.whole(output);
}

void Work::legalize() {
    for (ir::OperatorId id = 0; id < operator_count() || !added.empty(); ++id) {
        for (ir::Operator& op : std::exchange(added, {})) graph.operators.push_back(std::move(op));
        lowering_of(id).legalize(id);
        ir::for_each_input(graph.operators[id], [&](ir::Input& input) { limit_depth(*this, id, input); });
    }
    ir::verify_in_tests(graph);
}

void Work::assess() {
    writers = ir::writers(graph);
    prices.clear();
    for (ir::OperatorId id = 0; id < operator_count(); ++id) {
        Price& price = prices.emplace_back(lowering_of(id).price(id));
        if (is_steady(id)) continue;
        ir::for_each_term(graph.operators[id], [&](const ir::Term& term) {
            price.cost += 4 * (term.count >= machine.width ? machine.packs(term.count) : machine.singly(term.count));
            price.flops += 2.0 * term.count;
            price.bytes += machine.bytes(term.count);
        });
        ir::for_each_output(graph.operators[id], [&](ir::SignalId output) {
            price.bytes += machine.bytes(static_cast<double>(reals_of(output)));
        });
    }
}

Digest Form::digest() const {
    Digest digest = Digest(calls_digest).add(tile_steps);
    for (const std::string& file : templates) digest.add(file);
    for (const auto& [switch_name, value] : switches) digest.add(value);
    return digest;
}

}  // namespace nefsim::plan
