#include "expr/algebra.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "expr/mistake.hpp"

namespace nefsim::expr {
namespace {

constexpr std::size_t most_axes = 32;
constexpr double most_multiplications = 1e11;  // minutes of work

void check_work(std::size_t results, std::size_t length) {
    const double work = static_cast<double>(results) * static_cast<double>(length);
    if (work <= most_multiplications) return;
    throw Mistake(fmt::format("this product takes {:.3g} multiplications\nthe most is {:g}; make the arrays smaller",
                              work, most_multiplications));
}

Shape common_shape(const std::vector<Value>& operands) {
    Shape shape;
    for (const Value& operand : operands) {
        const std::optional<Shape> wider = broadcast_shape(shape, operand.shape);
        if (!wider) {
            throw Mistake(
                fmt::format("cannot combine {} with {}\ncounting from the last axis, lengths must be equal or 1",
                            describe(shape), describe(operand.shape)));
        }
        shape = *wider;
    }
    return shape;
}

void require_elements(const Value& a) {
    if (a.size() == 0) throw Mistake("an empty array has no smallest or largest value");
}

}  // namespace

Axis split_at(const Shape& shape, std::size_t axis) {
    Axis split{.length = shape[axis]};
    for (std::size_t k = 0; k < axis; ++k) split.outer *= shape[k];
    for (std::size_t k = axis + 1; k < shape.size(); ++k) split.inner *= shape[k];
    return split;
}

std::vector<Stride> strides_of(const Shape& shape) {
    std::vector<Stride> strides;
    for (std::size_t k = 0; k < shape.size(); ++k) {
        strides.push_back({shape[k], static_cast<std::ptrdiff_t>(split_at(shape, k).inner)});
    }
    return strides;
}

std::optional<Shape> broadcast_shape(const Shape& a, const Shape& b) {
    if (a.size() < b.size()) return broadcast_shape(b, a);
    Shape shape = a;
    for (std::size_t k = 0; k < b.size(); ++k) {
        std::size_t& length = shape[a.size() - b.size() + k];
        if (length == 1) length = b[k];
        if (b[k] != 1 && b[k] != length) return std::nullopt;
    }
    return shape;
}

std::ptrdiff_t whole_number(double number, std::string_view role) {
    const double nearest = std::rint(number);
    if (!(std::abs(number - nearest) <= 1e-12 * std::max(1.0, std::abs(number)))) {
        throw Mistake(fmt::format("{} is {}, not a whole number\nuse //, round or floor", role, number));
    }
    constexpr double far_beyond_any_length = 1e18;
    return static_cast<std::ptrdiff_t>(std::clamp(nearest, -far_beyond_any_length, far_beyond_any_length));
}

Array Algebra::allocate(const Shape& shape, double value) {
    nodes_.reserve(checked_size(shape));
    return Array::filled(shape, value);
}

const std::vector<double>* Algebra::known_values(const Value& value) const {
    const Node& node = nodes_[value.node];
    return node.kind == Node::Kind::constant ? &node.values->values : nullptr;
}

double Algebra::known_number(const Value& value, std::string_view role) const {
    const std::vector<double>* values = known_values(value);
    if (values == nullptr) {
        throw Mistake(fmt::format("{} changes during the run\nit may depend only on numbers and parameters", role));
    }
    if (values->size() != 1) throw Mistake(fmt::format("{} must be one number, not {}", role, describe(value.shape)));
    return values->front();
}

std::ptrdiff_t Algebra::known_whole_number(const Value& value, std::string_view role) const {
    return whole_number(known_number(value, role), role);
}

NodeId Algebra::elementwise(Op op, std::vector<NodeId> operands) {
    std::size_t size = 1;
    for (const NodeId operand : operands) {
        if (nodes_[operand].size != 1) size = nodes_[operand].size;
    }
    return nodes_.add({.kind = Node::Kind::elementwise, .op = op, .size = size, .operands = std::move(operands)});
}

std::optional<NodeId> Algebra::either(std::optional<NodeId> a, std::optional<NodeId> b) {
    if (a && b && a != b) return elementwise(Op::logical_or, {*a, *b});
    return a ? a : b;
}

std::optional<NodeId> Algebra::any_raised(std::optional<NodeId> so_far, std::optional<NodeId> flags) {
    if (!flags || nodes_[*flags].size == 0) return so_far;
    return either(so_far, reduce(Op::maximum, {*flags, {nodes_[*flags].size}}).node);
}

std::optional<NodeId> Algebra::bad_index_of(Op op, const std::vector<Value>& operands) {
    std::optional<NodeId> flags;
    if (op != Op::select) {
        for (const Value& operand : operands) flags = either(flags, operand.bad_index);
        return flags;
    }
    const std::optional<NodeId> in_first = operands[1].bad_index;
    const std::optional<NodeId> in_second = operands[2].bad_index;
    if (in_first || in_second) {
        const NodeId none = nodes_.literal(0);
        flags = elementwise(Op::select, {operands[0].node, in_first.value_or(none), in_second.value_or(none)});
    }
    return either(operands[0].bad_index, flags);
}

/// `pow` costs as much as dozens of multiplications.
std::optional<Value> Algebra::simple_power(const Value& base, const Value& exponent) {
    if (exponent.rank() != 0 || known_values(exponent) == nullptr) return std::nullopt;
    const double power = known_values(exponent)->front();
    if (power == 0.5) return apply(Op::sqrt, {base});
    if (power == -1) return apply(Op::divide, {number(1), base});
    if (power == 1) return base;
    if (power == 2) return apply(Op::multiply, {base, base});
    if (known_values(base) != nullptr || (power != 3 && power != 4)) return std::nullopt;
    const Value square = apply(Op::multiply, {base, base});
    return apply(Op::multiply, {square, power == 3 ? base : square});
}

Value Algebra::apply(Op op, std::vector<Value> operands) {
    if (op == Op::power) {
        if (std::optional<Value> power = simple_power(operands[0], operands[1])) return *power;
    }
    Shape shape = common_shape(operands);
    checked_size(shape);
    std::vector<NodeId> ids;
    for (Value& operand : operands) {
        if (operand.size() != 1) operand = broadcast(operand, shape);
        ids.push_back(operand.node);
    }
    return {elementwise(op, std::move(ids)), std::move(shape), bad_index_of(op, operands)};
}

Value Algebra::make(Node node, Shape shape, std::span<const Value> operands) {
    if (shape.size() > most_axes) throw Mistake(fmt::format("an array can have at most {} axes", most_axes));
    std::optional<NodeId> bad_index;
    node.size = checked_size(shape);
    for (const Value& operand : operands) {
        node.operands.push_back(operand.node);
        bad_index = any_raised(bad_index, operand.bad_index);
    }
    return {nodes_.add(std::move(node)), std::move(shape), bad_index};
}

Value Algebra::view(const Value& a, Shape shape, std::size_t offset, std::vector<Stride> strides) {
    return make({.kind = Node::Kind::view, .offset = offset, .strides = std::move(strides)}, std::move(shape), {&a, 1});
}

Value Algebra::broadcast(const Value& a, const Shape& shape) {
    if (a.size() == element_count(shape)) return reshape(a, shape);
    std::vector<Stride> strides = strides_of(a.shape);
    strides.insert(strides.begin(), shape.size() - a.rank(), Stride{1, 0});
    for (std::size_t k = 0; k < shape.size(); ++k) {
        if (strides[k].count == 1) strides[k] = {shape[k], 0};
    }
    Value result = view({a.node, a.shape}, shape, 0, strides);
    result.bad_index = a.bad_index;
    if (a.bad_index && nodes_[*a.bad_index].size != 1) {
        result.bad_index = view({*a.bad_index, a.shape}, shape, 0, strides).node;
    }
    return result;
}

Value Algebra::reshape(const Value& a, Shape shape) {
    if (checked_size(shape) != a.size()) {
        throw Mistake(fmt::format("cannot reshape {} into {}\nthe number of values must stay {}", describe(a.shape),
                                  describe(shape), a.size()));
    }
    return {a.node, std::move(shape), a.bad_index};
}

Value Algebra::transpose(const Value& a) {
    const std::vector<Stride> strides = strides_of(a.shape);
    return view(a, {a.shape.rbegin(), a.shape.rend()}, 0, {strides.rbegin(), strides.rend()});
}

Value Algebra::join(std::span<const Value> parts) {
    std::size_t size = 0;
    for (const Value& part : parts) size += part.size();
    return make({.kind = Node::Kind::join}, {size}, parts);
}

Value Algebra::stack(std::span<const Value> rows) {
    Shape shape = rows[0].shape;
    for (const Value& row : rows) {
        if (row.shape == shape) continue;
        throw Mistake(fmt::format("the rows of a matrix differ: {} and {}\ngive every row the same length",
                                  describe(shape), describe(row.shape)));
    }
    shape.insert(shape.begin(), rows.size());
    return make({.kind = Node::Kind::join}, std::move(shape), rows);
}

Value Algebra::reduce(Op op, const Value& a, std::optional<std::size_t> axis) {
    const Axis split = axis ? split_at(a.shape, *axis) : Axis{.length = a.size()};
    Shape shape;
    if (axis) {
        shape = a.shape;
        shape.erase(shape.begin() + static_cast<std::ptrdiff_t>(*axis));
    }
    if (op == Op::minimum || op == Op::maximum) require_elements(a);
    if (split.length == 0) return broadcast(number(op == Op::add ? 0 : 1), shape);
    if (split.length == 1) return reshape(a, shape);
    return make({.kind = Node::Kind::reduce, .op = op, .axis = split}, shape, {&a, 1});
}

Value Algebra::find(Op op, const Value& a) {
    require_elements(a);
    return make({.kind = Node::Kind::find, .op = op, .axis = {.length = a.size()}}, {}, {&a, 1});
}

Value Algebra::dot(const Value& a, const Value& b) {
    if (a.rank() == 0 || b.rank() == 0) return apply(Op::multiply, {a, b});
    if (b.rank() > 2) throw Mistake("dot takes vectors and matrices, not " + describe(b.shape));
    if (a.shape.back() != b.shape.front()) {
        throw Mistake(
            fmt::format("cannot take the dot product of {} with {}\nthe last length of the first must be the "
                        "first length of the second",
                        describe(a.shape), describe(b.shape)));
    }
    Shape shape(a.shape.begin(), a.shape.end() - 1);
    const Axis axis{element_count(shape), b.shape[0], b.rank() == 2 ? b.shape[1] : 1};
    if (b.rank() == 2) shape.push_back(axis.inner);
    check_work(checked_size(shape), axis.length);
    if (axis.length == 0) return broadcast(number(0), shape);
    return make({.kind = Node::Kind::product, .axis = axis}, shape, std::array{a, b});
}

Value Algebra::convolve(const Value& a, const Value& b) {
    if (a.rank() != 1 || a.shape != b.shape) {
        throw Mistake(fmt::format("cannot convolve {} with {}\ncconv takes two vectors of one length",
                                  describe(a.shape), describe(b.shape)));
    }
    check_work(a.size(), a.size());
    return make({.kind = Node::Kind::convolution, .axis = {.length = a.size()}}, a.shape, std::array{a, b});
}

}  // namespace nefsim::expr
