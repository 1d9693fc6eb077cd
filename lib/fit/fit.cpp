#include "fit/fit.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "fit/experiment.hpp"
#include "fit/search.hpp"
#include "run/signals.hpp"
#include "support/counts.hpp"
#include "sweep/crew.hpp"

namespace nefsim::fit {
namespace {

struct Earlier {
    results::FitRecord record;
    bool has_check = false;  // finished or not
};

Earlier read_earlier(const std::string& path, const Experiment& experiment) {
    const hdf5::Handle file = hdf5::open_file(path);
    const std::optional record = hdf5::blaming("resume", path, [&] { return results::read_fit(file); });
    if (!record)
        throw results::cannot_resume(
            path, "it is not the result of a fit\nchoose another name, or replace it with --force instead");
    const results::SweepReader sweep(path);
    const results::FitRecord& now = experiment.record();
    if (record->id != now.id || record->population != now.population || record->keys.size() != now.keys.size()) {
        throw results::cannot_resume(
            path,
            fmt::format("it is from a different fit, with another model, other targets or other options\n"
                        "it was made by: {}\nrepeat that command with --resume, or start again with --force instead",
                        sweep.layout().command));
    }
    return {*record, sweep.sweep().runs > 0};
}

/// Until the check begins, the result is a sweep without runs, which is replaced as the search goes on.
class InterimResult {
public:
    InterimResult(const results::Destination& destination, results::Layout layout, const Search& search, double period)
        : destination_(destination), layout_(std::move(layout)), search_(search), period_(period) {}

    void write(results::Status status = results::Status::running) {
        run::clear_checkpoint_request();
        layout_.fit = std::make_shared<results::FitRecord>(search_.record());
        results::RawFile file(destination_, layout_);
        file.write_outcome(status, 0, false);
        file.sync();
        file.publish();
        file.close();
        since_last_.lap();
    }

    void write_if_due() {
        if (since_last_.seconds() >= period_ || run::checkpoint_requested()) write();
    }

private:
    const results::Destination& destination_;
    results::Layout layout_;
    const Search& search_;
    double period_;
    Stopwatch since_last_;
};

bool needs_generation(const Job& job, const Search& search) {
    return job.generations ? search.record().generations() < *job.generations
                           : !search.has_converged() && !search.is_hopeless();
}

bool has_useful_best(const results::FitRecord& record) { return std::isfinite(record.losses[record.best()]); }

/// False if a signal has come.
bool search_to_end(const Job& job, const Experiment& experiment, Search& search, sweep::Crew& crew,
                   InterimResult& interim, Report& report) {
    while (needs_generation(job, search)) {
        const std::vector<Score> scores = experiment.score(search.candidates(), crew, report);
        if (scores.empty()) return false;
        search.add(scores);
        interim.write_if_due();
        if (job.on_generation) job.on_generation(search.record());
    }
    if (!has_useful_best(search.record())) return true;
    const std::vector<Score> scores = experiment.score(search.neighbours(), crew, report);
    if (!scores.empty()) search.set_effects(scores);
    return !scores.empty();
}

/// `report` has the failures of the search.
void warn_of_search(const Job& job, const Search& search, Report& report) {
    const results::FitRecord& record = search.record();
    report.warnings = search.warnings();
    const auto ranked_last = static_cast<std::uint64_t>(std::ranges::count(record.losses, INFINITY));
    if (!report.failures.empty() && ranked_last > 0 && has_useful_best(record)) {
        Problem example = report.failures.begin()->second.at(0);
        example.message =
            fmt::format("{} of {} ranked last, some for a failed run such as this:\n{}", describe_count(ranked_last),
                        counted(record.losses.size(), "candidate"), example.message);
        report.warnings.push_back(example);
    }
    if (!job.generations && !report.has_converged && has_useful_best(record)) {
        report.warnings.push_back(
            {{},
             fmt::format("the search has not converged in {} generations\n--resume with more --generations goes on",
                         record.generations())});
    }
}

Outcome read_outcome(const std::string& path, const Objective& objective) {
    const stats::Runs runs = stats::read_runs(results::SweepReader(path));
    const stats::Conditions conditions = objective.conditions(runs);
    Outcome outcome{objective.score(runs), {}, objective.targets};
    std::vector<double> quantiles;
    for (const stats::Target& target : objective.targets.columns) {
        if (target.quantile) quantiles.push_back(*target.quantile);
        std::vector<double>& reached = outcome.reached.emplace_back();
        for (const std::size_t run : objective.run_of_row)
            reached.push_back(target.statistic(runs, conditions, conditions.of_run(run)));
    }
    std::ranges::sort(quantiles);
    std::vector<const stats::Metric*> metrics;
    for (const stats::Metric& metric : runs.metrics) metrics.push_back(&metric);
    outcome.table = stats::tabulate(conditions, metrics, quantiles);
    return outcome;
}

}  // namespace

Report run_fit(Job job, const Cache& cache, run::Phases& phases) {
    sweep::Crew crew(job, cache);
    const Experiment experiment(job, cache);
    std::optional destination = job.claim_output();
    const run::SignalCleanup unlock([&] { destination.reset(); });
    Report report{{{.output = destination->path(), .precision = job.model.planning.precision}}};
    const bool resumes = job.resume && std::filesystem::exists(report.output);
    const Earlier earlier = resumes ? read_earlier(report.output, experiment) : Earlier{experiment.record()};
    Search search(experiment.free(), earlier.record, experiment.search_seed());
    phases.end("check runs");

    const bool searches = !earlier.has_check || needs_generation(job, search);
    bool has_searched = true;
    if (searches) report.device = crew.device_names();
    phases.end("open device");
    const double setup_seconds = phases.total();
    if (searches) {
        run::defer_stop_signals();
        InterimResult interim(*destination, sweep::layout_without_runs(experiment.models(), job, report), search,
                              std::min(job.checkpoints.seconds, 1.0));
        if (!resumes) interim.write();
        has_searched = search_to_end(job, experiment, search, crew, interim, report);
        interim.write(has_searched ? results::Status::running : results::Status::interrupted);
        phases.end("search");
    }
    report.record = search.record();
    report.has_converged = search.has_converged();
    report.runs = (report.record.losses.size() + 2 * report.record.effects.size()) * experiment.models().grid().runs();
    if (has_searched) {
        warn_of_search(job, search, report);
        report.failures.clear();
        sweep::Job check = experiment.check_job(search.best());
        check.resume = !searches;
        check.fit = std::make_shared<results::FitRecord>(search.record());
        check.model.warn = nullptr;  // all was said before the search
        sweep::sweep_into(destination, check, sweep::Models(check.model, check.design, experiment.models()), crew,
                          phases, report);
        report.runs += report.tally.runs - report.tally.pending();
        if (report.tally.pending() == 0) report.outcome = read_outcome(report.output, experiment.objective());
    }
    phases.end("close file");
    report.setup_seconds = setup_seconds;
    report.run_seconds = phases.total() - setup_seconds;
    return report;
}

}  // namespace nefsim::fit
