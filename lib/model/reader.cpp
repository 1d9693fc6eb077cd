#include "model/reader.hpp"

#include <algorithm>
#include <cmath>

#include "model/census.hpp"
#include "model/limits.hpp"
#include "model/members/networks.hpp"
#include "model/pointers/vocabulary.hpp"
#include "model/settings.hpp"
#include "support/files.hpp"

namespace nefsim::model {
namespace {

void read_duration(Fields& fields) {
    Reading& reading = fields.scope().reading();
    Description& description = reading.description;
    fields.read("duration", description.duration);
    if (reading.options.steps) description.duration = static_cast<double>(*reading.options.steps) * description.dt;
    const double steps = std::nearbyint(description.duration / description.dt);
    if (steps > max_steps) {
        fail(fields.at("duration"), "is {} s, which makes {:.3g} steps of {} s\na run can have {:g} steps at most",
             description.duration, steps, description.dt, max_steps);
    }
    if (steps == 0) {
        reading.diagnostics.warn(fields.at("duration"), fmt::format("is {} s, which makes no step of {} s",
                                                                    description.duration, description.dt));
    }
}

std::vector<Parameter> parameter_values(const Fields& fields) {
    std::vector<Parameter> parameters;
    for (const Item& item : fields.has("parameters") ? fields.at("parameters").entries() : std::vector<Item>()) {
        const types::Value* value = fields.scope().find(item->key);
        if (value == nullptr) throw AlreadyReported{};
        parameters.push_back(value->is_array() ? Parameter{item->key, value->array(), ""}
                                               : Parameter{item->key, nullptr, to_json_text(*item.json)});
    }
    if (const auto& vocabulary = fields.scope().vocabulary()) {
        for (const std::string& name : vocabulary->parameter_names())
            parameters.push_back({name, fields.scope().find(name)->array(), ""});
        std::ranges::sort(parameters, {}, &Parameter::name);
    }
    return parameters;
}

/// The names `subject` and `trial`, which any of the model's own hide.
struct RunNames {
    explicit RunNames(Reading& reading) : scope(reading, reading.open_files.front()->input.name) {
        scope.bind("subject", static_cast<double>(reading.options.subject), {&subject, ""});
        scope.bind("trial", static_cast<double>(reading.options.trial), {&trial, ""});
        reading.around_files = &scope;
    }

    Json subject;  // these two stand for their definitions
    Json trial;
    Scope scope;
};

void note_usage(Reading& reading, const RunNames& run_names) {
    const std::set<const Json*> used = reading.usage.used();
    reading.usage.warn_of_settings(used, reading.diagnostics);
    reading.description.uses_trial = used.contains(&run_names.trial);
}

void read_top_level(const Json& root, Reading& reading) {
    Description& description = reading.description;
    check_version(root);
    RunNames run_names(reading);
    Scope scope(reading, reading.open_files.front()->input.name);
    Fields fields({&root, ""}, keys().model, scope);

    // `dt` and `seed` may use parameters, and parameters may use them.
    if (fields.has("dt")) {
        scope.declare(fields.at("dt"));
        reading.usage.note_read(fields.at("dt").json);
    } else {
        scope.bind("dt", description.dt);
    }
    scope.seed = [&fields] {
        std::optional<Seed> seed;
        fields.read("seed", seed);
        if (fields.failed("seed")) throw AlreadyReported{};
        return seed.value_or(0);
    };
    declare_names(fields);
    scope.evaluate_parameters();
    fields.read("dt", description.dt);
    if (fields.has("dt") && fields.failed("dt")) throw AlreadyReported{};

    Network network;
    reading.diagnostics.attempt([&] { network.seed = description.seed = scope.seed(); });
    reading.diagnostics.attempt([&] { read_duration(fields); });
    std::optional<Seed> noise_seed;
    fields.read("noise_seed", noise_seed);
    description.noise_seed = noise_seed.value_or(description.seed + 1);

    require_few_enough_members(root, scope);
    read_members(fields, Defaults::builtin(), network);
    if (fields.is_set("stop")) {
        fields.with("stop", [&](const Item& stop) { description.stop = read_stop(stop, network, scope); });
    }
    note_usage(reading, run_names);
    description.parameters = parameter_values(fields);
}

}  // namespace

struct Document::Contents {
    ModelFile model;
    InputFiles files;
};

Document::Document(const std::string& path) : Document(path, read_file(path, max_model_bytes)) {}

Document::Document(const std::string& path, std::string text) : contents_(std::make_shared<Contents>()) {
    contents_->model = parse_model_file(path, std::move(text));
}

void Document::provide_array(const std::string& name, ArrayPtr array) {
    contents_->files.provide(path_beside(contents_->model.input.name, name), std::move(array));
}

std::string Document::key_for(const std::string& word) const { return respelt_key(contents_->model.root, word); }

std::vector<std::string> Document::parameter_names() const {
    return names_in(contents_->model.root.find("parameters"));
}

Description Document::read(const ReadOptions& options) const {
    Reading reading(options, contents_->files);
    reading.open_files.push_back(&contents_->model);
    reading.note_input(contents_->model.input);
    Json root = contents_->model.root;
    try {
        apply_settings(root, options, reading.diagnostics);
        reading.diagnostics.attempt([&] { read_top_level(root, reading); });
    } catch (const TooManyProblems&) {
        reading.diagnostics.throw_if_any();
    }
    reading.diagnostics.throw_if_any();

    Description& description = reading.description;
    if (options.steps) set_number(root, "duration", description.duration, "--steps");
    description.json = to_json_text(root, 2);
    description.warnings = reading.diagnostics.warnings();
    return std::move(description);
}

}  // namespace nefsim::model
