#include "model/formats/csv_rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "model/formats/text.hpp"
#include "support/letters.hpp"

namespace nefsim::model {
namespace {

bool is_comment(std::string_view line) { return line.starts_with("# ") || line.starts_with("#\t"); }

std::string_view last_row(std::string_view text) {
    while (!text.empty()) {
        const std::size_t line_end = text.rfind('\n');
        const std::string_view line = trimmed(text.substr(line_end + 1));
        if (line.find_first_not_of(",;\t \"") != std::string_view::npos && !is_comment(line)) return line;
        text = text.substr(0, line_end == std::string_view::npos ? 0 : line_end);
    }
    return {};
}

}  // namespace

const std::string& CsvRow::cell(std::size_t column) const {
    static const std::string none;
    return column < cells.size() ? cells[column] : none;
}

std::size_t CsvRow::start() const {
    return static_cast<std::size_t>(std::ranges::find_if_not(cells, &std::string::empty) - cells.begin());
}

std::size_t CsvRow::width() const {
    std::size_t width = cells.size();
    while (width > 0 && cells[width - 1].empty()) --width;
    return width;
}

char csv_separator(std::string_view text) {
    if (text.size() > 5 && text.starts_with("sep=") && text[5] == '\n') return text[4];  // Excel's own note
    std::string outside_quotes;
    bool inside = false;
    for (const char letter : last_row(text)) {
        if (letter == '"') inside = !inside;
        if (!inside) outside_quotes += letter;
    }
    for (const std::string_view mark : {";", ",\t", "\t", ","}) {
        if (outside_quotes.find(mark) != std::string_view::npos) return mark[0];
    }
    // A last row of one cell may be a short one.
    const std::string_view rest = text.substr(0, text.rfind(last_row(text)));
    const std::string_view above = last_row(rest);
    const std::size_t mark = above.find_first_not_of("0123456789.eE+-");
    return mark != std::string_view::npos && mark > 0 && (above[mark] == ',' || above[mark] == ';') ? above[mark] : ' ';
}

RowSplitter::RowSplitter(std::string_view text, char separator, const Location& file)
    : text_(text), separator_(separator), where_{file.file, 1, 0} {}

bool RowSplitter::next(CsvRow& row) {
    for (; at_ < text_.size(); ++where_.line) {
        if (!is_comment(text_.substr(at_)) && (at_ > 0 || !text_.starts_with("sep="))) break;
        at_ = std::min(text_.find('\n', at_), text_.size()) + 1;
    }
    if (at_ >= text_.size()) return false;
    row.line = where_.line;
    row.cells.clear();
    const bool starts_quoted = text_[at_] == '"';
    std::size_t quoted = 0;
    do {
        while (at_blank()) ++at_;
        if (!at_line_end() && text_[at_] == '"') ++quoted;
        if (separator_ != ' ' || !at_line_end()) row.cells.push_back(cell());
    } while (!at_line_end() && ++at_ <= text_.size());
    row.is_blank_line = row.cells.size() <= 1 && quoted == 0 && row.width() == 0;
    row.is_quoted = quoted == row.cells.size();
    row.has_quoted_label = starts_quoted && quoted < row.width() && row.cells[0].find(',') == std::string_view::npos;
    ++at_;
    ++where_.line;
    return true;
}

bool RowSplitter::at_blank() const {
    return !at_line_end() && (text_[at_] == ' ' || (text_[at_] == '\t' && separator_ != '\t'));
}

std::string RowSplitter::quoted_part() {
    const Location start = where_;
    std::string part;
    for (++at_; at_ < text_.size(); ++at_) {
        if (text_[at_] == '"' && !text_.substr(++at_).starts_with('"')) return part;
        if (text_[at_] == '\n') ++where_.line;
        part += text_[at_];
    }
    throw Error(start, fmt::format("a quote in line {} is never closed", start.line));
}

std::string RowSplitter::cell() {
    constexpr std::string_view fixed_space = "\u00A0";
    std::string cell = !at_line_end() && text_[at_] == '"' ? quoted_part() : "";
    while (!at_line_end() && (separator_ == ' ' ? !at_blank() : text_[at_] != separator_)) cell += text_[at_++];
    std::string_view inner = trimmed(cell);
    if (inner.starts_with(fixed_space)) inner.remove_prefix(fixed_space.size());
    if (inner.ends_with(fixed_space)) inner.remove_suffix(fixed_space.size());
    return std::string(inner);
}

std::optional<double> csv_number(std::string cell) {
    constexpr std::string_view minus = "−";
    if (cell.starts_with(minus)) cell.replace(0, minus.size(), "-");
    if (cell.starts_with('+') && !cell.starts_with("+-")) cell.erase(0, 1);
    std::ranges::replace(cell, ',', '.');
    double number = 0;
    const auto [end, error] = std::from_chars(cell.data(), cell.data() + cell.size(), number);
    if (cell.empty() || end != cell.data() + cell.size()) return std::nullopt;
    return error == std::errc() ? number : NAN;
}

std::optional<bool> csv_truth(std::string_view cell) {
    const std::string word = lower_case(cell);
    return word == "true" || word == "false" ? std::optional(word == "true") : std::nullopt;
}

bool stands_for_number(const std::string& cell) {
    if (csv_number(cell) || csv_truth(cell)) return true;
    const std::string word = lower_case(cell);
    for (const char* gap : {"na", "n/a", "#n/a", "null", "none", "-", "?", "#div/0!", "#value!", "#ref!", "#num!",
                            "#name?", "#null!", "<na>"}) {
        if (word == gap) return true;
    }
    if (!cell.empty() && cell.find_first_not_of("0123456789.,%$' ", cell[0] == '-' ? 1 : 0) == std::string_view::npos)
        return true;
    // Several numbers, between other separators than the file's.
    constexpr std::string_view marks = " \t,;";
    std::size_t start = cell.find_first_not_of(marks);
    if (start == std::string_view::npos) return false;
    while (start != std::string_view::npos) {
        const std::size_t end = cell.find_first_of(marks, start);
        if (!csv_number(cell.substr(start, end - start))) return false;
        start = cell.find_first_not_of(marks, end);
    }
    return true;
}

}  // namespace nefsim::model
