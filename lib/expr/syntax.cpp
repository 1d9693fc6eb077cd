#include "expr/syntax.hpp"

#include <fmt/format.h>

#include <array>
#include <optional>
#include <span>
#include <unordered_map>

#include "expr/functions.hpp"
#include "expr/habits.hpp"
#include "expr/mistake.hpp"
#include "expr/terms.hpp"
#include "expr/tokens.hpp"

namespace nefsim::expr {
namespace {

constexpr int deepest_nesting = 200;

struct Operator {
    std::string_view symbol;
    Op op;
};
using Operators = std::span<const Operator>;

constexpr std::array ors{Operator{"or", Op::logical_or}};
constexpr std::array ands{Operator{"and", Op::logical_and}};
constexpr std::array comparisons{Operator{"<", Op::less},    Operator{"<=", Op::less_equal},
                                 Operator{">", Op::greater}, Operator{">=", Op::greater_equal},
                                 Operator{"==", Op::equal},  Operator{"!=", Op::not_equal}};
constexpr std::array sums{Operator{"+", Op::add}, Operator{"-", Op::subtract}};
constexpr std::array products{Operator{"*", Op::multiply}, Operator{"/", Op::divide}, Operator{"//", Op::floor_divide},
                              Operator{"%", Op::modulo}};
constexpr std::array updates{Operator{"+=", Op::add}, Operator{"-=", Op::subtract}, Operator{"*=", Op::multiply}};

/// Recursive descent with Python's precedence. Only brackets recurse: chains of operators are read in loops.
class Parser {
public:
    explicit Parser(std::string_view text, Dialect dialect = Dialect::numbers)
        : text_(text), dialect_(dialect), token_(read_token(text, 0, dialect)) {}

    SyntaxPtr whole_expression() {
        expression();
        return finish();
    }

    SyntaxPtr whole_index() {
        index();
        if (at(",")) fail("a reference takes one index\nto select several elements, write a list: a[[0, 2]]");
        return finish();
    }

    Assignment whole_assignment() {
        const Token target = token_;
        if (target.kind == Token::Kind::name) advance();
        if (at("[")) fail("cannot assign to part of an array\nassign the whole, as in p = [p[0] + 1, p[1]]");
        const std::optional<Term> update = accept_operator(updates);
        if (target.kind != Token::Kind::name || (!update && !accept("="))) {
            fail("expected an assignment\nwrite 'name = value'; '+=', '-=' and '*=' work too");
        }
        if (update) name(target);
        expression();
        if (update) emit(*update);
        return {std::string(target.text), finish()};
    }

private:
    using Kind = Term::Kind;

    Token next() const { return read_token(text_, token_.offset + token_.text.size(), dialect_); }
    void advance() { token_ = next(); }
    bool at(std::string_view symbol) const { return token_.kind == Token::Kind::symbol && token_.text == symbol; }
    void emit(const Term& term) { syntax_.terms.push_back(term); }
    [[noreturn]] void fail(const std::string& message) const { throw Mistake(message).at(text_, token_.offset); }

    bool accept(std::string_view symbol) {
        if (!at(symbol)) return false;
        advance();
        return true;
    }

    std::optional<Term> accept_operator(Operators operators, std::uint32_t count = 2) {
        const std::size_t offset = token_.offset;
        for (const auto& [symbol, op] : operators) {
            if (accept(symbol)) return Term{.kind = Kind::operation, .op = op, .count = count, .offset = offset};
        }
        return std::nullopt;
    }

    /// For operators that group from the right.
    void emit_reversed(const std::vector<Term>& terms) {
        syntax_.terms.insert(syntax_.terms.end(), terms.rbegin(), terms.rend());
    }

