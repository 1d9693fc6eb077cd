#include "results/sweep/reader.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "results/datasets.hpp"
#include "results/header.hpp"

namespace nefsim::results {
namespace {

using hdf5::Failure;
using hdf5::Handle;

constexpr std::size_t bytes_at_once = 4 << 20;

/// The shape of what each of `runs` has.
Shape shape_by_run(hid_t dataset, std::size_t runs) {
    const Shape shape = hdf5::shape_of(dataset);
    require_fit(!shape.empty() && shape[0] == runs);
    return {shape.begin() + 1, shape.end()};
}

}  // namespace

SweepReader::SweepReader(std::string path, Handle file) : path_(std::move(path)), file_(std::move(file)) {
    if (H5Aexists(file_, "sweep_id") <= 0) refuse("it is not the result of a sweep");
    try {
        read_common();
        read_runs();
        read_keys();
        read_probes();
        for (const char* group : {"build", "learned"}) {
            if (hdf5::exists(file_, group)) read_arrays(group);
        }
    } catch (const Failure& cause) {
        refuse(cause.what());
    }
}

void SweepReader::refuse(const char* cause) const {
    throw Error(Exit::bad_input, fmt::format("cannot use '{}': {}", path_, cause));
}

void SweepReader::read_common() {
    require_result(file_, "name a file that 'nefsim sweep' wrote");
    const Status status = read_status(file_);
    is_finished_ = status == Status::complete || status == Status::failed;
    common_ = read_source(file_);
}

void SweepReader::read_runs() {
    sweep_.id = hdf5::read_text_attribute(file_, "sweep_id");
    sweep_.total_runs = whole_attribute(file_, "sweep_runs");
    sweep_.shard = whole_attribute(file_, "shard");
    sweep_.shards = whole_attribute(file_, "shards");
    const std::vector<double> index = hdf5::read_numbers(open_dataset(file_, "runs/index")).values;
    const std::vector<double> steps = hdf5::read_numbers(open_dataset(file_, "runs/steps")).values;
    const std::vector<double> stopped = hdf5::read_numbers(open_dataset(file_, "runs/stopped")).values;
    const std::vector<std::string> statuses = read_texts(open_dataset(file_, "runs/status"));
    sweep_.runs = index.size();
    require_fit(steps.size() == sweep_.runs && stopped.size() == sweep_.runs && statuses.size() == sweep_.runs);
    require_fit(sweep_.shard < sweep_.shards && sweep_.total_runs <= UINT32_MAX);
    for (std::size_t i = 0; i < sweep_.runs; ++i) {
        require_fit(index[i] >= 0 && index[i] < static_cast<double>(sweep_.total_runs));
        require_fit(index[i] == index[0] + static_cast<double>(i) && steps[i] >= 0 && steps[i] <= 0x1p53);
        RunOutcome& outcome = outcomes_.emplace_back();
        for (const RunStatus status : {RunStatus::complete, RunStatus::failed}) {
            if (statuses[i] == to_text(status))
                outcome = {status, stopped[i] != 0, static_cast<std::uint64_t>(steps[i])};
        }
        is_finished_ = is_finished_ && has_ended(i);
    }
    sweep_.first_run = index.empty() ? 0 : static_cast<std::uint64_t>(index[0]);
}

void SweepReader::read_keys() {
    const Handle group = open_group(file_, "runs/keys");
    const std::vector<std::string> names = hdf5::children(group);
    sweep_.keys.resize(names.size());
    for (const std::string& name : names) {
        const Handle dataset = open_dataset(group, name);
        const auto position = whole_attribute(dataset, "position");
        require_fit(position < names.size() && sweep_.keys[position].name.empty());
        const bool is_scalar = shape_by_run(dataset, sweep_.runs).empty();
        KeyColumn& key = sweep_.keys[position];
        key.name = name;
        if (class_of(dataset) == H5T_STRING) {
            require_fit(is_scalar);
            key.kind = KeyColumn::Kind::text;
            key.texts = read_texts(dataset);
        } else {
            key.kind = class_of(dataset) == H5T_INTEGER ? KeyColumn::Kind::whole : KeyColumn::Kind::real;
            key.numbers = hdf5::read_numbers(dataset);
        }
    }
}

void SweepReader::read_probes() {
    for (const std::string& name : hdf5::children(open_group(file_, "probes"))) {
        const Handle group = open_group(file_, "probes/" + name);
        SweepProbe probe{name, common_.meaning_of(name).kind};
        const Shape times = hdf5::shape_of(open_dataset(group, "t"));
        require_fit(times.size() == 1);
        if (probe.kind == ProbeKind::events) {
            for (const char* column : {"neuron", "run"})
                require_fit(hdf5::shape_of(open_dataset(group, column)) == times);
            probe.event_room = times[0];
        } else {
            const Shape shape = shape_by_run(open_dataset(group, "data"), sweep_.runs);
            require_fit(!shape.empty() && shape[0] == times[0]);
            probe.sample_shape.assign(shape.begin() + 1, shape.end());
            probe.times = hdf5::read_numbers(open_dataset(group, "t")).values;
            require_fit(std::ranges::is_sorted(probe.times) &&
                        std::ranges::all_of(probe.times, [](double t) { return t > 0; }));
        }
        sweep_.cover(probe);
    }
}

void SweepReader::read_arrays(const std::string& group) {
    constexpr std::ptrdiff_t deepest = 2;  // build/ensembles/NAME
    require_fit(std::ranges::count(group, '/') <= deepest);
    for (const std::string& name : hdf5::children(open_group(file_, group))) {
        const std::string path = fmt::format("{}/{}", group, name);
        const Handle object(H5Oopen(file_, path.c_str(), H5P_DEFAULT));
        if (H5Iget_type(object) == H5I_GROUP) {
            read_arrays(path);
        } else {
            const Precision precision = group.starts_with("build") ? Precision::float64 : common_.precision;
            sweep_.cover(RunArray{path, shape_by_run(object, sweep_.runs), precision});
        }
    }
}

Handle SweepReader::probe_dataset(std::size_t probe, const char* name) const {
    return open_dataset(file_, fmt::format("probes/{}/{}", sweep_.probes[probe].name, name));
}

std::vector<double> SweepReader::values(std::size_t probe, std::size_t first, std::size_t count) const {
    const SweepProbe& layout = sweep_.probes[probe];
    std::vector<double> values(count * layout.times.size() * element_count(layout.sample_shape));
    try {
        read_part(probe_dataset(probe, "data"), H5T_NATIVE_DOUBLE, {first}, count, values.data());
    } catch (const Failure& cause) {
        refuse(cause.what());
    }
    return values;
}

void SweepReader::copy_rows(std::size_t probe, const SweepLayout& to, SweepWriter::Buffer& buffer) const {
    const SweepProbe& layout = sweep_.probes[probe];
    const std::size_t target = to.probe_named(layout.name);
    const Handle data = probe_dataset(probe, "data");
    const std::size_t row_bytes = element_count(layout.sample_shape) * real_bytes(common_.precision);
    const std::size_t most_rows = bytes_at_once / std::max<std::size_t>(row_bytes, 1) + 1;
    std::vector<std::byte> rows;
    for (std::size_t slot = 0; slot < sweep_.runs; ++slot) {
        for (std::size_t first = 0; has_ended(slot) && first < layout.times.size(); first += most_rows) {
            const std::size_t count = std::min(most_rows, layout.times.size() - first);
            rows.resize(count * row_bytes);
            read_part(data, real_type(common_.precision), {slot, first}, count, rows.data());
            buffer.add_rows(sweep_.first_run + slot - to.first_run, target, layout.sample_shape, rows,
                            std::span(layout.times).subspan(first, count));
        }
    }
}

void SweepReader::copy_events(std::size_t probe, const SweepLayout& to, SweepWriter::Buffer& buffer) const {
    constexpr std::size_t most_events = bytes_at_once / 16;
    const SweepProbe& layout = sweep_.probes[probe];
    const std::size_t target = to.probe_named(layout.name);
    for (std::size_t first = 0; first < layout.event_room; first += most_events) {
        const std::size_t count = std::min(most_events, layout.event_room - first);
        std::vector<double> times(count);
        std::vector<std::uint32_t> neurons(count);
        std::vector<std::uint32_t> runs(count);
        read_part(probe_dataset(probe, "t"), H5T_NATIVE_DOUBLE, {first}, count, times.data());
        read_part(probe_dataset(probe, "neuron"), H5T_NATIVE_UINT32, {first}, count, neurons.data());
        read_part(probe_dataset(probe, "run"), H5T_NATIVE_UINT32, {first}, count, runs.data());
        for (std::size_t begin = 0, end = 0; begin < count && times[begin] > 0; begin = end) {
            while (end < count && times[end] > 0 && runs[end] == runs[begin]) ++end;
            require_fit(runs[begin] - sweep_.first_run < sweep_.runs);
            if (!has_ended(runs[begin] - sweep_.first_run)) continue;
            buffer.add_events(runs[begin] - to.first_run, target, std::span(times).subspan(begin, end - begin),
                              std::span(neurons).subspan(begin, end - begin));
        }
    }
}

void SweepReader::copy_array(const RunArray& array, const SweepLayout& to, SweepWriter::Buffer& buffer) const {
    const Handle dataset = open_dataset(file_, array.path);
    Array values = Array::filled(array.shape);
    for (std::size_t slot = 0; slot < sweep_.runs; ++slot) {
        if (!has_ended(slot)) continue;
        read_part(dataset, H5T_NATIVE_DOUBLE, {slot}, 1, values.values.data());
        buffer.add_array(sweep_.first_run + slot - to.first_run, to.array_at(array.path), values);
    }
}

void SweepReader::copy_ended_runs(SweepWriter& writer) const {
    const SweepLayout& to = writer.layout();
    SweepWriter::Buffer buffer(writer);
    try {
        for (std::size_t i = 0; i < sweep_.probes.size(); ++i) {
            sweep_.probes[i].kind == ProbeKind::events ? copy_events(i, to, buffer) : copy_rows(i, to, buffer);
        }
        for (const RunArray& array : sweep_.arrays) copy_array(array, to, buffer);
    } catch (const Failure& cause) {
        refuse(cause.what());
    }
    for (std::size_t slot = 0; slot < sweep_.runs; ++slot) {
        if (has_ended(slot)) buffer.end_run(sweep_.first_run + slot - to.first_run, outcomes_[slot]);
    }
    buffer.flush();
}

}  // namespace nefsim::results
