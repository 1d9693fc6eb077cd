// Searches for the values that bring a model's metrics closest to a table, from the model file to a closed result.
#pragma once
#include "fit/free_key.hpp"
#include "fit/objective.hpp"
#include "results/fit_record.hpp"
#include "stats/table.hpp"
#include "sweep/sweep.hpp"

namespace nefsim::fit {

/// The runs of its design are pooled within each condition.
struct Job : sweep::Job {
    std::vector<FreeKey> free;
    std::string target;  // a path; empty if there is `minimize`
    std::string minimize, where;
    std::optional<std::uint64_t> generations, population;

    std::function<void(const results::FitRecord&)> on_generation;  // may be empty
};

/// The check of the best candidate, on fresh noise.
struct Outcome {
    Score score;
    stats::Table table;
    stats::Targets targets;
    std::vector<std::vector<double>> reached;  // what the model gives for each of those, by column and row
};

/// Its `tally` is that of the check.
struct Report : sweep::Report {
    results::FitRecord record;
    std::uint64_t runs = 0;  // of the search and the check, with those of an earlier process
    bool has_converged = false;
    std::optional<Outcome> outcome;  // none if a signal came first
    std::vector<Problem> warnings;   // about that
};

/// Once the result file exists, a stop signal ends the fit, and loses the present generation. Failures of single runs
/// are in the report; any other is thrown.
Report run_fit(Job job, const Cache& cache, run::Phases& phases);

}  // namespace nefsim::fit
