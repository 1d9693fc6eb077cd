// The tables of --target and --overlay: what some metrics should be in each condition.
#pragma once
#include "stats/conditions.hpp"
#include "support/error.hpp"

namespace nefsim::stats {

struct Target {
    std::string heading;
    std::string metric;
    std::size_t column = 0;
    std::optional<double> quantile;  // or else the mean
    std::vector<double> values;      // by row; NaN for an empty cell
    std::vector<double> errors;      // likewise, from COLUMN.error

    /// What the miss in that row is divided by.
    double scale(std::size_t row) const;
    /// What the model has in its place.
    double statistic(const Runs& runs, const Conditions& conditions, const Condition& condition) const;
};

struct Targets {
    std::vector<std::string> keys;
    std::vector<std::vector<std::string>> rows;  // the keys' values, each as the VALUE of --set
    std::vector<Target> columns;
    std::vector<Problem> warnings;
};

/// Gives a heading as the KEY that it stands for, or nothing.
using KeyFinder = std::function<std::string(const std::string&)>;

/// `text` is decoded. `known_keys` are for suggestions. Throws Error.
Targets read_targets(const std::string& text, const Location& file, const KeyFinder& find_key,
                     std::vector<std::string> known_keys, const std::vector<Metric>& metrics);

}  // namespace nefsim::stats
