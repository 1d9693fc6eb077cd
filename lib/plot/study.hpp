#pragma once
#include "plot/figure.hpp"
#include "plot/levels.hpp"
#include "results/fit_record.hpp"
#include "stats/targets.hpp"

namespace nefsim::plot {

/// What the panels of a sweep's figure share: which runs count, and how its keys are spread over axes and colours.
class Study {
public:
    /// Throws Error (bad input).
    Study(const results::Result& result, Request request);
    Study(const Study&) = delete;
    Study& operator=(const Study&) = delete;

    const results::Result& result;
    Request request;  // with the defaults of a fit
    std::optional<results::FitRecord> fit;
    stats::Runs runs;
    stats::Targets data;
    stats::Keys keys;                            // those of the conditions that vary
    const results::KeyColumn* across = nullptr;  // null if no key varies
    const results::KeyColumn* down = nullptr;    // for a heat map
    std::vector<std::size_t> slots;              // the runs that are used
    std::vector<Problem> warnings;

    /// Whether the kind of figure that was asked for has a panel for it.
    bool shows(const results::StoredProbe& probe) const;
    /// Where each gets a panel. Warns if that is not all.
    std::size_t columns_to_draw(const stats::Metric& metric);
    /// Those of `keys` but `skipped` that fit into `most` colours.
    Levels colour_levels(const results::KeyColumn* skipped, std::size_t most) const;
    /// Whether all of them would.
    bool has_room(const results::KeyColumn* skipped, std::size_t most) const;
    /// The conditions that these keys make. The panel's note names the other keys, whose runs are pooled.
    stats::Conditions conditions(const stats::Keys& shown, Panel& panel);

    /// The ends of what surrounds a mean; NaN if nothing does. The caption then explains it.
    std::pair<double, double> band_around(const stats::Moments& moments);
    std::string caption() const;

private:
    void read_data();
    void choose_keys();

    std::string unit_;  // what gives a sample one value
    bool has_band_ = false;
};

/// With its unit.
std::string label_of(const Study& study, const std::string& probe, const std::string& element = "");

/// The entry for runs that timed out, unless `crosses` is empty.
void add_timed_out(Panel& panel, std::vector<Point> crosses, Colour colour = ink);

}  // namespace nefsim::plot
