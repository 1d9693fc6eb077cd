#include "app/result_options.hpp"

#include <filesystem>

namespace nefsim::app {

std::vector<Option> with_result_options(const std::vector<Option>& own) {
    std::vector<Option> options = {
        {"RESULT", "", "The HDF5 file of a run or a sweep, finished or not"},
        {"--probe", "NAME", "Only this probe; repeatable"},
        {"--run", "I", "Only this run of a sweep"},
    };
    options.insert(options.end(), own.begin(), own.end());
    return options;
}

results::Result open_result(const Arguments& arguments) {
    return results::Result(arguments.text("RESULT"),
                           {arguments.all("--probe"), arguments.whole("--run", 0, UINT32_MAX)});
}

std::string output_path(const Arguments& arguments, const char* extension) {
    if (arguments.has("--output")) return arguments.text("--output");
    return std::filesystem::path(arguments.text("RESULT")).filename().replace_extension(extension);
}

}  // namespace nefsim::app