    [[noreturn]] void fail_after_value() const {
        std::string_view remedy = "an operator is missing before it; a product needs '*'";
        if (depth_ > 0) remedy = "a comma or an operator is missing before it; a product needs '*'";
        if (at(",")) remedy = "several values go in square brackets, as in [a, b], and decimals follow a point";
        if (at(")") || at("]")) remedy = "no bracket of this kind is open here";
        if (at("else")) remedy = "write 'a if condition else b'";
        if (token_.text == "for") remedy = "there are no loops; compute with whole arrays, as in 2 * range(n)";
        throw unexpected_token(token_.text, text_, token_.offset, remedy);
    }

    SyntaxPtr finish() {
        if (token_.kind != Token::Kind::end) fail_after_value();
        syntax_.text = text_;
        return std::make_shared<const Syntax>(std::move(syntax_));
    }

    void expression() {
        std::vector<Term> conditionals;
        disjunction();
        while (at("if")) {
            conditionals.push_back({.kind = Kind::conditional, .count = 3, .offset = token_.offset});
            advance();
            disjunction();
            if (!accept("else")) fail("expected 'else'\nwrite 'a if condition else b'");
            disjunction();
        }
        emit_reversed(conditionals);
    }

    void from_the_left(Operators operators, void (Parser::*operand)()) {
        (this->*operand)();
        while (const std::optional<Term> term = accept_operator(operators)) {
            (this->*operand)();
            emit(*term);
        }
    }
    void disjunction() { from_the_left(ors, &Parser::conjunction); }
    void conjunction() { from_the_left(ands, &Parser::negation); }
    void sum() { from_the_left(sums, &Parser::product); }
    void product() { from_the_left(products, &Parser::factor); }

    void negation() {
        std::vector<Term> nots;
        while (const auto term = accept_operator({{{"not", Op::logical_not}}}, 1)) nots.push_back(*term);
        comparison();
        emit_reversed(nots);
    }

    void comparison() {
        std::vector<Term> links;
        sum();
        while (const std::optional<Term> term = accept_operator(comparisons)) {
            links.push_back(*term);
            sum();
        }
        if (links.size() < 2) return emit_reversed(links);
        emit({.kind = Kind::chain,
              .count = static_cast<std::uint32_t>(links.size() + 1),
              .index = static_cast<std::uint32_t>(syntax_.comparisons.size()),
              .offset = links[0].offset});
        for (const Term& link : links) syntax_.comparisons.push_back(link.op);
    }

    /// Signs and powers: -a ** -b is -(a ** (-b)).
    void factor() {
        std::vector<Term> pending;
        while (true) {
            if (accept("+")) continue;
            if (at("~")) {
                pending.push_back(
                    {.kind = Kind::call, .count = 1, .offset = token_.offset, .function = &pointer_inverse});
                advance();
                continue;
            }
            std::optional<Term> term = accept_operator({{{"-", Op::negate}}}, 1);
            if (!term) {
                subscripted();
                term = accept_operator({{{"**", Op::power}}});
            }
            if (!term) return emit_reversed(pending);
            pending.push_back(*term);
        }
    }

    void subscripted() {
        atom();
        while (at("[")) {
            const std::size_t offset = token_.offset;
            const std::uint32_t count = items("]", [&](std::uint32_t) { index(); });
            if (count == 0) throw Mistake("an index is missing\nwrite x[0] or x[1:3]").at(text_, offset);
            emit({.kind = Kind::subscript, .count = count + 1, .offset = offset});
        }
    }

    void index() {
        const std::size_t offset = token_.offset;
        if (at(":")) {
            slice_part();
        } else {
            expression();
        }
        if (!accept(":")) return;
        slice_part();
        if (accept(":")) {
            slice_part();
        } else {
            emit({.kind = Kind::omitted});
        }
        emit({.kind = Kind::slice, .count = 3, .offset = offset});
    }

    void slice_part() {
        if (at(":") || at(",") || at("]") || token_.kind == Token::Kind::end) return emit({.kind = Kind::omitted});
        expression();
    }

