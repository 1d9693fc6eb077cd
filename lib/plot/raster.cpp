#include "plot/raster.hpp"

#include "support/counts.hpp"

namespace nefsim::plot {
namespace {

constexpr std::size_t most_strokes = 20'000;

double step_of(const Subject& subject) { return subject.result.dt_of(subject.slots.empty() ? 0 : subject.slots[0]); }

/// The spikes in a step for each unit of activity.
double spikes_per_unit(const Subject& subject) { return step_of(subject) / subject.probe.meaning.spike_area; }

/// Calls `visit` with a time, a neuron, and the number of its spikes then.
template <class Visit>
void for_each_spike(const Subject& subject, Visit visit) {
    if (subject.probe.has_events()) {
        for (results::EventCursor event(subject.result, subject.probe, subject.slots); event.next();) {
            visit(event.time(), event.neuron(), 1);
        }
        return;
    }
    const double factor = spikes_per_unit(subject);
    for (results::SampleCursor sample = subject.samples(); sample.next();) {
        const std::span<const double> values = sample.values();
        for (std::size_t neuron = 0; neuron < values.size(); ++neuron) {
            if (values[neuron] != 0) visit(sample.time(), neuron, std::llround(std::abs(values[neuron] * factor)));
        }
    }
}

std::size_t neuron_count(const Subject& subject) {
    if (!subject.probe.has_events()) return subject.probe.width();
    // A sweep may vary their number, so only its spikes tell.
    const std::uint64_t declared = subject.result.sweep() != nullptr ? 0 : subject.probe.meaning.spiking_neurons;
    const double seen = std::max(subject.extent.values.greatest + 1, 1.0);
    return std::max<std::size_t>(std::min<std::uint64_t>(declared, UINT32_MAX), static_cast<std::size_t>(seen));
}

/// How many of `items` fall into a part, when item i goes to part i x parts / items.
std::size_t items_in(std::size_t part, std::size_t parts, std::size_t items) {
    const auto first_of = [&](std::size_t at) { return (at * items + parts - 1) / parts; };
    return first_of(part + 1) - first_of(part);
}

/// Counts spikes in cells. Their edges lie between steps, since cells of unequal length would make false stripes.
class RateGrid {
public:
    /// A step of `dt` was recorded in every `step` seconds.
    RateGrid(const Axis& time, std::size_t neurons, double step, double dt)
        : neurons_(neurons),
          step_(step),
          dt_(dt),
          steps_(static_cast<std::size_t>(std::clamp(std::round((time.high - time.low) / step), 1.0, 0x1p53))),
          map_{std::min(neurons, area_height), std::min(steps_, area_width), {}, time.low, time.high} {
        map_.cells.resize(map_.rows * map_.columns);
    }

    void add(double time, std::size_t neuron, std::uint64_t spikes) {
        const double before = std::round((time - map_.left) / step_) - 1;
        const auto step = static_cast<std::size_t>(before > 0 ? std::min(before, static_cast<double>(steps_ - 1)) : 0);
        map_.cells[std::min(neuron, neurons_ - 1) * map_.rows / neurons_ * map_.columns +
                   step * map_.columns / steps_] += static_cast<double>(spikes);
    }

    HeatMap finish() {
        map_.palette = HeatMap::Palette::ink;
        map_.scale = {"firing rate (Hz)", 0, 0};
        for (std::size_t i = 0; i < map_.cells.size(); ++i) {
            double& cell = map_.cells[i];
            const double seconds = dt_ * static_cast<double>(items_in(i % map_.columns, map_.columns, steps_));
            cell /= seconds * static_cast<double>(items_in(i / map_.columns, map_.rows, neurons_));
            map_.scale.high = std::max(map_.scale.high, cell);
            if (cell == 0) cell = NAN;  // so that even one spike stands out
        }
        return std::move(map_);
    }

private:
    std::size_t neurons_;
    double step_, dt_;
    std::size_t steps_;
    HeatMap map_;
};

}  // namespace

bool holds_spikes(const Subject& subject) {
    if (subject.probe.has_events()) return true;
    const results::ProbeMeaning& meaning = subject.probe.meaning;
    if (subject.extent.times.count < 2 || meaning.unit != "Hz" || meaning.kind != results::ProbeKind::samples)
        return false;
    // The values decide, since equations may or may not give spikes, and a sweep may vary the type.
    const double factor = spikes_per_unit(subject);
    const auto is_whole = [&](double value) {
        const double spikes = std::abs(value * factor);
        return value == 0 || std::abs(spikes - std::round(spikes)) < 1e-5 * spikes;
    };
    for (results::SampleCursor sample = subject.samples(); sample.next();) {
        if (!std::ranges::all_of(sample.values(), is_whole)) return false;
    }
    return meaning.spiking_neurons > 0 || subject.extent.values.greatest > 0;
}

Panel raster(const Subject& subject) {
    std::vector<std::size_t> rows = subject.slots.empty()
                                        ? std::vector<std::size_t>()
                                        : subject.result.tuning_ranks(subject.probe, subject.slots[0]);
    const std::size_t neurons = std::max<std::size_t>({neuron_count(subject), rows.size(), 1});
    if (rows.size() != neurons) rows.clear();
    Panel panel{.x = subject.time_axis(), .y = Axis::counting(rows.empty() ? "neuron" : "neuron, by tuning", neurons)};
    const double dt = step_of(subject);
    const bool has_gaps = !subject.probe.has_events() && subject.interval() > 1.5 * dt;
    RateGrid grid(panel.x, neurons, has_gaps ? subject.interval() : dt, dt);
    Series strokes{Series::Style::spikes};
    std::uint64_t count = 0;
    for_each_spike(subject, [&](double time, std::size_t neuron, std::uint64_t spikes) {
        if (!rows.empty()) neuron = rows[neuron];
        grid.add(time, neuron, spikes);
        count += spikes;
        if (count <= most_strokes) strokes.points.push_back({time, static_cast<double>(neuron)});
    });
    panel.note = counted(count, "spike") + (has_gaps ? " in the sampled steps" : "");
    if (count > most_strokes) {
        panel.map = grid.finish();
    } else {
        panel.series = {std::move(strokes)};
    }
    return panel;
}

}  // namespace nefsim::plot
