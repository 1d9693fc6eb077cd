// The values of --vary.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "expr/evaluate.hpp"
#include "model/formats/json.hpp"
#include "model/formats/text.hpp"
#include "sweep/grid.hpp"

namespace nefsim::sweep {
namespace {

/// Splits at the commas that are in no brackets or quotes.
std::vector<std::string> split(std::string_view text) {
    std::vector<std::string> parts(1);
    int depth = 0;
    bool quoted = false;
    bool escaped = false;
    for (const char letter : text) {
        if (letter == '"' && !escaped) quoted = !quoted;
        escaped = quoted && !escaped && letter == '\\';
        if (!quoted && std::string_view("([{").find(letter) != std::string_view::npos) ++depth;
        if (!quoted && std::string_view(")]}").find(letter) != std::string_view::npos) --depth;
        if (letter == ',' && depth == 0 && !quoted) {
            parts.emplace_back();
        } else {
            parts.back() += letter;
        }
    }
    for (std::string& part : parts) part = std::string(model::trimmed(part));
    if (parts.size() > 1 && parts.back().empty()) parts.pop_back();
    return parts;
}

/// Whether the bracket at the start is the one that closes at the end.
bool is_one_list(std::string_view text) {
    if (!text.starts_with('[') || !text.ends_with(']')) return false;
    // If it closes earlier, the depth is 0 somewhere before the end, and a comma after each bracket splits the text.
    std::string marked;
    for (const char letter : text) marked += letter == ']' ? "]," : std::string(1, letter);
    return split(marked).size() == 1;
}

/// The elements of a vector, or the rows of a matrix.
std::vector<std::string> cells_of(const Array& values, const Location& where) {
    if (!std::ranges::all_of(values.values, [](double value) { return std::isfinite(value); })) {
        throw Error(where, "a value is NaN or infinite");
    }
    if (values.rank() > 0 && values.rows() > most_runs) {
        throw Error(where,
                    fmt::format("there are {} values, and a sweep can have {} runs at most", values.rows(), most_runs));
    }
    std::vector<std::string> cells;
    if (values.rank() < 2) {
        for (const double value : values.values) cells.push_back(fmt::format("{}", value));
        return cells;
    }
    for (std::size_t row = 0; row < values.rows(); ++row) {
        const std::span part = std::span(values.values).subspan(row * values.columns(), values.columns());
        cells.push_back(fmt::format("[{}]", fmt::join(part, ", ")));
    }
    return cells;
}

/// Null if `text` needs the model's names, as `2 * tau` and `LIF` do.
ArrayPtr constant_value(const std::string& text, const Location& where) {
    try {
        return expr::evaluate(*expr::parse(text), {});
    } catch (const Error& error) {
        const bool lists_values =
            text.starts_with("range(") || text.starts_with("arange(") || text.starts_with("linspace(");
        if (!lists_values) return nullptr;
        throw Error(where, error.problems().front().message);
    }
}

/// "LIF" and LIF are the same value.
std::string unquoted(const std::string& cell, const Location& where) {
    return cell.starts_with('"') ? model::parse_json(cell, where).text : cell;
}

}  // namespace

Axis parse_vary(const std::string& text) {
    const std::size_t equals = text.find('=');
    const std::string key(model::trimmed(std::string_view(text).substr(0, equals)));
    if (equals == std::string::npos || key.empty()) {
        throw Error(
            Exit::bad_input,
            fmt::format("--vary is '{}', but must be KEY=VALUES, such as tau=0.05,0.1 or seed=range(100)", text));
    }
    const Location where{std::make_shared<const std::string>("--vary " + key)};
    std::vector<std::string> cells = split(text.substr(equals + 1));
    if (cells.size() == 1 && is_one_list(cells[0])) {
        cells = split(cells[0].substr(1, cells[0].size() - 2));
    } else if (const ArrayPtr values = cells.size() == 1 ? constant_value(cells[0], where) : nullptr) {
        cells = cells_of(*values, where);
    }
    if (cells.empty() || std::ranges::any_of(cells, &std::string::empty)) {
        throw Error(where, "a value is missing\nwrite them like 0.05,0.1 or range(100) or linspace(0.01, 0.2, 20)");
    }
    for (std::string& cell : cells) cell = unquoted(cell, where);
    return {"--vary", {key}, std::move(cells)};
}

}  // namespace nefsim::sweep
