#include "model/pointers/expression.hpp"

#include <algorithm>

#include "expr/functions.hpp"
#include "expr/mistake.hpp"
#include "expr/terms.hpp"
#include "model/formats/text.hpp"
#include "model/pointers/vectors.hpp"
#include "model/pointers/vocabulary.hpp"
#include "model/pointers/wiring.hpp"
#include "model/repetition.hpp"
#include "model/values.hpp"
#include "support/counts.hpp"
#include "support/suggest.hpp"

namespace nefsim::model::pointers {
namespace {

using expr::Mistake;
using expr::Op;
using Kind = expr::Term::Kind;
using Terms = std::span<const expr::Term>;

bool is_for_pointers_only(const expr::Term& term) {
    return term.function == &expr::pointer_inverse || term.function == &expr::pointer_normalize;
}

/// All else, such as sqrt(2) or gains[i], is left to ordinary expressions.
bool is_in_algebra(const expr::Term& term) {
    if (term.kind == Kind::call) return is_for_pointers_only(term) || term.function->name() == "dot";
    constexpr Op operations[] = {Op::add, Op::subtract, Op::multiply, Op::divide, Op::power, Op::negate};
    return term.kind == Kind::number || term.kind == Kind::name ||
           (term.kind == Kind::operation && std::ranges::count(operations, term.op) > 0);
}

/// The terms of the algebra one by one, and each ordinary subtree whole.
std::vector<Terms> steps_of(Terms terms) {
    std::vector<Terms> steps;
    while (!terms.empty()) {
        std::size_t length = 1;
        for (std::size_t missing = is_in_algebra(terms.back()) ? 0 : terms.back().count; missing > 0; --missing) {
            missing += terms[terms.size() - ++length].count;
        }
        steps.push_back(terms.last(length));
        terms = terms.first(terms.size() - length);
    }
    std::ranges::reverse(steps);
    return steps;
}

class Evaluator {
public:
    Evaluator(const Item& item, Scope& scope, Wiring* wiring) : item_(item), scope_(scope), wiring_(wiring) {}

    Sum evaluate(const std::string& text, Wanted wanted) {
        const expr::SyntaxPtr parsed = on_behalf_of(item_, [&] { return expr::parse_pointers(text); });
        syntax_ = *parsed;
        std::size_t offset = 0;
        try {
            for (const Terms step : steps_of(parsed->terms)) {
                offset = step.back().offset;
                Sum value = is_in_algebra(step.back()) ? apply(step.back()) : ordinary(step);
                stack_.push_back(std::move(value));
            }
            offset = 0;
            if (wanted == Wanted::scalar && stack_.back().is_pointer) {
                throw Mistake("a pointer stands where a scalar is wanted\ndot(a, b) is the similarity of two pointers");
            }
            Sum result = wanted == Wanted::scalar ? pop() : as_pointer(pop());
            if (!result.is_finite()) throw Mistake("the value is not finite");
            return result;
        } catch (const Mistake& mistake) {
            blame(item_, mistake.at(text, offset));
        }
    }

private:
    const Vocabulary& vocabulary() const { return Vocabulary::needed_by(item_, scope_); }
    bool is_member(const std::string& name) const { return wiring_ != nullptr && wiring_->has_member(name); }

    Sum pop() {
        Sum top = std::move(stack_.back());
        stack_.pop_back();
        return top;
    }

    Sum as_pointer(Sum value) const {
        if (value.is_pointer) return value;
        if (!value.is_constant() || (value.number() != 0 && value.number() != 1)) {
            throw Mistake(fmt::format(
                "{} stands where a pointer is wanted\n"
                "multiply a word by it; only 0, for nothing, and 1, the identity of binding, are pointers too",
                value.is_constant() ? fmt::format("the scalar {:g}", value.number()) : "a scalar"));
        }
        Array pointer = Array::filled({vocabulary().dimensions()});
        pointer.values[0] = value.number();
        return Sum::of(share(std::move(pointer)));
    }

    void require_size(const std::string& subject, const Shape& shape) const {
        if (element_count(shape) == 1) return;
        if (scope_.vocabulary() && shape == Shape{vocabulary().dimensions()}) return;
        throw Mistake(fmt::format("{} has {}, but a scalar has 1 and {}", subject, describe(shape),
                                  scope_.vocabulary()
                                      ? fmt::format("a pointer of this vocabulary {}", vocabulary().dimensions())
                                      : "a pointer needs a \"vocabulary\""));
    }

