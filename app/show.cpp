#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/metric_report.hpp"
#include "app/options.hpp"
#include "app/output.hpp"
#include "app/sweep_report.hpp"
#include "results/fit_record.hpp"
#include "results/read/extent.hpp"
#include "support/counts.hpp"

namespace nefsim::app {
namespace {

using results::Range;
using results::Result;

std::string model_file(const Result& result) {
    return result.source().inputs.empty() ? "" : result.source().inputs[0].name;
}

std::string brief(std::string text) {
    constexpr std::size_t most = 60;
    if (text.size() > most) text.replace(most - 3, std::string::npos, "...");
    return printable(text);
}

std::string in_brief(const Range& range) {
    if (range.empty()) return "-";
    if (range.least == range.greatest) return fmt::format("{:.6g}", range.least);
    return fmt::format("{:.6g} to {:.6g}", range.least, range.greatest);
}

std::string in_brief(const Parameter& parameter) {
    if (!parameter.value) return brief(parameter.json);
    constexpr std::size_t most_shown = 8;
    const Array& array = *parameter.value;
    return array.size() > most_shown ? describe(array.shape) : results::array_text(array.values, array.shape);
}

std::string headline(const Result& result) {
    if (!result.is_one_run()) return describe_sweep(result.path(), results::Tally(result.outcomes()));
    return fmt::format("{}: {} after {} ({:.14g} s)", printable(result.path()),
                       result.stopped() ? "stopped" : to_text(result.status()), counted(result.steps(), "step"),
                       static_cast<double>(result.steps()) * result.source().dt);
}

void print_section(const char* title, std::string_view alignment, const std::vector<Row>& rows) {
    if (rows.empty()) return;
    print(fmt::format("\n{}", title));
    print_table(alignment, rows);
}

void print_source(const Result& result) {
    const results::Layout& source = result.source();
    const auto setting = [&](const char* name, const std::string& text) {
        return result.is_varied(name) ? "varied" : text;
    };
    std::vector<Row> rows = {
        {"status",
         to_text(result.status()) + std::string(result.status() == results::Status::running ? ", or killed" : "")},
        {"model", printable(model_file(result))},
        {"settings", fmt::format("dt {}, seed {}, noise_seed {}", setting("dt", fmt::format("{} s", source.dt)),
                                 setting("seed", std::to_string(source.seed)),
                                 setting("noise_seed", std::to_string(source.noise_seed)))},
        {"device", fmt::format("{}, {}", printable(source.device), to_text(source.precision))},
        {"command", printable(source.command)},
        {"version", "nefsim " + printable(result.version())}};
    if (const results::SweepLayout* sweep = result.sweep(); sweep != nullptr && sweep->shards > 1) {
        rows.push_back({"shard", fmt::format("{}/{}, from run {}", sweep->shard, sweep->shards, sweep->first_run)});
    }
    print_table("<<", rows);
    rows.clear();
    for (const Parameter& parameter : source.parameters) {
        if (!result.is_varied(parameter.name)) rows.push_back({printable(parameter.name), in_brief(parameter)});
    }
    print_section("Parameters", "<<", rows);
}

void print_keys(const Result& result) {
    std::vector<Row> rows;
    for (const results::KeyColumn& key : result.sweep()->keys) {
        if (result.outcomes().empty()) break;
        const std::string first = brief(key.text(0));
        const std::string last = brief(key.text(result.outcomes().size() - 1));
        rows.push_back({printable(key.name), fmt::format("{}, ..., {}", first, last)});
    }
    print_section("Varied", "<<", rows);
}

std::optional<results::FitRecord> search_of(const Result& result) {
    return hdf5::blaming("read", result.path(), [&] { return results::read_fit(result.file()); });
}

void print_search(const results::FitRecord& fit) {
    std::vector<Row> rows = {{"generations", fmt::format("{}, of {} each", describe_count(fit.generations()),
                                                         counted(fit.population, "candidate"))}};
    if (fit.generations() > 0) {
        const std::size_t best = fit.best();
        rows.push_back({"least loss", fmt::format("{:.4g}", fit.losses[best])});
        for (const results::FitRecord::Key& key : fit.keys) {
            rows.push_back({printable(key.name),
                            fmt::format("{:.6g}, within {:.6g} to {:.6g}", key.values[best], key.low, key.high)});
        }
    }
    print_section("Search", "<<", rows);
}

void print_text(const Result& result) {
    print(headline(result));
    print_source(result);
    if (const auto fit = search_of(result)) print_search(*fit);
    if (!result.is_one_run()) print_keys(result);
    std::vector<Row> rows = {{"name", "kind", "shape", "time (s)", "values", "mean"}};
    for (const results::StoredProbe& probe : result.probes()) {
        const auto [times, values] = measure(result, probe, result.slots());
        const bool events = probe.has_events();
        rows.push_back({printable(probe.name), to_text(probe.meaning.kind),
                        fmt::format("{}", fmt::join(result.shape_of(probe, times.count), " x ")), in_brief(times),
                        (events && !values.empty() ? "neurons " : "") + in_brief(values),
                        events || values.empty() ? "" : fmt::format("{:.6g}", values.mean())});
    }
    if (!result.probes().empty()) print_section("Probes", "<<<<<<", rows);
    if (result.is_one_run()) print_metrics(read_metrics(result));
    rows.clear();
    for (const results::ArrayLayout& array : result.learned())
        rows.push_back({printable(array.path), describe(array.shape)});
    print_section("Learned", "<<", rows);
}

Json list_of(const Shape& shape) { return Json::list({shape.begin(), shape.end()}); }

Json probes_json(const Result& result) {
    std::vector<Json::Field> probes;
    for (const results::StoredProbe& probe : result.probes()) {
        const auto [times, values] = measure(result, probe, result.slots());
        probes.emplace_back(probe.name, Json::object({{"kind", to_text(probe.meaning.kind)},
                                                      {"shape", list_of(result.shape_of(probe, times.count))},
                                                      {"start", times.least},
                                                      {"end", times.greatest},
                                                      {"min", values.least},
                                                      {"max", values.greatest},
                                                      {"mean", probe.has_events() ? Json() : values.mean()}}));
    }
    return Json::object(probes);
}

Json runs_json(const Result& result) {
    const results::Tally tally(result.outcomes());
    std::vector<Json> keys;
    for (const results::KeyColumn& key : result.sweep()->keys) keys.emplace_back(key.name);
    return Json::object({{"runs", tally.runs},
                         {"complete", tally.complete},
                         {"stopped", tally.stopped},
                         {"failed", tally.failed},
                         {"pending", tally.pending()},
                         {"keys", Json::list(keys)}});
}

Json search_json(const Result& result) {
    const auto fit = search_of(result);
    if (!fit) return {};
    Json loss;
    std::vector<Json::Field> values;
    if (fit->generations() > 0) {
        const std::size_t best = fit->best();
        loss = fit->losses[best];
        for (const results::FitRecord::Key& key : fit->keys) values.emplace_back(key.name, key.values[best]);
    }
    return Json::object({{"generations", fit->generations()},
                         {"population", fit->population},
                         {"loss", loss},
                         {"best", Json::object(values)}});
}

Json contents_json(const Result& result) {
    const results::Layout& source = result.source();
    std::vector<Json::Field> parameters;
    for (const Parameter& parameter : source.parameters) {
        if (!result.is_varied(parameter.name)) parameters.emplace_back(parameter.name, to_json(parameter));
    }
    std::vector<Json::Field> learned;
    for (const results::ArrayLayout& array : result.learned()) learned.emplace_back(array.path, list_of(array.shape));
    return Json::object({{"status", to_text(result.status())},
                         {"stopped", result.stopped()},
                         {"steps", result.steps()},
                         {"dt", result.is_varied("dt") ? Json() : source.dt},
                         {"seed", result.is_varied("seed") ? Json() : source.seed},
                         {"noise_seed", result.is_varied("noise_seed") ? Json() : source.noise_seed},
                         {"model", model_file(result)},
                         {"device", source.device},
                         {"precision", to_text(source.precision)},
                         {"command", source.command},
                         {"nefsim_version", result.version()},
                         {"parameters", Json::object(parameters)},
                         {"sweep", result.is_one_run() ? Json() : runs_json(result)},
                         {"fit", search_json(result)},
                         {"probes", probes_json(result)},
                         {"metrics", result.is_one_run() ? to_json(read_metrics(result)) : Json()},
                         {"learned", Json::object(learned)}});
}

int execute_show(const Arguments& arguments) {
    const Result result = open_result(arguments);
    if (arguments.has("--model")) {
        print(result.source().model);
    } else if (arguments.has("--json")) {
        print(contents_json(result).text());
    } else {
        print_text(result);
    }
    return 0;
}

}  // namespace

Command show_command() {
    return {"show", "Summarises a result: its status, model, probes and metrics",
            with_result_options({{"--model", "", "Prints only the model that was run, as JSON"}, json_option()}),
            "  nefsim show lorenz.h5\n"
            "  nefsim show trials.h5 --run 7 --json",
            execute_show};
}

}  // namespace nefsim::app
