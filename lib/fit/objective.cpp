#include "fit/objective.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "stats/formula.hpp"

namespace nefsim::fit {
namespace {

/// Row 0 has the means. In each further row, one of them is moved by its standard error, unless they are very many.
stats::Evaluation minimized(const std::string& text, const stats::Runs& runs, const stats::Conditions& conditions) {
    constexpr std::size_t most_moved = 256;
    std::size_t columns = 0;
    for (const stats::Metric& metric : runs.metrics) columns += metric.columns;
    const std::size_t rows = 1 + (columns <= most_moved ? columns : 0);
    std::vector<std::vector<double>> means(runs.metrics.size());
    std::vector<stats::Variable> variables;
    std::size_t moved = 0;
    for (const stats::Metric& metric : runs.metrics) {
        std::vector<double>& own = means[variables.size()];
        own.resize(rows * metric.columns);
        for (std::size_t i = 0; i < metric.columns; ++i) {
            const stats::Moments moments = conditions.moments(conditions.all()[0], metric, i);
            ++moved;
            for (std::size_t row = 0; row < rows; ++row)
                own[row * metric.columns + i] = moments.mean() + (row == moved ? moments.standard_error() : 0);
        }
        variables.push_back(stats::variable_of(metric, own));
    }
    return stats::evaluate("--minimize", text, variables, rows);
}

}  // namespace

stats::Conditions Objective::conditions(const stats::Runs& runs) const {
    stats::Keys keys;
    for (const std::string& key : targets.keys) keys.push_back(&runs.key(key, "--target"));
    return {runs, keys, {.where = where, .per = "run"}};
}

Score Objective::score(const stats::Runs& runs) const {
    const stats::Conditions all = conditions(runs);
    const bool is_noisy = std::ranges::any_of(runs.keys, stats::is_repetition);
    Score score;
    for (const stats::Condition& condition : all.all())
        score.faults += static_cast<double>(condition.failed + (condition.used.empty() ? 1 : 0));
    double variance = 0;
    if (!minimize.empty()) {
        const std::vector<double> values = minimized(minimize, runs, all).values;
        score.loss = values[0];
        for (const double value : values)
            variance += is_noisy && std::isfinite(value) ? std::pow(value - score.loss, 2) : 0;
    }
    for (const stats::Target& target : targets.columns) {
        for (std::size_t row = 0; row < target.values.size(); ++row) {
            if (std::isnan(target.values[row])) continue;
            const stats::Condition& condition = all.of_run(run_of_row[row]);
            const double scale = target.scale(row);
            const double miss = (target.statistic(runs, all, condition) - target.values[row]) / scale;
            score.loss += miss * miss;
            if (!is_noisy || std::isnan(miss)) continue;
            // That of the mean serves for a quantile too, which errs somewhat more.
            const double error =
                all.moments(condition, *runs.find_metric(target.metric), target.column).standard_error() / scale;
            if (error > 0) variance += 4 * std::pow(miss * error, 2) + 2 * std::pow(error, 4);
        }
    }
    if (!std::isfinite(score.loss)) ++score.faults;
    return score.faults > 0 ? Score{INFINITY, 0, score.faults} : Score{score.loss, std::sqrt(variance), 0};
}

void Objective::check(const stats::Runs& runs) const {
    const stats::Conditions all = conditions(runs);
    if (!minimize.empty() && std::ranges::count(minimized(minimize, runs, all).is_read, true) == 0) {
        throw Error(Exit::bad_input, fmt::format("--minimize is \"{}\", which uses no metric", minimize));
    }
    const stats::Filter filter = stats::filter_runs(runs, where);
    if (filter.needs_results) return;
    std::vector<bool> is_met(runs.size());
    for (std::size_t run = 0; run < runs.size(); ++run) {
        if (filter.holds[run]) is_met[all.of_run(run).first_run] = true;
    }
    for (const stats::Condition& condition : all.all()) {
        if (is_met[condition.first_run]) continue;
        std::string values;
        for (const results::KeyColumn* key : all.keys())
            values +=
                fmt::format("{}{}={}", values.empty() ? " with " : ", ", key->name, key->text(condition.first_run));
        const bool lacks_stop = !runs.has_stop && where.find("stopped") != std::string::npos;
        throw Error(Exit::bad_input,
                    fmt::format("no run{} can meet --where \"{}\"\n{}", values, where,
                                lacks_stop ? "the model has no \"stop\"" : "every condition needs some"));
    }
}

}  // namespace nefsim::fit
