#include "plot/study.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "model/formats/text.hpp"
#include "model/limits.hpp"
#include "support/counts.hpp"
#include "support/letters.hpp"

namespace nefsim::plot {

Study::Study(const results::Result& result, Request asked)
    : result(result),
      request(std::move(asked)),
      fit(hdf5::blaming("read", result.path(), [&] { return results::read_fit(result.file()); })) {
    stats::Selection& selection = request.selection;
    if (fit && selection.where.empty() && !result.outcomes().empty()) selection.where = fit->where;
    // A fit pools its subjects, and a distribution is mostly wanted of the runs.
    if ((fit || request.histogram) && selection.per.empty()) selection.per = "run";
    runs = stats::read_runs(result.sweep_reader(), [&](const stats::Metric& metric) {
        return std::ranges::count(result.probes(), metric.name, &results::StoredProbe::name) > 0 ||
               selection.where.find(metric.name) != std::string::npos;
    });
    if (runs.size() == 0) return;
    read_data();
    choose_keys();
    const stats::Conditions all(runs, {}, selection);
    // A fit's own --where may be what made it fail.
    if (!fit || selection.where != fit->where) all.require_some_run();
    slots.assign(all.all()[0].used.begin(), all.all()[0].used.end());
    std::ranges::sort(slots);
    const auto timed_out = static_cast<std::uint64_t>(
        std::ranges::count_if(slots, [&](std::size_t run) { return runs.has_timed_out(run); }));
    if (timed_out > 0 && selection.where.empty() && !runs.metrics.empty()) {
        warnings.push_back({{},
                            fmt::format("the figure includes {} that timed out\n--where stopped leaves them out",
                                        counted(timed_out, "run"))});
    }
}

void Study::read_data() {
    const bool is_own = request.overlay.empty();
    if (is_own && (!fit || fit->target.empty())) return;
    const Location file{std::make_shared<const std::string>(is_own ? result.path() : request.overlay)};
    std::vector<std::string> names;
    for (const results::KeyColumn& key : runs.keys) names.push_back(key.name);
    const auto find_key = [&](const std::string& word) {
        if (const results::KeyColumn* key = runs.find_key(word)) return key->name;
        const auto similar = std::ranges::find(names, lower_case(word), lower_case);
        return similar == names.end() ? "" : *similar;
    };
    const std::string text =
        is_own ? fit->target : model::decode_text(read_file(request.overlay, model::max_model_bytes), file);
    data = stats::read_targets(text, file, find_key, names, stats::metrics_of(result.sweep_reader().layout()));
    if (!is_own) warnings = data.warnings;
}

/// The key across is by default a numeric one with many values, and a repetition only if nothing else varies.
void Study::choose_keys() {
    const auto levels = [&](const results::KeyColumn* key) { return stats::Groups({key}, runs.size()).size(); };
    stats::Selection selection = request.selection;
    if (fit && selection.by.empty()) selection.by = data.keys;
    if (!fit || !selection.by.empty()) keys = stats::condition_keys(runs, selection);
    std::erase_if(keys, [&](const results::KeyColumn* key) { return levels(key) == 1; });
    if (!request.against.empty()) across = &runs.key(request.against[0], "--against");
    if (request.against.size() > 1) down = &runs.key(request.against[1], "--against");
    if (down != nullptr && down == across)
        throw Error(Exit::bad_input, fmt::format("--against names '{}' twice\na heat map needs two keys", down->name));
    const auto merit = [&](const results::KeyColumn& key) {
        const bool is_seed = stats::is_repetition(key) || key.name.ends_with("seed");
        return std::tuple(
            std::ranges::count(data.keys, key.name) > 0 && (keys.empty() || std::ranges::count(keys, &key) > 0),
            std::ranges::count(keys, &key), !is_seed, key.name == "subject", stats::is_number(key), levels(&key));
    };
    for (const results::KeyColumn& key : runs.keys) {
        const bool may_serve = levels(&key) > 1 || std::get<0>(merit(key));
        if (request.against.empty() && may_serve && (across == nullptr || merit(key) > merit(*across))) across = &key;
    }
}

bool Study::shows(const results::StoredProbe& probe) const {
    if (request.histogram || down != nullptr) return runs.find_metric(probe.name) != nullptr;
    // Unless probes are chosen, a fit shows what it was fitted to.
    const bool is_fitted = std::ranges::count(data.columns, probe.name, &stats::Target::metric) > 0;
    return !fit || data.columns.empty() || request.has_chosen_probes || is_fitted;
}

std::size_t Study::columns_to_draw(const stats::Metric& metric) {
    if (metric.columns > colour_count) {
        warnings.push_back({{},
                            fmt::format("only the first {} of the {} values of {} are drawn", colour_count,
                                        metric.columns, metric.name)});
    }
    return std::min(metric.columns, colour_count);
}

Levels Study::colour_levels(const results::KeyColumn* skipped, std::size_t most) const {
    Levels levels({}, runs.size());
    for (const results::KeyColumn* key : keys) {
        if (key == skipped) continue;
        stats::Keys more = levels.keys;
        more.push_back(key);
        if (Levels finer(std::move(more), runs.size()); finer.size() <= most) levels = std::move(finer);
    }
    return levels;
}

bool Study::has_room(const results::KeyColumn* skipped, std::size_t most) const {
    return colour_levels(skipped, most).size() == colour_levels(skipped, colour_count).size();
}

stats::Conditions Study::conditions(const stats::Keys& shown, Panel& panel) {
    stats::Keys pooled = keys;
    std::erase_if(pooled, [&](const results::KeyColumn* key) { return std::ranges::count(shown, key) > 0; });
    if (!pooled.empty()) panel.note = "over all " + joined_names(pooled);
    stats::Conditions made(runs, shown, request.selection);
    if (made.per() != nullptr) unit_ = made.per()->name;
    return made;
}

std::pair<double, double> Study::band_around(const stats::Moments& moments) {
    if (moments.count() < 2) return {NAN, NAN};
    has_band_ = true;
    if (request.band == Band::range) return {moments.least(), moments.greatest()};
    const double half = request.band == Band::deviation ? moments.deviation() : moments.margin();
    return {moments.mean() - half, moments.mean() + half};
}

std::string Study::caption() const {
    std::vector<std::string> sentences;
    if (const results::SweepLayout& sweep = *result.sweep(); sweep.shards > 1)
        sentences.push_back(fmt::format("Shard {}/{}.", sweep.shard, sweep.shards));
    if (fit && fit->generations() > 0) {
        std::vector<std::string> values;
        for (const auto& key : fit->keys)
            values.push_back(fmt::format("{} = {:.4g}", key.name, key.values[fit->best()]));
        sentences.push_back(
            fmt::format("{}: {}.", runs.size() == 0 ? "Best so far" : "Fitted", fmt::join(values, ", ")));
    }
    if (runs.size() == 0) return fmt::format("{}", fmt::join(sentences, " "));
    const char* band = request.band == Band::range       ? "range"
                       : request.band == Band::deviation ? "SD"
                                                         : "95% confidence interval";
    if (has_band_)
        sentences.push_back(
            fmt::format("Mean and {} over {}.", band, unit_.empty() ? "runs" : "the means of each " + unit_));

    const results::Tally tally(runs.outcomes);
    const std::uint64_t timed_out = runs.has_stop ? tally.complete - tally.stopped : 0;
    const auto included = static_cast<std::uint64_t>(
        std::ranges::count_if(slots, [&](std::size_t run) { return runs.has_timed_out(run); }));
    std::vector<std::string> causes;
    if (tally.failed > 0) causes.push_back(describe_count(tally.failed) + " failed");
    if (tally.pending() > 0) causes.push_back(describe_count(tally.pending()) + " unfinished");
    if (tally.complete > slots.size()) {
        causes.push_back(fmt::format("{} that do not meet \"{}\"", describe_count(tally.complete - slots.size()),
                                     request.selection.where));
        if (timed_out > included) causes.back() += fmt::format(" ({} timed out)", describe_count(timed_out - included));
    }
    sentences.push_back(causes.empty()
                            ? counted(tally.runs, "run") + '.'
                            : fmt::format("{} of {} left out: {}.", describe_count(tally.runs - slots.size()),
                                          counted(tally.runs, "run"), fmt::join(causes, ", ")));
    if (included > 0) sentences.push_back(fmt::format("Includes {} that timed out.", describe_count(included)));
    return fmt::format("{}", fmt::join(sentences, " "));
}

std::string label_of(const Study& study, const std::string& probe, const std::string& element) {
    const std::string unit = study.result.source().meaning_of(probe).unit;
    return probe + element + (unit.empty() ? "" : " (" + unit + ")");
}

void add_timed_out(Panel& panel, std::vector<Point> crosses, Colour colour) {
    if (crosses.empty()) return;
    panel.series.push_back({Series::Style::crosses, colour, std::move(crosses)});
    if (std::ranges::count(panel.legend, Series::Style::crosses, &LegendEntry::style) == 0)
        panel.legend.push_back({"timed out", ink, Series::Style::crosses});
}

}  // namespace nefsim::plot