    Mistake unknown(const std::string& name) const {
        std::vector<std::string> known = wiring_ != nullptr ? wiring_->member_names() : std::vector<std::string>();
        for (const std::string& other : scope_.names()) {
            const Vocabulary* owner = scope_.origin_of(other).vocabulary;
            if (expr::is_identifier(other) && (owner == nullptr || owner == scope_.vocabulary().get()))
                known.push_back(other);
        }
        const std::string own = name.substr(name.starts_with("sym.") ? 4 : 0);
        const bool is_word = own[0] >= 'A' && own[0] <= 'Z';
        std::string remedy = did_you_mean(own.substr(0, own.find('.')), known);
        if (is_word && !scope_.vocabulary()) remedy += "\nneither this network nor one around it has a \"vocabulary\"";
        if (is_word && remedy.empty()) remedy = "\nthe vocabulary has: " + first_names(vocabulary().words(), 24);
        if (!is_word && wiring_ == nullptr)
            remedy += "\nthis pointer must be constant: of words and numbers, without members";
        return Mistake(fmt::format("unknown {} '{}'{}", is_word ? "word" : "name", name, remedy));
    }

    Sum look_up(const std::string& name) {
        const Scope::Origin origin = scope_.origin_of(name);
        if (is_member(name)) {
            if (origin.scope != nullptr) {
                throw Mistake(fmt::format("'{}' is both a member and a {}\nrename one of them", name,
                                          origin.vocabulary != nullptr ? "word" : "parameter"));
            }
            const End source = wiring_->source(name);
            require_size(fmt::format("the member '{}'", name), {source.slice.count});
            return Sum::of(source);
        }
        if (origin.vocabulary != nullptr && origin.vocabulary != scope_.vocabulary().get()) {
            throw Mistake(fmt::format("'{}' is a word of an outer vocabulary\nthis network has one of its own", name));
        }
        if (scope_.find(name) == nullptr && name != "pi" && name != "e") {
            if (wiring_ != nullptr && wiring_->lacks_names()) throw AlreadyReported{};
            throw unknown(name);
        }
        return constant(scope_.evaluate(name, item_), fmt::format("the parameter '{}'", name));
    }

    Sum constant(const ArrayPtr& array, const std::string& subject) const {
        const ArrayPtr flat = flatten_thin(array);
        require_size(subject, flat->shape);
        return Sum::of(flat);
    }

    /// There `*` would not bind, so no pointer may enter. Only an index, as in words[i], may give one.
    Sum ordinary(Terms subtree) {
        const auto refuse = [](std::string_view found) {
            return Mistake(
                fmt::format("this works only on numbers, and not on {}\n"
                            "pointers and members take + - * / ** ~, dot(a, b) and normalize(a)",
                            found));
        };
        for (const expr::Term& term : subtree) {
            if (is_for_pointers_only(term)) throw refuse("a pointer");
            if (term.kind != Kind::name) continue;
            const std::string& name = syntax_.names[term.index];
            if (is_member(name) || (scope_.origin_of(name).vocabulary != nullptr && name != "words"))
                throw refuse("'" + name + "'");
        }
        syntax_.terms.assign(subtree.begin(), subtree.end());
        const ArrayPtr value = on_behalf_of(item_, [&] { return expr::evaluate(syntax_, scope_.constants()); });
        if (value->size() != 1 && subtree.back().kind != Kind::subscript) throw refuse(describe(value->shape));
        return constant(value, "this part");
    }

    Sum apply(const expr::Term& term) {
        if (term.kind == Kind::number) return Sum::of(term.number);
        if (term.kind == Kind::name) return look_up(syntax_.names[term.index]);
        Sum b = pop();
        if (term.count == 1) return unary(term, std::move(b));
        Sum a = pop();
        if (term.kind == Kind::call) return similarity(as_pointer(std::move(a)), as_pointer(std::move(b)));
        if (term.op == Op::multiply) return product(std::move(a), std::move(b));
        if (term.op == Op::power) return raised(a, b);
        if (term.op == Op::divide) {
            if (!b.is_number()) throw Mistake("only a constant scalar can divide\nto unbind b, write a * ~b");
            if (b.number() == 0) throw Mistake("this divides by 0");
            if (a.is_number()) return Sum::of(a.number() / b.number());
            a.scale(1 / b.number());
            return a;
        }
        if (a.is_pointer) b = as_pointer(std::move(b));
        if (b.is_pointer) a = as_pointer(std::move(a));
        if (term.op == Op::subtract) b.scale(-1);
        a.add(std::move(b));
        return a;
    }

    Sum unary(const expr::Term& term, Sum a) const {
        if (term.kind == Kind::operation) {
            a.scale(-1);
            return a;
        }
        a = as_pointer(std::move(a));
        if (term.function == &expr::pointer_inverse) {
            a.invert();
            return a;
        }
        if (!a.is_constant())
            throw Mistake("normalize is only for constants\na Cleanup brings a changing pointer to full strength");
        return Sum::of(share(normalized(*a.constant)));
    }

