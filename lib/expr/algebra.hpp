#pragma once
#include <optional>
#include <span>
#include <string_view>

#include "expr/dag_builder.hpp"

namespace nefsim::expr {

/// A node seen as an array.
struct Value {
    NodeId node = 0;
    Shape shape;
    /// Not 0 where the value rests on a computed index out of range. It has one element, or one for each of the
    /// value's.
    std::optional<NodeId> bad_index;

    std::size_t size() const { return element_count(shape); }
    std::size_t rank() const { return shape.size(); }
};

/// Lengths of the axes before `axis`, of it, and after it.
Axis split_at(const Shape& shape, std::size_t axis);

/// The strides that read an array of this shape in its own order.
std::vector<Stride> strides_of(const Shape& shape);

/// The shape that NumPy gives to an elementwise result, if there is one.
std::optional<Shape> broadcast_shape(const Shape& a, const Shape& b);

/// NumPy's operations on arrays, as nodes. Shapes that do not fit throw a Mistake.
class Algebra {
public:
    DagBuilder& nodes() { return nodes_; }

    Value number(double value) { return {nodes_.literal(value)}; }
    Value constant(const ArrayPtr& array) { return {nodes_.constant(array), array->shape}; }
    /// A new constant, to be filled in.
    Array allocate(const Shape& shape, double value = 0);

    /// Null unless the value is constant.
    const std::vector<double>* known_values(const Value& value) const;
    /// For an argument that must be one constant number. `role` names it in messages: "the axis".
    double known_number(const Value& value, std::string_view role) const;
    std::ptrdiff_t known_whole_number(const Value& value, std::string_view role) const;

    Value apply(Op op, std::vector<Value> operands);
    Value broadcast(const Value& a, const Shape& shape);
    Value reshape(const Value& a, Shape shape);
    Value view(const Value& a, Shape shape, std::size_t offset, std::vector<Stride> strides);
    Value transpose(const Value& a);
    Value join(std::span<const Value> parts);
    Value stack(std::span<const Value> rows);
    /// Of all elements, without an axis.
    Value reduce(Op op, const Value& a, std::optional<std::size_t> axis = {});
    Value find(Op op, const Value& a);
    Value dot(const Value& a, const Value& b);
    Value convolve(const Value& a, const Value& b);

    /// A node of these operands; the whole result rests on every index that they rest on.
    Value make(Node node, Shape shape, std::span<const Value> operands);
    /// One flag, raised if any element of `flags` is or `so_far` is.
    std::optional<NodeId> any_raised(std::optional<NodeId> so_far, std::optional<NodeId> flags);

private:
    NodeId elementwise(Op op, std::vector<NodeId> operands);
    std::optional<NodeId> either(std::optional<NodeId> a, std::optional<NodeId> b);
    std::optional<NodeId> bad_index_of(Op op, const std::vector<Value>& operands);
    std::optional<Value> simple_power(const Value& base, const Value& exponent);

    DagBuilder nodes_;
};

/// `number` as a whole number, forgiving rounding errors. Otherwise throws a Mistake about `role`.
std::ptrdiff_t whole_number(double number, std::string_view role);

}  // namespace nefsim::expr
