#include <fmt/format.h>

#include <algorithm>

#include "plot/condense.hpp"
#include "plot/sweep_panels.hpp"
#include "support/parse_number.hpp"

namespace nefsim::plot {
namespace {

using results::KeyColumn;
using Style = Series::Style;

/// What one line shows in each condition.
struct Curve {
    std::size_t element = 0;  // of a sample, unless those go across
    std::optional<double> quantile;
};

enum class Across { key, element, time };

bool has_value(const KeyColumn& key, std::size_t run, std::string cell) {
    if (stats::is_number(key)) return parse_number<double>(cell) == key.numbers.values[run];
    std::string own = key.text(run);
    std::erase(own, ' ');
    std::erase(cell, ' ');
    return own == cell;
}

/// A metric that never leaves 0 to 1, or -1 to 1, and reaches an end, is taken for a share or a choice.
std::pair<double, double> limits_of(const stats::Metric& metric) {
    results::Range range;
    for (const double value : metric.values) range.add(value);
    const bool is_bounded = range.least >= -1 && range.greatest <= 1 && (range.greatest == 1 || range.least == -1);
    return is_bounded ? std::pair(range.least < 0 ? -1.0 : 0.0, 1.0) : std::pair<double, double>(-INFINITY, INFINITY);
}

class CurvePanel {
public:
    CurvePanel(Study& study, const stats::Metric& metric, Across across, std::vector<Curve> curves,
               std::vector<std::string> names)
        : study_(study),
          metric_(metric),
          across_(across),
          key_(across == Across::key ? study.across : nullptr),
          curves_(std::move(curves)),
          places_(key_ != nullptr ? stats::Keys{key_} : stats::Keys(), study.runs.size()),
          colouring_{study.colour_levels(key_, std::max<std::size_t>(colour_count / curves_.size(), 1)),
                     std::move(names)},
          conditions_(study.conditions(shown_keys(), panel_)),
          limits_(limits_of(metric)) {}

    Panel make(const std::string& element) && {
        panel_.name = metric_.name + element;
        colouring_.add_legend(panel_);
        std::vector<std::vector<Spot>> spots(colouring_.size());
        for (const stats::Condition& condition : conditions_.all()) add_spots(condition, spots);
        for (std::vector<Spot>& own : spots) std::ranges::sort(own, {}, &Spot::x);
        std::vector<Series> data = data_series();
        set_x_axis(data);
        panel_.y = Axis::around(label_of(study_, metric_.name, element), values_.least, values_.greatest);
        for (std::size_t i = 0; i < spots.size(); ++i) add_runs(spots[i], i);
        for (std::size_t i = 0; i < spots.size(); ++i) add_means(spots[i], i);
        if (!data.empty())
            panel_.legend.insert(
                panel_.legend.end(),
                {{"model", spots.size() == 1 ? colouring_.colour(0) : ink, Style::marks}, {"data", ink, Style::rings}});
        std::ranges::move(data, std::back_inserter(panel_.series));
        results::Range drawn;
        for (const Series& series : panel_.series) {
            for (const Point& point : series.points) drawn.add(point.y);
        }
        panel_.y = Axis::around(panel_.y.label, drawn.least, drawn.greatest);
        if (drawn.empty()) panel_.note = "no samples";
        return std::move(panel_);
    }

private:
    /// A point of a curve.
    struct Spot {
        double x = 0, y = 0;
        stats::Moments moments;  // empty for a quantile
        const stats::Condition* condition = nullptr;
        std::size_t column = 0;
    };

    stats::Keys shown_keys() const {
        stats::Keys keys = colouring_.levels.keys;
        if (key_ != nullptr) keys.push_back(key_);
        return keys;
    }

    bool has_column(const Curve& curve, std::size_t column) const {
        return across_ == Across::element || column % metric_.width == curve.element;
    }

    double x_of(std::size_t run, std::size_t column) const {
        if (key_ != nullptr) return stats::is_number(*key_) ? key_->numbers.values[run] : places_.of_run[run];
        if (across_ == Across::element) return static_cast<double>(column);
        const results::Layout& layout = study_.result.sweep_reader().layout();
        return layout.probes[layout.probe_named(metric_.name)].times[column / metric_.width];
    }

    void add_spots(const stats::Condition& condition, std::vector<std::vector<Spot>>& spots) {
        for (std::size_t i = 0; i < curves_.size(); ++i) {
            for (std::size_t column = 0; column < metric_.columns; ++column) {
                if (!has_column(curves_[i], column)) continue;
                Spot spot{x_of(condition.first_run, column), 0, {}, &condition, column};
                if (!curves_[i].quantile) spot.moments = conditions_.moments(condition, metric_, column);
                spot.y = curves_[i].quantile
                             ? stats::quantile(stats::sorted_values(condition, metric_, column), *curves_[i].quantile)
                             : spot.moments.mean();
                xs_.push_back(spot.x);
                if (!std::isfinite(spot.y)) continue;
                for (const std::uint32_t run : condition.used) values_.add(metric_.at(run, column));
                largest_sample_ = std::max(largest_sample_, spot.moments.count());
                spots[colouring_.series_of(condition.first_run, i)].push_back(spot);
            }
        }
    }

