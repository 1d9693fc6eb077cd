#include "results/earlier.hpp"

#include <fmt/format.h>

#include "results/datasets.hpp"
#include "results/names.hpp"

namespace nefsim::results {
namespace {

Earlier::Probe probe_at(hid_t file, const std::string& group) {
    const Handle times = open_dataset(file, group + "/t");
    const Handle values = open_dataset(file, group + (hdf5::exists(file, group + "/data") ? "/data" : "/neuron"));
    Shape shape = hdf5::shape_of(values);
    if (shape.empty() || hdf5::shape_of(times) != Shape{shape[0]}) throw Failure("/" + group + " is damaged");
    const std::uint64_t rows = std::exchange(shape[0], 1);
    return {
        rows, element_count(shape) * H5Tget_size(Handle(H5Dget_type(values))), {offset_of(values), offset_of(times)}};
}

}  // namespace

Error lost_rows(const std::string& path, const std::string& probe) {
    return cannot_resume(path,
                         fmt::format("probe {} lacks samples that it had at the checkpoint\nthe file was changed, "
                                     "or the checkpoint is of another run; remove that to simulate from the start",
                                     probe));
}

Earlier read_earlier(const std::string& path) {
    return hdf5::blaming("resume", path, [file = hdf5::open_file(path)] {
        require_result(file, "choose another name, or replace it: --force without --resume");
        if (is_sweep(file)) throw Failure("it holds a sweep\nuse nefsim sweep --resume");
        Earlier earlier{read_header(file)};
        for (const std::string& name : names_in(file, "probes"))
            earlier.probes[name] = probe_at(file, "probes/" + name);
        for (const char* group : {"learned", "parameters", "build"}) {
            for (const std::string& array : datasets_below(file, group))
                earlier.arrays[array] = offset_of(open_dataset(file, array));
        }
        return earlier;
    });
}

std::vector<double> read_first_rows(const std::string& path, const std::string& probe, std::uint64_t rows) {
    if (rows == 0) return {};
    return hdf5::blaming("resume", path, [&, file = hdf5::open_file(path)] {
        const Handle dataset = open_dataset(file, fmt::format("probes/{}/data", link_name(probe)));
        Shape shape = hdf5::shape_of(dataset);
        if (shape.empty() || shape[0] < rows) throw Failure(fmt::format("probe {} has lost samples", probe));
        shape[0] = rows;
        std::vector<double> values(element_count(shape));
        read_part(dataset, H5T_NATIVE_DOUBLE, {0}, rows, values.data());
        return values;
    });
}

std::vector<BuiltArray> read_build(const std::string& path) {
    return hdf5::blaming("resume", path, [file = hdf5::open_file(path)] {
        std::vector<BuiltArray> arrays;
        for (const char* group : built_groups) {
            for (const std::string& array : datasets_below(file, group))
                arrays.push_back({array, share(hdf5::read_numbers(open_dataset(file, array)))});
        }
        return arrays;
    });
}

}  // namespace nefsim::results
