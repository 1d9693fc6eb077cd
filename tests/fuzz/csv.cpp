// The input is read as a model's matrix, as its "columns", as the runs of --table and as the targets of a fit.
#include "model/formats/csv.hpp"

#include "fuzz/study.hpp"
#include "fuzz/target.hpp"
#include "model/formats/text.hpp"
#include "stats/targets.hpp"
#include "sweep/grid.hpp"

using namespace nefsim;
using namespace nefsim::model;
using namespace nefsim::tests;

namespace {

std::string find_key(const std::string& word) { return two_runs().find_key(word) != nullptr ? word : ""; }

void require_table(const Array& table) {
    require_whole(table);
    require(table.rank() == 2 && table.size() > 0, "a table has rows and columns");
}

void read_as_runs(const std::string& text) {
    sweep::Axis axis{.file = input_file(), .text = text};
    sweep::fill_from_table(axis, {find_key, {"n", "kind"}});
    require(axis.rows() > 0 && axis.cells.size() == axis.rows() * axis.keys.size(), "each run has every key");
    sweep::Grid({axis}).columns(0, axis.rows());
}

void read_as_targets(const std::string& text) {
    const stats::Targets targets = stats::read_targets(text, input_file(), find_key, {"n"}, two_runs().metrics);
    for (const stats::Target& target : targets.columns) {
        require(target.values.size() == targets.rows.size(), "a target has a cell in each row");
        const double scale = target.scale(0);
        require(scale > 0 && std::isfinite(scale), "a miss can be divided by its scale");
    }
}

void read_in_every_way(const std::string& bytes) {
    const std::string text = decode_text(bytes, input_file());
    attempt([&] { read_as_runs(text); });
    attempt([&] { read_as_targets(text); });
    attempt([&] {
        const std::vector<std::string> headings{"time", "index"};
        CsvTable named(text, input_file(), is_one_of(headings));
        require_table(read_columns(named, headings));
    });
    CsvTable numbers(text, input_file());
    require_table(read_matrix(numbers));
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    return fuzz(data, size, "16M", read_in_every_way);
}
