#include <map>
#include <utility>

#include "expr/pieces.hpp"
#include "ir/order.hpp"
#include "passes/rewrites.hpp"

namespace nefsim::passes {
namespace {

using expr::Piece;

std::vector<ir::Input> operands_of(const Piece& piece, const std::vector<ir::Input>& vectors) {
    std::vector<ir::Input> inputs;
    inputs.reserve(piece.operands.size());
    for (const std::size_t operand : piece.operands) inputs.push_back(vectors[operand]);
    return inputs;
}

ir::Kind operator_for(const Piece& piece, std::vector<ir::Input> inputs, ir::SignalId output) {
    switch (piece.kind) {
        case Piece::Kind::constant: return ir::Constant{share(Array::vector(piece.values->values)), output};
        case Piece::Kind::matrix: return ir::MatrixProduct{piece.values, inputs[0], output};
        case Piece::Kind::convolution: return ir::CircularConvolution{inputs[0], inputs[1], output};
        case Piece::Kind::program: break;
    }
    return ir::Expression{.program = piece.program, .inputs = std::move(inputs), .outputs = {output}};
}

void add_pieces(ir::Graph& graph, const ir::Expression& whole, const expr::Pieces& pieces, ir::MemberId member) {
    const auto inner = static_cast<ir::MemberId>(graph.members.size());
    graph.members.push_back(graph.members[member]);
    graph.members.back().part_of = member;
    std::vector<ir::Input> vectors = whole.inputs;
    for (const Piece& piece : pieces.inner) {
        const ir::SignalId output = graph.add_signal(static_cast<std::uint32_t>(piece.size));
        graph.add(operator_for(piece, operands_of(piece, vectors), output), inner);
        vectors.push_back(graph.whole(output));
    }
    // Readers need not wait for the last piece where it only checks their values. It stands first, to get the blame.
    ir::Expression last{pieces.last.program, operands_of(pieces.last, vectors), whole.outputs};
    for (std::size_t i = 0; i < last.outputs.size(); ++i) {
        if (pieces.copies[i]) last.outputs[i] = graph.add_signal(graph.size_of(whole.outputs[i]));
    }
    graph.add(std::move(last), member);
    for (std::size_t i = 0; i < whole.outputs.size(); ++i) {
        if (pieces.copies[i]) graph.add(ir::Sum{vectors[*pieces.copies[i]], whole.outputs[i]}, member);
    }
}

}  // namespace

std::size_t split_expressions(ir::Graph& graph) {
    std::map<expr::ProgramPtr, std::optional<expr::Pieces>> cuts;
    std::size_t split = 0;
    for (const ir::Operator& op : graph.operators) {
        const auto* expression = op.as<ir::Expression>();
        if (!expression) continue;
        const auto [found, is_new] = cuts.try_emplace(expression->program);
        if (is_new) found->second = expr::cut_into_pieces(*expression->program);
        split += found->second ? 1 : 0;
    }
    if (split == 0) return 0;
    const std::vector<ir::OperatorId> order = ir::step_order(graph);
    std::vector<ir::Operator> before = std::exchange(graph.operators, {});
    for (const ir::OperatorId id : order) {
        const auto* expression = before[id].as<ir::Expression>();
        if (expression && cuts[expression->program]) {
            add_pieces(graph, *expression, *cuts[expression->program], before[id].member);
        } else {
            graph.operators.push_back(std::move(before[id]));
        }
    }
    return split;
}

}  // namespace nefsim::passes
