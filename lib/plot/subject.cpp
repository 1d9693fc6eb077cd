#include "plot/subject.hpp"

#include <fmt/format.h>

namespace nefsim::plot {

Subject::Subject(const results::Result& result, const results::StoredProbe& probe, std::span<const std::size_t> slots)
    : result(result), probe(probe), slots(slots), extent(results::measure(result, probe, slots)) {}

std::string Subject::quantity() const {
    const results::ProbeMeaning& meaning = probe.meaning;
    // "output" says nothing that the probe's name does not.
    const bool is_plain = meaning.quantity.empty() || meaning.quantity.ends_with("output");
    const std::string name = is_plain ? probe.name : meaning.quantity;
    return meaning.unit.empty() ? name : fmt::format("{} ({})", name, meaning.unit);
}

Axis Subject::value_axis() const { return Axis::around(quantity(), extent.values.least, extent.values.greatest); }

double Subject::interval() const {
    const results::Range& times = extent.times;
    return times.count < 2 ? 0 : (times.greatest - times.least) / static_cast<double>(times.count - 1);
}

Axis Subject::time_axis() const {
    double end = 0;
    for (const std::size_t slot : slots) end = std::max(end, std::min(result.end_of(slot), probe.meaning.end));
    // A sweep may vary the window, of which the file knows only one.
    end = std::max(end, extent.times.greatest);
    const double start = probe.meaning.start < std::min(end, extent.times.least) ? probe.meaning.start : 0;
    return {"time (s)", start, end > start ? end : start + 1};
}

std::vector<std::string> Subject::element_names() const {
    if (!probe.meaning.labels.empty()) return probe.meaning.labels;
    std::vector<std::string> names;
    for (std::size_t i = 0; i < probe.width(); ++i) names.push_back(probe.name + probe.index_text(i));
    return names;
}

}  // namespace nefsim::plot
