#include <fmt/format.h>

#include "expr/program.hpp"
#include "expr/translator.hpp"

namespace nefsim::expr {
namespace {

/// For work outside any one term, where a Mistake can only be about size.
template <class Work>
void about(std::string_view text, Work work) {
    try {
        work();
    } catch (const Mistake& mistake) {
        throw mistake.at(text, 0);
    }
}

Value fit_to_state(Algebra& algebra, const Value& value, const std::string& name, const Shape& shape) {
    if (value.size() == 1 && element_count(shape) == 1)
        return value.rank() > shape.size() ? value : algebra.reshape(value, shape);
    if (value.size() == 1) return algebra.broadcast(algebra.reshape(value, {}), shape);
    if (broadcast_shape(value.shape, shape) == shape) return algebra.broadcast(value, shape);
    throw Mistake(
        fmt::format("the state '{}' is {}, but is assigned {}\na state keeps its shape; start it as zeros({})", name,
                    describe(shape), describe(value.shape), fmt::join(value.shape, ", ")));
}

}  // namespace

struct ProgramBuilder::Parts {
    explicit Parts(Scope names) : scope(std::move(names)), translator(scope) {}

    void add_result(const Value& value) {
        dag.results.push_back({value.node, value.shape});
        dag.bad_index = translator.algebra().any_raised(dag.bad_index, value.bad_index);
    }

    Scope scope;
    Translator translator;
    std::vector<Variable> variables;
    std::unordered_map<std::string, Shape> state_shapes;
    Dag dag;
};

ProgramBuilder::ProgramBuilder(Scope scope) : parts_(std::make_unique<Parts>(std::move(scope))) {}

ProgramBuilder::~ProgramBuilder() = default;

void ProgramBuilder::allow_time() {
    parts_->translator.define("t", {parts_->translator.algebra().nodes().add({.kind = Node::Kind::time})});
}

void ProgramBuilder::add_variable(std::string name, Shape shape) {
    about(name, [&] {
        const Node node{.kind = Node::Kind::variable, .size = checked_size(shape), .offset = parts_->variables.size()};
        parts_->translator.define(name, {parts_->translator.algebra().nodes().add(node), shape});
    });
    parts_->variables.push_back({std::move(name), std::move(shape)});
}

void ProgramBuilder::add_state(std::string name, Shape shape) {
    parts_->state_shapes[name] = shape;
    add_variable(std::move(name), std::move(shape));
}

void ProgramBuilder::assign(const Assignment& assignment) {
    Value value = parts_->translator.translate(*assignment.value);
    if (const auto state = parts_->state_shapes.find(assignment.name); state != parts_->state_shapes.end()) {
        about(assignment.value->text,
              [&] { value = fit_to_state(parts_->translator.algebra(), value, state->first, state->second); });
    }
    parts_->translator.define(assignment.name, std::move(value));
}

void ProgramBuilder::add_result(const Syntax& expression) {
    about(expression.text, [&] { parts_->add_result(parts_->translator.translate(expression)); });
}

void ProgramBuilder::add_joined_result(std::span<const SyntaxPtr> expressions) {
    std::vector<Value> values;
    for (const SyntaxPtr& expression : expressions) values.push_back(parts_->translator.translate(*expression));
    about(expressions.empty() ? std::string_view() : expressions[0]->text,
          [&] { parts_->add_result(parts_->translator.algebra().join(values)); });
}

void ProgramBuilder::add_state_result(const std::string& name) {
    Value value = parts_->translator.defined(name);
    if (const auto state = parts_->state_shapes.find(name); state != parts_->state_shapes.end()) {
        value.shape = state->second;
    }
    about(name, [&] { parts_->add_result(value); });
}

ProgramPtr ProgramBuilder::finish() {
    parts_->dag.nodes = parts_->translator.algebra().nodes().release();
    return std::make_shared<const Program>(std::move(parts_->variables), std::move(parts_->dag));
}

ProgramPtr compile(std::string_view text, std::vector<Variable> variables, const Scope& scope) {
    ProgramBuilder builder(scope);
    builder.allow_time();
    for (Variable& variable : variables) builder.add_variable(std::move(variable.name), std::move(variable.shape));
    const SyntaxPtr expression = parse(text);
    builder.add_joined_result({&expression, 1});
    return builder.finish();
}

}  // namespace nefsim::expr
