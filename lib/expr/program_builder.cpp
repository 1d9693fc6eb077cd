#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "expr/program.hpp"
#include "expr/translator.hpp"

namespace nefsim::expr {
namespace {

constexpr std::size_t largest_array = INT32_MAX;  // devices index with 32 bits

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
    if (value.size() == 1 && shape.empty()) return value;  // a vector of one value can still be indexed
    if (value.size() == 1) return algebra.broadcast(algebra.reshape(value, {}), shape);
    if (broadcast_shape(value.shape, shape) == shape) return algebra.broadcast(value, shape);
    throw Mistake(
        fmt::format("the state '{}' is {}, but is assigned {}\na state keeps its shape; start it as zeros({})", name,
                    describe(shape), describe(value.shape), fmt::join(value.shape, ", ")));
}

}  // namespace

struct ProgramBuilder::Parts {
    explicit Parts(Scope names) : scope(std::move(names)) {}

    void define_time() { translator->define("t", {translator->algebra().nodes().add({.kind = Node::Kind::time})}); }

    void define_variable(std::size_t k) {
        const Variable& variable = variables[k];
        about(variable.name, [&] {
            const Node node{.kind = Node::Kind::variable, .size = checked_size(variable.shape), .offset = k};
            translator->define(variable.name, {translator->algebra().nodes().add(node), variable.shape});
        });
    }

    Shape* state_shape(const std::string& name) {
        const auto state = states.find(name);
        return state == states.end() ? nullptr : &variables[state->second].shape;
    }

    /// Returns false if it widened a state instead, which makes all nodes so far invalid.
    bool run_step(const Assignment& step) {
        Value value = translator->translate(*step.value);
        if (Shape* shape = state_shape(step.name)) {
            if (shape->empty() && value.size() > 1) {
                *shape = value.shape;
                return false;
            }
            about(step.value->text, [&] { value = fit_to_state(translator->algebra(), value, step.name, *shape); });
        }
        translator->define(step.name, std::move(value));
        return true;
    }

    bool start_again() {
        translator = std::make_unique<Translator>(scope);
        if (has_time) define_time();
        for (std::size_t k = 0; k < variables.size(); ++k) define_variable(k);
        return std::all_of(steps.begin(), steps.end(), [&](const Assignment& step) { return run_step(step); });
    }

    void add_result(const Value& value) {
        dag.results.push_back({value.node, value.shape});
        dag.bad_index = translator->algebra().any_raised(dag.bad_index, value.bad_index);
    }

    Scope scope;
    std::unique_ptr<Translator> translator = std::make_unique<Translator>(scope);
    bool has_time = false;
    std::vector<Variable> variables;
    std::unordered_map<std::string, std::size_t> states;  // their places in `variables`
    std::vector<Assignment> steps;
    Dag dag;
};

ProgramBuilder::ProgramBuilder(Scope scope) : parts_(std::make_unique<Parts>(std::move(scope))) {}

ProgramBuilder::~ProgramBuilder() = default;

void ProgramBuilder::allow_time() {
    parts_->has_time = true;
    parts_->define_time();
}

void ProgramBuilder::add_variable(std::string name, Shape shape) {
    parts_->variables.push_back({std::move(name), std::move(shape)});
    parts_->define_variable(parts_->variables.size() - 1);
}

void ProgramBuilder::add_state(std::string name, Shape shape) {
    parts_->states[name] = parts_->variables.size();
    add_variable(std::move(name), std::move(shape));
}

void ProgramBuilder::assign(const Assignment& assignment) {
    bool is_done = parts_->run_step(assignment);
    parts_->steps.push_back(assignment);
    while (!is_done) is_done = parts_->start_again();  // ends, as each state widens at most once
}

void ProgramBuilder::add_result(const Syntax& expression) {
    about(expression.text, [&] { parts_->add_result(parts_->translator->translate(expression)); });
}

void ProgramBuilder::add_joined_result(std::span<const SyntaxPtr> expressions) {
    std::vector<Value> values;
    for (const SyntaxPtr& expression : expressions) values.push_back(parts_->translator->translate(*expression));
    about(expressions.empty() ? std::string_view() : expressions[0]->text,
          [&] { parts_->add_result(parts_->translator->algebra().join(values)); });
}

void ProgramBuilder::add_state_result(const std::string& name) {
    Value value = parts_->translator->defined(name);
    if (const Shape* shape = parts_->state_shape(name)) value.shape = *shape;
    about(name, [&] { parts_->add_result(value); });
}

ProgramPtr ProgramBuilder::finish() {
    parts_->dag.nodes = parts_->translator->algebra().nodes().release();
    auto program = std::make_shared<const Program>(std::move(parts_->variables), std::move(parts_->dag));
    for (const Node& node : program->dag().nodes) {
        if (node.size <= largest_array) continue;
        throw Error(Exit::no_resources, fmt::format("an array of {} values is too large\nthe most in a node, function "
                                                    "or type is {}; a transform may be larger",
                                                    node.size, largest_array));
    }
    return program;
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
