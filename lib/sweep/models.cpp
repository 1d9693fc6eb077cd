#include "sweep/models.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "run/resume.hpp"
#include "support/parse_number.hpp"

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

KeyNames key_names_of(const model::Document& document) {
    const auto find = [document](const std::string& word) {
        const std::string key = document.key_for(word);
        // The file does not show every name: an included model has its own.
        return !key.empty() && key != word && word.find('.') != std::string::npos && is_key(word, document) ? word
                                                                                                            : key;
    };
    KeyNames keys{find, document.parameter_names()};
    keys.known.insert(keys.known.end(), {"seed", "noise_seed", "dt", "duration"});
    return keys;
}

Grid grid_of(std::vector<Axis> axes, const model::Document& document, const run::ModelRequest& request) {
    for (Axis& axis : axes) {
        if (axis.keys.empty()) request.warn_of(fill_from_table(axis, key_names_of(document)));
    }
    return Grid(std::move(axes));
}

bool has_counter(const Grid& grid, const std::string& key) {
    const Axis* axis = grid.axis_with(key);
    return axis != nullptr && axis->role == Axis::Role::counter;
}

void warn_of_shared_noise(const Grid& grid, const run::ModelRequest& request) {
    const Axis* seeds = grid.axis_with("seed");
    const Axis* noise = grid.axis_with("noise_seed");
    if (seeds == nullptr || noise == nullptr || seeds == noise || seeds->rows() < 2) return;
    request.warn_of({{{},
                      "with both seed and noise_seed varied, all brains meet the same noise\n"
                      "their runs are not independent, so error bars come out too small\n"
                      "--subjects N --trials M gives each run noise of its own"}});
}

void require_no_clash(const Grid& grid, const model::ReadOptions& overrides) {
    const auto refuse_both = [&](bool is_given, const std::string& option, const std::string& key) {
        if (!is_given || !grid.has(key)) return;
        throw Error(Exit::bad_input,
                    fmt::format("{} and {} both set '{}'\ngive only one of them", option, grid.origin_of(key), key));
    };
    refuse_both(has_counter(grid, "subject"), "--subjects", "seed");
    refuse_both(has_counter(grid, "subject"), "--subjects", "noise_seed");
    refuse_both(has_counter(grid, "trial"), "--trials", "noise_seed");
    refuse_both(overrides.dt.has_value(), "--dt", "dt");
    refuse_both(overrides.duration.has_value(), "--duration", "duration");
    refuse_both(overrides.steps.has_value(), "--steps", "duration");
    refuse_both(overrides.seed.has_value(), "--seed", "seed");
    refuse_both(overrides.noise_seed.has_value(), "--noise-seed", "noise_seed");
}

