#include "results/earlier.hpp"

#include <fmt/format.h>

#include <array>

#include "results/datasets.hpp"
#include "results/names.hpp"
#include "support/hdf5.hpp"

namespace nefsim::results {
namespace {

using hdf5::check;
using hdf5::Failure;
using hdf5::Handle;
using hdf5::offset_of;

template <class Read>
auto reading(const std::string& path, Read read) {
    const Handle file = hdf5::open_file(path);
    try {
        return read(file);
    } catch (const Failure& cause) {
        throw cannot_resume(path, cause.what());
    }
}

std::vector<std::string> names_in(hid_t file, const std::string& group) {
    if (!hdf5::exists(file, group)) return {};
    return hdf5::children(Handle(H5Gopen2(file, group.c_str(), H5P_DEFAULT)));
}

void require_single_run(hid_t file) {
    if (H5Aexists(file, "format_version") <= 0) {
        throw Failure("it is not a result of nefsim\nchoose another name, or replace it: --force without --resume");
    }
    if (hdf5::exists(file, "runs")) throw Failure("it holds a sweep\nuse nefsim sweep --resume");
    if (const std::uint64_t version = whole_attribute(file, "format_version"); version != 1) {
        throw Failure(fmt::format("it has format version {}, and needs a later nefsim", version));
    }
}

Status status_of(hid_t file) {
    const std::string text = hdf5::read_text_attribute(file, "status");
    for (const Status status : {Status::complete, Status::interrupted, Status::failed}) {
        if (text == to_text(status)) return status;
    }
    return Status::running;
}

Layout source_of(hid_t file) {
    const auto text = [&](const char* name) { return hdf5::read_text_attribute(file, name); };
    Layout layout;
    layout.device = text("device");
    layout.command = text("command");
    layout.options = text("options");
    layout.precision = text("precision") == to_text(Precision::float64) ? Precision::float64 : Precision::float32;
    for (const std::string& part : read_texts(open_dataset(file, "model"))) layout.model += part;
    for (std::string& hash : read_texts(open_dataset(file, "inputs/hash")))
        layout.inputs.push_back({.hash = std::move(hash)});
    return layout;
}

Earlier::Probe probe_at(hid_t file, const std::string& group) {
    const Handle times = open_dataset(file, group + "/t");
    const Handle values = open_dataset(file, group + (hdf5::exists(file, group + "/data") ? "/data" : "/neuron"));
    Shape shape = hdf5::shape_of(values);
    if (shape.empty() || hdf5::shape_of(times) != Shape{shape[0]}) throw Failure("/" + group + " is damaged");
    const std::uint64_t rows = std::exchange(shape[0], 1);
    return {
        rows, element_count(shape) * H5Tget_size(Handle(H5Dget_type(values))), {offset_of(values), offset_of(times)}};
}

constexpr std::array member_kinds{LearnedName::Kind::connection, LearnedName::Kind::ensemble};

}  // namespace

Error cannot_resume(const std::string& path, const std::string& cause) {
    return {Exit::bad_input, fmt::format("cannot resume '{}': {}", path, cause)};
}

Earlier read_earlier(const std::string& path) {
    return reading(path, [](hid_t file) {
        require_single_run(file);
        Earlier earlier{status_of(file), whole_attribute(file, "steps"), whole_attribute(file, "stopped") != 0,
                        source_of(file)};
        for (const std::string& name : names_in(file, "probes"))
            earlier.probes[name] = probe_at(file, "probes/" + name);
        for (const LearnedName::Kind kind : member_kinds) {
            for (const std::string& name : names_in(file, fmt::format("learned/{}", group_name(kind)))) {
                const std::string member = fmt::format("{}/{}", group_name(kind), name);
                earlier.learned[member] = offset_of(open_dataset(file, "learned/" + member));
            }
        }
        return earlier;
    });
}

std::vector<double> read_first_rows(const std::string& path, const std::string& probe, std::uint64_t rows) {
    if (rows == 0) return {};
    return reading(path, [&](hid_t file) {
        const Handle dataset = open_dataset(file, fmt::format("probes/{}/data", link_name(probe)));
        Shape shape = hdf5::shape_of(dataset);
        if (shape.empty() || shape[0] < rows) throw Failure(fmt::format("probe {} has lost samples", probe));
        shape[0] = rows;
        const std::vector<hsize_t> start(shape.size());
        const std::vector<hsize_t> lengths(shape.begin(), shape.end());
        const Handle in_file(H5Dget_space(dataset));
        check(H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start.data(), nullptr, lengths.data(), nullptr));
        const Handle in_memory(H5Screate_simple(static_cast<int>(lengths.size()), lengths.data(), nullptr));
        std::vector<double> values(element_count(shape));
        check(H5Dread(dataset, H5T_NATIVE_DOUBLE, in_memory, in_file, H5P_DEFAULT, values.data()));
        return values;
    });
}

std::vector<BuiltArray> read_build(const std::string& path) {
    return reading(path, [](hid_t file) {
        std::vector<BuiltArray> arrays;
        for (const LearnedName::Kind kind : member_kinds) {
            for (const std::string& name : names_in(file, fmt::format("build/{}", group_name(kind)))) {
                const std::string group = fmt::format("build/{}/{}", group_name(kind), name);
                for (const std::string& field : names_in(file, group)) {
                    arrays.push_back(
                        {{kind, name}, field, share(hdf5::read_numbers(open_dataset(file, group + "/" + field)))});
                }
            }
        }
        return arrays;
    });
}

}  // namespace nefsim::results
