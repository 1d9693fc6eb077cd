#include "results/skeleton.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <functional>
#include <numeric>

#include "results/datasets.hpp"
#include "results/fit_record.hpp"
#include "results/header.hpp"
#include "results/names.hpp"
#include "support/embedded.hpp"

namespace nefsim::results {
namespace {

// A scale lists its datasets in one attribute, which cannot exceed 64 KiB.
constexpr std::size_t most_attached = 2000;

/// HDF5 does not tell where an attribute's value lies. In its earliest format, which has no checksums that overwriting
/// would break, an attribute is: version 1, a zero, three sizes, the three parts padded to 8 bytes each, and the value.
std::uint64_t find_attribute(std::string_view head, const std::string& name) {
    const std::string_view with_end(name.c_str(), name.size() + 1);
    std::array<std::uint16_t, 4> lead{};
    for (std::size_t at = sizeof lead; (at = head.find(with_end, at)) != std::string_view::npos; ++at) {
        std::memcpy(lead.data(), &head[at - sizeof lead], sizeof lead);
        if (lead[0] != 1 || lead[1] != with_end.size()) continue;
        const auto padded = [&](std::size_t part) { return (lead[part] + 7U) / 8 * 8; };
        return at + padded(1) + padded(2) + padded(3);
    }
    return 0;
}

class SkeletonWriter {
public:
    SkeletonWriter(hid_t file, const Layout& layout) : file_(file), layout_(layout) {}

    Offsets write() && {
        write_attributes();
        write_provenance();
        if (layout_.sweep) write_runs(*layout_.sweep);
        if (layout_.fit) write_fit(file_, *layout_.fit);
        const Handle probes = make_group(file_, "probes");
        for (const ProbeLayout& probe : layout_.probes) offsets_.probes.push_back(place_probe(probes, probe));
        for (const ArrayLayout& array : layout_.arrays) {
            const hid_t type = real_type(layout_.precision_of(array));
            offsets_.arrays.push_back(offset_of(place_array(file_, array.path, type, array.shape)));
        }
        if (index_) index_->close();
        return std::move(offsets_);
    }

private:
    /// netCDF looks for a dataset's scales only in its own group and those above it, and xarray for its coordinates
    /// only in the former.
    static void link_runs(hid_t group) { check(H5Lcreate_soft("/runs/index", group, "run", H5P_DEFAULT, H5P_DEFAULT)); }

    void set_whole(const char* name, std::int64_t value) const { set_attribute(file_, name, H5T_NATIVE_INT64, &value); }

    void write_attributes() const {
        set_attribute(file_, "status", text_type(status_width), padded(Status::running).data());
        set_whole("steps", 0);
        set_whole("stopped", 0);
        set_whole("format_version", format_version);
        set_attribute(file_, "dt", H5T_NATIVE_DOUBLE, &layout_.dt);
        set_whole("seed", layout_.seed);
        set_whole("noise_seed", layout_.noise_seed);
        set_text(file_, "nefsim_version", std::string(version()));
        set_text(file_, "device", layout_.device);
        set_text(file_, "precision", to_text(layout_.precision));
        set_text(file_, "command", layout_.command);
        set_text(file_, "options", layout_.options);
    }

    void write_provenance() {
        store_texts(file_, "model", {}, {layout_.model.c_str()});
        const Handle parameters = make_group(file_, "parameters");
        for (const Parameter& parameter : layout_.parameters) {
            if (parameter.value) {
                const std::string path = member_path("parameters", parameter.name);
                offsets_.known[path] = store_array(file_, path, *parameter.value);
            } else {
                store_texts(parameters, link_name(parameter.name), {}, {parameter.json.c_str()});
            }
        }
        const Handle inputs = make_group(file_, "inputs");
        store_column(inputs, "name", layout_.inputs, &InputFile::name);
        store_column(inputs, "hash", layout_.inputs, &InputFile::hash);
        store_column(inputs, "text", layout_.inputs, &InputFile::text);
        for (const auto& [path, value] : layout_.build) offsets_.known[path] = store_array(file_, path, *value);
    }

    /// The text that `field` gives of each item.
    static void store_column(hid_t group, const std::string& name, const auto& items, auto field) {
        std::vector<const char*> texts(items.size());
        std::ranges::transform(
            items, texts.begin(), [](const std::string& text) { return text.c_str(); }, field);
        store_texts(group, name, {texts.size()}, texts);
    }

