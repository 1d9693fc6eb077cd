// The input is a model in a scratch folder, beside a few files that it may name. "\n--set KEY=VALUE" may follow.
#include "fuzz/target.hpp"
#include "model/formats/json.hpp"
#include "model/formats/text.hpp"
#include "model/reader.hpp"
#include "scratch_folder.hpp"
#include "support/letters.hpp"
#include "support/output_file.hpp"

using namespace nefsim;
using namespace nefsim::model;
using namespace nefsim::tests;

namespace {

struct Neighbours : ScratchFolder {
    Neighbours() {
        write_file(*this / "row.csv", "0.1,0.2,0.3\n");
        write_file(*this / "table.csv", "t,a\n0,1\n0.5,2\n");
        write_file(*this / "spikes.csv", "time,index\n0.002,1\n0.001,0\n");
        write_file(*this / "loop.json", R"({"networks": {"inner": {"file": "loop.json"}}})");
        write_file(*this / "part.json", R"({"parameters": {"n": 5}, "nodes": {"input": {"size_in": 1}},
            "ensembles": {"a": {"n_neurons": "n", "dimensions": 1}}, "connections": [{"pre": "input", "post": "a"}]})");
    }
};

bool names_another_folder(const Json& value) {
    const bool has_path = value.text.find_first_of("/\\") != std::string::npos || trimmed(value.text) == "..";
    return (has_path && lower_case(value.key) == "file") || std::ranges::any_of(value.items, names_another_folder);
}

void read_inside_folder(const std::string& input) {
    static const Neighbours folder;
    constexpr std::string_view option = "\n--set ";
    const std::string bytes = input.substr(0, input.find(option));
    const std::string setting = input.substr(std::min(bytes.size() + option.size(), input.size()));
    if (setting.find_first_of("/\\") != std::string::npos || setting.find("..") != std::string::npos) return;
    if (names_another_folder(parse_json(decode_text(bytes, input_file()), input_file()))) return;
    ReadOptions options;
    options.sampler = [](const types::Object&, const Shape& shape, Seed) { return Array::filled(shape, 0.5); };
    if (const std::size_t equals = setting.find('='); equals != std::string::npos)
        options.settings.emplace_back(setting.substr(0, equals), setting.substr(equals + 1));
    const std::string stored = Document(folder / "model.json", bytes).read(options).json;
    try {
        parse_json(stored, input_file());
    } catch (const Error&) {
        require(false, "the text that a result file stores is JSON");
    }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    return fuzz(data, size, "32M", read_inside_folder);
}
