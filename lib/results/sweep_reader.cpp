#include "results/sweep_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "results/datasets.hpp"
#include "results/names.hpp"

namespace nefsim::results {
namespace {

constexpr std::size_t bytes_at_once = 4 << 20;

/// The shape of what each of `runs` has.
Shape shape_by_run(hid_t dataset, std::size_t runs) {
    const Shape shape = hdf5::shape_of(dataset);
    require_fit(!shape.empty() && shape[0] == runs);
    return {shape.begin() + 1, shape.end()};
}

}  // namespace

SweepReader::SweepReader(std::string path, Handle file) : path_(std::move(path)), file_(std::move(file)) {
    hdf5::blaming("use", path_, [&] {
        if (H5Aexists(file_, "sweep_id") <= 0) throw Failure("it is not the result of a sweep");
        require_result(file_, "name a file that 'nefsim sweep' wrote");
        Header header = read_header(file_);
        is_finished_ = header.status == Status::complete || header.status == Status::failed;
        layout_ = std::move(header.layout);
        read_runs(layout_.sweep.emplace());
        read_keys(*layout_.sweep);
        read_probes();
        read_arrays("learned");
        for (const char* group : built_groups) read_arrays(group);
    });
}

void SweepReader::read_runs(SweepLayout& sweep) {
    sweep.id = hdf5::read_text_attribute(file_, "sweep_id");
    sweep.total_runs = whole_attribute(file_, "sweep_runs");
    sweep.shard = whole_attribute(file_, "shard");
    sweep.shards = whole_attribute(file_, "shards");
    const std::vector<double> index = hdf5::read_numbers(open_dataset(file_, "runs/index")).values;
    const std::vector<double> steps = hdf5::read_numbers(open_dataset(file_, "runs/steps")).values;
    const std::vector<double> stopped = hdf5::read_numbers(open_dataset(file_, "runs/stopped")).values;
    const std::vector<std::string> statuses = read_texts(open_dataset(file_, "runs/status"));
    sweep.runs = index.size();
    require_fit(steps.size() == sweep.runs && stopped.size() == sweep.runs && statuses.size() == sweep.runs);
    require_fit(sweep.shard < sweep.shards && sweep.total_runs <= UINT32_MAX);
    for (std::size_t i = 0; i < sweep.runs; ++i) {
        require_fit(index[i] >= 0 && index[i] < static_cast<double>(sweep.total_runs));
        require_fit(index[i] == index[0] + static_cast<double>(i) && steps[i] >= 0 && steps[i] <= 0x1p53);
        RunOutcome& outcome = outcomes_.emplace_back();
        for (const RunStatus status : {RunStatus::complete, RunStatus::failed}) {
            if (statuses[i] == to_text(status))
                outcome = {status, stopped[i] != 0, static_cast<std::uint64_t>(steps[i])};
        }
        is_finished_ = is_finished_ && has_ended(i);
    }
    sweep.first_run = index.empty() ? 0 : static_cast<std::uint64_t>(index[0]);
}

void SweepReader::read_keys(SweepLayout& sweep) {
    const Handle group = open_group(file_, "runs/keys");
    const std::vector<std::string> names = hdf5::children(group);
    sweep.keys.resize(names.size());
    for (const std::string& name : names) {
        const Handle dataset = open_dataset(group, name);
        const auto position = whole_attribute(dataset, "position");
        require_fit(position < names.size() && sweep.keys[position].name.empty());
        const bool is_scalar = shape_by_run(dataset, sweep.runs).empty();
        KeyColumn& key = sweep.keys[position];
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
    for (const std::string name : {"seed", "noise_seed"}) {
        if (!hdf5::exists(file_, "runs/" + name)) continue;
        const Handle dataset = open_dataset(file_, "runs/" + name);
        require_fit(shape_by_run(dataset, sweep.runs).empty());
        sweep.seeds.push_back({name, KeyColumn::Kind::whole, hdf5::read_numbers(dataset)});
    }
}

void SweepReader::read_probes() {
    for (const std::string& name : hdf5::children(open_group(file_, "probes"))) {
        const Handle group = open_group(file_, "probes/" + name);
        ProbeLayout probe{name, layout_.meaning_of(name).kind};
        const Shape times = hdf5::shape_of(open_dataset(group, "t"));
        require_fit(times.size() == 1);
        probe.rows = times[0];
        if (probe.has_events()) {
            for (const char* column : {"neuron", "run"})
                require_fit(hdf5::shape_of(open_dataset(group, column)) == times);
        } else {
            const Shape shape = shape_by_run(open_dataset(group, "data"), layout_.runs());
            require_fit(!shape.empty() && shape[0] == times[0]);
            probe.sample_shape.assign(shape.begin() + 1, shape.end());
            probe.times = hdf5::read_numbers(open_dataset(group, "t")).values;
            require_fit(std::ranges::is_sorted(probe.times) &&
                        std::ranges::all_of(probe.times, [](double t) { return t > 0; }));
        }
        layout_.cover(probe);
    }
}

void SweepReader::read_arrays(const std::string& group) {
    for (const std::string& path : datasets_below(file_, group))
        layout_.cover(ArrayLayout{path, shape_by_run(open_dataset(file_, path), layout_.runs())});
}

Handle SweepReader::probe_dataset(std::size_t probe, const char* name) const {
    return open_dataset(file_, fmt::format("probes/{}/{}", layout_.probes[probe].name, name));
}

std::vector<double> SweepReader::values(std::size_t probe, std::size_t first, std::size_t count) const {
    const ProbeLayout& layout = layout_.probes[probe];
    std::vector<double> values(count * layout.times.size() * element_count(layout.sample_shape));
    hdf5::blaming("use", path_,
                  [&] { read_part(probe_dataset(probe, "data"), H5T_NATIVE_DOUBLE, {first}, count, values.data()); });
    return values;
}

class SweepReader::Copier {
public:
    Copier(const SweepReader& reader, Writer& writer, const std::map<std::size_t, Rows>& under_way)
        : reader_(reader), from_(reader.layout_), to_(writer.layout()), under_way_(under_way), buffer_(writer) {}

    void copy() {
        for (std::size_t i = 0; i < from_.probes.size(); ++i)
            from_.probes[i].has_events() ? copy_events(i) : copy_rows(i);
        for (const ArrayLayout& array : from_.arrays) copy_array(array);
        for (std::size_t slot = 0; slot < from_.runs(); ++slot) {
            if (is_whole(slot)) buffer_.set_outcome(new_slot(slot), reader_.outcomes_[slot]);
        }
        buffer_.flush();
    }

private:
    bool is_whole(std::size_t slot) const { return reader_.has_ended(slot) && !under_way_.contains(slot); }
    std::size_t new_slot(std::size_t slot) const { return from_.first_run() + slot - to_.first_run(); }

    std::uint64_t rows_to_keep(std::size_t slot, const ProbeLayout& probe) const {
        const auto run = under_way_.find(slot);
        if (run == under_way_.end()) return reader_.has_ended(slot) ? probe.rows : 0;
        const auto rows = run->second.find(probe.name);
        if (rows == run->second.end() || rows->second > probe.rows) throw lost_rows(reader_.path_, probe.name);
        return rows->second;
    }

    void copy_rows(std::size_t index) {
        const ProbeLayout& probe = from_.probes[index];
        const std::size_t target = to_.probe_named(probe.name);
        const Handle data = reader_.probe_dataset(index, "data");
        const std::size_t row_bytes = from_.row_bytes(probe);
        const std::size_t most_rows = bytes_at_once / std::max<std::size_t>(row_bytes, 1) + 1;
        std::vector<std::byte> rows;
        for (std::size_t slot = 0; slot < from_.runs(); ++slot) {
            const std::size_t end = rows_to_keep(slot, probe);
            for (std::size_t first = 0; first < end; first += most_rows) {
                const std::size_t count = std::min(most_rows, end - first);
                rows.resize(count * row_bytes);
                read_part(data, real_type(from_.precision), {slot, first}, count, rows.data());
                buffer_.add_rows(new_slot(slot), target, probe.sample_shape, rows,
                                 std::span(probe.times).subspan(first, count));
            }
            if (end == 0 || row_bytes == 0 || is_whole(slot)) continue;
            if (std::isnan(read_real(&rows[rows.size() - row_bytes], 0, from_.precision)))
                throw lost_rows(reader_.path_, probe.name);
        }
    }

    void copy_events(std::size_t index) {
        constexpr std::size_t most_events = bytes_at_once / 16;
        const ProbeLayout& probe = from_.probes[index];
        const std::size_t target = to_.probe_named(probe.name);
        std::vector<std::uint64_t> left(from_.runs());
        for (std::size_t slot = 0; slot < left.size(); ++slot) left[slot] = rows_to_keep(slot, probe);
        for (std::size_t first = 0; first < probe.rows; first += most_events) {
            const std::size_t count = std::min(most_events, probe.rows - first);
            std::vector<double> times(count);
            std::vector<std::uint32_t> neurons(count);
            std::vector<std::uint32_t> runs(count);
            read_part(reader_.probe_dataset(index, "t"), H5T_NATIVE_DOUBLE, {first}, count, times.data());
            read_part(reader_.probe_dataset(index, "neuron"), H5T_NATIVE_UINT32, {first}, count, neurons.data());
            read_part(reader_.probe_dataset(index, "run"), H5T_NATIVE_UINT32, {first}, count, runs.data());
            for (std::size_t begin = 0, end = 0; begin < count && times[begin] > 0; begin = end) {
                while (end < count && times[end] > 0 && runs[end] == runs[begin]) ++end;
                const std::size_t slot = runs[begin] - from_.first_run();
                require_fit(slot < left.size());
                const std::size_t kept = std::min<std::uint64_t>(end - begin, left[slot]);
                left[slot] -= kept;
                buffer_.add_events(new_slot(slot), target, std::span(times).subspan(begin, kept),
                                   std::span(neurons).subspan(begin, kept));
            }
        }
        for (const auto& [slot, rows] : under_way_) {
            if (left.at(slot) > 0) throw lost_rows(reader_.path_, probe.name);
        }
    }

    void copy_array(const ArrayLayout& array) {
        const Handle dataset = open_dataset(reader_.file_, array.path);
        Array values = Array::filled(array.shape);
        for (std::size_t slot = 0; slot < from_.runs(); ++slot) {
            if (under_way_.contains(slot) ? array.is_learned() : !reader_.has_ended(slot)) continue;
            read_part(dataset, H5T_NATIVE_DOUBLE, {slot}, 1, values.values.data());
            buffer_.add_array(new_slot(slot), array.path, values);
        }
    }

    const SweepReader& reader_;
    const Layout& from_;
    const Layout& to_;
    const std::map<std::size_t, Rows>& under_way_;
    Writer::Buffer buffer_;
};

void SweepReader::copy_runs(Writer& writer, const std::map<std::size_t, Rows>& under_way) const {
    hdf5::blaming("use", path_, [&] { Copier(*this, writer, under_way).copy(); });
}

}  // namespace nefsim::results