    void write_runs(const SweepLayout& sweep) {
        set_text(file_, "sweep_id", sweep.id);
        set_whole("sweep_runs", static_cast<std::int64_t>(sweep.total_runs));
        set_whole("shard", static_cast<std::int64_t>(sweep.shard));
        set_whole("shards", static_cast<std::int64_t>(sweep.shards));
        std::vector<std::int64_t> index(sweep.runs);
        std::iota(index.begin(), index.end(), sweep.first_run);
        index_.emplace(place(file_, "runs/index", H5T_NATIVE_INT64, {sweep.runs}));
        fill(*index_, H5T_NATIVE_INT64, index.data(), index.size());
        link_runs(file_);

        const Handle keys = make_group(file_, "runs/keys");
        for (std::size_t i = 0; i < sweep.keys.size(); ++i)
            store_key(keys, sweep.keys[i], static_cast<std::int64_t>(i));
        for (const KeyColumn& seeds : sweep.seeds) store_numbers(file_, "runs/" + seeds.name, seeds);
        offsets_.by_run = {offset_of(place_by_run(file_, "runs/status", text_type(status_width), {})),
                           offset_of(place_by_run(file_, "runs/steps", H5T_NATIVE_INT64, {})),
                           offset_of(place_by_run(file_, "runs/stopped", H5T_NATIVE_UINT8, {}))};
    }

    void store_numbers(hid_t group, const std::string& name, const KeyColumn& key) {
        const hid_t type = key.kind == KeyColumn::Kind::whole ? H5T_NATIVE_INT64 : H5T_NATIVE_DOUBLE;
        Handle dataset = place_array(group, name, type, {key.numbers.shape.begin() + 1, key.numbers.shape.end()});
        fill(dataset, H5T_NATIVE_DOUBLE, key.numbers.values.data(), key.numbers.size());
        dataset.close();
    }

    void store_key(hid_t group, const KeyColumn& key, std::int64_t position) {
        const std::string name = link_name(key.name);
        if (key.kind == KeyColumn::Kind::text) {
            store_column(group, name, key.texts, std::identity());
        } else {
            store_numbers(group, name, key);
        }
        set_attribute(open_dataset(group, name), "position", H5T_NATIVE_INT64, &position);
    }

    /// In a sweep, with a leading axis of runs.
    Handle place_by_run(hid_t parent, const std::string& name, hid_t type, Shape shape) {
        if (index_) shape.insert(shape.begin(), layout_.runs());
        Handle dataset = place(parent, name, type, shape);
        if (index_ && attached_++ < most_attached) attach_scale(dataset, 0, *index_, "run");
        return dataset;
    }

    Handle place_array(hid_t parent, const std::string& name, hid_t type, const Shape& shape) {
        Handle dataset = place_by_run(parent, name, type, shape);
        if (index_ && attached_ <= most_attached) add_index_scales(file_, dataset, 1, shape, true);
        return dataset;
    }

    Offsets::Probe place_probe(hid_t probes, const ProbeLayout& probe) {
        ProbeMeaning meaning = layout_.meaning_of(probe.name);
        meaning.kind = probe.kind;
        if (!probe.has_events() && meaning.labels.size() != element_count(probe.sample_shape)) meaning.labels.clear();
        const Handle group = make_group(probes, link_name(probe.name), meaning.labels.size() > 4000);
        Shape shape{probe.rows};
        Handle times = place(group, "t", H5T_NATIVE_DOUBLE, shape);
        shape.insert(shape.end(), probe.sample_shape.begin(), probe.sample_shape.end());
        const Handle values = probe.has_events() ? place(group, "neuron", H5T_NATIVE_UINT32, shape)
                                                 : place_by_run(group, "data", real_type(layout_.precision), shape);
        const unsigned time_axis = layout_.is_log(probe) ? 0 : 1;
        attach_scale(values, time_axis, times, "t");
        add_index_scales(group, values, time_axis + 1, probe.sample_shape);
        write_meaning(meaning, group, values, times);

        Offsets::Probe offsets{offset_of(values), offset_of(times)};
        if (!layout_.is_log(probe)) {
            fill(times, H5T_NATIVE_DOUBLE, probe.times.data(), probe.times.size());
            link_runs(group);
        } else if (layout_.sweep) {
            const Handle runs = place(group, "run", H5T_NATIVE_UINT32, shape);
            attach_scale(runs, 0, times, "t");
            offsets.runs = offset_of(runs);
        }
        times.close();
        return offsets;
    }