    /// The cell of the data's row for that key; null if it has no such column.
    const std::string* cell_of(std::size_t row, const KeyColumn& key) const {
        const auto found = std::ranges::find(study_.data.keys, key.name);
        return found == study_.data.keys.end()
                   ? nullptr
                   : &study_.data.rows[row][static_cast<std::size_t>(found - study_.data.keys.begin())];
    }

    /// A run of the level that this row of the data belongs to.
    std::optional<std::size_t> run_like(std::size_t row, const Levels& levels) const {
        for (const std::uint32_t run : levels.examples) {
            const auto fits = [&](const KeyColumn* key) {
                return cell_of(row, *key) != nullptr && has_value(*key, run, *cell_of(row, *key));
            };
            if (std::ranges::all_of(levels.keys, fits)) return run;
        }
        return {};
    }

    double data_x(std::size_t row, std::size_t column) const {
        if (key_ == nullptr) return x_of(0, column);
        const std::string* cell = cell_of(row, *key_);
        if (cell == nullptr) {
            throw Error(
                Exit::bad_input,
                fmt::format(
                    "the data has no column '{}', the key on the x axis\nadd one, or choose another key with --against",
                    key_->name));
        }
        if (const std::optional<double> number = parse_number<double>(*cell);
            number && std::isfinite(*number) && stats::is_number(*key_))
            return *number;
        if (const std::optional<std::size_t> run = run_like(row, places_)) return x_of(*run, column);
        throw Error(
            Exit::bad_input,
            fmt::format("the data has {} = {}, which has no place on the x axis\ndelete that row", key_->name, *cell));
    }

    std::vector<Series> data_series() {
        std::vector<Series> all;
        for (const stats::Target& target : study_.data.columns) {
            const auto curve = std::ranges::find_if(curves_, [&](const Curve& own) {
                return own.quantile == target.quantile && has_column(own, target.column);
            });
            if (target.metric != metric_.name || curve == curves_.end()) continue;
            for (std::size_t row = 0; row < target.values.size(); ++row) {
                const Point point{data_x(row, target.column), target.values[row]};
                if (std::isnan(point.y)) continue;
                const std::optional<std::size_t> run =
                    colouring_.size() == 1 ? std::nullopt : run_like(row, colouring_.levels);
                const Colour colour = run ? colouring_.colour(colouring_.series_of(
                                                *run, static_cast<std::size_t>(curve - curves_.begin())))
                                          : ink;
                if (const double error = target.errors[row]; error > 0)
                    all.push_back({Style::whiskers,
                                   colour,
                                   {{point.x, std::max(point.y - error, std::min(limits_.first, point.y))},
                                    {point.x, std::min(point.y + error, std::max(limits_.second, point.y))}}});
                all.push_back({Style::rings, colour, {point}});
            }
        }
        return all;
    }

    void set_x_axis(const std::vector<Series>& data) {
        for (const Series& series : data) xs_.push_back(series.points[0].x);
        std::ranges::sort(xs_);
        xs_.erase(std::unique(xs_.begin(), xs_.end()), xs_.end());
        if (across_ == Across::element) {
            panel_.x = metric_.labels.empty() && metric_.width > 1
                           ? Axis::counting("index", metric_.width)
                           : Axis::naming("", metric_.labels.empty() ? std::vector<std::string>(1) : metric_.labels);
        } else if (key_ != nullptr && !stats::is_number(*key_)) {
            panel_.x = Axis::naming(key_->name, places_.labels());
        } else if (!xs_.empty()) {
            const double least = xs_.front();
            const double greatest = xs_.back();
            const bool is_geometric =
                xs_.size() > 2 && least > 0 && greatest > 30 * least && xs_[(xs_.size() - 1) / 2] < 0.2 * greatest;
            const bool is_time = key_ == nullptr || key_->name == "dt" || key_->name == "duration";
            using enum Axis::Kind;
            const Axis::Kind kind = key_ == nullptr                        ? linear
                                    : is_geometric && joins()              ? logarithmic
                                    : key_->kind == KeyColumn::Kind::whole ? whole
                                                                           : linear;
            panel_.x =
                Axis::around((key_ == nullptr ? "time" : key_->name) + (is_time ? " (s)" : ""), least, greatest, kind);
        }
    }

    bool joins() const {
        if (key_ == nullptr) return across_ == Across::time || (metric_.labels.empty() && metric_.width > colour_count);
        return stats::is_number(*key_) && !stats::is_repetition(*key_) && !key_->name.ends_with("seed");
    }

    double shift(std::size_t series) const {
        const bool has_room =
            xs_.size() * colouring_.size() <= 60 && study_.data.columns.empty() && largest_sample_ > 1;
        return has_room ? colouring_.shift(series) * std::min(0.8, 3.0 / static_cast<double>(colouring_.size())) : 0;
    }

