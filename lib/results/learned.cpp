#include "results/learned.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "results/names.hpp"
#include "support/hdf5.hpp"

namespace nefsim::results {
namespace {

using hdf5::Failure;
using hdf5::Handle;

std::string subject(const LearnedName& member) {
    const bool is_connection = member.kind == LearnedName::Kind::connection;
    return fmt::format("{} '{}'", is_connection ? "weights of connection" : "encoders of ensemble", member.name);
}

void require_complete_result(hid_t file) {
    if (H5Aexists(file, "format_version") <= 0 || H5Aexists(file, "status") <= 0) {
        throw Failure("it is not a result of nefsim\n--load takes the file that `nefsim run` wrote while learning");
    }
    const std::string status = hdf5::read_text_attribute(file, "status");
    if (status != to_text(Status::complete)) {
        throw Failure(fmt::format("its status is '{}'\nonly a complete run has final weights", status));
    }
}

std::string what_it_has(hid_t file, LearnedName::Kind kind) {
    constexpr std::size_t most = 8;
    const std::string group = fmt::format("learned/{}", group_name(kind));
    if (!hdf5::exists(file, group)) return fmt::format("no {} learned in that run", group_name(kind));
    std::vector<std::string> names = hdf5::children(Handle(H5Gopen2(file, group.c_str(), H5P_DEFAULT)));
    if (names.size() > most) {
        names.resize(most);
        names.emplace_back("...");
    }
    return fmt::format("it has those of: {}", fmt::join(names, ", "));
}

Array read_matrix(hid_t file, const LearnedLayout& wanted) {
    const std::string path = "learned/" + member_path(wanted.name);
    if (!hdf5::exists(file, path)) {
        throw Failure(fmt::format("it lacks the {}\n{}", subject(wanted.name), what_it_has(file, wanted.name.kind)));
    }
    const Handle dataset(H5Dopen2(file, path.c_str(), H5P_DEFAULT));
    if (const Shape shape = hdf5::shape_of(dataset); shape != wanted.shape) {
        throw Failure(
            fmt::format("the {} are {} there, but {} in this model\ngive the model the sizes it was trained with",
                        subject(wanted.name), describe(shape), describe(wanted.shape)));
    }
    Array matrix = hdf5::read_numbers(dataset);
    if (!std::ranges::all_of(matrix.values, [](double value) { return std::isfinite(value); })) {
        throw Failure(fmt::format("the {} are not all finite", subject(wanted.name)));
    }
    return matrix;
}

}  // namespace

std::vector<Array> read_learned(const std::string& path, const std::vector<LearnedLayout>& wanted) {
    const Handle file = hdf5::open_file(path);
    try {
        require_complete_result(file);
        std::vector<Array> matrices;
        matrices.reserve(wanted.size());
        for (const LearnedLayout& matrix : wanted) matrices.push_back(read_matrix(file, matrix));
        return matrices;
    } catch (const Failure& cause) {
        throw Error(Exit::bad_input, fmt::format("cannot load from '{}': {}", path, cause.what()));
    }
}

}  // namespace nefsim::results