    hid_t file_;
    const Layout& layout_;
    std::optional<Handle> index_;  // of a sweep's runs
    std::size_t attached_ = 0;
    Offsets offsets_;
};

}  // namespace

std::string padded(Status status) {
    std::string text = to_text(status);
    text.resize(status_width, '\0');
    return text;
}

double skeleton_bytes(const Layout& layout) {
    double bytes = 0;
    // Each item has a header and a link, whose name lies in a heap that grows by doubling.
    const auto add = [&](const std::string& name, const Shape& factors) {
        bytes += 2048 + 4 * static_cast<double>(name.size());
        bytes += std::accumulate(factors.begin(), factors.end(), 1.0, std::multiplies<>());
    };
    const auto add_scales = [&](const Shape& shape) {
        for (const std::size_t length : shape) add("index", {length, sizeof(std::uint32_t)});
    };
    add(layout.command, {16384 + layout.model.size()});
    for (const Parameter& item : layout.parameters)
        add(item.name, {item.value ? 8 * element_count(item.value->shape) : item.json.size()});
    for (const InputFile& input : layout.inputs) add(input.name, {input.text.size()});
    for (const BuiltArray& built : layout.build) add(built.path, {element_count(built.value->shape), sizeof(double)});
    for (const ArrayLayout& array : layout.arrays) {
        add(array.path, {layout.runs(), layout.run_bytes(array)});
        if (layout.sweep) add_scales(array.shape);
    }
    for (const ProbeLayout& probe : layout.probes) {
        add(probe.name, {layout.is_log(probe) ? 1 : layout.runs(), probe.rows, layout.row_bytes(probe)});
        add("t", {probe.rows, sizeof(double)});
        const ProbeMeaning meaning = layout.meaning_of(probe.name);
        add(meaning.quantity + meaning.unit, {});
        for (const std::string& label : meaning.labels) bytes += 48 + static_cast<double>(label.size());
        add_scales(probe.sample_shape);
        if (layout.sweep && probe.has_events()) add("run", {probe.rows, sizeof(std::uint32_t)});
    }
    if (!layout.sweep) return bytes;
    add("runs", {32768 + 64 * layout.runs()});
    if (layout.fit) add("fit", {layout.fit->bytes()});
    for (const KeyColumn& key : layout.sweep->keys) {
        add(key.name, {key.numbers.size(), sizeof(double)});
        add_scales(key.numbers.shape);
        for (const std::string& text : key.texts) bytes += 48 + static_cast<double>(text.size());
    }
    return bytes;
}

Offsets write_skeleton(const std::string& path, const Layout& layout) {
    const Handle access = hdf5::file_access();
    // From HDF5 2.0 on, the default format has checksums on the attributes that are overwritten in place.
    check(H5Pset_libver_bounds(access, H5F_LIBVER_EARLIEST, H5F_LIBVER_V110));
    // No time then straddles two pages, where a kill could leave half of it. Smaller things may fill the gaps, which
    // HDF5 would otherwise search in vain for each of them.
    check(H5Pset_alignment(access, sizeof(double), sizeof(double)));
    // The sieve buffer would read and rewrite 64 KiB around every small dataset.
    check(H5Pset_sieve_buf_size(access, 0));
    // Most headers are written once, and keeping some of the cache clean would only write them twice.
    H5AC_cache_config_t cache{.version = H5AC__CURR_CACHE_CONFIG_VERSION};
    check(H5Pget_mdc_config(access, &cache));
    cache.min_clean_fraction = 0;
    check(H5Pset_mdc_config(access, &cache));
    Handle file(H5Fcreate(path.c_str(), H5F_ACC_EXCL, H5P_DEFAULT, access));
    Offsets offsets = SkeletonWriter(file, layout).write();
    check(H5Fflush(file, H5F_SCOPE_LOCAL));
    file.close();
    return offsets;
}

std::optional<Offsets::Outcome> find_outcome(const Descriptor& file, const Layout& layout) {
    // The root's attributes are written first, and only their own texts can lie between them.
    const std::size_t reach = 65536 + 2 * (layout.command.size() + layout.options.size() + layout.device.size());
    std::string head(std::min(reach, static_cast<std::size_t>(lseek(file.get(), 0, SEEK_END))), '\0');
    if (!file.read_at(0, head.data(), head.size())) return {};
    const Offsets::Outcome found{find_attribute(head, "status"), find_attribute(head, "steps"),
                                 find_attribute(head, "stopped")};
    return found.status != 0 && found.steps != 0 && found.stopped != 0 ? std::optional(found) : std::nullopt;
}

}  // namespace nefsim::results
