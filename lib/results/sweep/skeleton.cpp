#include "results/sweep/skeleton.hpp"

#include <numeric>

#include "results/datasets.hpp"
#include "results/header.hpp"
#include "results/names.hpp"

namespace nefsim::results {
namespace {

using hdf5::Handle;
using hdf5::offset_of;

constexpr double header_bytes = 4096;
// A scale lists its datasets in one attribute, which cannot exceed 64 KiB.
constexpr std::size_t most_attached = 2000;

double scale_bytes(const Shape& shape) {
    return std::accumulate(shape.begin(), shape.end(), 0.0, [](double sum, std::size_t length) {
        return sum + header_bytes + 4 * static_cast<double>(length);
    });
}

double values_in(const Shape& shape) { return std::accumulate(shape.begin(), shape.end(), 1.0, std::multiplies<>()); }

double skeleton_bytes(const SweepLayout& sweep, Precision precision) {
    const auto real = static_cast<double>(real_bytes(precision));
    double each_run = 64;
    double once = 8 * header_bytes;
    for (const KeyColumn& key : sweep.keys) {
        once += header_bytes + 8.0 * static_cast<double>(key.numbers.size()) + scale_bytes(key.numbers.shape);
        for (const std::string& text : key.texts) once += 48 + static_cast<double>(text.size());
    }
    for (const SweepProbe& probe : sweep.probes) {
        const auto rows = static_cast<double>(probe.times.size());
        once += 4 * header_bytes + 8 * rows + 16.0 * static_cast<double>(probe.event_room);
        once += scale_bytes(probe.sample_shape);
        each_run += rows * values_in(probe.sample_shape) * real;
    }
    for (const RunArray& array : sweep.arrays) {
        once += 2 * header_bytes + scale_bytes(array.shape);
        each_run += values_in(array.shape) * static_cast<double>(real_bytes(array.precision));
    }
    return once + each_run * static_cast<double>(sweep.runs);
}

class SweepSkeleton {
public:
    SweepSkeleton(hid_t file, const Layout& common, const SweepLayout& sweep)
        : file_(file),
          common_(common),
          sweep_(sweep),
          index_(place(file, "runs/index", H5T_NATIVE_INT64, {sweep.runs})) {}

    SweepOffsets write() {
        set_text(file_, "sweep_id", sweep_.id);
        set_count("sweep_runs", sweep_.total_runs);
        set_count("shard", sweep_.shard);
        set_count("shards", sweep_.shards);
        std::vector<std::int64_t> index(sweep_.runs);
        std::iota(index.begin(), index.end(), sweep_.first_run);
        fill(index_, H5T_NATIVE_INT64, index.data(), index.size());
        link_runs(file_);

        const Handle keys = make_group(file_, "runs/keys");
        for (std::size_t i = 0; i < sweep_.keys.size(); ++i)
            store_key(keys, sweep_.keys[i], static_cast<std::int64_t>(i));
        offsets_.status = offset_of(place_by_run(file_, "runs/status", text_type(status_width), {}));
        offsets_.steps = offset_of(place_by_run(file_, "runs/steps", H5T_NATIVE_INT64, {}));
        offsets_.stopped = offset_of(place_by_run(file_, "runs/stopped", H5T_NATIVE_UINT8, {}));
        for (const SweepProbe& probe : sweep_.probes) place_probe(probe);
        for (const RunArray& array : sweep_.arrays) {
            offsets_.values.push_back(
                offset_of(place_array(file_, array.path, real_type(array.precision), array.shape)));
        }
        index_.close();
        return offsets_;
    }

private:
    /// netCDF looks for a dataset's scales only in its own group and those above it, and xarray for its coordinates
    /// only in the former.
    static void link_runs(hid_t group) {
        hdf5::check(H5Lcreate_soft("/runs/index", group, "run", H5P_DEFAULT, H5P_DEFAULT));
    }

    void set_count(const char* name, std::uint64_t count) const {
        set_attribute(file_, name, H5T_NATIVE_INT64, &count);
    }

    Handle place_by_run(hid_t parent, const std::string& name, hid_t type, Shape shape) {
        shape.insert(shape.begin(), sweep_.runs);
        Handle dataset = place(parent, name, type, shape);
        if (attached_++ < most_attached) attach_scale(dataset, 0, index_, "run");
        return dataset;
    }

    Handle place_array(hid_t parent, const std::string& name, hid_t type, const Shape& shape) {
        Handle dataset = place_by_run(parent, name, type, shape);
        if (attached_ <= most_attached) add_index_scales(file_, dataset, 1, shape, true);
        return dataset;
    }

    void store_key(hid_t group, const KeyColumn& key, std::int64_t position) {
        const std::string name = link_name(key.name);
        if (key.kind == KeyColumn::Kind::text) {
            std::vector<const char*> texts;
            texts.reserve(key.texts.size());
            for (const std::string& text : key.texts) texts.push_back(text.c_str());
            store_texts(group, name, {texts.size()}, texts);
        } else {
            const hid_t type = key.kind == KeyColumn::Kind::whole ? H5T_NATIVE_INT64 : H5T_NATIVE_DOUBLE;
            Handle dataset = place_array(group, name, type, {key.numbers.shape.begin() + 1, key.numbers.shape.end()});
            fill(dataset, H5T_NATIVE_DOUBLE, key.numbers.values.data(), key.numbers.size());
            dataset.close();
        }
        set_attribute(open_dataset(group, name), "position", H5T_NATIVE_INT64, &position);
    }

    void place_probe(const SweepProbe& probe) {
        const Handle group = make_group(file_, "probes/" + link_name(probe.name));
        ProbeMeaning meaning = common_.meaning_of(probe.name);
        meaning.kind = probe.kind;
        const bool events = probe.kind == ProbeKind::events;
        Shape shape{events ? probe.event_room : probe.times.size()};
        Handle times = place(group, "t", H5T_NATIVE_DOUBLE, shape);
        const auto column = [&](const char* name) {
            const Handle dataset = place(group, name, H5T_NATIVE_UINT32, shape);
            attach_scale(dataset, 0, times, "t");
            return offset_of(dataset);
        };
        offsets_.values.push_back(0);
        offsets_.events.emplace_back();
        if (events) {
            offsets_.events.back() = {offset_of(times), column("neuron"), column("run")};
            write_meaning(meaning, group, open_dataset(group, "neuron"), times);
            return;
        }
        fill(times, H5T_NATIVE_DOUBLE, probe.times.data(), probe.times.size());
        shape.insert(shape.end(), probe.sample_shape.begin(), probe.sample_shape.end());
        const Handle data = place_by_run(group, "data", real_type(common_.precision), shape);
        link_runs(group);
        attach_scale(data, 1, times, "t");
        add_index_scales(group, data, 2, probe.sample_shape);
        write_meaning(meaning, group, data, times);
        offsets_.values.back() = offset_of(data);
        times.close();
    }

    hid_t file_;
    const Layout& common_;
    const SweepLayout& sweep_;
    Handle index_;
    std::size_t attached_ = 0;
    SweepOffsets offsets_;
};

}  // namespace

Addition sweep_skeleton(const Layout& common, const SweepLayout& sweep, SweepOffsets& offsets) {
    return {skeleton_bytes(sweep, common.precision),
            [&](hid_t file) { offsets = SweepSkeleton(file, common, sweep).write(); }};
}

}  // namespace nefsim::results
