#include "expr/translator.hpp"

#include <fmt/format.h>

#include <numbers>

#include "expr/functions.hpp"
#include "expr/habits.hpp"
#include "support/suggest.hpp"

namespace nefsim::expr {

ArrayPtr find_constant(const Scope& scope, const std::string& name) {
    static const ArrayPtr pi = share(Array::scalar(std::numbers::pi));
    static const ArrayPtr e = share(Array::scalar(std::numbers::e));
    if (ArrayPtr value = scope.find ? scope.find(name) : nullptr) return value;
    if (name == "pi") return pi;
    return name == "e" ? e : nullptr;
}

Mistake Translator::unknown_name(const std::string& name) const {
    std::vector<std::string> known = scope_.names ? scope_.names() : std::vector<std::string>{};
    for (const auto& entry : names_) known.push_back(entry.first);
    known.emplace_back("pi");
    std::string remedy = did_you_mean(name, known);
    if (remedy.empty()) remedy = "\ngive it a value under \"parameters\"";
    if (const std::string_view habit = remedy_for_name(name); !habit.empty()) remedy = fmt::format("\n{}", habit);
    if (is_function(name)) remedy = fmt::format("\nit is a function: write {}", find_function(name).usage);
    if (name == "t") remedy = "\nthe time is known only in a node's output and steps, and in a stop condition";
    if (name == "x")
        remedy = "\nthe input is known only in a connection's function, a node with size_in, or a stop condition";
    return Mistake(fmt::format("unknown name '{}'{}", name, remedy));
}

Value Translator::look_up(const std::string& name) {
    if (const auto entry = names_.find(name); entry != names_.end()) return entry->second;
    const ArrayPtr value = find_constant(scope_, name);
    if (!value) throw unknown_name(name);
    return names_[name] = algebra_.constant(value);
}

Value Translator::chain(std::span<const Op> comparisons, const std::vector<Value>& values) {
    Value all = algebra_.apply(comparisons[0], {values[0], values[1]});
    for (std::size_t k = 1; k + 1 < values.size(); ++k) {
        all = algebra_.apply(Op::logical_and, {all, algebra_.apply(comparisons[k], {values[k], values[k + 1]})});
    }
    return all;
}

Slice Translator::slice(Operands parts) const {
    const auto part = [&](std::size_t k, std::string_view role) -> std::optional<std::ptrdiff_t> {
        if (!std::holds_alternative<Value>(parts[k].meaning)) return std::nullopt;
        return algebra_.known_whole_number(parts[k].value(), role);
    };
    return {part(0, "the start of a slice"), part(1, "the end of a slice"), part(2, "the step of a slice")};
}

Index Translator::meaning_of(const Syntax& syntax, const Term& term, Operands operands,
                             std::optional<Mistake>& mistake) {
    const auto values = [&] {
        std::vector<Value> all;
        for (const Entry& operand : operands) all.push_back(operand.value());
        return all;
    };
    switch (term.kind) {
        case Term::Kind::number: return algebra_.number(term.number);
        case Term::Kind::name: return look_up(syntax.names[term.index]);
        case Term::Kind::operation: return algebra_.apply(term.op, values());
        case Term::Kind::chain: return chain(std::span(syntax.comparisons).subspan(term.index), values());
        case Term::Kind::conditional:
            return algebra_.apply(Op::select, {operands[1].value(), operands[0].value(), operands[2].value()});
        case Term::Kind::call:
            if (term.function->op) return algebra_.apply(*term.function->op, values());
            return term.function->build(algebra_, values());
        case Term::Kind::join: return algebra_.join(values());
        case Term::Kind::stack: return algebra_.stack(values());
        case Term::Kind::omitted: return Slice{};
        case Term::Kind::slice: return slice(operands);
        case Term::Kind::subscript: break;
    }
    std::vector<Index> indices;
    for (const Entry& operand : operands.subspan(1)) indices.push_back(operand.meaning);
    return subscript(algebra_, operands[0].value(), std::move(indices), mistake);
}

/// Only if the term is a choice by one constant number.
std::optional<Translator::Entry> Translator::branch_taken(const Term& term, Operands operands) {
    const bool is_where = term.kind == Term::Kind::call && term.function->op == Op::select;
    if (!is_where && term.kind != Term::Kind::conditional) return std::nullopt;
    const Entry& condition = operands[is_where ? 0 : 1];
    const Entry& first = operands[is_where ? 1 : 0];
    const std::vector<double>* known = algebra_.known_values(condition.value());
    const std::optional<Shape> shape = broadcast_shape(first.value().shape, operands[2].value().shape);
    if (known == nullptr || condition.value().rank() != 0 || condition.error || !shape) return std::nullopt;
    const Entry& taken = known->front() != 0 ? first : operands[2];
    return Entry{algebra_.broadcast(taken.value(), *shape), taken.error};
}

Translator::Entry Translator::translate_term(const Syntax& syntax, const Term& term, Operands operands) {
    std::optional<Error> error;
    for (const Entry& operand : operands) {
        if (!error) error = operand.error;
    }
    try {
        if (std::optional<Entry> taken = branch_taken(term, operands)) return *taken;
        std::optional<Mistake> mistake;
        Index meaning = meaning_of(syntax, term, operands, mistake);
        if (mistake && !error) error = mistake->at(syntax.text, term.offset);
        return {std::move(meaning), std::move(error)};
    } catch (const Mistake& mistake) {
        throw error ? Error(*error) : mistake.at(syntax.text, term.offset);
    }
}

Index Translator::translate_index(const Syntax& syntax) {
    std::vector<Entry> stack;
    for (const Term& term : syntax.terms) {
        Entry entry = translate_term(syntax, term, Operands(stack).last(term.count));
        stack.resize(stack.size() - term.count);
        stack.push_back(std::move(entry));
    }
    if (const std::optional<Error>& error = stack.back().error) throw Error(*error);
    return std::move(stack.back().meaning);
}

Value Translator::translate(const Syntax& syntax) { return std::get<Value>(translate_index(syntax)); }

}  // namespace nefsim::expr
