#pragma once
#include <string>
#include <unordered_map>

#include "expr/evaluate.hpp"
#include "expr/indexing.hpp"
#include "expr/terms.hpp"

namespace nefsim::expr {

/// The scope's value of this name, or else that of `pi` or `e`, or else null.
ArrayPtr find_constant(const Scope& scope, const std::string& name);

/// Turns syntax trees into nodes. Its errors quote the expression.
class Translator {
public:
    /// `scope` must outlive it.
    explicit Translator(const Scope& scope) : scope_(scope) {}

    Algebra& algebra() { return algebra_; }

    /// Hides any earlier meaning of the name.
    void define(const std::string& name, Value value) { names_[name] = std::move(value); }
    const Value& defined(const std::string& name) const { return names_.at(name); }

    /// A slice comes only from `parse_index`.
    Index translate_index(const Syntax& syntax);
    Value translate(const Syntax& syntax);

private:
    /// A subtree's meaning. An omitted part of a slice is an empty slice.
    struct Entry {
        Index meaning;
        std::optional<Error> error;  // reported unless a constant condition discards the subtree

        const Value& value() const { return std::get<Value>(meaning); }
    };
    using Operands = std::span<const Entry>;

    Entry translate_term(const Syntax& syntax, const Term& term, Operands operands);
    Index meaning_of(const Syntax& syntax, const Term& term, Operands operands, std::optional<Mistake>& mistake);
    std::optional<Entry> branch_taken(const Term& term, Operands operands);
    Value chain(std::span<const Op> comparisons, const std::vector<Value>& values);
    Slice slice(Operands parts) const;
    Value look_up(const std::string& name);
    Mistake unknown_name(const std::string& name) const;

    const Scope& scope_;
    Algebra algebra_;
    std::unordered_map<std::string, Value> names_;
};

}  // namespace nefsim::expr