/// Settings apply in order, so a varied key would silently undo an earlier one for the same place or a field of it.
void require_each_key_to_count(const Grid& grid, const model::ReadOptions& overrides) {
    const auto place_of = [](const std::string& key) { return std::string(results::short_key(key)) + '.'; };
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

Models::Models(run::ModelRequest request, Design design, const Cache& cache)
    : request_(std::move(request)),
      document_(request_.path),
      grid_(grid_of(std::move(design.axes), document_, request_)),
      cache_(cache) {
    set_up(design);
}

Models::Models(run::ModelRequest request, Design design, const Models& other)
    : request_(std::move(request)),
      document_(other.document_),
      grid_(grid_of(std::move(design.axes), document_, request_)),
      cache_(other.cache_),
      memo_(other.memo_) {
    set_up(design);
}

void Models::set_up(const Design& design) {
    require_no_clash(grid_, request_.overrides);
    require_each_key_to_count(grid_, request_.overrides);
    warn_of_shared_noise(grid_, request_);
    request_.warn = nullptr;
    request_.memo = memo_.get();
    if (request_.planning.runs == 1) request_.planning.runs = grid_.runs();
    if (design.loads_matching) matching_.emplace(request_.load_from, grid_);
    has_subjects_ = has_counter(grid_, "subject");
    has_own_noise_ = design.has_own_noise || has_subjects_ || has_counter(grid_, "trial");
    if (has_own_noise_) take_base_seeds();
    repeats_ = count_repeats();
}

void Models::take_base_seeds() {
    const model::Description base = read_base();
    seed_ = base.seed;
    noise_seed_ = base.noise_seed;
    if (!has_subjects_) return;
    if (const std::uint64_t last = seed_ + count_in("subject", grid_.runs() - 1); last > UINT32_MAX) {
        throw Error(Exit::bad_input,
                    fmt::format("the last of --subjects would have the seed {}, and {} is the largest\n"
                                "start from a smaller seed",
                                last, UINT32_MAX));
    }
}

std::uint64_t Models::count_repeats() const {
    if (grid_.axes().empty()) return 1;
    const Axis& last = grid_.axes().back();
    if (last.keys.size() > 1 || (matching_ && matching_->depends_on(last.keys[0]))) return 1;
    // --vary would set a parameter of that name instead.
    if (std::ranges::count(document_.parameter_names(), "noise_seed") > 0 && !has_own_noise_) return 1;
    const auto is_seed = [](const std::string& cell) { return parse_number<model::Seed>(cell).has_value(); };
    const bool repeats = last.role == Axis::Role::counter
                             ? last.keys[0] == "trial"
                             : last.keys[0] == "noise_seed" && std::ranges::all_of(last.cells, is_seed);
    return repeats ? last.rows() : 1;
}

KeyNames Models::key_names(bool is_strict) const {
    KeyNames keys = key_names_of(document_);
    if (!is_strict) return keys;
    keys.find = [find = keys.find, this](const std::string& word) {
        const std::string key = find(word);
        const std::size_t dot = key.find('.');
        if (dot == std::string::npos) return key;
        const bool is_below_parameter = std::ranges::count(document_.parameter_names(), key.substr(0, dot)) > 0;
        return !is_below_parameter && is_key(key, document_) ? key : "";
    };
    return keys;
}

std::uint64_t Models::count_in(const std::string& key, std::uint64_t run) const {
    if (!has_counter(grid_, key)) return 0;
    return grid_.row_of(static_cast<std::size_t>(grid_.axis_with(key) - grid_.axes().data()), run);
}

model::Seed Models::noise_seed_of(std::uint64_t run) const {
    if (!has_own_noise_) return parse_number<model::Seed>(grid_.axes().back().cells[run % repeats_]).value();
    const bool has_candidates = !grid_.axes().empty() && grid_.axes()[0].role == Axis::Role::candidate;
    const std::uint64_t period = grid_.runs() / (has_candidates ? grid_.axes()[0].rows() : 1);
    return model::derived_seed(noise_seed_, std::to_string(run % period));
}

std::vector<results::KeyColumn> Models::seed_columns(std::uint64_t first, std::uint64_t count) const {
    std::vector<results::KeyColumn> columns;
    const auto add = [&](const char* name, auto seed_of) {
        columns.push_back({name, results::KeyColumn::Kind::whole, Array::filled({count})});
        for (std::uint64_t i = 0; i < count; ++i)
            columns.back().numbers.values[i] = static_cast<double>(seed_of(first + i));
    };
    if (has_subjects_) add("seed", [this](std::uint64_t run) { return seed_ + count_in("subject", run); });
    if (has_own_noise_) add("noise_seed", [this](std::uint64_t run) { return noise_seed_of(run); });
    return columns;
}

run::ModelRequest Models::request_with_keys(std::uint64_t run) const {
    run::ModelRequest request = request_;
    model::ReadOptions& overrides = request.overrides;
    overrides.option_of = [this](const std::string& key) {
        return has_counter(grid_, key) ? "" : grid_.origin_of(key);
    };
    for (auto& setting : grid_.settings(run)) {
        if (!has_counter(grid_, setting.first)) overrides.settings.push_back(std::move(setting));
    }
    overrides.subject = count_in("subject", run);
    overrides.trial = count_in("trial", run);
    return request;
}

model::Description Models::read(std::uint64_t run, const run::Warn& warn) const {
    run::ModelRequest request = request_with_keys(run);
    request.warn = warn;
    if (has_subjects_) request.overrides.seed = seed_ + request.overrides.subject;
    if (has_own_noise_) request.overrides.noise_seed = noise_seed_of(run);
    return run::read_requested(request, document_);
}

run::ModelRequest Models::request_to_build(std::uint64_t run) const {
    run::ModelRequest request = request_;
    if (matching_) request.load_run = matching_->run_with(grid_.settings(run));
    return request;
}

builder::Built Models::check(std::uint64_t run, const model::Description& description, const run::Warn& warn) const {
    run::ModelRequest request = request_to_build(run);
    request.warn = warn;
    request.only_check = true;
    request.planning.mode = plan::Mode::plain;
    run::Phases unreported;
    return run::prepare(description, request, cache_, unreported).built;
}

run::PreparedModel Models::prepare(std::uint64_t run, const model::Description& description) const {
    run::Phases unreported;
    return run::prepare(description, request_to_build(run), cache_, unreported);
}

std::string Models::options() const {
    return run::decisive_options(request_) + (matching_ ? " --load-run matching" : "");
}

model::Description Models::read_base() const {
    try {
        return run::read_requested(request_, document_);
    } catch (const Error&) {
        return run::read_requested(request_with_keys(0), document_);
    }
}

Digest Models::identity(Duration duration) const {
    const model::Description first = read(0);
    Digest digest = duration == Duration::any
                        ? grid_.digest().add(run::without_duration(first.json, request_.path))
                        : grid_.digest().add(first.json).add(request_.overrides.steps.has_value());
    for (std::size_t i = 1; i < first.inputs.size(); ++i) digest.add(first.inputs[i].hash);
    digest.add(options()).add(request_.save_build).add(request_.planning.mode == plan::Mode::plain);
    if (request_.load_from.empty()) return digest;
    if (matching_) digest.add(matching_->id());
    const builder::Built built = check(0, first);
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
