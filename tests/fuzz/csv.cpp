#include "model/formats/csv.hpp"

#include "fuzz/target.hpp"
#include "model/formats/text.hpp"

using namespace nefsim::model;
using namespace nefsim::tests;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    return fuzz(data, size, "16M", [](const std::string& bytes) {
        const std::string text = decode_text(bytes, input_file());
        CsvTable named(text, input_file(), [](const std::string& word) { return word.size() == 1; });
        named.for_each_row([](const CsvRow& row) { require(row.width() > 0, "a row has a value"); });
        CsvTable numbers(text, input_file());
        const nefsim::Array table = read_matrix(numbers);
        require_whole(table);
        require(table.rank() == 2 && table.size() > 0, "a table has rows and columns");
    });
}
