#include "fit/fit.hpp"

#include <fmt/format.h>

#include "app/options.hpp"
#include "app/output.hpp"
#include "app/profile_report.hpp"
#include "app/selection_options.hpp"
#include "app/stats_report.hpp"
#include "app/sweep_options.hpp"
#include "app/sweep_report.hpp"
#include "run/signals.hpp"
#include "support/counts.hpp"
#include "sweep/summary.hpp"

namespace nefsim::app {
namespace {

using results::FitRecord;

fit::Job fit_job(const Arguments& arguments) {
    refuse_if(!arguments.has("--free"), "a fit needs --free, a number to search for\nfor instance --free tau=0.01:0.2");
    refuse_if(
        arguments.has("--target") == arguments.has("--minimize"),
        "a fit needs either --target, a table of what the metrics should be, or --minimize, an expression of them");
    refuse_if(arguments.all("--target").size() > 1, "--target is given twice\njoin the tables into one");
    fit::Job job{sweep_job(arguments)};
    for (const std::string& text : arguments.all("--free")) job.free.push_back(fit::parse_free(text));
    job.target = arguments.text("--target");
    job.minimize = arguments.text("--minimize");
    job.where = requested_where(arguments);
    job.generations = arguments.whole("--generations", 1, 1'000'000);
    job.population = arguments.whole("--population", 2, 100'000);
    return job;
}

/// A line for each generation, under a bar for the runs of the present one.
void show_progress(const Arguments& arguments, fit::Job& job) {
    if (arguments.has("--quiet")) return;
    const auto bar = std::make_shared<decltype(job.progress)>(std::move(job.progress));
    job.progress = [bar](std::uint64_t done, std::uint64_t total) {
        if (done == 0 || done == total) *bar = progress_bar("run");  // erases the one before
        if (*bar && done < total) (*bar)(done, total);
    };
    if (arguments.has("--json")) return;
    job.on_generation = [](const FitRecord& record) {
        const std::size_t best = record.best();
        std::string line = fmt::format("generation {:<3}  loss {:<9.4g}", record.generations(), record.losses[best]);
        for (const FitRecord::Key& key : record.keys) line += fmt::format("  {} {:<8.4g}", key.name, key.values[best]);
        print(line.erase(line.find_last_not_of(' ') + 1));
    };
}

void print_beside_targets(const fit::Outcome& outcome) {
    const stats::Targets& targets = outcome.targets;
    std::vector<Row> rows{targets.keys};
    rows.insert(rows.end(), targets.rows.begin(), targets.rows.end());
    for (std::size_t i = 0; i < targets.columns.size(); ++i) {
        rows[0].insert(rows[0].end(), {"  " + targets.columns[i].heading, "target"});
        for (std::size_t row = 0; row < targets.rows.size(); ++row)
            rows[row + 1].insert(rows[row + 1].end(),
                                 {short_number(outcome.reached[i][row]), short_number(targets.columns[i].values[row])});
    }
    print_table(std::string(rows[0].size(), '>'), rows);
}

void print_summary(const fit::Report& report) {
    const FitRecord& record = report.record;
    print(fmt::format("\n{}: {} after {} of {}, {}", report.output,
                      !report.outcome        ? "left for --resume"
                      : report.has_converged ? "converged"
                                             : "ended",
                      counted(record.generations(), "generation"), counted(record.population, "candidate"),
                      counted(report.runs, "run")));
    if (record.generations() == 0) return;
    const std::size_t best = record.best();
    std::vector<Row> rows;
    for (const FitRecord::Key& key : record.keys) rows.push_back({key.name, fmt::format("{:.6g}", key.values[best])});
    const std::string searched = fmt::format("{:.4g} in the search", record.losses[best]);
    rows.push_back({"loss", report.outcome
                                ? fmt::format("{:.4g} on fresh noise, {}", report.outcome->score.loss, searched)
                                : searched});
    rows.push_back({"device", fmt::format("{}, {}", report.device, to_text(report.precision))});
    rows.push_back(
        {"time", fmt::format("{}, of which {} simulating", describe_seconds(report.setup_seconds + report.run_seconds),
                             describe_seconds(report.device_seconds))});
    print_table("<<", rows);
    if (!report.outcome) return;
    print();
    if (report.outcome->targets.columns.empty()) {
        print_statistics(report.outcome->table);
    } else {
        print_beside_targets(*report.outcome);
    }
}

std::vector<Json::Field> fields_of(const fit::Report& report, const char* status) {
    const FitRecord& record = report.record;
    std::vector<Json::Field> best;
    for (const FitRecord::Key& key : record.keys) {
        if (!key.values.empty()) best.emplace_back(key.name, key.values[record.best()]);
    }
    return {{"status", status},
            {"output", report.output},
            {"best", Json::object(best)},
            {"loss", report.outcome ? report.outcome->score.loss : NAN},
            {"search_loss", best.empty() ? NAN : record.losses[record.best()]},
            {"generations", record.generations()},
            {"population", record.population},
            {"converged", report.has_converged},
            {"runs", report.runs},
            {"rows", report.outcome ? to_json(report.outcome->table) : Json::list({})},
            {"device", report.device},
            {"precision", to_text(report.precision)},
            {"setup_s", report.setup_seconds},
            {"run_s", report.run_seconds},
            {"simulate_s", report.device_seconds}};
}

/// Why the best candidate is of no use, if it is not.
std::vector<Problem> errors_of(const fit::Report& report) {
    const FitRecord& record = report.record;
    if (!report.outcome) return {};
    const bool all_failed = std::isinf(record.losses[record.best()]);
    if (!all_failed && std::isfinite(report.outcome->score.loss)) return {};
    std::vector<Problem> errors = report.failures.empty() ? std::vector<Problem>() : report.failures.begin()->second;
    const std::string cause =
        report.tally.failed > 0 ? "a failed run"
        : record.where.empty()
            ? "a target or a loss without a value"
            : fmt::format("a condition in which no run meets --where \"{}\", or a target without a value",
                          record.where);
    errors.push_back(
        {{},
         fmt::format("{} has {}\n{}", all_failed ? "every candidate" : "on fresh noise, the best candidate", cause,
                     "'nefsim stats' shows its conditions; other bounds, more trials or a longer duration may help")});
    return errors;
}

int execute_fit(const Arguments& arguments) {
    run::Phases phases;
    fit::Job job = fit_job(arguments);
    check_summary(arguments, job);
    show_progress(arguments, job);
    const fit::Report report = fit::run_fit(job, requested_cache(arguments), phases);
    job.progress = nullptr;  // erases the bar
    if (report.outcome && arguments.has("--summary")) sweep::write_summary(report.output, arguments.text("--summary"));

    const std::vector<Problem> errors = errors_of(report);
    if (arguments.has("--json")) {
        std::vector<Json::Field> fields = fields_of(report, !report.outcome  ? "interrupted"
                                                            : errors.empty() ? "complete"
                                                                             : "failed");
        if (!errors.empty()) fields.emplace_back("errors", to_json(errors));
        if (arguments.has("--profile")) add_profile(fields, report, phases);
        print(Json::object(fields).text());
    } else {
        if (!arguments.has("--quiet")) print_summary(report);
        if (arguments.has("--profile")) print_profile(report, phases);
    }
    for (const Problem& warning : report.warnings) print_warning(warning);
    for (const Problem& error : errors) print_error(to_text(error));
    if (report.failure) print_error(report.failure->what());
    if (report.failure) return static_cast<int>(report.failure->code());
    if (!report.outcome) return run::signal_exit_base + run::stop_signal();
    return errors.empty() ? 0 : static_cast<int>(Exit::bad_value);
}

}  // namespace

Command fit_command() {
    std::vector<Option> options = with_output_options(sweep_options());
    options.insert(options.begin() + 1,
                   {
                       {"--free", "KEY=LOW:HIGH",
                        "A number to search for; with :log after it, on a logarithmic scale. Repeatable"},
                       {"--target", "CSV",
                        "A row for each condition: its keys, and what each metric's mean or NAME.q0.5 should be"},
                       {"--minimize", "EXPRESSION", "Instead of --target: an expression of the metrics' means"},
                       {"--where", "EXPRESSION", "Uses only the runs for which it holds, such as stopped"},
                       {"--generations", "N", "How many to make. By default the search ends when it has converged"},
                       {"--population", "N", "The candidates of a generation. By default 6 + 3 ln(free keys)"},
                   });
    return {"fit", "Searches for the values that bring a model's metrics closest to a table", options,
            "  nefsim fit model.json --target data.csv --free gain=1:8 --free noise=0.1:1 --trials 200 -o fit.h5\n"
            "  nefsim fit model.json --minimize error --free rate=1e-5:1e-2:log --subjects 10",
            execute_fit};
}

}  // namespace nefsim::app
