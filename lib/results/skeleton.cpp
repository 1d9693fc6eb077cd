#include "results/skeleton.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <cerrno>

#include "results/datasets.hpp"
#include "results/header.hpp"
#include "results/names.hpp"
#include "support/embedded.hpp"
#include "support/files.hpp"
#include "support/hash.hpp"
#include "support/hdf5.hpp"

namespace nefsim::results {
namespace {

using hdf5::check;
using hdf5::Handle;
using hdf5::offset_of;

/// HDF5 does not tell where an attribute's value lies. So those that change get a value that occurs nowhere else,
/// which is then looked for. The default file format has no checksums that overwriting it would break.
Digest marker(const Layout& layout, const char* attribute) {
    return Digest().add(layout.command).add(layout.device).add(attribute);
}

void find_attributes(const std::string& path, std::size_t head_size, const Layout& layout, Offsets& offsets) {
    const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    std::string head(head_size, '\0');
    if (!file || !file.read_at(0, head.data(), head.size())) throw hdf5::Failure(describe_errno(errno));
    const auto find = [&](const char* attribute, std::size_t width) {
        const Digest value = marker(layout, attribute);
        const std::string_view bytes(reinterpret_cast<const char*>(&value), width);
        const std::size_t at = head.find(bytes);
        if (at == std::string::npos || at != head.rfind(bytes)) {
            throw std::logic_error(fmt::format("the attribute '{}' was not found once in the new file", attribute));
        }
        return at;
    };
    offsets.status = find("status", status_width);
    offsets.steps = find("steps", sizeof(std::int64_t));
    offsets.stopped = find("stopped", sizeof(std::int64_t));
}

class SkeletonWriter {
public:
    SkeletonWriter(hid_t file, const Layout& layout) : file_(file), layout_(layout) {}

    void write_attributes() const {
        static_assert(sizeof(Digest) == status_width);
        const Digest status = marker(layout_, "status");
        const Digest steps = marker(layout_, "steps");
        const Digest stopped = marker(layout_, "stopped");
        set_attribute(file_, "status", text_type(status_width), &status);
        set_attribute(file_, "steps", H5T_NATIVE_INT64, &steps);
        set_attribute(file_, "stopped", H5T_NATIVE_INT64, &stopped);
        set_attribute(file_, "format_version", H5T_NATIVE_INT64, &format_version);
        set_attribute(file_, "dt", H5T_NATIVE_DOUBLE, &layout_.dt);
        set_attribute(file_, "seed", H5T_NATIVE_INT64, &layout_.seed);
        set_attribute(file_, "noise_seed", H5T_NATIVE_INT64, &layout_.noise_seed);
        set_text(file_, "nefsim_version", std::string(version()));
        set_text(file_, "device", layout_.device);
        set_text(file_, "precision", to_text(layout_.precision));
        set_text(file_, "command", layout_.command);
        set_text(file_, "options", layout_.options);
    }

    void write_provenance() const {
        store_texts(file_, "model", {}, {layout_.model.c_str()});
        const Handle parameters = make_group(file_, "parameters");
        for (const Parameter& parameter : layout_.parameters) {
            if (parameter.value) {
                store_array(parameters, link_name(parameter.name), *parameter.value);
            } else {
                store_texts(parameters, link_name(parameter.name), {}, {parameter.json.c_str()});
            }
        }
        const Handle inputs = make_group(file_, "inputs");
        store_input_column(inputs, "name", &InputFile::name);
        store_input_column(inputs, "hash", &InputFile::hash);
        store_input_column(inputs, "text", &InputFile::text);
        for (const BuiltArray& built : layout_.build) {
            store_array(file_, fmt::format("build/{}/{}", member_path(built.member), built.field), *built.value);
        }
    }

