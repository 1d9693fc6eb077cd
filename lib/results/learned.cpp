#include "results/learned.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "results/datasets.hpp"
#include "results/header.hpp"
#include "results/names.hpp"
#include "support/counts.hpp"

namespace nefsim::results {
namespace {

std::string group_of(const std::string& member) { return member.substr(0, member.find('/')); }

void require_complete(const std::string& subject, const std::string& status) {
    if (status == to_text(Status::complete)) return;
    throw Failure(fmt::format("{} is '{}'\nonly a complete run has final weights", subject, status));
}

/// Where in a sweep's file the run is; nothing for the result of a single run.
std::optional<std::size_t> find_complete_run(hid_t file, std::optional<std::uint64_t> run) {
    require_result(file, "--load takes the file that `nefsim run` wrote while learning");
    if (!is_sweep(file)) {
        if (run) throw Failure("it is the result of a single run\n--load-run is for the result of a sweep");
        require_complete("its status", hdf5::read_text_attribute(file, "status"));
        return {};
    }
    if (!run) throw Failure("it is the result of a sweep\nchoose one of its runs with --load-run");
    const std::vector<double> index = hdf5::read_numbers(open_dataset(file, "runs/index")).values;
    const auto slot = static_cast<std::size_t>(std::ranges::find(index, static_cast<double>(*run)) - index.begin());
    const std::vector<std::string> statuses = read_texts(open_dataset(file, "runs/status"));
    if (slot >= std::min(index.size(), statuses.size())) {
        const std::string held = index.empty() ? "none" : fmt::format("{} to {}", index.front(), index.back());
        throw Failure(fmt::format("it has no run {}\nits runs are {}", *run, held));
    }
    require_complete(fmt::format("the status of its run {}", *run), statuses[slot]);
    return slot;
}

/// One run's matrix, without the NaN that pads it to the size of the largest.
Array read_of_run(hid_t dataset, std::optional<std::size_t> slot) {
    if (!slot) return hdf5::read_numbers(dataset);
    const Shape shape = hdf5::shape_of(dataset);
    if (shape.size() == 2) {
        std::vector<double> values(shape[1]);
        read_part(dataset, H5T_NATIVE_DOUBLE, {*slot}, 1, values.data());
        while (!values.empty() && std::isnan(values.back())) values.pop_back();
        return Array::vector(std::move(values));
    }
    if (shape.size() != 3) throw Failure("its learned matrices lack the axis of runs");
    Array all = Array::filled({shape[1], shape[2]});
    read_part(dataset, H5T_NATIVE_DOUBLE, {*slot}, 1, all.values.data());
    std::size_t rows = all.size() == 0 ? 0 : all.rows();
    std::size_t columns = all.columns();
    while (rows > 1 && std::isnan(all(rows - 1, 0))) --rows;
    while (rows > 0 && columns > 1 && std::isnan(all(0, columns - 1))) --columns;
    Array matrix = Array::filled({rows, columns});
    for (std::size_t row = 0; row < rows; ++row) std::copy_n(&all(row, 0), columns, &matrix(row, 0));
    return matrix;
}

std::string what_it_has(hid_t file, const std::string& kind) {
    constexpr std::size_t most = 8;
    const std::string group = fmt::format("learned/{}", kind);
    if (!hdf5::exists(file, group)) return fmt::format("no {} learned in that run", kind);
    return "it has those of: " + first_names(names_in(file, group), most);
}

Array read_matrix(hid_t file, const LearnedLayout& wanted, std::optional<std::size_t> slot) {
    std::string path = member_path("learned", wanted.member);
    if (!hdf5::exists(file, path)) {
        throw Failure(fmt::format("it lacks the {}\n{}", describe_learned(wanted.member),
                                  what_it_has(file, group_of(wanted.member))));
    }
    const bool has_synapses = H5Iget_type(hdf5::Handle(H5Oopen(file, path.c_str(), H5P_DEFAULT))) == H5I_GROUP;
    if (has_synapses == wanted.part.empty()) {
        throw Failure(
            fmt::format("the {} are {} there, but not in this model\ngive it the transform it was trained with",
                        describe_learned(wanted.member), has_synapses ? "Sparse" : "a matrix"));
    }
    if (has_synapses && !hdf5::exists(file, path += "/" + wanted.part)) {
        throw Failure(fmt::format("the {} lack the state '{}'\ngive the model the rule it was trained with",
                                  describe_learned(wanted.member), wanted.part));
    }
    Array matrix = read_of_run(open_dataset(file, path), slot);
    if (const Shape& shape = matrix.shape; shape != wanted.shape) {
        throw Failure(
            fmt::format("the {} are {} there, but {} in this model\ngive the model the sizes{} it was trained with",
                        describe_learned(wanted.member), describe(shape), describe(wanted.shape),
                        has_synapses ? " and the seed" : ""));
    }
    if (!std::ranges::all_of(matrix.values, [](double value) { return std::isfinite(value); })) {
        throw Failure(fmt::format("the {} are not all finite", describe_learned(wanted.member)));
    }
    return matrix;
}

}  // namespace

std::string describe_learned(const std::string& member) {
    return fmt::format("{} '{}'", group_of(member) == "connections" ? "weights of connection" : "encoders of ensemble",
                       member.substr(member.find('/') + 1));
}

std::vector<Array> read_learned(const std::string& path, const std::vector<LearnedLayout>& wanted,
                                std::optional<std::uint64_t> run) {
    std::vector<Array> matrices;
    hdf5::blaming("load from", path, [&, file = hdf5::open_file(path)] {
        const std::optional<std::size_t> slot = find_complete_run(file, run);
        for (const LearnedLayout& matrix : wanted) matrices.push_back(read_matrix(file, matrix, slot));
    });
    return matrices;
}

std::map<std::string, Array> read_fingerprints(const std::string& path, std::optional<std::uint64_t> run) {
    std::map<std::string, Array> found;
    hdf5::blaming("load from", path, [&, file = hdf5::open_file(path)] {
        const std::optional<std::size_t> slot = find_complete_run(file, run);
        for (const std::string& name : datasets_below(file, "fingerprints")) {
            Array values = read_of_run(open_dataset(file, name), slot);
            if (values.size() > 0 && !std::isnan(values.values[0])) found[name] = std::move(values);
        }
    });
    return found;
}

}  // namespace nefsim::results
