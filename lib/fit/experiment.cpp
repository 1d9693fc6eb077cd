#include "fit/experiment.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "fit/metric_recorder.hpp"
#include "run/signals.hpp"

namespace nefsim::fit {
namespace {

sweep::Axis axis_of(const std::vector<FreeKey>& free, const std::vector<Point>& candidates) {
    sweep::Axis axis{.origin = "--free", .role = sweep::Axis::Role::candidate};
    for (const FreeKey& key : free) axis.keys.push_back(key.name);
    for (const Point& candidate : candidates) {
        for (const double value : candidate) axis.cells.push_back(fmt::format("{}", value));
    }
    return axis;
}

void require_number(const FreeKey& key, const model::Description& base) {
    const Location where{std::make_shared<const std::string>("--free " + key.name)};
    const auto parameter = std::ranges::find(base.parameters, results::short_key(key.name), &Parameter::name);
    const bool is_own = parameter != base.parameters.end();
    if (is_own && (!parameter->value || parameter->value->size() != 1)) {
        throw Error(where, fmt::format("the parameter is {}, and no number\nonly numbers can be searched for: build it "
                                       "from parameters that are",
                                       parameter->value ? describe(parameter->value->shape) : parameter->json));
    }
    if (!is_own && (key.name == "seed" || key.name == "noise_seed" || key.name.ends_with(".seed")))
        throw Error(
            where,
            "a seed cannot be searched for, since near seeds are not alike\n--subjects and --trials vary the seeds");
}

/// Whether the model reads with a whole number there, and not with a fraction.
bool takes_only_whole(FreeKey key, const sweep::Models& pooled) {
    if (key.low != std::floor(key.low) || key.high != std::floor(key.high)) return false;
    const double whole = std::floor(key.value_at(0.5));
    const sweep::Models tried(pooled.request(), {{axis_of({key}, {{whole}, {whole + 1 / M_PI}})}}, pooled);
    const auto reads = [&](std::uint64_t run) {
        try {
            tried.read(run);
            return true;
        } catch (const Error&) {
            return false;
        }
    };
    return !reads(1) && reads(0);
}

}  // namespace

Experiment::Experiment(const Job& job, const Cache& cache)
    : job_(job),
      free_(job.free),
      request_(job.model),
      design_(job.design),
      objective_{.minimize = job.minimize, .where = job.where},
      record_{.minimize = job.minimize, .where = job.where} {
    const sweep::Models pooled(request_, {design_.axes}, cache);
    design_.axes = pooled.grid().axes();
    request_.warn = nullptr;
    request_.only_metrics = true;
    request_.save_build = false;
    examine_free_keys(pooled);
    if (!job.target.empty()) read_conditions(pooled);

    // Two more than is usual for a loss without noise.
    record_.population =
        job.population.value_or(6 + static_cast<std::uint64_t>(3 * std::log(static_cast<double>(free_.size()))));
    const std::uint64_t each = sweep::Grid(design_.axes).runs();
    request_.planning.runs = record_.population * each;
    if (request_.planning.runs > sweep::most_runs) {
        throw Error(Exit::bad_input,
                    fmt::format("{} candidates of {} runs are more than the {} runs that a generation can have\n"
                                "use fewer --trials, or a smaller --population",
                                record_.population, each, sweep::most_runs));
    }
    models_.emplace(request_, design_, pooled);
    survey_bounds();
    objective_.check(pending_);

    Digest id = models_->identity().add(record_.target).add(job.minimize).add(job.where).add(record_.population);
    for (const FreeKey& key : free_) {
        id.add(key.name).add(key.low).add(key.high).add(key.is_logarithmic);
        record_.keys.push_back({key.name, key.low, key.high});
    }
    for (std::size_t i = 1; i < survey_.inputs.size(); ++i) id.add(survey_.inputs[i].hash);
    record_.id = id.hex();
}

void Experiment::examine_free_keys(const sweep::Models& pooled) {
    const model::Description base = pooled.read_base();
    noise_seed_ = base.noise_seed;
    pending_.has_stop = base.stop.has_value();
    for (FreeKey& key : free_) {
        require_number(key, base);
        key.is_whole = takes_only_whole(key, pooled);
    }
}

/// Rows with the same values share one condition.
void Experiment::read_conditions(const sweep::Models& pooled) {
    const sweep::Axis file = sweep::read_table(job_.target, "--target");
    run::ModelRequest unloaded = request_;
    unloaded.load_from.clear();  // the run to match is not known yet
    unloaded.only_probes.clear();
    const results::Layout layout = sweep::survey(sweep::Models(unloaded, {design_.axes}, pooled), 0, 1, {}).layout;
    const sweep::KeyNames names = pooled.key_names(true);
    stats::Targets& targets = objective_.targets;
    targets = stats::read_targets(file.text, file.file, names.find, names.known, stats::metrics_of(layout));
    for (const stats::Target& target : targets.columns) {
        if (request_.only_probes.empty() || std::ranges::count(request_.only_probes, target.metric) > 0) continue;
        throw Error(file.file, fmt::format("the table has targets for '{0}', which --probe leaves out\n"
                                           "add --probe {0}, or delete that column",
                                           target.metric));
    }
    job_.model.warn_of(targets.warnings);
    record_.target = file.text;

    sweep::Axis axis{file.origin, targets.keys};
    std::map<std::vector<std::string>, std::size_t> places;
    for (const std::vector<std::string>& row : targets.rows) {
        const auto [place, is_new] = places.emplace(row, places.size());
        if (is_new) axis.cells.insert(axis.cells.end(), row.begin(), row.end());
        objective_.run_of_row.push_back(place->second * pooled.grid().runs());
    }
    if (!axis.keys.empty()) design_.axes.insert(design_.axes.begin(), std::move(axis));
}

void Experiment::survey_bounds() {
    Point middle;
    for (const FreeKey& key : free_) middle.push_back(key.value_at(0.5));
    std::vector<Point> corners{middle};
    for (std::size_t i = 0; i < free_.size(); ++i) {
        for (const double bound : {free_[i].low, free_[i].high}) corners.emplace_back(middle)[i] = bound;
    }
    const sweep::Models tried(request_, design_for(corners), *models_);
    survey_ = sweep::survey(tried, 0, tried.grid().runs(), job_.model.warn);

    const std::uint64_t each = models_->grid().runs();
    for (sweep::Family& family : survey_.families)
        std::erase_if(family.slots, [&](std::uint32_t slot) { return slot >= each; });
    pending_.keys = models_->grid().columns(0, each);
    pending_.outcomes.resize(each);
    pending_.metrics = stats::metrics_of(survey_.layout);
    const auto is_needed = [&](const stats::Metric& metric) {
        return std::ranges::count(objective_.targets.columns, metric.name, &stats::Target::metric) > 0 ||
               !job_.minimize.empty() || !job_.where.empty();
    };
    std::erase_if(pending_.metrics, std::not_fn(is_needed));
    for (stats::Metric& metric : pending_.metrics) metric.values.assign(each * metric.columns, NAN);
}

sweep::Design Experiment::design_for(const std::vector<Point>& candidates) const {
    sweep::Design design = design_;
    design.axes.insert(design.axes.begin(), axis_of(free_, candidates));
    return design;
}

std::vector<Score> Experiment::score(const std::vector<Point>& candidates, sweep::Crew& crew,
                                     sweep::Report& report) const {
    sweep::Backlog backlog;
    for (const sweep::Family& family : survey_.families) {
        std::vector<std::uint32_t>& slots =
            backlog.families.emplace_back(sweep::Family{{}, family.most_steps, family.is_large}).slots;
        for (std::size_t i = 0; i < candidates.size(); ++i) {
            for (const std::uint32_t slot : family.slots)
                slots.push_back(static_cast<std::uint32_t>(i * pending_.size() + slot));
        }
    }
    MetricRecorder recorder(survey_.layout, pending_, candidates.size());
    crew.simulate(sweep::Models(request_, design_for(candidates), *models_), std::move(backlog), recorder, report);
    if (run::stop_signal() != 0) return {};
    std::vector<Score> scores;
    for (const stats::Runs& runs : recorder.candidates()) scores.push_back(objective_.score(runs));
    return scores;
}

sweep::Job Experiment::check_job(const Point& candidate) const {
    sweep::Job job = job_;
    job.design = design_;
    job.model.planning.runs = request_.planning.runs;  // so that the program of the search can serve
    for (std::size_t i = 0; i < free_.size(); ++i)
        job.model.overrides.settings.emplace_back(free_[i].name, fmt::format("{}", candidate[i]));
    const model::Seed fresh = model::derived_seed(noise_seed_, "check");
    job.design.has_own_noise = !models_->grid().has("noise_seed");
    if (job.design.has_own_noise) job.model.overrides.noise_seed = fresh;
    for (sweep::Axis& axis : job.design.axes) {
        for (std::size_t i = 0; i < axis.cells.size(); ++i) {
            if (axis.keys[i % axis.keys.size()] == "noise_seed")
                axis.cells[i] = std::to_string(model::derived_seed(fresh, axis.cells[i]));
        }
    }
    return job;
}

}  // namespace nefsim::fit