    /// A small sample is shown whole.
    void add_runs(const std::vector<Spot>& spots, std::size_t series) {
        constexpr std::size_t most_dots = 30;
        Cloud dots;
        Cloud timed_out;
        for (const Spot& spot : spots) {
            if (spot.moments.count() > 1 && largest_sample_ <= most_dots && xs_.size() <= most_dots) {
                for (const double value : conditions_.sample(*spot.condition, metric_, spot.column))
                    dots.add(panel_, {spot.x, value});
            }
            for (const std::uint32_t run : spot.condition->used) {
                const double value = metric_.at(run, spot.column);
                if (study_.runs.has_timed_out(run) && std::isfinite(value)) timed_out.add(panel_, {spot.x, value});
            }
        }
        panel_.series.push_back({Style::dots, colouring_.colour(series), dots.points(), shift(series)});
        add_timed_out(panel_, timed_out.points(), colouring_.levels.size() == 1 ? ink : colouring_.colour(series));
    }

    void add_means(const std::vector<Spot>& spots, std::size_t series) {
        constexpr std::size_t most_marks = 40;
        const Colour colour = colouring_.colour(series);
        const bool is_dense = xs_.size() > most_marks;
        if (is_dense && (!joins() || (key_ != nullptr && xs_.size() > area_width && largest_sample_ <= 1))) {
            Cloud cloud;
            for (const Spot& spot : spots) cloud.add(panel_, {spot.x, spot.y});
            panel_.series.push_back({Style::dots, colour, cloud.points()});
            return;
        }
        Trace trace;
        std::vector<Span> spans;
        for (const Spot& spot : spots) {
            trace.add(is_dense ? panel_.x.part(spot.x, Trace::columns) : static_cast<std::size_t>(&spot - spots.data()),
                      {spot.x, spot.y});
            const auto [low, high] = study_.band_around(spot.moments);
            if (std::isfinite(high - low))
                spans.push_back({spot.x, std::max(low, limits_.first), std::min(high, limits_.second)});
        }
        panel_.series.push_back(is_dense ? surround(spans, panel_.x, series, colouring_.size()) : whiskers_of(spans));
        panel_.series.back().colour = colour;
        panel_.series.back().shift = shift(series);
        const std::vector<Point> points = trace.finish();
        if (joins()) panel_.series.push_back({Style::line, colour, points, shift(series)});
        if (!is_dense) panel_.series.push_back({Style::marks, colour, points, shift(series)});
    }

    Study& study_;
    const stats::Metric& metric_;
    Across across_;
    const KeyColumn* key_;  // null unless that goes across
    std::vector<Curve> curves_;
    Panel panel_;
    Levels places_;
    Colouring colouring_;
    stats::Conditions conditions_;
    std::pair<double, double> limits_;
    std::vector<double> xs_;
    results::Range values_;
    std::size_t largest_sample_ = 0;
};

}  // namespace

std::vector<Panel> curve_panels(Study& study, const stats::Metric& metric) {
    const bool is_experiment =
        study.across != nullptr && (!study.keys.empty() || !study.request.against.empty() || !study.data.keys.empty());
    const bool has_key =
        is_experiment || (study.across != nullptr && metric.width == 1 && !study.fit && study.data.columns.empty());
    const Across across = metric.has_parts                          ? Across::time
                          : has_key && metric.width <= colour_count ? Across::key
                                                                    : Across::element;
    const std::size_t elements = across == Across::element ? 1 : metric.width;
    const auto text_of = [&](std::size_t element) {
        return across == Across::element || metric.width == 1
                   ? ""
                   : fmt::format("[{}]", metric.labels.empty() ? std::to_string(element) : metric.labels[element]);
    };
    std::vector<Panel> panels;
    std::vector<Curve> means;
    std::vector<std::string> names;
    for (std::size_t element = 0; element < elements; ++element) {
        std::map<double, std::string> shares;
        bool has_mean = false;
        for (const stats::Target& target : study.data.columns) {
            if (target.metric != metric.name || (across != Across::element && target.column % metric.width != element))
                continue;
            has_mean = has_mean || !target.quantile;
            if (target.quantile && shares.size() < colour_count)
                shares[*target.quantile] = fmt::format("q{}", *target.quantile);
        }
        if (has_mean || shares.empty()) {
            means.push_back({element});
            names.push_back(metric.labels.empty() ? metric.name + text_of(element) : metric.labels[element]);
        }
        std::vector<Curve> quantiles;
        std::vector<std::string> their_names;
        for (const auto& [share, name] : shares) {
            quantiles.push_back({element, share});
            their_names.push_back(name);
        }
        if (!shares.empty())
            panels.push_back(CurvePanel(study, metric, across, quantiles, their_names)
                                 .make(text_of(element) + (shares.size() == 1 ? '.' + their_names[0] : " quantiles")));
    }
    auto next = panels.begin();
    if (means.size() > 1 && study.has_room(across == Across::key ? study.across : nullptr, 6 / means.size())) {
        panels.insert(next, CurvePanel(study, metric, across, means, names).make(""));
    } else {
        for (const Curve& curve : means)
            next =
                panels.insert(next, CurvePanel(study, metric, across, {curve}, {""}).make(text_of(curve.element))) + 1;
    }
    return panels;
}

}  // namespace nefsim::plot
