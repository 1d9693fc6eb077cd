#include "model/input_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "model/formats/csv.hpp"
#include "model/formats/npy.hpp"
#include "model/formats/text.hpp"
#include "model/limits.hpp"
#include "support/files.hpp"
#include "support/hdf5_read.hpp"
#include "support/letters.hpp"

namespace nefsim::model {
namespace {

namespace fs = std::filesystem;

Location whole_file(const std::string& path) { return {std::make_shared<const std::string>(path)}; }

[[noreturn]] void ask_for_dataset(const std::string& path) {
    throw Error(Exit::bad_input, fmt::format("{} is an HDF5 file\nsay which \"dataset\" in it to read", path));
}

/// Only a user may name a pipe, which might never be written to.
std::string read_named_file(const std::string& path, std::uint64_t limit) {
    if (std::error_code ignored; fs::is_fifo(path, ignored)) {
        throw Error(Exit::bad_input, fmt::format("cannot read '{}': it is a pipe, not a file", path));
    }
    return read_file(path, limit);
}

}  // namespace

std::string path_beside(const std::string& neighbour, std::string name) {
    const fs::path folder = fs::path(neighbour).parent_path();
    std::error_code ignored;
    if (name.find('\\') != std::string::npos && !fs::exists(folder / name, ignored)) {
        std::ranges::replace(name, '\\', '/');  // written on Windows
    }
    return (folder / name).string();
}

ModelFile parse_model_file(const std::string& path, std::string bytes) {
    const Location where = whole_file(path);
    if (bytes.starts_with("\x89HDF")) throw Error(where, "this is an HDF5 file, not a model\na model is a JSON file");
    ModelFile file;
    file.input = {path, Digest{}.add(bytes).hex(), ""};
    std::error_code ignored;
    file.identity = fs::weakly_canonical(path, ignored).string();
    file.root = parse_json(decode_text(std::move(bytes), where), where);
    if (!file.root.is(Json::Kind::object)) {
        throw Error(file.root.where,
                    fmt::format("the file holds {}\na model is a JSON object, in {{ and }}", describe(file.root)));
    }
    return file;
}

const ModelFile& InputFiles::model(const std::string& path) {
    const std::scoped_lock lock(mutex_);
    if (const auto known = models_.find(path); known != models_.end()) return known->second;
    const std::string bytes = read_named_file(path, max_model_bytes);
    ModelFile file = parse_model_file(path, bytes);
    file.input.text = decode_text(bytes, {});
    return models_[path] = std::move(file);
}

const ArrayFile& InputFiles::array(const std::string& path, const std::string& dataset, const Columns& columns) {
    const std::scoped_lock lock(mutex_);
    if (const auto known = arrays_.find({path, dataset, columns}); known != arrays_.end()) return known->second;
    ArrayFile file = read_array(path, dataset, columns);
    return arrays_[{path, dataset, columns}] = std::move(file);
}

void InputFiles::provide(const std::string& path, ArrayPtr array) {
    const std::scoped_lock lock(mutex_);
    const std::string hash = Digest{}.add(*array).hex();
    arrays_[{path, "", {}}] = {{path, hash, ""}, std::move(array)};
}

bool InputFiles::is_table(const ArrayPtr& array) {
    const std::scoped_lock lock(mutex_);
    return tables_.contains(array.get());
}

ArrayFile InputFiles::read_array(const std::string& path, const std::string& dataset, const Columns& columns) {
    if (!dataset.empty()) {  // the rest of such a file may be huge, and does not matter
        const ArrayPtr array = share(read_dataset(path, dataset));
        return {{path + ":" + dataset, Digest{}.add(*array).hex(), ""}, array};
    }
    const std::string extension = lower_case(fs::path(path).extension().string());
    if (extension == ".h5" || extension == ".hdf5") ask_for_dataset(path);
    std::string bytes = read_named_file(path, host_memory() / 4);
    const Location where = whole_file(path);
    const InputFile input{path, Digest{}.add(bytes).hex(), ""};
    if (extension == ".npy" || is_npy(bytes)) {
        if (columns.empty()) return {input, share(parse_npy(bytes, where))};
        throw Error(where, "a .npy file has no headings for \"columns\"\nindex it in an expression, as in m[:, 0]");
    }
    if (bytes.starts_with("\x89HDF")) ask_for_dataset(path);
    if (bytes.starts_with("PK\x03\x04")) {
        throw Error(where, "this is an archive, such as .npz or .xlsx\nsave the array as .npy or .csv");
    }
    const std::string text = decode_text(std::move(bytes), where);
    CsvTable table(text, where, columns.empty() ? CsvTable::IsName() : is_one_of(columns));
    const ArrayPtr matrix = share(columns.empty() ? read_matrix(table) : read_columns(table, columns));
    tables_.insert(matrix.get());
    return {input, matrix, table.warnings()};
}

}  // namespace nefsim::model
