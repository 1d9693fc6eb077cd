#include <algorithm>

#include "plot/condense.hpp"
#include "plot/sweep_panels.hpp"

namespace nefsim::plot {
namespace {

/// The sample of one series at each time.
struct Course {
    std::vector<stats::Moments> rows;
    std::vector<std::uint32_t> runs;  // that have a value there
};

class CoursePanel {
public:
    /// Of the elements from `first` on, one for each of `names`.
    CoursePanel(Study& study, const Subject& subject, std::size_t first, const std::vector<std::string>& names)
        : study_(study),
          subject_(subject),
          first_(first),
          panel_{.name = subject.probe.name, .x = subject.time_axis(), .y = subject.value_axis(), .is_wide = true},
          colouring_{study.colour_levels(nullptr, colour_count / names.size()), names},
          times_(subject.probe.rows),
          courses_(colouring_.size(),
                   {std::vector<stats::Moments>(times_.size()), std::vector<std::uint32_t>(times_.size())}) {}

    Panel make() && {
        const stats::Conditions conditions = study_.conditions(colouring_.levels.keys, panel_);
        if (conditions.per() == nullptr) {
            visit(subject_.slots,
                  [&](std::size_t series, std::size_t row, double value) { courses_[series].rows[row].add(value); });
        } else {
            for (const stats::Condition& condition : conditions.all())
                conditions.for_each_unit(condition, [&](auto unit) { add_mean_of(unit); });
        }
        panel_.x.high = std::max(panel_.x.high, std::ranges::max(times_));
        for (std::size_t i = 0; i < courses_.size(); ++i) draw(i);
        std::ranges::stable_partition(panel_.series,
                                      [](const Series& series) { return series.style == Series::Style::band; });
        // The interval of a few runs may be far wider than any value.
        const results::Range& values = subject_.extent.values;
        panel_.y = Axis::around(panel_.y.label, std::max(drawn_.least, values.least),
                                std::min(drawn_.greatest, values.greatest));
        if (has_stopped_) {
            panel_.note +=
                std::string(panel_.note.empty() ? "" : "; ") + "of the runs that have not stopped, while a tenth go on";
            panel_.x.high = std::max(end_, panel_.x.low + 1e-9);
        }
        colouring_.add_legend(panel_);
        return std::move(panel_);
    }

private:
    void visit(std::span<const std::size_t> slots, auto add) {
        for (results::SampleCursor sample(subject_.result, subject_.probe, slots); sample.next();) {
            times_[sample.row()] = sample.planned_time();
            for (std::size_t i = 0; i < colouring_.names.size(); ++i) {
                const double value = sample.values()[first_ + i];
                if (!std::isfinite(value)) continue;
                const std::size_t series = colouring_.series_of(sample.slot(), i);
                ++courses_[series].runs[sample.row()];
                add(series, sample.row(), value);
            }
        }
    }

    void add_mean_of(std::span<const std::uint32_t> unit) {
        const std::size_t count = colouring_.names.size();
        std::vector<std::pair<double, double>> sums(times_.size() * count);  // with their counts
        const std::vector<std::size_t> slots(unit.begin(), unit.end());
        visit(slots, [&](std::size_t series, std::size_t row, double value) {
            sums[row * count + series % count].first += value;
            ++sums[row * count + series % count].second;
        });
        for (std::size_t i = 0; i < sums.size(); ++i) {
            if (sums[i].second > 0)
                courses_[colouring_.series_of(unit[0], i % count)].rows[i / count].add(sums[i].first / sums[i].second);
        }
    }

    void draw(std::size_t series) {
        const Course& course = courses_[series];
        const std::uint32_t fewest = has_stopped_ ? std::ranges::max(course.runs) / 10 : 0;
        Trace trace;
        std::vector<Span> spans;
        for (std::size_t row = 0; row < times_.size(); ++row) {
            const stats::Moments& own = course.rows[row];
            if (own.count() == 0 || course.runs[row] < fewest) continue;
            trace.add(panel_.x.part(times_[row], Trace::columns), {times_[row], own.mean()});
            const auto [low, high] = study_.band_around(own);
            if (std::isfinite(high - low)) spans.push_back({times_[row], low, high});
            for (const double value : {own.mean(), low, high}) drawn_.add(value);
            end_ = std::max(end_, times_[row]);
        }
        const std::vector<Point> points = trace.finish();
        panel_.series.push_back(points.size() == 1 ? whiskers_of(spans)
                                                   : surround(spans, panel_.x, series, courses_.size()));
        panel_.series.back().colour = colouring_.colour(series);
        panel_.series.push_back(
            {points.size() == 1 ? Series::Style::marks : Series::Style::line, colouring_.colour(series), points});
    }

    Study& study_;
    const Subject& subject_;
    std::size_t first_;
    Panel panel_;
    Colouring colouring_;
    std::vector<double> times_;
    std::vector<Course> courses_;
    results::Range drawn_;
    double end_ = 0;
    bool has_stopped_ =
        std::ranges::any_of(subject_.slots, [this](std::size_t run) { return study_.runs.outcomes[run].stopped; });
};

}  // namespace

std::vector<Panel> course_panels(Study& study, const Subject& subject) {
    if (subject.extent.values.empty())
        return {{subject.probe.name, "no samples", subject.time_axis(), subject.value_axis()}};
    const std::vector<std::string> names = subject.element_names();
    if (names.size() == 1 || study.has_room(nullptr, 6 / names.size()))
        return {CoursePanel(study, subject, 0, names).make()};
    std::vector<Panel> panels;
    for (std::size_t i = 0; i < names.size(); ++i) {
        Panel& panel = panels.emplace_back(CoursePanel(study, subject, i, {""}).make());
        panel.name += subject.probe.index_text(i);
        if (panel.y.label.starts_with(subject.probe.name))
            panel.y.label = label_of(study, subject.probe.name, subject.probe.index_text(i));
    }
    return panels;
}

}  // namespace nefsim::plot