    Offsets place_results() const {
        Offsets offsets;
        const Handle probes = make_group(file_, "probes");
        for (const ProbeLayout& probe : layout_.probes) offsets.probes.push_back(place_probe(probes, probe));
        for (const LearnedLayout& learned : layout_.learned) {
            const Handle matrix =
                place(file_, "learned/" + member_path(learned.name), real_type(layout_.precision), learned.shape);
            offsets.learned.push_back(offset_of(matrix));
        }
        return offsets;
    }

private:
    void store_input_column(hid_t group, const char* name, std::string InputFile::*field) const {
        std::vector<const char*> texts;
        texts.reserve(layout_.inputs.size());
        for (const InputFile& input : layout_.inputs) texts.push_back((input.*field).c_str());
        store_texts(group, name, {texts.size()}, texts);
    }

    Offsets::Probe place_probe(hid_t probes, const ProbeLayout& probe) const {
        const Handle group = make_group(probes, link_name(probe.name));
        Shape shape{probe.rows};
        const Handle times = place(group, "t", H5T_NATIVE_DOUBLE, shape);
        if (!probe.events) shape.insert(shape.end(), probe.sample_shape.begin(), probe.sample_shape.end());
        const Handle values = probe.events ? place(group, "neuron", H5T_NATIVE_UINT32, shape)
                                           : place(group, "data", real_type(layout_.precision), shape);
        attach_scale(values, 0, times, "t");
        ProbeMeaning meaning = layout_.meaning_of(probe.name);
        if (probe.events) meaning.kind = ProbeKind::events;
        write_meaning(meaning, group, values, times);
        if (!probe.events) add_index_scales(group, values, 1, probe.sample_shape);
        return {offset_of(values), offset_of(times)};
    }

    hid_t file_;
    const Layout& layout_;
};

}  // namespace

std::uint64_t row_bytes(const ProbeLayout& probe, Precision precision) {
    return probe.events ? sizeof(std::uint32_t) : element_count(probe.sample_shape) * real_bytes(precision);
}

std::uint64_t matrix_bytes(const LearnedLayout& learned, Precision precision) {
    return element_count(learned.shape) * real_bytes(precision);
}

double skeleton_bytes(const Layout& layout) {
    double bytes = 0;
    // Each item has a header and a link, whose name lies in a heap that grows by doubling.
    const auto add = [&](const std::string& name, std::uint64_t size, std::uint64_t count = 1) {
        bytes += 2048 + 4 * static_cast<double>(name.size()) + static_cast<double>(size) * static_cast<double>(count);
    };
    add(layout.command, 16384 + layout.model.size());
    for (const Parameter& item : layout.parameters)
        add(item.name, item.value ? 8 * item.value->size() : item.json.size());
    for (const InputFile& input : layout.inputs) add(input.name, input.text.size());
    for (const BuiltArray& built : layout.build) add(built.member.name, sizeof(double), built.value->size());
    for (const LearnedLayout& learned : layout.learned) add(learned.name.name, matrix_bytes(learned, layout.precision));
    for (const ProbeLayout& probe : layout.probes) {
        add(probe.name, row_bytes(probe, layout.precision), probe.rows);
        add("t", sizeof(double), probe.rows);
        add(layout.meaning_of(probe.name).quantity, 0);
        if (probe.events) continue;
        for (const std::size_t length : probe.sample_shape) add("index", sizeof(std::uint32_t), length);
    }
    return bytes;
}

Offsets write_skeleton(const std::string& path, const Layout& layout, const Addition& addition) {
    const Handle access = hdf5::file_access();
    // No time then straddles two pages, where a kill could leave half of it.
    check(H5Pset_alignment(access, 1, sizeof(double)));
    // The sieve buffer would read and rewrite 64 KiB around every small dataset.
    check(H5Pset_sieve_buf_size(access, 0));
    Handle file(H5Fcreate(path.c_str(), H5F_ACC_EXCL, H5P_DEFAULT, access));

    const SkeletonWriter writer(file, layout);
    writer.write_attributes();
    check(H5Fflush(file, H5F_SCOPE_LOCAL));
    hsize_t head_size = 0;
    check(H5Fget_filesize(file, &head_size));
    writer.write_provenance();
    Offsets offsets = writer.place_results();
    if (addition.write) addition.write(file);
    check(H5Fflush(file, H5F_SCOPE_LOCAL));
    file.close();

    find_attributes(path, head_size, layout, offsets);
    return offsets;
}

}  // namespace nefsim::results
