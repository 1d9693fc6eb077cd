#include "sweep/grid.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>
#include <utility>

#include "model/formats/json.hpp"
#include "support/parse_number.hpp"

namespace nefsim::sweep {
namespace {

using results::KeyColumn;

std::optional<Array> numbers_in(const std::string& cell) {
    if (const auto number = parse_number<double>(cell); number && std::isfinite(*number)) return Array::scalar(*number);
    if (!cell.starts_with('[')) return {};
    try {
        const model::Json json = model::parse_json(cell, {});
        return json.is(model::Json::Kind::numbers) ? std::optional(*json.numbers) : std::nullopt;
    } catch (const Error&) {
        return {};
    }
}

/// With a row for each row of the axis.
KeyColumn typed_column(const Axis& axis, std::size_t key) {
    KeyColumn column{axis.keys[key], KeyColumn::Kind::whole};
    for (std::size_t row = 0; row < axis.rows(); ++row) {
        const std::optional<Array> value = numbers_in(axis.cells[row * axis.keys.size() + key]);
        if (!value || (row > 0 && value->shape != column.numbers.shape)) return {axis.keys[key], KeyColumn::Kind::text};
        column.numbers.shape = value->shape;
        column.numbers.values.insert(column.numbers.values.end(), value->values.begin(), value->values.end());
    }
    const auto is_whole = [](double value) { return value == std::floor(value) && std::abs(value) <= 0x1p53; };
    if (!std::ranges::all_of(column.numbers.values, is_whole)) column.kind = KeyColumn::Kind::real;
    column.numbers.shape.insert(column.numbers.shape.begin(), axis.rows());
    return column;
}

}  // namespace

Axis counter(const std::string& key, std::uint64_t count) {
    Axis axis{.origin = "--" + key + "s", .keys = {key}, .role = Axis::Role::counter};
    for (std::uint64_t i = 0; i < count; ++i) axis.cells.push_back(std::to_string(i));
    return axis;
}

std::string canonical(const std::string& cell) {
    const std::optional<Array> numbers = numbers_in(cell);
    return numbers ? results::array_text(numbers->values, numbers->shape) : cell;
}

Grid::Grid(std::vector<Axis> axes) : axes_(std::move(axes)), strides_(axes_.size()) {
    std::set<std::string> seen;
    double runs = 1;
    for (const Axis& axis : axes_) {
        runs *= static_cast<double>(axis.rows());
        for (const std::string& key : axis.keys) {
            if (seen.insert(key).second) continue;
            throw Error(Exit::bad_input,
                        fmt::format("the key '{}' is varied twice, by {} and {}\ngive all its values in one place", key,
                                    origin_of(key), axis.origin));
        }
    }
    if (runs > static_cast<double>(most_runs)) {
        throw Error(Exit::bad_input, fmt::format("these values make {:.0f} runs, and a sweep can have {} at most\n"
                                                 "vary fewer, or list only the combinations you need in a --table",
                                                 runs, most_runs));
    }
    for (std::size_t i = axes_.size(); i-- > 0; runs_ *= axes_[i].rows()) strides_[i] = runs_;
}

const Axis* Grid::axis_with(const std::string& key) const {
    const auto found =
        std::ranges::find_if(axes_, [&](const Axis& axis) { return std::ranges::count(axis.keys, key) > 0; });
    return found == axes_.end() ? nullptr : &*found;
}

Grid::Settings Grid::settings(std::uint64_t run) const {
    Settings settings;
    for (std::size_t i = 0; i < axes_.size(); ++i) {
        const Axis& axis = axes_[i];
        for (std::size_t key = 0; key < axis.keys.size(); ++key) {
            settings.emplace_back(axis.keys[key], axis.cells[row_of(i, run) * axis.keys.size() + key]);
        }
    }
    return settings;
}

std::string Grid::describe(std::uint64_t run) const {
    constexpr std::size_t longest = 60;
    std::vector<std::string> parts;
    for (const auto& [key, value] : settings(run)) {
        parts.push_back(fmt::format("{}={:.{}}{}", key, value, longest, value.size() > longest ? "..." : ""));
    }
    if (!axes_.empty() && axes_[0].role == Axis::Role::candidate)
        return fmt::format("the run with {}", fmt::join(parts, ", "));
    return fmt::format("run {} ({})", run, fmt::join(parts, ", "));
}

std::vector<KeyColumn> Grid::columns(std::uint64_t first, std::uint64_t count) const {
    std::vector<KeyColumn> columns;
    for (std::size_t i = 0; i < axes_.size(); ++i) {
        const Axis& axis = axes_[i];
        for (std::size_t key = 0; key < axis.keys.size(); ++key) {
            KeyColumn& column = columns.emplace_back(typed_column(axis, key));
            const std::vector<double> by_row = std::exchange(column.numbers.values, {});
            const std::size_t width = by_row.size() / axis.rows();
            for (std::uint64_t run = first; run < first + count; ++run) {
                const std::size_t row = row_of(i, run);
                if (column.kind == KeyColumn::Kind::text)
                    column.texts.push_back(axis.cells[row * axis.keys.size() + key]);
                std::copy_n(by_row.data() + row * width, width, std::back_inserter(column.numbers.values));
            }
            if (column.kind != KeyColumn::Kind::text) column.numbers.shape[0] = count;
        }
    }
    return columns;
}

Digest Grid::digest() const {
    Digest digest;
    for (const Axis& axis : axes_) {
        digest.add(axis.keys.size()).add(axis.cells.size());
        if (axis.role != Axis::Role::varied) digest.add(axis.role);
        for (const std::string& key : axis.keys) digest.add(key);
        for (const std::string& cell : axis.cells) digest.add(cell);
    }
    return digest;
}

}  // namespace nefsim::sweep
