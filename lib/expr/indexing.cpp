#include "expr/indexing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace nefsim::expr {
namespace {

Shape with_axis_replaced(Shape shape, std::size_t axis, const Shape& lengths) {
    const auto place = shape.erase(shape.begin() + static_cast<std::ptrdiff_t>(axis));
    shape.insert(place, lengths.begin(), lengths.end());
    return shape;
}

/// The axis is replaced by `lengths`, which is empty for a single index.
Value select_run(Algebra& algebra, const Value& array, std::size_t axis, const Run& run, const Shape& lengths) {
    std::vector<Stride> strides = strides_of(array.shape);
    const std::ptrdiff_t step = strides[axis].step;
    strides[axis] = {run.count, run.step * step};
    return algebra.view(array, with_axis_replaced(array.shape, axis, lengths),
                        run.first * static_cast<std::size_t>(step), std::move(strides));
}

Value constant_positions(Algebra& algebra, const Value& index, std::size_t length, std::optional<Mistake>& mistake) {
    Array positions = algebra.allocate(index.shape);
    const std::vector<double>& values = *algebra.known_values(index);
    for (std::size_t k = 0; k < values.size(); ++k) {
        const std::optional<std::size_t> position = resolve_position(values[k], length);
        if (!position && !mistake) mistake = out_of_range(values[k], length);
        positions.values[k] = static_cast<double>(position.value_or(0));
    }
    return algebra.constant(share(std::move(positions)));
}

/// Whole numbers, flagged where they are out of range. Only computed ones can be negative.
Value checked_index(Algebra& algebra, const Value& index, std::size_t length, std::optional<Mistake>& mistake) {
    if (length == 0 && index.size() > 0) throw Mistake("an empty array has no element to select");
    if (algebra.known_values(index) != nullptr) return constant_positions(algebra, index, length, mistake);
    Value whole = algebra.apply(Op::trunc, {index});
    const auto end = static_cast<double>(length);
    const Value fits = algebra.apply(Op::logical_and, {algebra.apply(Op::greater_equal, {whole, algebra.number(-end)}),
                                                       algebra.apply(Op::less, {whole, algebra.number(end)})});
    Value bad = algebra.apply(Op::logical_not, {fits});
    if (index.bad_index) {
        const Value before{*index.bad_index, algebra.nodes()[*index.bad_index].size == 1 ? Shape{} : index.shape};
        bad = algebra.apply(Op::logical_or, {bad, before});
    }
    whole.bad_index = bad.node;
    return whole;
}

Value take(Algebra& algebra, const Value& array, std::size_t axis, const Value& index) {
    if (const std::vector<double>* known = algebra.known_values(index); known != nullptr && known->size() == 1) {
        return select_run(algebra, array, axis, {static_cast<std::size_t>(known->front()), 1, 1}, index.shape);
    }
    const Axis split = split_at(array.shape, axis);
    const Node node{.kind = Node::Kind::take, .axis = split};
    const Shape shape = with_axis_replaced(array.shape, axis, index.shape);
    if (array.bad_index || element_count(shape) != index.size()) {
        return algebra.make(node, shape, std::array{array, index});
    }
    // Each element keeps its own flag, so that `where(i < n, table[i], 0)` works for a vector i.
    Value result = algebra.make(node, shape, std::array{array, Value{index.node, index.shape}});
    result.bad_index = index.bad_index;
    return result;
}

bool is_list(const Index& index) { return std::holds_alternative<Value>(index) && std::get<Value>(index).rank() > 0; }

/// m[[0, 1], [2, 3]] is [m[0, 2], m[1, 3]].
Value take_pairs(Algebra& algebra, const Value& matrix, const std::vector<Index>& indices,
                 std::optional<Mistake>& mistake) {
    if (matrix.rank() != 2) throw Mistake("only a matrix takes two lists of indices\nindex one axis at a time");
    const auto position = [&](std::size_t axis) {
        const Value index = checked_index(algebra, std::get<Value>(indices[axis]), matrix.shape[axis], mistake);
        return algebra.apply(Op::modulo, {index, algebra.number(static_cast<double>(matrix.shape[axis]))});
    };
    const Value row = algebra.apply(Op::multiply, {position(0), algebra.number(static_cast<double>(matrix.shape[1]))});
    return take(algebra, algebra.reshape(matrix, {matrix.size()}), 0, algebra.apply(Op::add, {row, position(1)}));
}

}  // namespace

Run resolve_slice(const Slice& slice, std::size_t length) {
    const std::ptrdiff_t step = slice.step.value_or(1);
    if (step == 0) throw Mistake("the step of a slice is 0\nuse a positive step, or a negative one to go backwards");
    const auto end = static_cast<std::ptrdiff_t>(length);
    const std::ptrdiff_t lowest = step > 0 ? 0 : -1;
    const std::ptrdiff_t highest = end + lowest;
    const auto clipped = [&](std::optional<std::ptrdiff_t> bound, std::ptrdiff_t otherwise) {
        return bound ? std::clamp(*bound < 0 ? *bound + end : *bound, lowest, highest) : otherwise;
    };
    const std::ptrdiff_t start = clipped(slice.start, step > 0 ? lowest : highest);
    const std::ptrdiff_t stop = clipped(slice.stop, step > 0 ? highest : lowest);
    const std::ptrdiff_t distance = step > 0 ? stop - start : start - stop;
    if (distance <= 0) return {};
    const auto count = static_cast<std::size_t>((distance - 1) / std::abs(step) + 1);
    return {static_cast<std::size_t>(start), count, count == 1 ? 1 : step};
}

std::optional<std::size_t> resolve_position(double index, std::size_t length) {
    const std::ptrdiff_t whole = whole_number(index, "an index");
    const auto end = static_cast<std::ptrdiff_t>(length);
    if (whole < -end || whole >= end) return std::nullopt;
    return static_cast<std::size_t>(whole < 0 ? whole + end : whole);
}

Mistake out_of_range(double index, std::size_t length) {
    const std::string remedy = length == 0 ? "" : fmt::format("\nindices run from 0 to {}", length - 1);
    return Mistake(fmt::format("index {} is out of range for {}{}", index, describe({length}), remedy));
}

Value subscript(Algebra& algebra, Value array, std::vector<Index> indices, std::optional<Mistake>& mistake) {
    if (array.rank() == 0) throw Mistake("a single number cannot be indexed\nleave the index out");
    if (indices.size() > array.rank()) {
        throw Mistake(fmt::format("{} indices are too many for {}\nto select several elements, write a list: x[[0, 2]]",
                                  indices.size(), describe(array.shape)));
    }
    if (std::count_if(indices.begin(), indices.end(), is_list) > 1) return take_pairs(algebra, array, indices, mistake);
    std::size_t axis = 0;
    for (const Index& index : indices) {
        if (const Slice* slice = std::get_if<Slice>(&index)) {
            const Run run = resolve_slice(*slice, array.shape[axis]);
            array = select_run(algebra, array, axis++, run, {run.count});
        } else {
            const Value checked = checked_index(algebra, std::get<Value>(index), array.shape[axis], mistake);
            array = take(algebra, array, axis, checked);
            axis += checked.rank();
        }
    }
    return array;
}

}  // namespace nefsim::expr
