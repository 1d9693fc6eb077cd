#include "sweep/models.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "run/resume.hpp"

namespace nefsim::sweep {
namespace {

/// Whether --set would take `key`, given a suitable value.
bool is_key(const std::string& key, const model::Document& document) {
    try {
        run::read_requested({.overrides = {.settings = {{key, "0"}}}}, document);
        return true;
    } catch (const Error& error) {
        return std::ranges::count(error.problems(), Fault::unknown_key, &Problem::code) == 0;
    }
}

Grid grid_of(std::vector<Axis> axes, const model::Document& document, const run::ModelRequest& request) {
    const auto find = [&](const std::string& word) {
        const std::string key = document.key_for(word);
        // The file does not show every name: an included model has its own.
        return !key.empty() && key != word && word.find('.') != std::string::npos && is_key(word, document) ? word
                                                                                                            : key;
    };
    KeyNames keys{find, document.parameter_names()};
    keys.known.insert(keys.known.end(), {"seed", "noise_seed", "dt", "duration"});
    for (Axis& axis : axes) {
        if (axis.file.file) request.warn_of(fill_from_table(axis, keys));
    }
    return Grid(std::move(axes));
}

void require_no_clash(const Grid& grid, const model::ReadOptions& overrides) {
    const auto refuse_both = [&](bool is_given, const std::string& option, const std::string& key) {
        if (!is_given || !grid.has(key)) return;
        throw Error(Exit::bad_input,
                    fmt::format("{} and {} both set '{}'\ngive only one of them", option, grid.origin_of(key), key));
    };
    refuse_both(overrides.dt.has_value(), "--dt", "dt");
    refuse_both(overrides.duration.has_value(), "--duration", "duration");
    refuse_both(overrides.steps.has_value(), "--steps", "duration");
    refuse_both(overrides.seed.has_value(), "--seed", "seed");
    refuse_both(overrides.noise_seed.has_value(), "--noise-seed", "noise_seed");
}

/// Settings apply in order, so a varied key would silently undo an earlier one for the same place or a field of it.
void require_each_key_to_count(const Grid& grid, const model::ReadOptions& overrides) {
    const auto place_of = [](const std::string& key) {
        constexpr std::string_view section = "parameters.";
        return key.substr(key.starts_with(section) ? section.size() : 0) + '.';
    };
    std::map<std::string, std::string> earlier;  // by place
    for (const auto& [key, value] : overrides.settings) earlier[place_of(key)] = key;
    std::set<std::string> varied;
    for (const auto& [key, value] : grid.settings(0)) {
        const std::string place = place_of(key);
        if (!varied.insert(place).second) {
            throw Error(Exit::bad_input, fmt::format("'{}' and '{}' are one parameter, which is varied twice\n"
                                                     "give all its values in one place",
                                                     earlier[place], key));
        }
        const auto field = earlier.upper_bound(place);
        if (field != earlier.end() && field->first.starts_with(place)) {
            throw Error(Exit::bad_input, fmt::format("varying '{0}' would undo '{1}'\n"
                                                     "vary '{1}' after it, with one value or more",
                                                     key, field->second));
        }
        earlier[place] = key;
    }
}

}  // namespace

Models::Models(run::ModelRequest request, std::vector<Axis> axes, const Cache& cache)
    : request_(std::move(request)),
      document_(request_.path),
      grid_(grid_of(std::move(axes), document_, request_)),
      cache_(cache) {
    require_no_clash(grid_, request_.overrides);
    require_each_key_to_count(grid_, request_.overrides);
    request_.warn = nullptr;
    request_.memo = &memo_;
    request_.planning.runs = grid_.runs();
}

model::Description Models::read(std::uint64_t run, const run::Warn& warn) const {
    run::ModelRequest request = request_;
    request.warn = warn;
    request.overrides.option_of = [this](const std::string& key) { return grid_.origin_of(key); };
    std::ranges::move(grid_.settings(run), std::back_inserter(request.overrides.settings));
    return run::read_requested(request, document_);
}

builder::Built Models::check(const model::Description& description, const run::Warn& warn) const {
    run::ModelRequest request = request_;
    request.warn = warn;
    request.only_check = true;
    request.planning.mode = plan::Mode::plain;
    run::Phases unreported;
    return run::prepare(description, request, cache_, unreported).built;
}

run::PreparedModel Models::prepare(const model::Description& description) const {
    run::Phases unreported;
    return run::prepare(description, request_, cache_, unreported);
}

model::Description Models::read_base() const {
    try {
        return run::read_requested(request_, document_);
    } catch (const Error&) {
        return read(0);
    }
}

Digest Models::identity(Duration duration) const {
    const model::Description first = read(0);
    Digest digest = duration == Duration::any
                        ? grid_.digest().add(run::without_duration(first.json, request_.path))
                        : grid_.digest().add(first.json).add(request_.overrides.steps.has_value());
    for (std::size_t i = 1; i < first.inputs.size(); ++i) digest.add(first.inputs[i].hash);
    digest.add(run::decisive_options(request_))
        .add(request_.save_build)
        .add(request_.planning.mode == plan::Mode::plain);
    if (request_.load_from.empty()) return digest;
    const builder::Built built = check(first);
    for (const ir::Operator& op : built.graph.operators) {
        const auto* product = op.as<ir::LearnedProduct>();
        if (product != nullptr && !product->saved_as.empty()) digest.add(*product->weights);
    }
    return digest;
}

std::vector<Problem> Models::blame(const Error& error, std::uint64_t run) const {
    std::vector<Problem> problems = error.problems();
    for (Problem& problem : problems) problem.message += "\nin " + grid_.describe(run);
    return problems;
}

bool is_large(const model::Description& description) {
    double neurons = 0;
    double solving = 0;
    for (const model::Ensemble& ensemble : description.ensembles) {
        neurons += static_cast<double>(ensemble.n_neurons);
        solving += std::pow(static_cast<double>(ensemble.n_neurons), 3);
    }
    return neurons > 100'000 || solving > 1e10;
}

}  // namespace nefsim::sweep