    void atom() {
        const Token first = token_;
        if (at("(")) return parenthesis();
        if (at("[")) return list();
        if (first.kind == Token::Kind::end) fail("a value is missing\nwrite a number, a name or a bracket here");
        if (first.kind == Token::Kind::symbol) {
            throw unexpected_token(
                first.text, text_, first.offset,
                at("if") ? "write 'a if condition else b'" : "a number, a name or a bracket must come here");
        }
        advance();
        if (first.kind == Token::Kind::number) return emit({.offset = first.offset, .number = first.number});
        return at("(") ? call(first) : name(first);
    }

    void name(const Token& token) {
        const auto [entry, is_new] = name_indices_.emplace(token.text, syntax_.names.size());
        if (is_new) syntax_.names.emplace_back(token.text);
        emit({.kind = Kind::name, .index = entry->second, .offset = token.offset});
    }

    void parenthesis() {
        const Token opening = open_bracket();
        expression();
        close_bracket(opening, ")");
    }

    void list() {
        const std::size_t offset = token_.offset;
        bool all_in_brackets = true;
        const std::uint32_t count = items("]", [&](std::uint32_t) {
            expression();
            const Kind last = syntax_.terms.back().kind;
            all_in_brackets = all_in_brackets && (last == Kind::join || last == Kind::stack);
        });
        emit({.kind = all_in_brackets && count > 0 ? Kind::stack : Kind::join, .count = count, .offset = offset});
    }

    void call(const Token& callee) {
        try {
            const Function& function =
                (dialect_ == Dialect::pointers ? find_pointer_function : find_function)(callee.text);
            const std::uint32_t count = items(")", [&](std::uint32_t position) { argument(function, position); });
            check_argument_count(function, count);
            emit({.kind = Kind::call, .count = count, .offset = callee.offset, .function = &function});
        } catch (const Mistake& mistake) {
            throw mistake.at(text_, callee.offset);
        }
    }

    void argument(const Function& function, std::uint32_t position) {
        if (token_.kind == Token::Kind::name && next().text == "=") {
            if (token_.text != "axis" || position != 1 || !function.takes_axis) {
                fail(fmt::format("unexpected named argument\nwrite {}, without naming the arguments", function.usage));
            }
            advance();
            advance();
        }
        expression();
    }

    /// Reads a bracket of items between commas, and counts them.
    template <class ReadItem>
    std::uint32_t items(std::string_view closing, ReadItem read_item) {
        const Token opening = open_bracket();
        std::uint32_t count = 0;
        while (!at(closing) && token_.kind != Token::Kind::end) {
            read_item(count++);
            if (!accept(",")) break;
        }
        close_bracket(opening, closing);
        return count;
    }

    Token open_bracket() {
        if (++depth_ > deepest_nesting) {
            fail(fmt::format("the expression's nesting is more than {} deep\ngive parts of it names, as parameters",
                             deepest_nesting));
        }
        const Token opening = token_;
        advance();
        return opening;
    }

    void close_bracket(const Token& opening, std::string_view closing) {
        if (accept(closing)) {
            --depth_;
            return;
        }
        if (token_.kind != Token::Kind::end) fail_after_value();
        throw Mistake(fmt::format("'{}' is never closed\nadd the missing '{}'", opening.text, closing))
            .at(text_, opening.offset);
    }

    std::string_view text_;
    Dialect dialect_;
    Token token_;
    Syntax syntax_;
    std::unordered_map<std::string_view, std::uint32_t> name_indices_;
    int depth_ = 0;
};

}  // namespace

SyntaxPtr parse(std::string_view text) { return Parser(text).whole_expression(); }

SyntaxPtr parse_pointers(std::string_view text) { return Parser(text, Dialect::pointers).whole_expression(); }

SyntaxPtr parse_index(std::string_view text) { return Parser(text).whole_index(); }

Assignment parse_assignment(std::string_view text) { return Parser(text).whole_assignment(); }

SyntaxPtr literal(double number) {
    return std::make_shared<const Syntax>(Syntax{fmt::format("{}", number), {Term{.number = number}}});
}

const std::vector<std::string>& free_names(const Syntax& syntax) { return syntax.names; }

}  // namespace nefsim::expr
