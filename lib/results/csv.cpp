#include "results/csv.hpp"

#include <charconv>

namespace nefsim::results {
namespace {

bool looks_like_formula(const std::string& text) {
    if (text.find_first_of("=+-@\t\r") != 0) return false;
    double number = 0;
    const char* end = text.data() + text.size();
    return std::from_chars(text.data(), end, number).ptr != end;
}

}  // namespace

std::string csv_cell(const std::string& text) {
    std::string cell = looks_like_formula(text) ? "'" + text : text;
    if (cell.find_first_of(",\"\r\n") == std::string::npos) return cell;
    std::string quoted = "\"";
    for (const char letter : cell) quoted.append(letter == '"' ? 2 : 1, letter);
    return quoted + '"';
}

std::string ColumnNames::cell(std::string name, const char* prefix) {
    while (!taken.insert(name).second) name.insert(0, prefix);
    return csv_cell(name);
}

}  // namespace nefsim::results
