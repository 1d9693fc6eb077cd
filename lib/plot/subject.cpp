#include "plot/subject.hpp"

#include <fmt/format.h>

namespace nefsim::plot {

Subject::Subject(const results::Result& result, const results::StoredProbe& probe, std::span<const std::size_t> slots)
    : result(result), probe(probe), slots(slots), extent(results::measure(result, probe, slots)) {}

std::string Subject::quantity() const {
    const results::ProbeMeaning& meaning = probe.meaning;
    const std::string name = meaning.quantity.empty() ? "value" : meaning.quantity;
    return meaning.unit.empty() ? name : fmt::format("{} ({})", name, meaning.unit);
}

Axis Subject::value_axis() const { return Axis::around(quantity(), extent.values.least, extent.values.greatest); }

double Subject::interval() const {
    const results::Range& times = extent.times;
    return times.count < 2 ? 0 : (times.greatest - times.least) / static_cast<double>(times.count - 1);
}

Axis Subject::time_axis() const {
    constexpr std::uint64_t few_events = 100;
    const results::Range& times = extent.times;
    double end = std::max(times.greatest, 0.0);
    for (const std::size_t slot : slots) {
        end = std::max(end, static_cast<double>(result.outcomes()[slot].steps) * result.dt_of(slot));
    }
    const double start = std::max(times.least - interval(), 0.0);
    const bool is_window = times.greatest > times.least && times.greatest - start < end / 2 &&
                           (!probe.has_events() || times.count > few_events);
    return {"time (s)", is_window ? start : 0, is_window ? times.greatest : end > 0 ? end : 1};
}

std::vector<std::string> Subject::element_names() const {
    std::vector<std::string> names;
    for (std::size_t i = 0; i < probe.width(); ++i) names.push_back(probe.index_text(i));
    return names;
}

}  // namespace nefsim::plot
