#include "ir/print.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <string_view>

#include "ir/visit.hpp"

namespace nefsim::ir {
namespace {

constexpr std::size_t most_terms_shown = 4;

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
    if (input.terms.empty()) return "0";
    std::vector<std::string> parts;
    for (const Term& term : input.terms) {
        if (parts.size() == most_terms_shown) {
            parts.push_back(fmt::format("{} more", input.terms.size() - most_terms_shown));
            break;
        }
        parts.push_back(term_text(graph, term, input.size));
    }
    return fmt::format("{}", fmt::join(parts, " + "));
}

/// What sets an operator apart from others of its kind.
struct Detail {
    std::string operator()(const FirstOrder& lowpass) const { return fmt::format("rate {:.4g}", lowpass.rate); }
    std::string operator()(const StateSpace& system) const { return fmt::format("order {}", system.b.size()); }
    std::string operator()(const MovingSum& sum) const { return fmt::format("{} taps", sum.taps.size()); }
    std::string operator()(const DelayLine& line) const { return fmt::format("delay {}", line.steps); }
    std::string operator()(const Filter& op) const { return std::visit(*this, op.dynamics); }
    std::string operator()(const MatrixProduct& op) const { return describe(op.weights->shape); }
    std::string operator()(const LearnedProduct& op) const { return describe(op.weights->shape); }
    std::string operator()(const SparseProduct& op) const {
        return fmt::format("{} entries", op.weights->values.size());
    }
    std::string operator()(const Convolution& op) const {
        return fmt::format("{}kernel {}", op.transposed ? "transposed " : "", describe(op.kernel->shape));
    }
    std::string operator()(const PeriodicTable& op) const { return fmt::format("{} rows", op.rows->rows()); }
    std::string operator()(const Piecewise& op) const { return fmt::format("{} pieces", op.first_steps.size()); }
    std::string operator()(const Probe& op) const { return printable(op.name); }
    std::string operator()(const Neurons& op) const {
        std::string text = std::to_string(op.count);
        for (const auto& stage : op.stages) text += " " + (stage.equations ? "equations" : printable(stage.name));
        if (!op.readouts.empty()) text += fmt::format(", readouts: {}", op.readouts.size());
        return text;
    }
    template <class Other>
    std::string operator()(const Other&) const {
        return {};
    }
};

std::vector<std::string> arguments(const Graph& graph, const Operator& op) {
    std::vector<std::string> found;
    const auto* neurons = op.as<Neurons>();
    if (!neurons) {
        for_each_input(op, [&](const Input& input) { found.push_back(input_text(graph, input)); });
        return found;
    }
    const auto add = [&](std::string_view role, const Input& input) {
        if (!input.terms.empty()) found.push_back(fmt::format("{}: {}", role, input_text(graph, input)));
    };
    add("vector", neurons->vector);
    add("gained", neurons->gained);
    add("current", neurons->current);
    for (const Input& input : neurons->further) add("further", input);
    return found;
}

}  // namespace

std::string to_text(const Graph& graph, const Operator& op) {
    std::vector<std::string> results;
    for_each_output(op, [&](SignalId id) { results.push_back(fmt::format("s{}[{}]", id, graph.size_of(id))); });
    std::string text = results.empty() ? "" : fmt::format("{} = ", fmt::join(results, ", "));
    text += kind_name(op);
    if (const std::string detail = std::visit(Detail(), op.kind); !detail.empty()) text += " " + detail;
    if (const auto read = arguments(graph, op); !read.empty()) text += fmt::format(" ({})", fmt::join(read, ", "));
    return text;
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
    const std::size_t total = graph.operators.size();
    std::string text = fmt::format("{} operator{}", total, total == 1 ? "" : "s");
    const char* separator = ":";
    for (const auto& [kind, count] : counts) {
        text += fmt::format("{} {} {}", separator, count, kind);
        separator = ",";
    }
    return text;
}

}  // namespace nefsim::ir