    static Sum raised(const Sum& a, const Sum& b) {
        if (!a.is_constant())
            throw Mistake("** is only for constants\nwrite a * a to bind or multiply a changing value with itself");
        if (!b.is_number()) throw Mistake("an exponent must be a constant scalar");
        if (!a.is_pointer) return Sum::of(std::pow(a.number(), b.number()));
        return Sum::of(share(power(*a.constant, snap_to_whole(b.number()))));
    }

    Sum product(Sum a, Sum b) {
        if (a.is_number() || (a.is_constant() && !b.is_constant())) std::swap(a, b);
        if (b.is_constant()) {
            b.is_pointer ? a.multiply(*b.constant) : a.scale(b.number());
            return a;
        }
        if (a.is_pointer != b.is_pointer) {
            throw Mistake(
                "a changing scalar cannot scale a changing pointer\n"
                "to let a pointer through while a scalar is high, write a rule with that scalar as its \"if\"");
        }
        require_finite(a, b);
        return Sum::of(a.is_pointer ? wiring_->bind(std::move(a), std::move(b)) : wiring_->multiply(a, b));
    }

    Sum similarity(Sum a, Sum b) {
        if (a.is_constant()) std::swap(a, b);
        if (b.is_constant()) {
            a.dot_with(*b.constant);
            return a;
        }
        require_finite(a, b);
        return Sum::of(wiring_->compare(a, b));
    }

    static void require_finite(const Sum& a, const Sum& b) {
        if (!a.is_finite() || !b.is_finite()) throw Mistake("a factor is not finite");
    }

    const Item& item_;
    Scope& scope_;
    Wiring* wiring_;
    expr::Syntax syntax_;  // its terms are those of the latest ordinary subtree
    std::vector<Sum> stack_;
};

std::string text_of(const Item& item, Scope& scope) {
    if (item->is(Json::Kind::number)) return fmt::format("{}", item->number);
    if (item->is(Json::Kind::text)) return fill_braces(item->text, item, scope);
    fail(item, "must be a pointer expression in double quotes, or a number, but is {}", describe(*item.json));
}

Rows rows_of(const std::vector<Item>& items, const Item& whole, Scope& scope) {
    const std::size_t size = Vocabulary::needed_by(whole, scope).dimensions();
    if (items.empty()) fail(whole, "is empty\ngive at least one pointer");
    scope.reading().admit_values(static_cast<double>(items.size()) * static_cast<double>(size), whole);
    Array matrix{{items.size(), size}, {}};
    std::vector<std::string> labels;
    for (const Item& item : items) {
        std::ranges::copy(read_constant(item, scope)->values, std::back_inserter(matrix.values));
        labels.push_back(printable(text_of(item, scope)));
    }
    return {share(std::move(matrix)), labels};
}

}  // namespace

Sum read_sum(const Item& item, Wanted wanted, Scope& scope, Wiring* wiring) {
    return Evaluator(item, scope, wiring).evaluate(text_of(item, scope), wanted);
}

ArrayPtr read_constant(const Item& item, Scope& scope) {
    return read_sum(item, Wanted::pointer, scope, nullptr).constant;
}

Rows read_rows(const Item& item, Scope& scope) {
    if (item->is(Json::Kind::null) || (item->is(Json::Kind::boolean) && item->number != 0)) {
        const Vocabulary& vocabulary = Vocabulary::needed_by(item, scope);
        if (vocabulary.words().empty()) fail(item, "stands for all words, but the vocabulary has none");
        return {vocabulary.matrix(), vocabulary.words()};
    }
    if (!item->is_list()) return rows_of({item}, item, scope);
    Json list = *item.json;
    list.unpack();
    std::vector<Item> items;
    for (std::size_t i = 0; i < list.items.size(); ++i) items.push_back(Item{&list, item.path}.element(i));
    return rows_of(items, item, scope);
}

std::pair<ArrayPtr, ArrayPtr> read_mapping(const Item& item, Scope& scope) {
    if (!item->is(Json::Kind::object)) {
        const ArrayPtr both = read_rows(item, scope).matrix;
        return {both, both};
    }
    const std::vector<Item> values = item.entries();
    std::vector<Json> texts;
    for (const Item& value : values) texts.push_back(Json::of(value->key, value->key_where));
    std::vector<Item> keys;
    for (const Json& text : texts) keys.push_back({&text, item.path});
    return {rows_of(keys, item, scope).matrix, rows_of(values, item, scope).matrix};
}

}  // namespace nefsim::model::pointers
