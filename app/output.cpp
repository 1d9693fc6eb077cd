#include "app/output.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

namespace nefsim::app {
namespace {

void write_line(std::FILE* stream, std::string_view line) {
    const std::string text = std::string(line) + "\n";
    std::fwrite(text.data(), 1, text.size(), stream);
    std::fflush(stream);
}

}  // namespace

void print(std::string_view line) { write_line(stdout, line); }

void print_error(std::string_view line) { write_line(stderr, line); }

std::string describe_seconds(double seconds) {
    if (seconds < 0.9995e-3) return fmt::format("{:.3g} us", seconds * 1e6);
    if (seconds < 0.9995) return fmt::format("{:.3g} ms", seconds * 1e3);
    if (seconds < 100) return fmt::format("{:.3g} s", seconds);
    const auto whole = static_cast<std::uint64_t>(std::min(seconds, 1e15));
    if (whole < 3600) return fmt::format("{} min {:02} s", whole / 60, whole % 60);
    return fmt::format("{} h {:02} min", whole / 3600, whole / 60 % 60);
}

std::string describe_count(std::uint64_t count) {
    return count < 1000 ? std::to_string(count) : fmt::format("{},{:03}", describe_count(count / 1000), count % 1000);
}

std::string counted(std::uint64_t count, std::string_view noun) {
    return fmt::format("{} {}{}", describe_count(count), noun, count == 1 ? "" : "s");
}

void print_table(std::string_view alignment, const std::vector<Row>& rows) {
    std::vector<std::size_t> widths(alignment.size());
    for (const Row& row : rows) {
        for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
    }
    for (const Row& row : rows) {
        std::string line;
        for (std::size_t i = 0; i < row.size(); ++i) {
            line += alignment[i] == '<' ? fmt::format("  {:<{}}", row[i], widths[i])
                                        : fmt::format("  {:>{}}", row[i], widths[i]);
        }
        print(line.erase(line.find_last_not_of(' ') + 1));
    }
}

}  // namespace nefsim::app
