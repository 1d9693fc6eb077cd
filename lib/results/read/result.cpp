#include "results/read/result.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <numeric>

#include "results/datasets.hpp"
#include "results/read/cursor.hpp"
#include "support/counts.hpp"
#include "support/suggest.hpp"

namespace nefsim::results {
namespace {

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

}  // namespace

std::string StoredProbe::index_text(std::size_t element) const {
    if (!meaning.labels.empty()) return fmt::format("[{}]", meaning.labels[element]);
    std::string text;
    for (std::size_t axis = sample_shape.size(); width() > 1 && axis-- > 0; element /= sample_shape[axis]) {
        text.insert(0, fmt::format("[{}]", element % sample_shape[axis]));
    }
    return text;
}

Result::Result(std::string path, const Selection& selection) : path_(std::move(path)), file_(hdf5::open_file(path_)) {
    hdf5::blaming("read", path_, [&] { read(selection); });
}

const KeyColumn* Result::key_named(const std::string& name) const {
    if (!sweep_) return nullptr;
    for (const std::vector<KeyColumn>* columns : {&sweep()->keys, &sweep()->seeds}) {
        if (const auto found = std::ranges::find(*columns, name, &KeyColumn::name); found != columns->end())
            return &*found;
    }
    return nullptr;
}

bool Result::is_varied(const std::string& key) const {
    return !is_one_run_ &&
           (key_named(key) != nullptr || (key == "noise_seed" && noise_follows_seed_ && is_varied("seed")));
}

double Result::dt_of(std::size_t slot) const {
    const KeyColumn* key = key_named("dt");
    return key != nullptr && slot < key->numbers.size() ? key->numbers.values[slot] : source().dt;
}

Shape Result::shape_of(const StoredProbe& probe, std::uint64_t count) const {
    Shape shape = is_one_run_ || probe.has_events() ? Shape{count} : Shape{slots_.size(), probe.rows};
    shape.insert(shape.end(), probe.sample_shape.begin(), probe.sample_shape.end());
    return shape;
}

std::vector<std::size_t> Result::tuning_ranks(const StoredProbe& probe, std::size_t slot) const {
    return hdf5::blaming("read", path_, [&] {
        const std::string path = "tuning_order/" + probe.name;
        if (!hdf5::exists(file(), path)) return std::vector<std::size_t>();
        const Handle dataset = open_dataset(file(), path);
        const Shape shape = hdf5::shape_of(dataset);
        require_fit(shape.size() == (sweep_ ? 2 : 1) && shape.back() <= UINT32_MAX);
        std::vector<double> order(shape.back());
        read_part(dataset, H5T_NATIVE_DOUBLE, {slot}, sweep_ ? 1 : order.size(), order.data());
        std::erase_if(order, [](double index) { return std::isnan(index); });
        std::vector<std::size_t> ranks(order.size());
        for (std::size_t rank = 0; rank < order.size(); ++rank) {
            require_fit(order[rank] >= 0 && order[rank] < static_cast<double>(order.size()));
            ranks[static_cast<std::size_t>(order[rank])] = rank;
        }
        return ranks;
    });
}

void Result::read(const Selection& selection) {
    require_result(file(), "name a file that 'nefsim run' or 'nefsim sweep' wrote");
    header_ = read_header(file());
    // A running sweep may put a new file in this one's place, so it must not be opened by name again.
    if (is_sweep(file())) sweep_.emplace(path_, Handle(H5Freopen(file())));
    noise_follows_seed_ = sweep_ && !sets_top_key(source().model, "noise_seed");
    select_runs(selection.run);
    select_probes(selection.probes);
    for (const std::string& path : datasets_below(file(), "learned")) {
        Shape shape = hdf5::shape_of(open_dataset(file(), path));
        if (sweep_ && !shape.empty()) shape.erase(shape.begin());
        learned_.push_back({path.substr(path.find('/') + 1), shape});
    }
}

void Result::select_runs(std::optional<std::uint64_t> run) {
    if (!sweep_) {
        if (run) throw Error(Exit::bad_input, fmt::format("'{}' holds a single run\n--run is for a sweep", path_));
        outcomes_ = {{header_.status == Status::failed ? RunStatus::failed : RunStatus::complete, header_.stopped,
                      header_.steps}};
        slots_ = {0};
        return;
    }
    const SweepLayout& layout = *sweep();
    if (run && *run - layout.first_run >= layout.runs) {
        const std::string held =
            layout.runs == 0 ? "none" : fmt::format("{} to {}", layout.first_run, layout.first_run + layout.runs - 1);
        throw Error(Exit::bad_input, fmt::format("'{}' has no run {}\nits runs are {}", path_, *run, held));
    }
    outcomes_ = sweep_->outcomes();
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
    header_.status = outcome.status == RunStatus::failed ? Status::failed : Status::complete;
    header_.steps = outcome.steps;
    header_.stopped = outcome.stopped;
    Layout& source = header_.layout;
    source.dt = dt_of(slot);
    const auto seed_of = [&](const char* name, std::int64_t otherwise) {
        const KeyColumn* key = key_named(name);
        return key != nullptr && slot < key->numbers.size() ? std::llround(key->numbers.values[slot]) : otherwise;
    };
    source.seed = seed_of("seed", source.seed);
    source.noise_seed = seed_of("noise_seed", noise_follows_seed_ ? source.seed + 1 : source.noise_seed);
    for (const KeyColumn& key : sweep()->keys) {
        if (key.name == "dt" || key.name == "seed" || key.name == "noise_seed") continue;
        std::erase_if(source.parameters, [&](const Parameter& parameter) { return parameter.name == key.name; });
        source.parameters.push_back(key.parameter(slot));
    }
}

std::vector<std::string> Result::files() const {
    std::vector<std::string> names{path_};
    for (const InputFile& input : source().inputs) names.push_back(input.name);
    return names;
}

void Result::select_probes(const std::vector<std::string>& wanted) {
    std::vector<std::string> names = names_in(file(), "probes");
    std::ranges::sort(names,
                      [](const auto& one, const auto& other) { return strverscmp(one.c_str(), other.c_str()) < 0; });
    for (const std::string& name : wanted.empty() ? names : wanted) {
        if (!source().meanings.contains(name)) {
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
    StoredProbe probe{name, source().meaning_of(name)};
    const Handle group = open_group(file(), "probes/" + name);
    const Handle times = open_dataset(group, "t");
    const Shape room = hdf5::shape_of(times);
    Shape shape = hdf5::shape_of(open_dataset(group, probe.has_events() ? "neuron" : "data"));
    if (sweep_ && !probe.has_events()) shape.erase(shape.begin());  // the sweep's reader has checked that axis
    require_fit(room.size() == 1 && !shape.empty() && shape[0] == room[0]);
    probe.sample_shape.assign(shape.begin() + 1, shape.end());
    require_fit(!probe.has_events() || probe.sample_shape.empty());
    const double bytes = std::accumulate(shape.begin() + 1, shape.end(), 8.0, std::multiplies<>());
    if (bytes > static_cast<double>(host_memory()) / 4) {
        throw Error(Exit::no_resources, fmt::format("one sample of the probe {} is {}, too large for {} of memory",
                                                    name, describe(probe.sample_shape), describe_bytes(host_memory())));
    }
    if (!probe.has_events() && probe.meaning.labels.size() != probe.width()) probe.meaning.labels.clear();
    probe.rows = rows_that_count(times, room[0]);
    probe.stored_width = probe.width();
    return sweep_ && is_one_run_ ? without_padding(*this, probe, slots_[0]) : probe;
}

}  // namespace nefsim::results
