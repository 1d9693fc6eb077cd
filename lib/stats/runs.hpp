// A sweep reduced to a few numbers for each run.
#pragma once
#include <functional>
#include <optional>

#include "results/layout.hpp"

namespace nefsim::results {
class SweepReader;
}

namespace nefsim::stats {

/// A probe with `reduce`. Its columns are its values, one part after another.
struct Metric {
    std::string name;
    std::vector<std::string> labels;  // one for each value of a part, or none
    std::size_t width = 0;            // of a part
    std::size_t columns = 0;
    bool has_parts = false;
    std::vector<double> values;  // by run and column; NaN where a run has none

    double at(std::size_t run, std::size_t column) const { return values[run * columns + column]; }
    bool is_single() const { return !has_parts && columns == 1; }
    /// What follows the name of a column: "", or "[2]".
    std::string index_text(std::size_t column) const;
    /// The same with labels: "[left]", or with parts "[3][left]".
    std::string label_text(std::size_t column) const;
};

struct Runs {
    std::vector<results::KeyColumn> keys;
    std::vector<results::RunOutcome> outcomes;
    std::vector<Metric> metrics;
    bool has_stop = false;

    std::size_t size() const { return outcomes.size(); }
    bool is_complete(std::size_t run) const { return outcomes[run].status == results::RunStatus::complete; }
    bool has_timed_out(std::size_t run) const { return has_stop && is_complete(run) && !outcomes[run].stopped; }
    /// Null if there is none. A key may be named with or without "parameters.".
    const results::KeyColumn* find_key(const std::string& name) const;
    const Metric* find_metric(const std::string& name) const;
    /// Throws Error, which names `option`.
    const results::KeyColumn& key(const std::string& name, const char* option) const;
};

/// Those of a sweep's layout, without values. Any with over `results::Metric::most_values` columns is left out.
std::vector<Metric> metrics_of(const results::Layout& layout);

/// With the metrics that are `wanted`, or all. Throws Error.
Runs read_runs(const results::SweepReader& sweep, const std::function<bool(const Metric&)>& wanted = {});

/// Whether the key holds one number for each run.
bool is_number(const results::KeyColumn& key);

/// Whether the key only repeats an experiment, and so makes no condition by default.
bool is_repetition(const results::KeyColumn& key);

}  // namespace nefsim::stats
