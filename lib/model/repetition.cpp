#include "model/repetition.hpp"

#include <cmath>

#include "model/formats/text.hpp"
#include "model/limits.hpp"
#include "model/values.hpp"

namespace nefsim::model {
namespace {

/// A variable that takes the elements of a vector, or the rows of a matrix.
struct LoopVariable {
    std::string name;
    ArrayPtr values;

    std::size_t turns() const { return values->rank() == 0 ? 1 : values->rows(); }

    Array at(std::size_t turn) const {
        if (values->rank() <= 1) return Array::scalar(values->values[turn]);
        const Shape shape(values->shape.begin() + 1, values->shape.end());
        const auto row = std::span(values->values).subspan(turn * element_count(shape), element_count(shape));
        return {shape, {row.begin(), row.end()}};
    }
};

std::vector<LoopVariable> read_variables(const Item& entry, const Json& loop, Scope& scope) {
    std::vector<LoopVariable> variables;
    for (const Item& variable : entry.child(loop).entries()) {
        require_identifier(variable);
        if (const double length = range_length(variable, scope); length > max_members && std::isfinite(length)) {
            scope.reading().admit_members(length, entry);
        }
        ArrayPtr values = read_array(variable, scope);
        if (values->rank() == 0) {
            fail(variable, "must be a list of values, but is one number\nwrite \"range({0})\" to count, or [{0}]",
                 values->values[0]);
        }
        if (scope.reading().files.is_table(values)) values = flatten_thin(values);
        variables.push_back({variable->key, values});
    }
    return variables;
}

void bind_turn(const std::vector<LoopVariable>& variables, std::size_t turn, Scope& scope) {
    for (auto variable = variables.rbegin(); variable != variables.rend(); ++variable) {
        scope.bind(variable->name, variable->at(turn % variable->turns()));
        turn /= variable->turns();
    }
}

}  // namespace

double range_length(const Item& item, Scope& scope) {
    std::string_view text = trimmed(item->text);
    if (text.starts_with("arange(")) text.remove_prefix(1);
    if (!text.starts_with("range(") || !text.ends_with(')')) return 0;
    try {
        const auto bounds = scope.evaluate(fmt::format("[{}]", text.substr(6, text.size() - 7)), item)->values;
        if (bounds.size() < 2) return bounds.empty() ? 0 : bounds[0];
        return (bounds[1] - bounds[0]) / (bounds.size() > 2 ? bounds[2] : 1);
    } catch (const Error&) {
        return 0;  // reported when the whole expression is evaluated
    }
}

bool for_each_turn(const Item& entry, Scope& scope, const std::function<void(Scope& turn)>& visit) {
    Reading& reading = scope.reading();
    const Json* loop = entry->find("for");
    std::vector<LoopVariable> variables;
    double turns = 1;
    const bool admitted = reading.diagnostics.attempt([&] {
        if (loop != nullptr) variables = read_variables(entry, *loop, scope);
        for (const LoopVariable& variable : variables) turns *= static_cast<double>(variable.turns());
        reading.admit_members(turns, entry);
    });
    if (!admitted) return false;
    if (loop == nullptr) return reading.diagnostics.attempt([&] { visit(scope); });

    Scope inner = scope.loop();
    const double outer_turns = std::exchange(reading.outer_turns, reading.outer_turns * turns);
    const std::size_t failures = reading.diagnostics.failures();
    std::size_t turn = 0;
    for (; turn < static_cast<std::size_t>(turns) && reading.diagnostics.failures() == failures; ++turn) {
        bind_turn(variables, turn, inner);
        reading.diagnostics.attempt([&] { visit(inner); });
    }
    reading.outer_turns = outer_turns;
    return reading.diagnostics.failures() == failures;
}

std::string fill_braces(const std::string& text, const Item& item, Scope& scope) {
    std::string filled;
    std::size_t done = 0;
    for (std::size_t open = text.find('{'); open != std::string::npos; open = text.find('{', done)) {
        const std::size_t close = text.find('}', open);
        if (close == std::string::npos) fail(item, "has a {{ without its }} in {}", in_quotes(text));
        const std::string expression = text.substr(open + 1, close - open - 1);
        const ArrayPtr value = scope.evaluate(expression, item);
        const double number = value->size() == 1 ? snap_to_whole(value->values[0]) : NAN;
        if (number != std::floor(number) || std::abs(number) > max_steps) {
            fail(item, "needs a whole number in braces, but {} is {}", in_quotes(expression), types::to_text(value));
        }
        filled.append(text, done, open - done).append(std::to_string(static_cast<std::int64_t>(number)));
        done = close + 1;
    }
    return filled.append(text, done);
}

std::string read_name(const std::string& text, const Item& item, Scope& scope) {
    std::string name = fill_braces(text, item, scope);
    if (name.empty() || name.find_first_of("./[]{}") != std::string::npos || printable(name) != name) {
        throw Error(item->key_where, fmt::format("{}: {} cannot be a name\n"
                                                 "a name is any text without . / [ ] {{ }} or control characters",
                                                 item.path, in_quotes(name)));
    }
    return name;
}

}  // namespace nefsim::model
