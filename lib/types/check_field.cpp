#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "support/suggest.hpp"
#include "types/catalog.hpp"

namespace nefsim::types {
namespace {

using Message = std::optional<std::string>;

std::string must_be(std::string_view wanted, const Value& found) {
    const std::string text = found.is_object() ? fmt::format("the {} {}", category_name(found.object()->type->category),
                                                             found.object()->name())
                                               : to_text(found);
    return fmt::format("must be {}, but is {}", wanted, text);
}

std::string wanted_array(const Field& field) {
    std::vector<std::string> forms;
    if (field.min_rank == 0) forms.emplace_back("a number");
    if (field.min_rank <= 1 && field.max_rank >= 1) forms.emplace_back("a vector");
    if (field.max_rank == 2) forms.emplace_back("a matrix");
    if (field.max_rank > 2) forms.push_back(fmt::format("an array of up to {} axes", field.max_rank));
    if (field.kind == FieldKind::samples) forms.emplace_back("a distribution");
    return fmt::format("{}", fmt::join(forms, " or "));
}

/// The shape under which the field takes these numbers, if it takes them at all.
Shape fitted_shape(const Field& field, const Array& array) {
    const bool is_line = array.rank() == 2 && (array.rows() == 1 || array.columns() == 1);
    if (field.max_rank == 0 && array.size() == 1) return {};
    if (field.max_rank == 1 && is_line) return {array.size()};
    if (field.min_rank == 1 && array.rank() == 0) return {1};
    if (field.min_rank == 2 && array.rank() == 1) return {1, array.size()};
    return array.shape;
}

Message check_numbers(const Field& field, const Array& array) {
    const bool whole = field.kind == FieldKind::whole || field.kind == FieldKind::wholes;
    const char* verb = array.rank() == 0 ? "is" : "holds";
    for (const double x : array.values) {
        if (!field.range.contains(x)) {
            return fmt::format("must be {}, but {} {}", std::isfinite(x) ? field.range.text() : "finite", verb, x);
        }
        if (whole && x != std::floor(x)) return fmt::format("must be a whole number, but {} {}", verb, x);
    }
    return {};
}

Message check_array(const Field& field, Value& value) {
    if (!value.is_array()) return must_be(wanted_array(field), value);
    Shape shape = fitted_shape(field, *value.array());
    if (shape.size() < field.min_rank || shape.size() > field.max_rank) return must_be(wanted_array(field), value);
    if (value.array()->size() == 0) return "must not be empty";
    if (shape != value.array()->shape) value = Array{std::move(shape), value.array()->values};
    return check_numbers(field, *value.array());
}

Message check_samples(const Field& field, Value& value) {
    if (value.is_object() && value.object()->type->category == Category::distribution) return {};
    return check_array(field, value);
}

Message check_word(const Field& field, const Value& value) {
    if (value.is_word() && std::ranges::find(field.words, value.word()) != field.words.end()) return {};
    return must_be(fmt::format("one of \"{}\"", fmt::join(field.words, "\", \"")), value) +
           (value.is_word() ? did_you_mistype(value.word(), field.words) : "");
}

Message check_object(const Field& field, Value& value) {
    const bool is_synapse = field.category == Category::synapse;
    if (is_synapse && value.is_array() && value.array()->size() == 1) {
        if (!fields::at_least(0).contains(value.number())) return must_be("a time constant of at least 0", value);
        value = lowpass(value.number());
    }
    if (value.is_object() && value.object()->type->category == field.category) return {};
    return must_be(fmt::format("a {}{}", category_name(field.category), is_synapse ? " or a time constant" : ""),
                   value);
}

Message check_states(Value& value) {
    if (!value.is_map()) return must_be("an object from the names of states to their first values", value);
    const Field start = fields::samples("", fields::required, {0, 1}, "");
    ValueMap states = value.map();
    for (auto& [name, state] : states) {
        if (Message message = check_samples(start, state)) return fmt::format("for '{}' {}", name, *message);
    }
    value = std::move(states);
    return {};
}

Message check_knots(const Field& field, Value& value) {
    if (!value.is_array() || value.array()->rank() != 2 || value.array()->rows() < 1 || value.array()->columns() < 2) {
        return must_be("an object from times to values, or a matrix with a time and a value in each row", value);
    }
    const Array& knots = *value.array();
    if (Message message = check_numbers(field, knots)) return message;
    std::vector<std::size_t> order(knots.rows());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::size_t row) { return knots(row, 0); });
    Array sorted = Array::filled(knots.shape);
    for (std::size_t row = 0; row < order.size(); ++row) {
        std::copy_n(&knots.values[order[row] * knots.columns()], knots.columns(), &sorted(row, 0));
        if (row > 0 && sorted(row, 0) == sorted(row - 1, 0))
            return fmt::format("has the time {} twice", sorted(row, 0));
    }
    value = std::move(sorted);
    return {};
}

}  // namespace

std::string Range::text() const {
    std::vector<std::string> bounds;
    if (std::isfinite(low)) bounds.push_back(fmt::format("{} {}", low_included ? "at least" : "above", low));
    if (std::isfinite(high)) bounds.push_back(fmt::format("{} {}", high_included ? "at most" : "below", high));
    return bounds.empty() ? "finite" : fmt::format("{}", fmt::join(bounds, " and "));
}

std::optional<std::string> check_field(const Field& field, Value& value) {
    if ((value.is_none() && field.nullable) || (field.by_position && is_by_position(value))) return {};
    switch (field.kind) {
        case FieldKind::flag: return value.is_flag() ? Message{} : must_be("true or false", value);
        case FieldKind::word: return check_word(field, value);
        case FieldKind::number:
        case FieldKind::whole:
        case FieldKind::wholes:
        case FieldKind::array: return check_array(field, value);
        case FieldKind::samples: return check_samples(field, value);
        case FieldKind::object: return check_object(field, value);
        case FieldKind::states: return check_states(value);
        case FieldKind::knots: return check_knots(field, value);
        case FieldKind::functions:
        case FieldKind::pointers: break;
    }
    return {};
}

}  // namespace nefsim::types
