#include "expr/evaluate.hpp"

#include <array>
#include <map>

#include "expr/functions.hpp"
#include "expr/translator.hpp"

namespace nefsim::expr {
namespace {

std::optional<double> apply_to_numbers(const Term& term, const double* operands) {
    if (term.kind == Term::Kind::conditional) return operands[1] != 0 ? operands[0] : operands[2];
    std::optional<Op> op;
    if (term.kind == Term::Kind::operation) op = term.op;
    if (term.kind == Term::Kind::call) op = term.function->op;
    if (!op) return std::nullopt;
    return with_function(*op, [&](auto operation) {
        return operation(operands[0], operands[term.count / 2], operands[term.count - 1]);
    });
}

std::optional<double> find_number(const Scope& scope, const std::string& name) {
    const ArrayPtr value = find_constant(scope, name);
    return value && value->rank() == 0 ? std::optional(value->values[0]) : std::nullopt;
}

/// A short cut without allocation for the arithmetic on single numbers that most expressions are. Gives up on the rest.
std::optional<double> evaluate_numbers(const Syntax& syntax, const Scope& scope) {
    std::array<double, 32> stack{};
    std::size_t depth = 0;
    for (const Term& term : syntax.terms) {
        depth -= term.count;
        std::optional<double> number = term.number;
        if (term.kind == Term::Kind::name) {
            number = find_number(scope, syntax.names[term.index]);
        } else if (term.kind != Term::Kind::number) {
            number = apply_to_numbers(term, stack.data() + depth);
        }
        if (!number || depth == stack.size()) return std::nullopt;
        stack[depth++] = *number;
    }
    return stack[0];
}

std::vector<std::size_t> positions_of(const Run& run) {
    std::vector<std::size_t> positions(checked_size({run.count}));
    for (std::size_t k = 0; k < run.count; ++k) positions[k] = run.first + k * static_cast<std::size_t>(run.step);
    return positions;
}

std::vector<std::size_t> positions_of(std::span<const double> indices, std::size_t length) {
    std::vector<std::size_t> positions;
    for (const double index : indices) {
        const std::optional<std::size_t> position = resolve_position(index, length);
        if (!position) throw out_of_range(index, length);
        positions.push_back(*position);
    }
    return positions;
}

}  // namespace

Scope scope_of(std::vector<std::pair<std::string, ArrayPtr>> values) {
    const auto table = std::make_shared<const std::map<std::string, ArrayPtr>>(values.begin(), values.end());
    const auto find = [table](const std::string& name) {
        const auto entry = table->find(name);
        return entry == table->end() ? nullptr : entry->second;
    };
    const auto names = [table] {
        std::vector<std::string> all;
        for (const auto& entry : *table) all.push_back(entry.first);
        return all;
    };
    return {find, names};
}

ArrayPtr evaluate(const Syntax& syntax, const Scope& scope) {
    if (syntax.terms.size() == 1 && syntax.terms[0].kind == Term::Kind::name) {
        if (ArrayPtr value = find_constant(scope, syntax.names[0])) return value;
    }
    if (const std::optional<double> number = evaluate_numbers(syntax, scope)) return share(Array::scalar(*number));

    ArrayPtr flat;
    Shape shape;
    {  // The values in between are freed before the result is copied.
        Translator translator(scope);
        Value value = translator.translate(syntax);
        flat = translator.algebra().nodes()[value.node].values;
        shape = std::move(value.shape);
    }
    return flat->shape == shape ? flat : share({shape, flat->values});
}

std::vector<std::size_t> resolve_index(const Syntax& index, std::size_t length, const Scope& scope) {
    try {
        if (const std::optional<double> number = evaluate_numbers(index, scope)) {
            return positions_of({&*number, 1}, length);
        }
        Translator translator(scope);
        const Index meaning = translator.translate_index(index);
        if (const Slice* slice = std::get_if<Slice>(&meaning)) return positions_of(resolve_slice(*slice, length));
        const auto& value = std::get<Value>(meaning);
        if (value.rank() > 1) throw Mistake("the index is a matrix\nuse a number, a list of numbers or a slice");
        return positions_of(*translator.algebra().known_values(value), length);
    } catch (const Mistake& mistake) {
        throw mistake.at(index.text, 0);
    }
}

}  // namespace nefsim::expr
