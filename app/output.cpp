#include "app/output.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>

#include "support/files.hpp"

namespace nefsim::app {
namespace {

int output_errno = 0;  // of the first write to standard output that failed

/// Escapes here too, so that no name can drive a terminal, whichever way it came.
bool write_line(std::FILE* stream, std::string_view lines) {
    std::string text;
    for (std::size_t start = 0, end = 0; end != std::string_view::npos; start = end + 1) {
        end = lines.find('\n', start);
        text += printable(lines.substr(start, end - start)) + "\n";
    }
    return std::fwrite(text.data(), 1, text.size(), stream) == text.size() && std::fflush(stream) == 0;
}

}  // namespace

void print(std::string_view line) {
    if (output_errno == 0 && !write_line(stdout, line)) output_errno = errno;
}

int account_for_output(int code, bool warns_if_closed) {
    if (output_errno == 0) return code;
    const bool is_closed = output_errno == EPIPE || output_errno == EBADF;
    if (is_closed && !warns_if_closed) return code;
    const std::string cause = is_closed ? "it is closed" : describe_errno(output_errno);
    print_error(to_text({{}, "cannot write to standard output: " + cause}, is_closed ? "warning" : "error"));
    return code == 0 && !is_closed ? static_cast<int>(Exit::cannot_write) : code;
}

void print_error(std::string_view line) { write_line(stderr, line); }

std::string describe_seconds(double seconds) {
    if (seconds < 0.9995e-3) return fmt::format("{:.3g} us", seconds * 1e6);
    if (seconds < 0.9995) return fmt::format("{:.3g} ms", seconds * 1e3);
    if (seconds < 100) return fmt::format("{:.3g} s", seconds);
    const auto whole = static_cast<std::uint64_t>(std::min(seconds, 1e15));
    if (whole < 3600) return fmt::format("{} min {:02} s", whole / 60, whole % 60);
    return fmt::format("{} h {:02} min", whole / 3600, whole / 60 % 60);
}

std::optional<std::size_t> terminal_columns(int stream) {
    winsize size{};
    return ioctl(stream, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? std::optional(size.ws_col) : std::nullopt;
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
