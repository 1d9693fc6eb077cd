#include "run/resume.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "model/formats/json.hpp"
#include "results/earlier.hpp"
#include "results/names.hpp"
#include "types/neurons.hpp"

namespace nefsim::run {
namespace {

using model::Json;

bool exists(const std::string& path) {
    std::error_code unknown;
    return std::filesystem::exists(path, unknown);
}

Json decisive_part(const std::string& text, const std::string& path) {
    Json root = model::parse_json(text, {std::make_shared<const std::string>(path)});
    std::erase_if(root.items, [](const Json& item) {
        return item.key == "duration" || item.key == "description" || item.key == "$schema";
    });
    return root;
}

/// The dotted path of the first value that differs, or nothing.
std::optional<std::string> first_difference(const Json& a, const Json& b, const std::string& path) {
    const auto inside = [&](const std::string& key) { return path.empty() ? key : path + "." + key; };
    if (a.is(Json::Kind::object) && b.is(Json::Kind::object)) {
        for (const Json& item : a.items) {
            const Json* other = b.find(item.key);
            if (other == nullptr) return inside(item.key);
            if (auto found = first_difference(item, *other, inside(item.key))) return found;
        }
        const auto added = std::ranges::find_if(b.items, [&](const Json& item) { return !a.find(item.key); });
        return added == b.items.end() ? std::nullopt : std::optional(inside(added->key));
    }
    if (a.is(Json::Kind::list) && b.is(Json::Kind::list) && a.items.size() == b.items.size()) {
        for (std::size_t i = 0; i < a.items.size(); ++i) {
            if (auto found = first_difference(a.items[i], b.items[i], inside(std::to_string(i)))) return found;
        }
        return {};
    }
    return model::to_json_text(a) == model::to_json_text(b) ? std::nullopt : std::optional(path);
}

/// Empty if nothing has changed.
std::string describe_change(const checkpoint::Source& then, const checkpoint::Source& now, const std::string& path) {
    if (then.model != now.model) {
        if (const auto key = first_difference(decisive_part(then.model, path), decisive_part(now.model, path), "")) {
            return fmt::format("the model has changed, in {}", *key);
        }
    }
    if (then.inputs != now.inputs) return "the model has changed, in a file that it names";
    if (then.options == now.options) return "";
    return fmt::format("it was run with {}, and now the options are {}", then.options, now.options);
}

Report finished_report(const std::string& path, const results::Earlier& earlier,
                       const model::Description& description) {
    Report report{{.output = path, .device = earlier.layout.device, .precision = earlier.layout.precision}};
    report.stopped = earlier.stopped;
    report.steps = report.resumed_at = earlier.steps;
    report.dt = description.dt;
    for (const model::Ensemble& ensemble : description.ensembles) {
        if (!types::is_direct(*ensemble.neuron_type)) report.neurons += ensemble.n_neurons;
    }
    for (const model::Probe& probe : description.probes) {
        const auto stored = earlier.probes.find(results::link_name(probe.name));
        if (probe.reduce == Reduction::none || stored == earlier.probes.end()) continue;
        results::Metric metric{probe.name, probe.every.has_value(),
                               stored->second.row_bytes / real_bytes(report.precision), stored->second.rows};
        if (metric.has_values()) metric.values = results::read_first_rows(path, probe.name, metric.samples);
        report.metrics.push_back(std::move(metric));
    }
    std::ranges::sort(report.metrics, {}, &results::Metric::name);
    return report;
}

}  // namespace

std::string decisive_options(const ModelRequest& request) {
    std::string text = std::string("--precision ") + to_text(request.planning.precision);
    for (const std::string& name : std::set(request.only_probes.begin(), request.only_probes.end())) {
        text += " --probe " + name;
    }
    if (request.only_metrics) text += " --metrics-only";
    // Without its folder, because a run may be resumed from elsewhere.
    if (!request.load_from.empty()) text += " --load " + std::filesystem::path(request.load_from).filename().string();
    if (request.load_run) text += fmt::format(" --load-run {}", *request.load_run);
    return request.no_learning ? text + " --no-learning" : text;
}

std::string without_duration(const std::string& text, const std::string& path) {
    return model::to_json_text(decisive_part(text, path));
}

checkpoint::Source source_of(const results::Layout& layout) {
    checkpoint::Source source{layout.model, {}, layout.options};
    // The first is the model's own file, which may be laid out differently or give another duration.
    for (std::size_t i = 1; i < layout.inputs.size(); ++i) source.inputs.push_back(layout.inputs[i].hash);
    return source;
}

Resumption find_resumption(const results::Destination& destination, const model::Description& description,
                           const results::Layout& layout, const ModelRequest& request) {
    const std::string& path = destination.path();
    if (!exists(path)) return {};
    const results::Earlier earlier = results::read_earlier(path);
    const checkpoint::Source wanted = source_of(layout);
    if (const std::string change = describe_change(source_of(earlier.layout), wanted, path); !change.empty()) {
        throw results::cannot_resume(path, change +
                                               "\nof the model, only the duration may differ; undo the change, or "
                                               "start again: --force without --resume");
    }

    const std::string saved = checkpoint::path_beside(destination.target());
    if (earlier.status == results::Status::complete) {
        const bool is_longer = layout.steps > earlier.steps && !earlier.stopped;
        if (is_longer && !exists(saved) && request.warn) {
            request.warn({{},
                          fmt::format("'{}' is complete after {} steps, and is not extended\nit has no checkpoint; "
                                      "give --keep-checkpoint to a run that may be extended",
                                      path, earlier.steps)});
        }
        if (!is_longer || !exists(saved)) return {.finished = finished_report(path, earlier, description)};
    }
    // A checkpoint beside a result without steps is that of the file which it has replaced.
    if (earlier.steps == 0 || !exists(saved)) return {};

    checkpoint::Checkpoint found = checkpoint::read(saved);
    const bool is_single = found.source.sweep.empty() && found.runs.size() == 1;
    const std::uint64_t step = is_single ? found.runs[0].position->snapshot.step : 0;
    if (!is_single || !describe_change(found.source, wanted, saved).empty() || step > earlier.steps) {
        throw results::cannot_resume(
            path, fmt::format("the checkpoint '{}' is of another run\nremove it to simulate from the start", saved));
    }
    if (step > layout.steps) {
        throw results::cannot_resume(
            path, fmt::format("it has come to step {}, and the duration now makes only {} steps\ngive a longer one",
                              step, layout.steps));
    }
    return {.checkpoint = std::move(found)};
}

}  // namespace nefsim::run
