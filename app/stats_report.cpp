#include "app/stats_report.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "app/output.hpp"
#include "results/sweep_reader.hpp"
#include "support/counts.hpp"

namespace nefsim::app {
namespace {

/// Columns of text, side by side.
struct Block {
    explicit Block(std::size_t count) : rows(count + 1) {}

    std::vector<Row> rows;
    std::string alignment;
    std::size_t width = 0;

    void add(char side, const std::string& heading, const std::function<std::string(std::size_t)>& cell) {
        std::size_t widest = 0;
        for (std::size_t i = 0; i < rows.size(); ++i)
            widest = std::max(widest, rows[i].emplace_back(printable(i == 0 ? heading : cell(i - 1))).size());
        alignment += side;
        width += 2 + widest;
    }

    void append(const Block& other) {
        for (std::size_t i = 0; i < rows.size(); ++i)
            rows[i].insert(rows[i].end(), other.rows[i].begin(), other.rows[i].end());
        alignment += other.alignment;
        width += other.width;
    }
};

}  // namespace

std::string short_number(double value) {
    if (std::isnan(value)) return "";
    return std::abs(value) >= 1000 && std::abs(value) < 1e9 ? fmt::format("{:.0f}", value)
                                                            : fmt::format("{:.4g}", value);
}

void print_statistics(const stats::Table& table) {
    Block keys(table.rows);
    for (const results::KeyColumn& key : table.keys) {
        const bool is_number = stats::is_number(key);
        keys.add(is_number ? '>' : '<', key.name, [&](std::size_t i) {
            return is_number ? fmt::format("{:.12g}", key.numbers.values[i]) : key.text(i);
        });
    }
    // What a terminal would wrap goes below instead, with the keys again. The columns of one metric stay together.
    const std::size_t room = terminal_columns(STDOUT_FILENO).value_or(SIZE_MAX);
    Block block = keys;
    for (auto first = table.columns.begin(), end = first; first != table.columns.end(); first = end) {
        end = std::find_if(first + 1, table.columns.end(), [&](const auto& next) {
            return !next.is_count && !next.name.starts_with(first->name + '.');
        });
        Block own(table.rows);
        for (const stats::Table::Column& column : std::span(first, end))
            own.add('>', column.name, [&](std::size_t i) { return short_number(column.values[i]); });
        if (block.width > keys.width && block.width + own.width > room) {
            print_table(block.alignment, block.rows);
            print();
            block = keys;
        }
        block.append(own);
    }
    print_table(block.alignment, block.rows);
}

void print_brief_statistics(const std::string& path) {
    constexpr std::size_t most_rows = 20;
    std::size_t room = 24;  // for the values of metrics
    std::vector<std::string> left_out;
    const stats::Runs runs = stats::read_runs(results::SweepReader(path), [&](const stats::Metric& metric) {
        if (metric.columns > room) {
            left_out.push_back(metric.name);
            return false;
        }
        room -= metric.columns;
        return true;
    });
    const stats::Conditions conditions(runs, stats::condition_keys(runs, {}), {});
    if (conditions.all().empty() || conditions.all().size() > most_rows) return;
    std::vector<const stats::Metric*> metrics;
    for (const stats::Metric& metric : runs.metrics) metrics.push_back(&metric);
    print();
    print_statistics(stats::tabulate(conditions, metrics, {}));
    const bool has_timed_out = std::ranges::any_of(conditions.all(), &stats::Condition::timed_out);
    if (has_timed_out && !metrics.empty())
        print("\nThese means include the runs that timed out. 'nefsim stats --where stopped' leaves them out.");
    if (!left_out.empty()) print(fmt::format("\n'nefsim stats' also has {}.", first_names(left_out, 8)));
}

Json to_json(const stats::Table& table) {
    const auto count = [](double value) { return Json(static_cast<std::int64_t>(value)); };
    std::vector<Json> rows;
    for (std::size_t i = 0; i < table.rows; ++i) {
        std::vector<Json::Field> fields;
        for (const results::KeyColumn& key : table.keys) {
            const bool is_whole = stats::is_number(key) && key.kind == results::KeyColumn::Kind::whole;
            fields.emplace_back(key.name, is_whole ? count(key.numbers.values[i]) : to_json(key.parameter(i)));
        }
        for (const auto& [name, values, is_count] : table.columns)
            fields.emplace_back(name, is_count ? count(values[i]) : Json(values[i]));
        rows.push_back(Json::object(fields));
    }
    return Json::list(rows);
}

}  // namespace nefsim::app
