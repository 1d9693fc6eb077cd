#include "stats/targets.hpp"

#include <algorithm>

#include "model/formats/csv_settings.hpp"
#include "model/formats/text.hpp"
#include "stats/table.hpp"
#include "support/counts.hpp"
#include "support/letters.hpp"
#include "support/suggest.hpp"

namespace nefsim::stats {
namespace {

using model::CsvRow;
using model::in_quotes;

constexpr std::string_view error_ending = ".error";

/// The headings that name a column of a metric.
class MetricNames {
public:
    explicit MetricNames(const std::vector<Metric>& metrics) {
        for (const std::string prefix : {"", "probes."}) {
            for (const Metric& metric : metrics) {
                for (std::size_t i = 0; i < metric.columns; ++i)
                    add(prefix + metric.name + metric.label_text(i), metric, i);
                for (std::size_t i = 0; i < metric.columns; ++i)
                    add(fmt::format("{}{}[{}]", prefix, metric.name, i), metric, i);
                if (metric.columns == 1) add(prefix + metric.name, metric, 0);
                if (prefix.empty() && metric.columns > 0) shown.push_back(metric.name + metric.label_text(0));
            }
        }
    }

    std::vector<std::string> shown;

    std::optional<Target> find(const std::string& heading) const {
        std::optional<Target> target = find_mean(heading);
        const std::size_t ending = lower_case(heading).rfind(".q");
        if (!target && ending != std::string::npos) {
            const std::optional<double> share = model::csv_number(heading.substr(ending + 2));
            if (share && *share >= 0 && *share <= 1) target = find_mean(heading.substr(0, ending));
            if (target) target->quantile = share;
        }
        if (target) target->heading = heading;
        return target;
    }

private:
    void add(const std::string& heading, const Metric& metric, std::size_t column) {
        const Place place{metric.name, column};
        exact_.emplace(heading, place);
        const auto [other, is_new] = any_case_.emplace(model::plain_heading(heading), place);
        if (other->second != place) other->second.first.clear();
    }

    std::optional<Target> find_mean(const std::string& heading) const {
        const auto exact = exact_.find(heading);
        const auto similar = any_case_.find(model::plain_heading(heading));
        if (exact == exact_.end() && (similar == any_case_.end() || similar->second.first.empty())) return {};
        const Place& place = exact != exact_.end() ? exact->second : similar->second;
        return Target{.metric = place.first, .column = place.second};
    }

    using Place = std::pair<std::string, std::size_t>;
    std::map<std::string, Place> exact_, any_case_;  // the latter has no metric where two differ only in case
};

/// How R, pandas and spreadsheets write an empty cell.
bool is_gap(const std::string& cell) {
    for (const char* gap : {"", "na", "nan", "n/a", "#n/a", "<na>", "null", "none", "-"}) {
        if (lower_case(cell) == gap) return true;
    }
    return false;
}

bool is_same(const Target& one, const Target& other) {
    return one.metric == other.metric && one.column == other.column && one.quantile == other.quantile;
}

class TargetReader {
public:
    TargetReader(const std::string& text, const Location& file, const KeyFinder& find_key,
                 const std::vector<Metric>& metrics)
        : find_key_(find_key), names_(metrics), table_(text, file, [this](const std::string& word) {
              return !find_key_(word).empty() || names_.find(word).has_value();
          }) {}

    Targets read(std::vector<std::string> known) && {
        if (header().cells.empty()) {
            table_.fail(0, "the table has no header\nits first row must name a key or a metric for each column");
        }
        sort_columns();
        std::ranges::copy(names_.shown, std::back_inserter(known));
        report_others(known);
        table_.for_each_row([this](const CsvRow& row) { add_row(row); });
        drop_empty_targets();
        found_.warnings = table_.warnings();
        return std::move(found_);
    }

private:
    const CsvRow& header() const { return table_.header(); }

    /// In a table from `nefsim stats`, n is the size of the sample even if the model has such a parameter.
    bool is_count(std::size_t column) const {
        if (column < 3) return false;
        const std::string headings = fmt::format("{},{},{},{}", header().cell(column - 3), header().cell(column - 2),
                                                 header().cell(column - 1), header().cell(column));
        return headings == count_headings;
    }

    /// A KEY comes before a metric only by its exact name, and "probes.NAME" is always the metric.
    std::string key_of(const std::string& heading) const {
        const std::optional<Target> target = names_.find(heading);
        if (target ? target->quantile || heading.starts_with("probes.") : owner_of_error(heading).has_value())
            return "";
        const std::string key = find_key_(heading);
        return target && key != heading ? "" : key;
    }

    std::optional<Target> owner_of_error(const std::string& heading) const {
        if (!lower_case(heading).ends_with(error_ending)) return {};
        return names_.find(heading.substr(0, heading.size() - error_ending.size()));
    }

