#pragma once
#include "plot/panel.hpp"
#include "results/read/cursor.hpp"
#include "results/read/extent.hpp"

namespace nefsim::plot {

/// What one panel is about: a probe in some runs.
struct Subject {
    Subject(const results::Result& result, const results::StoredProbe& probe, std::span<const std::size_t> slots);

    const results::Result& result;
    const results::StoredProbe& probe;
    std::span<const std::size_t> slots;
    results::Extent extent;

    results::SampleCursor samples() const { return {result, probe, slots}; }
    /// With its unit.
    std::string quantity() const;
    Axis value_axis() const;
    /// The seconds from one sample of a single run to the next.
    double interval() const;
    /// The part of the run in which the probe recorded.
    Axis time_axis() const;
    /// Names the elements of a sample.
    std::vector<std::string> element_names() const;
};

}  // namespace nefsim::plot
