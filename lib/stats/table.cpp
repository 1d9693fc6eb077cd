#include "stats/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "results/csv.hpp"
#include "results/sweep_reader.hpp"
#include "support/counts.hpp"
#include "support/suggest.hpp"

namespace nefsim::stats {
namespace {

class Tabulator {
public:
    Tabulator(const Conditions& conditions, const std::vector<double>& quantiles) : conditions_(conditions) {
        table.rows = conditions.all().size();
        for (const double share : quantiles) {
            if (std::ranges::count(shares_, share) > 0) continue;
            shares_.push_back(share);
            endings_.push_back(fmt::format(".q{}", share));
        }
        add_counts();
        for (const results::KeyColumn* key : conditions.keys()) add_key(*key);
    }

    Table table;

    void add(const Metric& metric, std::size_t column) {
        std::string name = metric.name + metric.label_text(column);
        while (std::ranges::any_of(endings_, [&](const std::string& ending) { return taken_.contains(name + ending); }))
            name.insert(0, "probes.");
        const std::size_t first = table.columns.size();
        for (const std::string& ending : endings_) add_column(name + ending);
        for (const Condition& condition : conditions_.all()) {
            const Moments own = conditions_.moments(condition, metric, column);
            std::size_t next = first;
            for (const double value :
                 {own.mean(), own.deviation(), own.mean() - own.margin(), own.mean() + own.margin()})
                table.columns[next++].values.push_back(value);
            if (shares_.empty()) continue;
            const std::vector<double> sorted = sorted_values(condition, metric, column);
            for (const double share : shares_) table.columns[next++].values.push_back(quantile(sorted, share));
        }
    }

private:
    void add_column(const std::string& name, bool is_count = false) {
        taken_.insert(name);
        table.columns.push_back({name, {}, is_count});
    }

    void add_counts() {
        for (const char* name : {"runs", "failed", "timed_out", "n"}) add_column(name, true);
        for (const Condition& condition : conditions_.all()) {
            std::uint64_t units = 0;
            conditions_.for_each_unit(condition, [&](auto) { ++units; });
            std::size_t next = 0;
            for (const std::uint64_t count : {condition.runs, condition.failed, condition.timed_out, units})
                table.columns[next++].values.push_back(static_cast<double>(count));
        }
    }

    void add_key(const results::KeyColumn& key) {
        results::KeyColumn& own = table.keys.emplace_back(results::KeyColumn{key.name, key.kind, {key.numbers.shape}});
        while (!taken_.insert(own.name).second) own.name.insert(0, "parameters.");
        if (key.kind != results::KeyColumn::Kind::text) own.numbers.shape[0] = table.rows;
        for (const Condition& condition : conditions_.all()) {
            const Parameter value = key.parameter(condition.first_run);
            if (value.value) {
                std::ranges::copy(value.value->values, std::back_inserter(own.numbers.values));
            } else {
                own.texts.push_back(value.json);
            }
        }
    }

    const Conditions& conditions_;
    std::vector<double> shares_;
    std::vector<std::string> endings_{"", ".sd", ".low", ".high"};
    std::set<std::string> taken_;
};

}  // namespace

std::string Table::to_csv() const {
    std::string text;
    for (const results::KeyColumn& key : keys) text += results::csv_cell(key.name) + ',';
    for (const Column& column : columns) text += results::csv_cell(column.name) + ',';
    text.back() = '\n';
    for (std::size_t row = 0; row < rows; ++row) {
        for (const results::KeyColumn& key : keys) text += results::csv_cell(key.text(row)) + ',';
        for (const Column& column : columns) {
            if (std::isfinite(column.values[row])) fmt::format_to(std::back_inserter(text), "{}", column.values[row]);
            text += ',';
        }
        text.back() = '\n';
    }
    return text;
}

Table tabulate(const Conditions& conditions, const std::vector<const Metric*>& metrics,
               const std::vector<double>& quantiles) {
    Tabulator tabulator(conditions, quantiles);
    for (const Metric* metric : metrics) {
        for (std::size_t column = 0; column < metric->columns; ++column) tabulator.add(*metric, column);
    }
    return std::move(tabulator.table);
}

Table read_table(const std::string& path, const Request& request) {
    for (const double share : request.quantiles) {
        if (share >= 0 && share <= 1) continue;
        throw Error(Exit::bad_input, fmt::format("--quantiles has {}, but each must be from 0 to 1", share));
    }
    const results::SweepReader sweep(path);
    std::vector<std::string> names;
    for (const Metric& metric : metrics_of(sweep.layout())) names.push_back(metric.name);
    for (const std::string& name : request.probes) {
        if (std::ranges::count(names, name) > 0) continue;
        throw Error(Exit::bad_input,
                    fmt::format("'{}' has no metric '{}'{}\nits metrics: {}", path, name, did_you_mean(name, names),
                                names.empty() ? "none" : first_names(names, 20)));
    }
    if (!request.probes.empty()) names = request.probes;
    const Runs runs = read_runs(sweep, [&](const Metric& metric) {
        return std::ranges::count(names, metric.name) > 0 || request.where.find(metric.name) != std::string::npos;
    });
    const Conditions conditions(runs, condition_keys(runs, request), request);
    conditions.require_some_run();
    std::vector<const Metric*> metrics;
    for (const std::string& name : names) {
        if (std::ranges::count(metrics, runs.find_metric(name)) == 0) metrics.push_back(runs.find_metric(name));
    }
    return tabulate(conditions, metrics, request.quantiles);
}

}  // namespace nefsim::stats
