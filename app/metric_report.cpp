#include "app/metric_report.hpp"

#include <fmt/format.h>

#include <functional>
#include <span>

#include "app/output.hpp"
#include "support/counts.hpp"

namespace nefsim::app {
namespace {

std::span<const double> sample_of(const results::Metric& metric, std::size_t sample) {
    return std::span(metric.values).subspan(sample * metric.width, metric.width);
}

/// The first few of `count` items.
std::string abridged(std::size_t count, const std::function<std::string(std::size_t)>& item) {
    constexpr std::size_t most_shown = 8;
    std::string text;
    for (std::size_t i = 0; i < std::min(count, most_shown); ++i) text += (i == 0 ? "" : ", ") + item(i);
    return count > most_shown ? fmt::format("{}, and {} more", text, count - most_shown) : text;
}

std::string metric_text(const results::Metric& metric) {
    if (metric.samples == 0) return "no sample";
    if (!metric.has_values()) return counted(metric.samples * metric.width, "value") + " in the result file";
    return abridged(metric.samples, [&](std::size_t sample) {
        const std::string values =
            abridged(metric.width, [&](std::size_t i) { return fmt::format("{:.6g}", sample_of(metric, sample)[i]); });
        return metric.width == 1 ? values : "[" + values + "]";
    });
}

Json json_of(const results::Metric& metric) {
    if (!metric.has_values() || (metric.samples == 0 && !metric.has_parts)) return {};
    std::vector<Json> samples;
    for (std::size_t i = 0; i < metric.samples; ++i) {
        const std::span<const double> values = sample_of(metric, i);
        samples.push_back(metric.width == 1 ? Json(values[0]) : Json::list({values.begin(), values.end()}));
    }
    return metric.has_parts ? Json::list(samples) : samples[0];
}

}  // namespace

void print_metrics(const std::vector<results::Metric>& metrics) {
    if (metrics.empty()) return;
    std::vector<Row> rows;
    for (const results::Metric& metric : metrics) rows.push_back({printable(metric.name), metric_text(metric)});
    print("\nMetrics");
    print_table("<<", rows);
}

Json to_json(const std::vector<results::Metric>& metrics) {
    std::vector<Json::Field> fields;
    for (const results::Metric& metric : metrics) fields.emplace_back(metric.name, json_of(metric));
    return Json::object(fields);
}

}  // namespace nefsim::app
