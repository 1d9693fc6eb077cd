#include "model/formats/csv.hpp"

#include "fuzz/target.hpp"
#include "model/formats/text.hpp"

using namespace nefsim::model;
using namespace nefsim::tests;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    return fuzz(data, size, "16M", [](const std::string& bytes) {
        const nefsim::Array table = parse_csv(decode_text(bytes, input_file()), input_file());
        require_whole(table);
        require(table.rank() == 2 && table.size() > 0, "a table has rows and columns");
    });
}
