#include "results/read/result.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <nlohmann/json.hpp>
#include <numeric>

#include "results/datasets.hpp"
#include "results/header.hpp"
#include "results/read/cursor.hpp"
#include "results/sweep_reader.hpp"
#include "support/counts.hpp"
#include "support/files.hpp"
#include "support/suggest.hpp"

namespace nefsim::results {
namespace {

using hdf5::Handle;

constexpr std::size_t most_listed = 20;

/// Rows count if their time is above 0, and those that do come first.
std::uint64_t rows_that_count(hid_t times, std::uint64_t room) {
    std::uint64_t low = 0;
    for (std::uint64_t high = room; low < high;) {
        const std::uint64_t middle = std::midpoint(low, high);
        double time = 0;
        read_part(times, H5T_NATIVE_DOUBLE, {middle}, 1, &time);
        if (time > 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

bool has_top_key(const std::string& json, const char* key) {
    const auto is_at_top = [](int depth, nlohmann::json::parse_event_t, nlohmann::json&) { return depth <= 1; };
    return nlohmann::json::parse(json, is_at_top, false).contains(key);
}

}  // namespace

std::string StoredProbe::index_text(std::size_t element) const {
    std::string text;
    for (std::size_t axis = sample_shape.size(); width() > 1 && axis-- > 0; element /= sample_shape[axis]) {
        text.insert(0, fmt::format("[{}]", element % sample_shape[axis]));
    }
    return text;
}

struct Result::Open {
    Handle file;
    std::optional<SweepReader> sweep;
};

Result::Result(std::string path, const Selection& selection)
    : path_(std::move(path)), open_(new Open{hdf5::open_file(path_)}) {
    try {
        read(selection);
    } catch (const hdf5::Failure& cause) {
        throw damaged(cause.what());
    }
}

Result::~Result() = default;

std::int64_t Result::file() const { return open_->file; }

const SweepLayout* Result::sweep() const { return open_->sweep ? &open_->sweep->sweep() : nullptr; }

const KeyColumn* Result::key_named(const std::string& name) const {
    if (!open_->sweep) return nullptr;
    const auto found = std::ranges::find(sweep()->keys, name, &KeyColumn::name);
    return found == sweep()->keys.end() ? nullptr : &*found;
}

bool Result::is_varied(const std::string& key) const {
    return !is_one_run_ &&
           (key_named(key) != nullptr || (key == "noise_seed" && noise_follows_seed_ && is_varied("seed")));
}

double Result::dt_of(std::size_t slot) const {
    const KeyColumn* key = key_named("dt");
    return key != nullptr && slot < key->numbers.size() ? key->numbers.values[slot] : source_.dt;
}

Shape Result::shape_of(const StoredProbe& probe, std::uint64_t count) const {
    Shape shape = is_one_run_ || probe.has_events() ? Shape{count} : Shape{slots_.size(), probe.rows};
    shape.insert(shape.end(), probe.sample_shape.begin(), probe.sample_shape.end());
    return shape;
}

Error Result::damaged(const char* cause) const {
    return {Exit::bad_input, fmt::format("cannot read '{}': {}", path_, cause)};
}

void Result::read(const Selection& selection) {
    require_result(file(), "name a file that 'nefsim run' or 'nefsim sweep' wrote");
    status_ = read_status(file());
    steps_ = whole_attribute(file(), "steps");
    stopped_ = whole_attribute(file(), "stopped") != 0;
    version_ = hdf5::read_text_attribute(file(), "nefsim_version");
    source_ = read_source(file());
    // A running sweep may put a new file in this one's place, so it must not be opened by name again.
    if (is_sweep(file())) open_->sweep.emplace(path_, Handle(H5Freopen(file())));
    noise_follows_seed_ = open_->sweep && !has_top_key(source_.model, "noise_seed");
    select_runs(selection.run);
    select_probes(selection.probes);
    for (const std::string& path : datasets_below(file(), "learned")) {
        Shape shape = hdf5::shape_of(open_dataset(file(), path));
        if (open_->sweep && !shape.empty()) shape.erase(shape.begin());
        learned_.push_back({path.substr(path.find('/') + 1), shape});
    }
}

void Result::select_runs(std::optional<std::uint64_t> run) {
    if (!open_->sweep) {
        if (run) throw Error(Exit::bad_input, fmt::format("'{}' holds a single run\n--run is for a sweep", path_));
        outcomes_ = {{status_ == Status::failed ? RunStatus::failed : RunStatus::complete, stopped_, steps_}};
        slots_ = {0};
        return;
    }
    const SweepLayout& layout = *sweep();
    if (run && *run - layout.first_run >= layout.runs) {
        const std::string held =
            layout.runs == 0 ? "none" : fmt::format("{} to {}", layout.first_run, layout.first_run + layout.runs - 1);
        throw Error(Exit::bad_input, fmt::format("'{}' has no run {}\nits runs are {}", path_, *run, held));
    }
    outcomes_ = open_->sweep->outcomes();
    is_one_run_ = run.has_value();
    for (std::size_t slot = 0; slot < outcomes_.size(); ++slot) {
        const bool is_wanted = !run || *run == layout.first_run + slot;
        if (is_wanted && outcomes_[slot].status != RunStatus::pending) slots_.push_back(slot);
    }
    if (run && slots_.empty()) {
        throw Error(Exit::bad_input, fmt::format("run {} of '{}' has not ended yet", *run, path_));
    }
    if (run) describe_run(slots_[0]);
}

void Result::describe_run(std::size_t slot) {
    const RunOutcome& outcome = outcomes_[slot];
    status_ = outcome.status == RunStatus::failed ? Status::failed : Status::complete;
    steps_ = outcome.steps;
    stopped_ = outcome.stopped;
    source_.dt = dt_of(slot);
    const auto seed_of = [&](const char* name, std::int64_t otherwise) {
        const KeyColumn* key = key_named(name);
        return key != nullptr && slot < key->numbers.size() ? std::llround(key->numbers.values[slot]) : otherwise;
    };
    source_.seed = seed_of("seed", source_.seed);
    source_.noise_seed = seed_of("noise_seed", noise_follows_seed_ ? source_.seed + 1 : source_.noise_seed);
    for (const KeyColumn& key : sweep()->keys) {
        if (key.name == "dt" || key.name == "seed" || key.name == "noise_seed") continue;
        std::erase_if(source_.parameters, [&](const Parameter& parameter) { return parameter.name == key.name; });
        source_.parameters.push_back(key.parameter(slot));
    }
}

std::vector<std::string> Result::files() const {
    std::vector<std::string> names{path_};
    for (const InputFile& input : source_.inputs) names.push_back(input.name);
    return names;
}

void Result::select_probes(const std::vector<std::string>& wanted) {
    std::vector<std::string> names = names_in(file(), "probes");
    std::ranges::sort(names,
                      [](const auto& one, const auto& other) { return strverscmp(one.c_str(), other.c_str()) < 0; });
    for (const std::string& name : wanted.empty() ? names : wanted) {
        if (!source_.meanings.contains(name)) {
            throw Error(Exit::bad_input,
                        fmt::format("'{}' has no probe '{}'{}\nits probes: {}", path_, name, did_you_mean(name, names),
                                    names.empty() ? "none" : first_names(names, most_listed)));
        }
        if (wanted.empty() || std::ranges::find(probes_, name, &StoredProbe::name) == probes_.end()) {
            probes_.push_back(read_probe(name));
        }
    }
}

StoredProbe Result::read_probe(const std::string& name) const {
    StoredProbe probe{name, source_.meaning_of(name)};
    const Handle group = open_group(file(), "probes/" + name);
    const Handle times = open_dataset(group, "t");
    const Shape room = hdf5::shape_of(times);
    Shape shape = hdf5::shape_of(open_dataset(group, probe.has_events() ? "neuron" : "data"));
    if (open_->sweep && !probe.has_events()) shape.erase(shape.begin());  // the sweep's reader has checked that axis
    require_fit(room.size() == 1 && !shape.empty() && shape[0] == room[0]);
    probe.sample_shape.assign(shape.begin() + 1, shape.end());
    require_fit(!probe.has_events() || probe.sample_shape.empty());
    const double bytes = std::accumulate(shape.begin() + 1, shape.end(), 8.0, std::multiplies<>());
    if (bytes > static_cast<double>(host_memory()) / 4) {
        throw Error(Exit::no_resources, fmt::format("one sample of the probe {} is {}, too large for {} of memory",
                                                    name, describe(probe.sample_shape), describe_bytes(host_memory())));
    }
    probe.rows = rows_that_count(times, room[0]);
    probe.stored_width = probe.width();
    return open_->sweep && is_one_run_ ? without_padding(*this, probe, slots_[0]) : probe;
}

}  // namespace nefsim::results
