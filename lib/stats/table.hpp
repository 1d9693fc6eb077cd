// The table of `nefsim stats`.
#pragma once
#include "stats/conditions.hpp"

namespace nefsim::stats {

struct Table {
    struct Column {
        std::string name;
        std::vector<double> values;  // NaN for what cannot be computed
        bool is_count = false;
    };

    std::size_t rows = 0;
    std::vector<results::KeyColumn> keys;  // under the names of their columns, with a value for each row
    std::vector<Column> columns;

    std::string to_csv() const;
};

/// How the header of every such table goes on after the keys.
inline constexpr std::string_view count_headings = "runs,failed,timed_out,n";

Table tabulate(const Conditions& conditions, const std::vector<const Metric*>& metrics,
               const std::vector<double>& quantiles);

struct Request : Selection {
    std::vector<double> quantiles;
    std::vector<std::string> probes;  // empty for all
};

/// Of the sweep in the file `path`. Throws Error.
Table read_table(const std::string& path, const Request& request);

}  // namespace nefsim::stats
