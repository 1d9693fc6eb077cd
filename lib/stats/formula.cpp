#include "stats/formula.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "expr/program.hpp"
#include "support/counts.hpp"
#include "support/error.hpp"
#include "support/suggest.hpp"

namespace nefsim::stats {
namespace {

/// ONE DOT LEADER. It looks like a dot, and the parser takes it for a letter.
constexpr std::string_view false_dot = "\u2024";

bool is_in_word(char letter) {
    return letter == '_' || std::isalnum(static_cast<unsigned char>(letter)) != 0 || (letter & 0x80) != 0;
}

/// Turns the names that a table shows into identifiers.
class Spellings {
public:
    Spellings(const std::string& text, const std::vector<Variable>& variables) : text_(text) {
        for (const Variable& variable : variables) add(variable);
        for (std::size_t i = 0; i < variables.size(); ++i) add_other_ways(variables[i], identifiers[i]);
    }

    std::vector<std::string> names, identifiers;  // by variable

    std::string rewritten() const {
        std::string out;
        for (std::size_t at = 0, end = 0; at < text_.size(); at = end) {
            const bool starts_name = is_in_word(text_[at]) && std::isdigit(static_cast<unsigned char>(text_[at])) == 0;
            end = is_in_word(text_[at]) ? word_end(at) : at + 1;
            std::string piece = text_.substr(at, end - at);
            if (starts_name) piece = as_identifier(piece);
            for (const auto& [spelling, meaning] : meanings_) {  // of two that fit, the longer comes later
                if (!starts_name || text_.compare(at, spelling.size(), spelling) != 0) continue;
                if (!spelling.ends_with(']') && word_end(at + spelling.size()) != at + spelling.size()) continue;
                piece = meaning;
                end = at + spelling.size();
            }
            out += piece;
        }
        return out;
    }

private:
    static std::string as_identifier(const std::string& name) {
        std::string identifier;
        for (const char& letter : name) identifier += is_in_word(letter) ? std::string_view(&letter, 1) : false_dot;
        return identifier;
    }

    std::size_t word_end(std::size_t at) const {
        while (at < text_.size() && (is_in_word(text_[at]) || text_[at] == '.')) ++at;
        return at;
    }

    void add(const Variable& variable) {
        std::string name = variable.name;
        while (meanings_.contains(name)) name.insert(0, variable.prefix);
        std::string identifier = as_identifier(name);
        while (!taken_.insert(identifier).second) identifier += false_dot;
        meanings_[name] = identifier;
        names.push_back(name);
        identifiers.push_back(identifier);
    }

    void add_other_ways(const Variable& variable, const std::string& identifier) {
        meanings_.emplace(variable.prefix + variable.name, identifier);
        const Metric* metric = variable.metric;
        if (metric == nullptr || text_.find(variable.name + '[') == std::string::npos) return;
        // An index comes before a label that looks like one.
        for (const auto suffix : {&Metric::index_text, &Metric::label_text}) {
            for (std::size_t i = 0; i < metric->columns; ++i) {
                for (const char* prefix : {"", variable.prefix})
                    meanings_.emplace(prefix + variable.name + (metric->*suffix)(i),
                                      identifier + metric->index_text(i));
            }
        }
    }

    const std::string& text_;
    std::map<std::string, std::string> meanings_;
    std::set<std::string> taken_;
};

std::string with_true_dots(std::string text) {
    for (std::size_t at = 0; (at = text.find(false_dot, at)) != std::string::npos;)
        text.replace(at, false_dot.size(), ".");
    return text;
}

Evaluation evaluate_text(const std::string& text, const std::vector<Variable>& variables, std::size_t rows) {
    const Spellings spellings(text, variables);
    const expr::SyntaxPtr syntax = expr::parse(spellings.rewritten());
    Evaluation evaluation{std::vector<double>(rows), std::vector<bool>(variables.size())};
    expr::ProgramBuilder builder({});
    std::vector<expr::RowEvaluator::Column> columns;
    for (const std::string& name : expr::free_names(*syntax)) {
        const auto index =
            static_cast<std::size_t>(std::ranges::find(spellings.identifiers, name) - spellings.identifiers.begin());
        if (index == variables.size() && (name == "pi" || name == "e")) continue;
        if (index == variables.size()) {
            throw Error(Exit::bad_input, fmt::format("there is no '{}'{}\nit can use: {}", name,
                                                     did_you_mean(with_true_dots(name), spellings.names),
                                                     variables.empty() ? "nothing" : first_names(spellings.names, 20)));
        }
        const Variable& variable = variables[index];
        if (variable.holds_text)
            throw Error(Exit::bad_input, fmt::format("the key '{}' holds text, and no number\nuse --by for it", name));
        builder.add_variable(name, variable.shape);
        columns.push_back({variable.values.data(), element_count(variable.shape)});
        evaluation.is_read[index] = true;
    }
    builder.add_result(*syntax);
    const expr::ProgramPtr program = builder.finish();
    if (program->result_size() != 1) {
        throw Error(Exit::bad_input,
                    fmt::format("\"{}\" gives {}, and not one\npick one, as in NAME[0], or use min or max", text,
                                describe(program->result_shapes()[0])));
    }
    double* const results[] = {evaluation.values.data()};
    if (rows > 0) expr::RowEvaluator(*program).run(rows, columns, results);
    return evaluation;
}

}  // namespace

Variable variable_of(const Metric& metric, std::span<const double> values) {
    return {metric.name, "probes.", metric.is_single() ? Shape() : Shape{metric.columns}, values, &metric};
}

Evaluation evaluate(const char* option, const std::string& text, const std::vector<Variable>& variables,
                    std::size_t rows) {
    try {
        return evaluate_text(text, variables, rows);
    } catch (const Error& error) {
        const Location where{std::make_shared<const std::string>(option)};
        throw Error(where, with_true_dots(error.problems().at(0).message));
    }
}

Filter filter_runs(const Runs& runs, const std::string& text) {
    Filter filter{std::vector<bool>(runs.size(), true)};
    if (text.empty()) return filter;
    std::vector<double> stopped;
    std::vector<double> steps;
    for (const results::RunOutcome& outcome : runs.outcomes) {
        stopped.push_back(outcome.stopped ? 1 : 0);
        steps.push_back(static_cast<double>(outcome.steps));
    }
    std::vector<Variable> variables{{"stopped", "", {}, stopped}, {"steps", "", {}, steps}};
    for (const results::KeyColumn& key : runs.keys) {
        const bool holds_text = key.kind == results::KeyColumn::Kind::text;
        const Shape& shape = key.numbers.shape;
        variables.push_back({key.name, "parameters.", holds_text ? Shape() : Shape(shape.begin() + 1, shape.end()),
                             key.numbers.values, nullptr, holds_text});
    }
    for (const Metric& metric : runs.metrics) variables.push_back(variable_of(metric, metric.values));
    const auto [values, is_read] = evaluate("--where", text, variables, runs.size());
    for (std::size_t run = 0; run < runs.size(); ++run) filter.holds[run] = std::abs(values[run]) > 0;
    const auto metrics = is_read.end() - static_cast<std::ptrdiff_t>(runs.metrics.size());
    filter.needs_results = (is_read[0] && runs.has_stop) || is_read[1] || std::count(metrics, is_read.end(), true) > 0;
    return filter;
}

}  // namespace nefsim::stats
