// The files that a model names, each read once.
#pragma once
#include <map>
#include <mutex>
#include <set>
#include <tuple>

#include "model/description.hpp"
#include "model/formats/json.hpp"

namespace nefsim::model {

struct ModelFile {
    InputFile input;
    std::string identity;  // equal for all the names of one file
    Json root;
};

struct ArrayFile {
    InputFile input;
    ArrayPtr array;
    std::vector<Problem> warnings{};  // where a CSV file has another reading
};

/// `name` as seen from the folder of the file `neighbour`.
std::string path_beside(const std::string& neighbour, std::string name);

ModelFile parse_model_file(const std::string& path, std::string bytes);

/// Thread-safe. What it returns lives as long as it does. A file that cannot be read is an Error without a location.
class InputFiles {
public:
    const ModelFile& model(const std::string& path);

    using Columns = std::vector<std::string>;

    /// From a .npy file, the `columns` of a CSV file or else all of it, or the `dataset` of an HDF5 file.
    const ArrayFile& array(const std::string& path, const std::string& dataset, const Columns& columns);

    /// From now on `array` gives this for `path`, without reading a file.
    void provide(const std::string& path, ArrayPtr array);

    /// Whether this is the content of a CSV file, which cannot tell a vector from a matrix.
    bool is_table(const ArrayPtr& array);

private:
    ArrayFile read_array(const std::string& path, const std::string& dataset, const Columns& columns);

    std::mutex mutex_;
    std::map<std::string, ModelFile> models_;
    std::map<std::tuple<std::string, std::string, Columns>, ArrayFile> arrays_;
    std::set<const Array*> tables_;
};

}  // namespace nefsim::model