    void sort_columns() {
        for (std::size_t column = table_.unnamed_columns(); column < header().width(); ++column) {
            const std::string& heading = header().cells[column];
            const std::string key = is_count(column) ? "" : key_of(heading);
            const std::optional<Target> target = is_count(column) ? std::nullopt : names_.find(heading);
            const auto repeats = [&](const Target& other) { return is_same(*target, other); };
            if (key.empty() ? target && std::ranges::any_of(found_.columns, repeats)
                            : std::ranges::count(found_.keys, key) > 0) {
                table_.fail(header().line, "column {}, {}, repeats an earlier one\ndelete one of them", column + 1,
                            in_quotes(heading));
            }
            if (!key.empty()) {
                found_.keys.push_back(key);
                key_columns_.push_back(column);
            } else if (target) {
                found_.columns.push_back(*target);
                target_columns_.push_back(column);
            } else if (!heading.empty()) {
                others_.push_back(column);
            }
        }
        error_columns_.resize(found_.columns.size());
        std::erase_if(others_, [&](std::size_t column) {
            const std::optional<Target> owner = owner_of_error(header().cells[column]);
            for (std::size_t i = 0; owner && i < found_.columns.size(); ++i) {
                if (!is_same(*owner, found_.columns[i]) || error_columns_[i]) continue;
                error_columns_[i] = column;
                return true;
            }
            return false;
        });
    }

    void report_others(const std::vector<std::string>& known) {
        std::vector<std::string> headings;
        std::string advice;
        for (const std::size_t column : others_) {
            const std::string& heading = header().cells[column];
            headings.push_back(in_quotes(heading));
            if (advice.empty()) advice = did_you_mistype(heading, known);
        }
        if (found_.columns.empty()) {
            table_.fail(header().line, "no column names a metric{}{}\n{}",
                        headings.empty() ? "" : ": there is no " + first_names(headings, 8), advice,
                        names_.shown.empty() ? "the model has none: give a probe \"reduce\""
                                             : "the metrics are " + first_names(names_.shown, 20));
        }
        if (headings.empty()) return;
        table_.warn(header().line, "{} neither a key nor a metric, and left out: {}{}",
                    headings.size() == 1 ? "this column is" : "these columns are", first_names(headings, 20), advice);
    }

    double number(const CsvRow& row, std::size_t column) {
        const std::string& cell = row.cell(column);
        if (is_gap(cell)) return NAN;
        if (const std::optional<bool> truth = model::csv_truth(cell)) return *truth ? 1 : 0;
        const std::optional<double> value = table_.number(row, column);
        if (value && std::isfinite(*value)) return *value;
        table_.fail(row.line, "line {} has {} for {}\nwrite a plain number, or leave the cell empty", row.line,
                    in_quotes(cell), in_quotes(header().cells[column]));
    }

    void add_row(const CsvRow& row) {
        model::require_headings(table_, row);
        std::vector<std::string>& cells = found_.rows.emplace_back();
        for (const std::size_t column : key_columns_) cells.push_back(model::setting_at(table_, row, column));
        for (std::size_t i = 0; i < found_.columns.size(); ++i) {
            Target& target = found_.columns[i];
            target.values.push_back(number(row, target_columns_[i]));
            target.errors.push_back(error_columns_[i] ? number(row, *error_columns_[i]) : NAN);
            if (!error_columns_[i] || std::isnan(target.values.back()) || target.errors.back() > 0) continue;
            const std::string heading = in_quotes(header().cells[*error_columns_[i]]);
            if (!std::isnan(target.errors.back())) {
                table_.fail(row.line, "line {} has {} for {}, but a miss is divided by it\ngive an error above 0",
                            row.line, target.errors.back(), heading);
            }
            table_.warn(row.line, "line {} has no value for {}, so the deviation of the targets stands in for it",
                        row.line, heading);
        }
    }

    void drop_empty_targets() {
        std::erase_if(found_.columns, [](const Target& target) {
            return std::ranges::all_of(target.values, [](double value) { return std::isnan(value); });
        });
        if (found_.columns.empty())
            table_.fail(0, "the table has no targets\nwrite a row of numbers for each condition, below the header");
    }

    const KeyFinder& find_key_;
    MetricNames names_;
    model::CsvTable table_;
    Targets found_;
    std::vector<std::size_t> key_columns_, target_columns_, others_;
    std::vector<std::optional<std::size_t>> error_columns_;  // by target
};

}  // namespace

double Target::scale(std::size_t row) const {
    if (errors[row] > 0) return errors[row];
    Moments moments;
    for (const double value : values) {
        if (!std::isnan(value)) moments.add(value);
    }
    return moments.greatest() > moments.least() ? moments.deviation() : 1;
}

double Target::statistic(const Runs& runs, const Conditions& conditions, const Condition& condition) const {
    const Metric* own = runs.find_metric(metric);
    if (own == nullptr || column >= own->columns) return NAN;
    return quantile ? stats::quantile(sorted_values(condition, *own, column), *quantile)
                    : conditions.moments(condition, *own, column).mean();
}

Targets read_targets(const std::string& text, const Location& file, const KeyFinder& find_key,
                     std::vector<std::string> known_keys, const std::vector<Metric>& metrics) {
    return TargetReader(text, file, find_key, metrics).read(std::move(known_keys));
}

}  // namespace nefsim::stats
