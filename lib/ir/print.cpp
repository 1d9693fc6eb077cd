#include "ir/print.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <string_view>

#include "ir/visit.hpp"
#include "support/counts.hpp"

namespace nefsim::ir {
namespace {

constexpr std::size_t most_shown = 4;

std::string range_text(std::uint32_t first, std::uint32_t count) {
    return count == 1 ? fmt::format("[{}]", first) : fmt::format("[{}:{}]", first, first + count);
}

/// "0.5 * delayed s3[0:2] into [4:6]".
std::string term_text(const Graph& graph, const Term& term, std::uint32_t input_size) {
    std::string text = term.weight == 1 ? "" : fmt::format("{:.4g} * ", term.weight);
    text += fmt::format("{}s{}", term.delayed ? "delayed " : "", term.signal);
    if (term.count != graph.size_of(term.signal)) text += range_text(term.from, term.count);
    if (term.count != input_size) text += " into " + range_text(term.to, term.count);
    return text;
}

std::string input_text(const Graph& graph, const Input& input) {
    std::vector<std::string> parts;
    for (const Term& term : input.terms) {
        if (parts.size() == most_shown) {
            parts.push_back(fmt::format("{} more", input.terms.size() - most_shown));
            break;
        }
        parts.push_back(term_text(graph, term, input.size));
    }
    return fmt::format("{}", fmt::join(parts, " + "));
}

/// Writes fields as "name value". It leaves out outputs, and what is empty or as by default.
struct Printer {
    const Graph& graph;

    std::string operator()(const Input& input) const { return input_text(graph, input); }
    std::string operator()(Output /*output*/) const { return ""; }
    std::string operator()(const expr::ProgramPtr& /*program*/) const { return ""; }
    std::string operator()(const ArrayPtr& array) const { return array ? describe(array->shape) : ""; }
    std::string operator()(const Weights& weights) const { return (*this)(weights.values); }
    std::string operator()(const ListingPtr& /*listing*/) const { return ""; }
    std::string operator()(const RecipePtr& recipe) const { return recipe ? counted(recipe->size(), "synapse") : ""; }
    std::string operator()(const std::string& text) const { return printable(text); }
    std::string operator()(const DeviceFunction& function) const { return printable(function.label); }
    std::string operator()(double number) const { return fmt::format("{:.4g}", number); }

    template <class Item>
    std::string operator()(const Item& item) const {
        if constexpr (HasFields<Item>) {
            std::vector<std::string> usual, parts;
            const Item fresh{};
            fresh.with_fields([&](const auto&... field) { usual = {(*this)(field)...}; });
            auto next = usual.begin();
            for_each_field(item, [&](std::string_view name, const auto& field) {
                const std::string text = (*this)(field);
                if (text != *next++ && !text.empty()) parts.push_back(fmt::format("{} {}", name, text));
            });
            return parts.empty() ? "" : fmt::format("({})", fmt::join(parts, ", "));
        } else if constexpr (IsChoice<Item>) {
            return std::visit([&]<class T>(const T& chosen) { return T::kind + (*this)(chosen); }, item);
        } else if constexpr (IsList<Item>) {
            std::vector<std::string> parts;
            for (std::size_t i = 0; i < std::min(item.size(), most_shown); ++i) parts.push_back((*this)(item[i]));
            std::erase(parts, "");
            if (parts.empty()) return "";
            if (item.size() > most_shown) parts.push_back(fmt::format("{} more", item.size() - most_shown));
            return fmt::format("[{}]", fmt::join(parts, ", "));
        } else if constexpr (std::is_enum_v<Item>) {
            return std::string(names_of(item)[static_cast<std::size_t>(item)]);
        } else {
            return fmt::to_string(item);
        }
    }
};

}  // namespace

std::string to_text(const Graph& graph, const Operator& op) {
    std::vector<std::string> results;
    for_each_output(op, [&](SignalId id) { results.push_back(fmt::format("s{}[{}]", id, graph.size_of(id))); });
    return (results.empty() ? "" : fmt::format("{} = ", fmt::join(results, ", "))) + Printer{graph}(op.kind);
}

std::string to_text(const Graph& graph, std::size_t limit) {
    const std::size_t shown = std::min(limit, graph.operators.size());
    std::string text;
    for (std::size_t id = 0; id < shown; ++id) {
        const Operator& op = graph.operators[id];
        const Member& member = graph.members[op.member];
        text += fmt::format("{}  # {} {}\n", to_text(graph, op), member.kind, printable(member.name));
    }
    if (shown < graph.operators.size()) text += fmt::format("and {} more\n", graph.operators.size() - shown);
    return text;
}

std::string count_kinds(const Graph& graph) {
    std::map<std::string_view, std::size_t> counts;
    for (const Operator& op : graph.operators) ++counts[kind_name(op)];
    std::vector<std::string> parts;
    for (const auto& [kind, count] : counts) parts.push_back(fmt::format("{} {}", describe_count(count), kind));
    return fmt::format("{}{}{}", counted(graph.operators.size(), "operator"), parts.empty() ? "" : ": ",
                       fmt::join(parts, ", "));
}

}  // namespace nefsim::ir
