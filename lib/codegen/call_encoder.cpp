#include "codegen/call_encoder.hpp"

#include <algorithm>

#include "support/hash.hpp"

namespace nefsim::codegen {

using namespace instructions;
using Kind = expr::Node::Kind;

std::uint32_t operation_of(const ir::DeviceFunction& built_in) {
    return FIRST_BUILT_IN + static_cast<std::uint32_t>(Digest().add(built_in.name).low >> 34);
}

void CallEncoder::add(std::uint32_t operation, std::size_t result, Operands operands) {
    if (operation < FIRST_BUILT_IN) operands.resize(3, operands.back());
    ++words_[0];
    words_.insert(words_.end(),
                  {operation, static_cast<std::uint32_t>(3 + operands.size()), static_cast<std::uint32_t>(result)});
    words_.insert(words_.end(), operands.begin(), operands.end());
}

void CallEncoder::add_equations(const expr::Schedule& schedule, std::size_t result, const Operands& variables,
                                std::size_t first_state, std::size_t first_constant) {
    const expr::Dag& dag = *schedule.dag;
    std::vector<std::size_t> last_use(dag.nodes.size());
    for (std::size_t id = 0; id < dag.nodes.size(); ++id) {
        for (const expr::NodeId operand : dag.nodes[id].operands) last_use[operand] = id;
    }
    for (const expr::Output& output : dag.results) last_use[output.node] = SIZE_MAX;

    std::vector<std::size_t> needed_until(REGISTERS - SPARE_REGISTERS);
    const auto spare_register = [&](std::size_t now, std::size_t until) -> std::size_t {
        const auto found = std::ranges::find_if(needed_until, [&](std::size_t last) { return last <= now; });
        fits_ = fits_ && found != needed_until.end();
        if (!fits_) return 0;
        *found = until;
        return SPARE_REGISTERS + static_cast<std::size_t>(found - needed_until.begin());
    };
    Operands places;
    for (std::size_t id = 0; id < dag.nodes.size(); ++id) {
        const expr::Node& node = dag.nodes[id];
        if (node.kind == Kind::constant) {
            places.push_back(FIRST_CONSTANT + first_constant + schedule.placements[id].constant.value_or(0));
        } else if (node.kind == Kind::variable) {
            places.push_back(variables[node.offset]);
        } else if (node.kind == Kind::elementwise) {
            Operands operands;
            for (const expr::NodeId operand : node.operands) operands.push_back(places[operand]);
            places.push_back(spare_register(id, last_use[id]));
            add(node.op == expr::Op::expm1 ? std::uint32_t{OP_EXPM1_OFTEN_SMALL} : static_cast<std::uint32_t>(node.op),
                places.back(), operands);
        } else {
            fits_ = false;
            return;
        }
    }
    // A result may be a variable that another result replaces.
    Operands values;
    for (const expr::Output& output : dag.results) {
        values.push_back(places[output.node]);
        if (dag.nodes[output.node].kind != Kind::variable) continue;
        values.back() = spare_register(dag.nodes.size(), SIZE_MAX);
        add(OP_COPY, values.back(), {places[output.node]});
    }
    for (std::size_t k = 0; k < values.size(); ++k)
        add(OP_COPY, k == 0 ? result : variables[first_state + k - 1], {values[k]});
}

}  // namespace nefsim::codegen
