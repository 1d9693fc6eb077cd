#include "codegen/expression_values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <utility>

namespace nefsim::codegen {
namespace {

using expr::Node;
using expr::NodeId;
using expr::Op;
using expr::Placement;

/// A format for the operands.
std::string_view spelling(Op op) {
    switch (op) {
        case Op::add: return "{} + {}";
        case Op::subtract: return "{} - {}";
        case Op::multiply: return "{} * {}";
        case Op::divide: return "{} / {}";
        case Op::floor_divide: return "EXPR_FLOOR_DIVIDE({}, {})";
        case Op::modulo: return "EXPR_MODULO({}, {})";
        case Op::power: return "pow({}, {})";
        case Op::negate: return "-{}";
        case Op::less: return "{} < {}";
        case Op::less_equal: return "{} <= {}";
        case Op::greater: return "{} > {}";
        case Op::greater_equal: return "{} >= {}";
        case Op::equal: return "{} == {}";
        case Op::not_equal: return "{} != {}";
        case Op::logical_and: return "{} && {}";
        case Op::logical_or: return "{} || {}";
        case Op::logical_not: return "!{}";
        case Op::select: return "";  // depends on the dialect
        case Op::minimum: return "EXPR_MINIMUM({}, {})";
        case Op::maximum: return "EXPR_MAXIMUM({}, {})";
        case Op::abs: return "fabs({})";
        case Op::sign: return "EXPR_SIGN({})";
        case Op::floor: return "floor({})";
        case Op::ceil: return "ceil({})";
        case Op::round: return "rint({})";
        case Op::trunc: return "trunc({})";
        case Op::sqrt: return "sqrt({})";
        case Op::sin: return "sin({})";
        case Op::cos: return "cos({})";
        case Op::tan: return "tan({})";
        case Op::asin: return "asin({})";
        case Op::acos: return "acos({})";
        case Op::atan: return "atan({})";
        case Op::atan2: return "atan2({}, {})";
        case Op::sinh: return "sinh({})";
        case Op::cosh: return "cosh({})";
        case Op::tanh: return "tanh({})";
        case Op::exp: return "exp({})";
        case Op::expm1: return "expm1({})";
        case Op::log: return "log({})";
        case Op::log1p: return "log1p({})";
        case Op::log2: return "log2({})";
        case Op::log10: return "log10({})";
        case Op::hypot: return "hypot({}, {})";
    }
    return "";
}

std::string_view neutral_element(Op op) {
    if (op == Op::minimum) return "INFINITY";
    if (op == Op::maximum) return "-INFINITY";
    return op == Op::multiply ? "1" : "0";
}

bool is_word(const std::string& text) {
    return std::all_of(text.begin(), text.end(), [](unsigned char letter) { return std::isalnum(letter) != 0; });
}

std::string scaled(const std::string& index, std::size_t factor) {
    if (index == "0" || factor == 0) return "0";
    return factor == 1 ? index : fmt::format("{} * {}", index, factor);
}

/// The position along an axis of `count`, with `inner` elements in each step, of an index below `size`.
std::string digit(const std::string& index, std::size_t size, std::size_t count, std::size_t inner) {
    if (index == "0" || count == 1) return "0";
    const std::string quotient = inner == 1 ? index : fmt::format("{} / {}", index, inner);
    return count * inner >= size ? quotient : fmt::format("{} % {}", quotient, count);
}

/// The index of [outer, position, inner].
std::string along(const expr::Axis& axis, const std::string& outer, const std::string& position,
                  const std::string& inner) {
    return index_sum(index_sum(scaled(outer, axis.length * axis.inner), scaled(position, axis.inner)), inner);
}

}  // namespace

std::string spelled(Op op, bool is_exact, const std::string& first, const std::string& last) {
    if (!is_exact && op == Op::sqrt) return "root(" + first + ")";
    if (!is_exact && op == Op::divide) return fmt::format("quotient({}, {})", first, last);
    return fmt::format(fmt::runtime(spelling(op)), first, last);
}

std::string index_sum(const std::string& base, const std::string& index) {
    if (base == "0") return index;
    return index == "0" ? base : base + " + " + index;
}

void ValueWriter::line(const std::string& statement) {
    text_.append(4 * blocks_.size(), ' ').append(statement).append("\n");
}

void ValueWriter::block(const std::string& head, const std::function<void()>& body) {
    line(head + " {");
    blocks_.emplace_back();
    body();
    blocks_.pop_back();
    line("}");
}

void ValueWriter::for_each_element(Loop loop, const std::function<void(const std::string&)>& body) {
    const std::string index = fresh_name('i');
    const std::string first = loop.is_shared ? fmt::format("start_of_part({}, part, parts)", loop.count) : "0";
    const std::string end =
        loop.is_shared ? fmt::format("start_of_part({}, part + 1, parts)", loop.count) : std::to_string(loop.count);
    if (loop.in_packs) in_pack_ = fmt::format("{} - {}", loop.count, index);
    block(fmt::format("for (uint {0} = {1}{2}, {0}_end = {3}; {0} < {0}_end; {0} += {4})", index, first,
                      loop.in_packs ? "" : " + c->lane", end, loop.in_packs ? "WIDTH" : "LANES"),
          [&] { body(index); });
    in_pack_.clear();
}

std::string ValueWriter::loaded(const std::string& element) const {
    return in_pack_.empty() ? element : fmt::format("load_some(c, &{}, {})", element, in_pack_);
}

std::string ValueWriter::store(const std::string& element, const std::string& value) const {
    if (in_pack_.empty()) return fmt::format("{} = {};", element, value);
    return fmt::format("store_some(c, &{}, {}, {});", element, value, in_pack_);
}

std::string ValueWriter::is_not_finite(const std::string& value) const {
    if (in_pack_.empty()) return fmt::format("!isfinite({})", value);
    return fmt::format("any_of(first_of_pack(c, {}) & !isfinite({}))", in_pack_, value);
}

std::string ValueWriter::type_name(Type type) const {
    if (has_vectors()) return type == Type::truth ? "mask" : "real";
    if (type == Type::truth) return "int";
    return type == Type::exact ? "exact" : "scalar";
}

std::string ValueWriter::choice(const std::string& condition, const std::string& a, const std::string& b) const {
    if (has_vectors()) return fmt::format("where({}, {}, {})", condition, a, b);
    return fmt::format("{} ? {} : {}", condition, a, b);
}

std::string ValueWriter::converted(const Code& code, Type type) const {
    if (code.type == type) return code.text;
    if (type == Type::truth) return fmt::format("({} != 0)", code.text);
    // A true vector comparison is -1.
    if (has_vectors()) return choice(code.text, "(real)(1)", "(real)(0)");
    return fmt::format("({}){}", type_name(type), code.text);
}

ValueWriter::Code ValueWriter::named(const Code& code) {
    if (is_word(code.text)) return code;
    Code name{fresh_name('a'), code.type};
    // Not const: clang tries to evaluate a chain of constants by recursion, and a long one overflows its stack.
    line(fmt::format("{} {} = {};", type_name(code.type), name.text, code.text));
    return name;
}

std::string ValueWriter::named_index(const std::string& index) {
    if (is_word(index)) return index;
    std::string name = fresh_name('j');
    line(fmt::format("uint {} = {};", name, index));
    return name;
}

std::string ValueWriter::scratch_element(NodeId id, std::size_t start, const std::string& index) const {
    return fmt::format("{}[{}]", placement(id).is_exact ? "exact_scratch" : "scratch",
                       index_sum(std::to_string(start), index));
}

std::string ValueWriter::constant_element(NodeId id, const std::string& index, Type type) const {
    const std::optional<std::size_t> start =
        type == Type::exact ? placement(id).exact_constant : placement(id).constant;
    const std::string element = fmt::format("{}[{}]", type == Type::exact ? "exact_constants" : "constants",
                                            index_sum(std::to_string(start.value_or(0)), index));
    return dialect_ == Dialect::equations ? "(real)(" + element + ")" : loaded(element);
}

void ValueWriter::define_number(NodeId id) {
    if (node(id).kind != Node::Kind::constant) element(id, "0");
}

std::string ValueWriter::read(NodeId id, const std::string& index, Type type) {
    if (node(id).size == 1 && !in_pack_.empty()) {
        const std::string count = std::exchange(in_pack_, {});
        const std::string number = read(id, "0", type == Type::truth ? type : Type::scalar);
        in_pack_ = count;
        return converted({fmt::format("(real)((scalar){})", number), Type::scalar}, type);
    }
    const std::string position = node(id).size == 1 ? "0" : index;
    if (node(id).kind != Node::Kind::constant) return converted(element(id, position), type);
    const Type table = type == Type::exact || !placement(id).constant ? Type::exact : Type::scalar;
    return converted({constant_element(id, position, table), table}, type);
}

std::string ValueWriter::compute(NodeId id, const std::string& index, Type type) {
    return converted(named(computed(id, index)), type);
}

ValueWriter::Code ValueWriter::element(NodeId id, const std::string& index) {
    const std::pair key{id, index};
    for (const auto& known : blocks_) {
        if (const auto entry = known.find(key); entry != known.end()) return entry->second;
    }
    const bool is_stored = placement(id).kind == Placement::Kind::stored;
    Code code = named(is_stored ? Code{loaded(scratch_element(id, placement(id).scratch, index)), type_of(id)}
                                : computed(id, index));
    blocks_.back()[key] = code;
    return code;
}

ValueWriter::Code ValueWriter::computed(NodeId id, const std::string& index) {
    const Node& self = node(id);
    const Type type = type_of(id);
    switch (self.kind) {
        case Node::Kind::constant: return {read(id, index, type), type};
        case Node::Kind::variable:
            if (dialect_ == Dialect::equations) return {fmt::format("v{}", self.offset), type};
            return {loaded(fmt::format("in{}[{}]", self.offset, index)), type};
        case Node::Kind::time: return {"t", type};
        case Node::Kind::elementwise: return elementwise(id, index);
        case Node::Kind::view: return {read(self.operands[0], view_source(id, index), type), type};
        case Node::Kind::take: return {read(self.operands[0], take_source(id, index), type), type};
        case Node::Kind::join: return joined(id, index);
        case Node::Kind::find: return found(id);
        case Node::Kind::reduce:
        case Node::Kind::product:
        case Node::Kind::convolution: break;
    }
    return folded(id, index);
}

ValueWriter::Code ValueWriter::elementwise(NodeId id, const std::string& index) {
    const Op op = node(id).op;
    const bool takes_truths = op == Op::logical_and || op == Op::logical_or || op == Op::logical_not;
    std::vector<std::string> operands;
    for (const NodeId operand : node(id).operands) {
        const bool is_condition = takes_truths || (op == Op::select && operands.empty());
        operands.push_back(read(operand, index, is_condition ? Type::truth : type_of(id)));
    }
    if (!in_pack_.empty()) nodes_in_packs_.insert(id);
    if (op == Op::select) return {choice(operands[0], operands[1], operands[2]), type_of(id)};
    if (op == Op::expm1 && dialect_ == Dialect::equations)
        return {"expm1_often_small(" + operands[0] + ")", type_of(id)};
    return {spelled(op, placement(id).is_exact, operands.front(), operands.back()),
            expr::is_logical(op) ? Type::truth : type_of(id)};
}

std::string ValueWriter::view_source(NodeId id, const std::string& index) {
    const Node& view = node(id);
    const std::optional<std::size_t> place = placement(id).integer;
    std::string source = place ? fmt::format("integers[{}]", *place) : std::to_string(view.offset);
    std::size_t inner = view.size;
    for (const auto& [count, step] : view.strides) {
        inner /= count;
        const std::string term =
            scaled(digit(index, view.size, count, inner), static_cast<std::size_t>(std::abs(step)));
        source = step < 0 ? fmt::format("{} - {}", source, term) : index_sum(source, term);
    }
    return named_index(source);
}

std::string ValueWriter::take_source(NodeId id, const std::string& index) {
    const Node& take = node(id);
    const expr::Axis& axis = take.axis;
    const NodeId indices = take.operands[1];
    const std::size_t count = node(indices).size;
    const std::string which = named_index(digit(index, take.size, count, axis.inner));
    const std::string position =
        node(indices).kind == Node::Kind::constant
            ? fmt::format("integers[{}]", index_sum(std::to_string(placement(indices).integer.value_or(0)), which))
            : fmt::format("EXPR_POSITION({}, {})", read(indices, which, type_of(indices)), axis.length);
    return named_index(along(axis, digit(index, take.size, axis.outer, count * axis.inner), position,
                             digit(index, take.size, axis.inner, 1)));
}

ValueWriter::Code ValueWriter::joined(NodeId id, const std::string& index) {
    Code result{fresh_name('a'), type_of(id)};
    line(fmt::format("{} {};", type_name(result.type), result.text));
    std::size_t start = 0;
    for (const NodeId part : node(id).operands) {
        const std::size_t end = start + node(part).size;
        const std::string test = fmt::format("{}if ({} < {})", start > 0 ? "else " : "", index, end);
        block(end == node(id).size ? "else" : test, [&] {
            const bool is_shifted = start > 0 && node(part).size > 1;
            const std::string within = is_shifted ? named_index(fmt::format("{} - {}", index, start)) : index;
            line(fmt::format("{} = {};", result.text, read(part, within, result.type)));
        });
        start = end;
    }
    return result;
}

/// The first NaN wins, or else the first of the extreme values.
ValueWriter::Code ValueWriter::found(NodeId id) {
    const Type type = type_of(id);
    const std::string best = fresh_name('a');
    const std::string place = fresh_name('j');
    const std::string k = fresh_name('k');
    line(fmt::format("{} {} = {};", type_name(type), best, neutral_element(node(id).op)));
    line(fmt::format("uint {} = 0;", place));
    block(fmt::format("for (uint {0} = 0; {0} < {1}; ++{0})", k, node(id).axis.length), [&] {
        const std::string value = read(node(id).operands[0], k, type);
        const std::string_view no_better = node(id).op == Op::minimum ? ">=" : "<=";
        line(fmt::format("if (!isnan({0}) && !({1} {2} {0})) {{ {0} = {1}; {3} = {4}; }}", best, value, no_better,
                         place, k));
    });
    return {fmt::format("({}){}", type_name(type), place), type};
}

/// One term of element `index` of a reduction, product or convolution.
std::string ValueWriter::term_of(NodeId id, const std::string& index, const std::string& position) {
    const Node& self = node(id);
    const expr::Axis& axis = self.axis;
    const auto operand = [&](std::size_t k, const std::string& at) {
        return read(self.operands[k], named_index(at), type_of(id));
    };
    const std::string outer = digit(index, self.size, axis.outer, axis.inner);
    const std::string inner = digit(index, self.size, axis.inner, 1);
    if (self.kind == Node::Kind::reduce) return operand(0, along(axis, outer, position, inner));
    const std::string left = operand(0, index_sum(scaled(outer, axis.length), position));
    if (self.kind == Node::Kind::product) return left + " * " + operand(1, along(axis, "0", position, inner));
    return left + " * " + operand(1, fmt::format("{0} - {1} + ({1} > {0} ? {2} : 0)", index, position, axis.length));
}

ValueWriter::Code ValueWriter::fold(NodeId id, const std::string& first, std::size_t end, std::size_t step,
                                    const Term& term) {
    const Op op = node(id).op;
    Code total{fresh_name('a'), type_of(id)};
    const std::string k = fresh_name('k');
    line(fmt::format("{} {} = {};", type_name(total.type), total.text, neutral_element(op)));
    block(fmt::format("for (uint {0} = {1}; {0} < {2}; {0} += {3})", k, first, end, step), [&] {
        line(fmt::format("{} = {};", total.text, fmt::format(fmt::runtime(spelling(op)), total.text, term(k))));
    });
    return total;
}

ValueWriter::Code ValueWriter::folded(NodeId id, const std::string& index) {
    const std::optional<std::size_t> partials = placement(id).partials;
    const auto term = [&](const std::string& k) {
        if (!partials) return term_of(id, index, k);
        return scratch_element(id, *partials, index_sum(scaled(index, expr::partial_sums), k));
    };
    return fold(id, "0", partials ? expr::partial_sums : node(id).axis.length, 1, term);
}

void ValueWriter::store_partial_sums(NodeId id) {
    const std::size_t count = node(id).size * expr::partial_sums;
    for_each_element({count}, [&](const std::string& i) {
        const std::string index = named_index(digit(i, count, node(id).size, expr::partial_sums));
        const Code partial = fold(id, digit(i, count, expr::partial_sums, 1), node(id).axis.length, expr::partial_sums,
                                  [&](const std::string& k) { return term_of(id, index, k); });
        line(fmt::format("{} = {};", scratch_element(id, placement(id).partials.value_or(0), i), partial.text));
    });
}

}  // namespace nefsim::codegen
