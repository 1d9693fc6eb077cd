// The expressions of --where and --minimize, whose names may hold dots and labels.
#pragma once
#include <span>

#include "stats/runs.hpp"

namespace nefsim::stats {

struct Variable {
    std::string name;
    const char* prefix = "";  // goes in front if an earlier variable has the name, and may always
    Shape shape;
    std::span<const double> values;  // row by row
    const Metric* metric = nullptr;  // for its labels
    bool holds_text = false;
};

Variable variable_of(const Metric& metric, std::span<const double> values);

struct Evaluation {
    std::vector<double> values;  // one for each row
    std::vector<bool> is_read;   // by variable
};

/// Throws Error, which names `option`.
Evaluation evaluate(const char* option, const std::string& text, const std::vector<Variable>& variables,
                    std::size_t rows);

struct Filter {
    std::vector<bool> holds;     // by run, whatever its status
    bool needs_results = false;  // it reads what only a simulation can tell
};

/// Of --where. An empty text holds for every run.
Filter filter_runs(const Runs& runs, const std::string& text);

}  // namespace nefsim::stats
