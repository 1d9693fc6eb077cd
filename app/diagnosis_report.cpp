#include "app/diagnosis_report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/output.hpp"
#include "support/counts.hpp"

namespace nefsim::app {
namespace {

using run::Finding;

std::string explained(const Finding& finding) {
    const double percent = 100 * finding.value;
    switch (finding.kind) {
        case Finding::Kind::radius: return fmt::format("its input lay beyond its radius {:.0f}% of the time", percent);
        case Finding::Kind::silent: return fmt::format("{:.0f}% of its neurons were silent throughout", percent);
        case Finding::Kind::saturated: return fmt::format("{:.0f}% of its neurons were saturated", percent);
        case Finding::Kind::decoding: break;
    }
    return fmt::format("decoding for {} has an rms error of {:.0f}%", printable(finding.reader), percent);
}

}  // namespace

void print_diagnosis(std::vector<Finding> findings) {
    constexpr std::size_t most_of_a_kind = 10;
    print();
    print(findings.empty() ? "Diagnosis: no ensemble needs attention" : "Diagnosis");
    std::ranges::stable_sort(findings, {},
                             [](const Finding& finding) { return std::pair(finding.kind, -finding.value); });
    std::vector<Row> rows;
    for (auto first = findings.begin(); first != findings.end();) {
        const auto count = static_cast<std::size_t>(std::ranges::count(findings, first->kind, &Finding::kind));
        for (const Finding& finding : std::span(first, std::min(count, most_of_a_kind))) {
            rows.push_back({printable(finding.ensemble), explained(finding)});
        }
        if (count > most_of_a_kind) {
            rows.push_back({"...", fmt::format("and {} more of this kind, which --json lists",
                                               describe_count(count - most_of_a_kind))});
        }
        first += static_cast<std::ptrdiff_t>(count);
    }
    if (!rows.empty()) print_table("<<", rows);
}

Json to_json(const std::vector<Finding>& findings) {
    std::vector<Json> items;
    for (const Finding& finding : findings) {
        std::vector<Json::Field> fields{
            {"member", finding.ensemble}, {"finding", to_text(finding.kind)}, {"value", finding.value}};
        if (!finding.reader.empty()) fields.emplace_back("decoded_for", finding.reader);
        items.push_back(Json::object(fields));
    }
    return Json::list(items);
}

}  // namespace nefsim::app
