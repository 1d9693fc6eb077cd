#include "checkpoint/graph_format.hpp"
#include "expr/dag.hpp"

namespace nefsim::checkpoint {

using expr::Node;

template <class Value>
static void transfer_named(Column& at, Value& value, std::initializer_list<std::pair<Value, std::string_view>> pairs) {
    std::vector<std::string_view> names;
    for (const auto& [known, name] : pairs) names.push_back(name);
    const std::size_t place =
        std::ranges::find(pairs, value, &std::pair<Value, std::string_view>::first) - pairs.begin();
    value = pairs.begin()[transfer_name(at, place, names)].first;
}

static void transfer(Column& at, expr::Op& op) {
    using enum expr::Op;
    // clang-format off
    transfer_named(at, op, {
        {add, "add"}, {subtract, "subtract"}, {multiply, "multiply"}, {divide, "divide"},
        {floor_divide, "floor_divide"}, {modulo, "modulo"}, {power, "power"}, {negate, "negate"}, {less, "less"},
        {less_equal, "less_equal"}, {greater, "greater"}, {greater_equal, "greater_equal"}, {equal, "equal"},
        {not_equal, "not_equal"}, {logical_and, "and"}, {logical_or, "or"}, {logical_not, "not"}, {select, "where"},
        {minimum, "min"}, {maximum, "max"}, {abs, "abs"}, {sign, "sign"}, {floor, "floor"}, {ceil, "ceil"},
        {round, "round"}, {trunc, "trunc"}, {sqrt, "sqrt"}, {sin, "sin"}, {cos, "cos"}, {tan, "tan"}, {asin, "asin"},
        {acos, "acos"}, {atan, "atan"}, {atan2, "atan2"}, {sinh, "sinh"}, {cosh, "cosh"}, {tanh, "tanh"}, {exp, "exp"},
        {expm1, "expm1"}, {log, "log"}, {log1p, "log1p"}, {log2, "log2"}, {log10, "log10"}, {hypot, "hypot"}});
    // clang-format on
}

static void transfer(Column& at, Node::Kind& kind) {
    using enum Node::Kind;
    // clang-format off
    transfer_named(at, kind, {
        {constant, "constant"}, {variable, "variable"}, {time, "time"}, {elementwise, "elementwise"}, {view, "view"},
        {take, "take"}, {join, "join"}, {reduce, "reduce"}, {find, "find"}, {product, "product"},
        {convolution, "convolution"}});
    // clang-format on
}

static void transfer(Column& at, expr::Stride& stride) { fields(at, "count", stride.count, "step", stride.step); }

static void transfer(Column& at, Node& node) {
    fields(at, "kind", node.kind, "operation", node.op, "size", node.size, "operands", node.operands, "offset",
           node.offset, "strides", node.strides, "outer", node.axis.outer, "along", node.axis.length, "inner",
           node.axis.inner);
    if (node.kind != Node::Kind::constant) return;
    Array values = node.values ? *node.values : Array();
    transfer(at["constant"], values);
    at.require(values.size() == node.size, "has a constant of another size");
    node.values = share(std::move(values));
}

static void transfer(Column& at, expr::Output& result) { fields(at, "term", result.node, "shape", result.shape); }

static void transfer(Column& at, expr::Variable& variable) {
    fields(at, "name", variable.name, "shape", variable.shape);
}

static bool is_well_formed(const expr::Dag& dag, std::size_t variables) {
    for (std::size_t id = 0; id < dag.nodes.size(); ++id) {
        const Node& node = dag.nodes[id];
        if (std::ranges::any_of(node.operands, [&](expr::NodeId operand) { return operand >= id; })) return false;
        if (node.kind == Node::Kind::variable && node.offset >= variables) return false;
    }
    return std::ranges::all_of(dag.results, [&](const expr::Output& out) { return out.node < dag.nodes.size(); }) &&
           (!dag.bad_index || *dag.bad_index < dag.nodes.size());
}

void transfer_program(Column& at, expr::ProgramPtr& program) {
    std::vector<expr::Variable> variables = program ? program->variables() : std::vector<expr::Variable>();
    expr::Dag dag = program ? program->dag() : expr::Dag();
    fields(at, "variables", variables, "terms", dag.nodes, "results", dag.results, "bad_index", dag.bad_index);
    if (!at.is_reading()) return;
    at.require(is_well_formed(dag, variables.size()), "has a term that refers to nothing");
    program = std::make_shared<const expr::Program>(std::move(variables), std::move(dag));
}

}  // namespace nefsim::checkpoint
