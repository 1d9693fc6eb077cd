#include "plot/sweep_panels.hpp"

#include "plot/condense.hpp"
#include "support/counts.hpp"

namespace nefsim::plot {
namespace {

using results::KeyColumn;
using results::SampleCursor;

/// Gives a colour to each element of a sample, and to as many of the sweep's conditions as there is then room for.
class Colouring {
public:
    Colouring(const Subject& subject, const Grouping& grouping, const KeyColumn* skipped)
        : elements_(subject.probe.width() <= colour_count ? subject.element_names() : std::vector<std::string>(1)),
          levels_(grouping.colours(skipped, colour_count / elements_.size())),
          pooled_(grouping.pooled(levels_, skipped)) {
        if (subject.probe.width() > colour_count) pooled_ += pooled_.empty() ? ", over all indices" : " and indices";
    }

    std::size_t size() const { return levels_.size() * elements_.size(); }
    std::size_t of(std::size_t slot, std::size_t element) const {
        return levels_.of_slot[slot] * elements_.size() + element % elements_.size();
    }
    /// The end of a panel's note.
    const std::string& pooled() const { return pooled_; }

    void add_legend(Panel& panel) const {
        if (size() == 1) return;
        const std::string gap = levels_.size() > 1 && elements_.size() > 1 ? ", " : "";
        panel.legend_title = levels_.title + gap + (elements_.size() > 1 ? "index" : "");
        for (const std::string& level : levels_.labels()) {
            for (const std::string& element : elements_) panel.legend.push_back(level + gap + element);
        }
    }

private:
    std::vector<std::string> elements_;
    Levels levels_;
    std::string pooled_;
};

/// Welford's method.
struct Moments {
    double count = 0, mean = 0, squares = 0;

    void add(double value) {
        const double change = value - mean;
        mean += change / ++count;
        squares += change * (value - mean);
    }
    double deviation() const { return count > 1 ? std::sqrt(squares / (count - 1)) : 0; }
};

/// Where each level of a key lies on the x axis.
struct Places {
    Axis axis;
    std::vector<double> of_level;
};

Places places_of(const KeyColumn& key, const Levels& levels) {
    Places places;
    for (std::size_t i = 0; i < levels.size(); ++i) {
        places.of_level.push_back(is_number(key) ? key.numbers.values[levels.examples[i]] : static_cast<double>(i));
    }
    if (!is_number(key)) return {Axis::naming(key.name, levels.labels()), places.of_level};
    const double least = places.of_level.front();
    const double greatest = places.of_level.back();
    const double middle = places.of_level[(levels.size() - 1) / 2];
    Axis::Kind kind = key.kind == KeyColumn::Kind::whole ? Axis::Kind::whole : Axis::Kind::linear;
    const bool is_geometric = levels.size() > 2 && least > 0 && greatest > 30 * least && middle < 0.2 * greatest;
    if (is_geometric && !is_seed(key)) kind = Axis::Kind::logarithmic;
    const bool is_time = key.name == "dt" || key.name == "duration";
    places.axis = Axis::around(key.name + (is_time ? " (s)" : ""), least, greatest, kind);
    return places;
}

KeyColumn run_numbers(const results::SweepLayout& sweep) {
    KeyColumn key{"run", KeyColumn::Kind::whole, Array::filled({sweep.runs})};
    for (std::size_t i = 0; i < sweep.runs; ++i) key.numbers.values[i] = static_cast<double>(sweep.first_run + i);
    return key;
}

/// Calls `visit` with the slot, the element and the value of each that a run has.
template <class Visit>
void for_each_value(const Subject& subject, Visit visit) {
    for (SampleCursor sample = subject.samples(); sample.next();) {
        const std::span<const double> values = sample.values();
        for (std::size_t i = 0; i < values.size(); ++i) {
            if (std::isfinite(values[i])) visit(sample, i, values[i]);
        }
    }
}

/// `moments` are those of one colour, by level. Returns whether any level has several values.
bool add_means(Panel& panel, const Places& places, std::span<const Moments> moments, std::size_t colour, bool joins) {
    Series marks{Series::Style::marks, colour};
    Series whiskers{Series::Style::whiskers, colour};
    for (std::size_t level = 0; level < moments.size(); ++level) {
        const Moments& own = moments[level];
        if (own.count == 0) continue;
        const double x = places.of_level[level];
        marks.points.push_back({x, own.mean});
        if (own.count < 2 || !std::isfinite(own.deviation())) continue;
        whiskers.points.insert(whiskers.points.end(),
                               {{x, own.mean - own.deviation()}, {x, own.mean + own.deviation()}});
    }
    if (joins) panel.series.push_back({Series::Style::line, colour, marks.points});
    panel.series.insert(panel.series.end(), {whiskers, marks});
    return !whiskers.points.empty();
}

}  // namespace

Panel metric_panel(const Subject& subject, const Grouping& grouping) {
    constexpr std::size_t most_means = 100;
    const KeyColumn runs = run_numbers(*subject.result.sweep());
    const KeyColumn& key = grouping.across != nullptr ? *grouping.across : runs;
    const Levels levels({&key}, runs.numbers.size());
    const Places places = places_of(key, levels);
    const Colouring colouring(subject, grouping, &key);
    Panel panel{.note = counted(subject.slots.size(), "run"), .x = places.axis, .y = subject.value_axis()};

    const bool has_means = levels.size() <= most_means;
    std::vector<std::vector<Moments>> moments(colouring.size(), std::vector<Moments>(has_means ? levels.size() : 0));
    std::vector<Cloud> clouds(colouring.size());
    for_each_value(subject, [&](const SampleCursor& sample, std::size_t element, double value) {
        const std::size_t colour = colouring.of(sample.slot(), element);
        const std::size_t level = levels.of_slot[sample.slot()];
        clouds[colour].add(panel, {places.of_level[level], value});
        if (has_means) moments[colour][level].add(value);
    });

    for (std::size_t i = 0; i < clouds.size(); ++i)
        panel.series.push_back({Series::Style::dots, i, clouds[i].points()});
    const bool joins = is_number(key) && !is_seed(key) && &key != &runs;
    bool has_repeats = false;
    for (std::size_t i = 0; i < clouds.size(); ++i) has_repeats |= add_means(panel, places, moments[i], i, joins);
    if (has_repeats) panel.note += ", with mean ± SD" + colouring.pooled();
    results::Range drawn = subject.extent.values;
    for (const Series& series : panel.series) {
        for (const Point& point : series.points) drawn.add(point.y);
    }
    panel.y = Axis::around(panel.y.label, drawn.least, drawn.greatest);
    colouring.add_legend(panel);
    return panel;
}

Panel course_panel(const Subject& subject, const Grouping& grouping) {
    const Colouring colouring(subject, grouping, nullptr);
    Panel panel{.note = "mean and range of " + counted(subject.slots.size(), "run") + colouring.pooled(),
                .x = subject.time_axis(),
                .y = subject.value_axis()};
    std::vector<Spread> spreads(colouring.size());
    for_each_value(subject, [&](const SampleCursor& sample, std::size_t element, double value) {
        spreads[colouring.of(sample.slot(), element)].add(sample.row(), {sample.planned_time(), value});
        panel.x.high = std::max(panel.x.high, sample.planned_time());
    });
    for (std::size_t i = 0; i < spreads.size(); ++i) panel.series.push_back(spreads[i].range(panel.x, i));
    for (std::size_t i = 0; i < spreads.size(); ++i) panel.series.push_back(spreads[i].mean(panel.x, i));
    colouring.add_legend(panel);
    return panel;
}

}  // namespace nefsim::plot
