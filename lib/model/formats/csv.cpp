#include "model/formats/csv.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>

#include "model/formats/text.hpp"
#include "support/letters.hpp"

namespace nefsim::model {
namespace {

constexpr std::size_t npos = std::string_view::npos;

bool is_comment(std::string_view line) { return line.starts_with("# ") || line.starts_with("#\t"); }

std::string_view last_row(std::string_view text) {
    while (!text.empty()) {
        const std::size_t line_end = text.rfind('\n');
        const std::string_view line = trimmed(text.substr(line_end + 1));
        if (line.find_first_not_of(",;\t \"") != npos && !is_comment(line)) return line;
        text = text.substr(0, line_end == npos ? 0 : line_end);
    }
    return {};
}

class RowSplitter {
public:
    RowSplitter(std::string_view text, char separator, const Location& file)
        : text_(text), separator_(separator), where_{file.file, 1, 0} {}

    bool next(CsvRow& row) {
        if (at_ >= text_.size()) return false;
        row.line = where_.line;
        row.cells.clear();
        if (is_comment(text_.substr(at_))) at_ = std::min(text_.find('\n', at_), text_.size());
        do {
            skip_blanks();
            if (separator_ != ' ' || !at_line_end()) row.cells.push_back(cell());
        } while (!at_line_end() && ++at_ <= text_.size());
        ++at_;
        ++where_.line;
        return true;
    }

private:
    bool at_line_end() const { return at_ >= text_.size() || text_[at_] == '\n'; }
    bool at_blank() const {
        return !at_line_end() && (text_[at_] == ' ' || (text_[at_] == '\t' && separator_ != '\t'));
    }
    bool at_cell_end() const { return at_line_end() || (separator_ == ' ' ? at_blank() : text_[at_] == separator_); }
    void skip_blanks() {
        while (at_blank()) ++at_;
    }

    std::string quoted_part() {
        const Location start = where_;
        std::string part;
        for (++at_; at_ < text_.size(); ++at_) {
            if (text_[at_] == '"' && !text_.substr(++at_).starts_with('"')) return part;
            if (text_[at_] == '\n') ++where_.line;
            part += text_[at_];
        }
        throw Error(start, fmt::format("a quote in line {} is never closed", start.line));
    }

    std::string cell() {
        std::string cell = !at_line_end() && text_[at_] == '"' ? quoted_part() : "";
        while (!at_cell_end()) cell += text_[at_++];
        return std::string(trimmed(cell));
    }

    std::string_view text_;
    char separator_;
    std::size_t at_ = 0;
    Location where_;
};

/// A damaged or missing number, which must not pass for a word of a header.
bool stands_for_number(const std::string& cell) {
    if (csv_number(cell)) return true;
    const std::string word = lower_case(cell);
    for (const char* gap : {"na", "n/a", "#n/a", "null", "none", "-", "?", "#div/0!", "#value!", "#ref!", "#num!"}) {
        if (word == gap) return true;
    }
    if (!cell.empty() && cell.find_first_not_of("0123456789.,%$' ", cell[0] == '-' ? 1 : 0) == npos) return true;
    // Several numbers, between other separators than the file's.
    constexpr std::string_view marks = " \t,;";
    std::size_t start = cell.find_first_not_of(marks);
    if (start == npos) return false;
    while (start != npos) {
        const std::size_t end = cell.find_first_of(marks, start);
        if (!csv_number(cell.substr(start, end - start))) return false;
        start = cell.find_first_not_of(marks, end);
    }
    return true;
}

/// Like "1.5x", "(0.5)" or "~3", or in the wide digits of East Asian keyboards.
bool starts_like_number(std::string_view cell) {
    if (cell.starts_with("−")) return true;
    cell.remove_prefix(std::min(cell.find_first_not_of("+-.,(~<>$' "), cell.size()));
    return cell.find_first_of("0123456789") == 0 || (cell.substr(0, 3) >= "０" && cell.substr(0, 3) <= "９");
}

/// Like "s,-,-", where a dash means no unit.
bool lists_units(const CsvRow& row) {
    return std::ranges::all_of(row.cells,
                               [](const std::string& cell) { return cell == "-" || !stands_for_number(cell); });
}

/// "1,234" is 1234 in some countries and 1.234 in others.
bool may_group_thousands(std::string_view cell) {
    if (cell.starts_with('-') || cell.starts_with('+')) cell.remove_prefix(1);
    const std::size_t comma = cell.find(',');
    return comma >= 1 && comma <= 3 && cell[0] != '0' && cell.size() == comma + 4 && cell.find_first_of("eE") == npos;
}

class NumberTable {
public:
    NumberTable(char separator, Location file) : separator_(separator), file_(std::move(file)) {}

    void add(const CsvRow& row) {
        const auto first = std::ranges::find_if_not(row.cells, &std::string::empty);
        if (first_line_ == 0 && !stands_for_number(*first)) return headers_.push_back(row);
        if (first_line_ == 0) start(row, static_cast<std::size_t>(first - row.cells.begin()));
        if (row.cells.size() < end_ || used_width(row) > end_) {
            fail(row.line, fmt::format("line {} has {}, but line {} has {}\nevery row needs the same number of cells",
                                       row.line, cells(used_width(row)), first_line_, cells(end_)));
        }
        for (std::size_t column = 0; column < end_; ++column) {
            if (column >= begin_) {
                values_.push_back(number(row, column));
            } else if (!row.cells[column].empty()) {
                fail_empty(first_line_, column);
            }
        }
    }

    Array finish() {
        if (values_.empty() && headers_.empty()) fail(0, "the file is empty");
        if (values_.empty()) number(headers_.back(), 0);
        if (marks_.are_mixed()) {
            fail(std::max(marks_.comma_line(), marks_.point_line()),
                 fmt::format("line {} has a decimal comma, and line {} a decimal point\n"
                             "use one of them, and no separator of thousands",
                             marks_.comma_line(), marks_.point_line()));
        }
        marks_.require_decimal_commas(file_);
        return {{values_.size() / (end_ - begin_), end_ - begin_}, std::move(values_)};
    }

private:
    static std::string cells(std::size_t count) { return fmt::format("{} cell{}", count, count == 1 ? "" : "s"); }

    static std::size_t used_width(const CsvRow& row) {
        std::size_t width = row.cells.size();
        while (row.cells[width - 1].empty()) --width;
        return width;
    }

    /// Columns that are empty throughout are margins, unless the header names them.
    void start(const CsvRow& row, std::size_t first) {
        first_line_ = row.line;
        begin_ = first;
        end_ = used_width(row);
        if (headers_.empty()) return;
        const CsvRow& above = headers_.back();
        if (above.cells.size() == row.cells.size() && used_width(above) > end_) fail_empty(row.line, end_);
        const auto numbers = static_cast<std::size_t>(std::ranges::count_if(above.cells, stands_for_number));
        const bool mostly_numbers = 2 * numbers >= end_ + (separator_ == ' ' ? 1 : 0);  // but "Trial 2" is a title
        const bool lone_typo = end_ == 1 && starts_like_number(above.cells[0]);
        if (used_width(above) == end_ && ((mostly_numbers && !lists_units(above)) || lone_typo)) {
            number(above, begin_);  // more likely a row with a mistake than a header
        }
    }

    double number(const CsvRow& row, std::size_t column) {
        const std::string& cell = row.cells[column];
        if (cell.empty()) fail_empty(row.line, column);
        const std::optional<double> value = csv_number(cell);
        if (!value || !std::isfinite(*value)) {
            fail(row.line, fmt::format("{} in line {}, column {} is not a finite number\n"
                                       "only a title and a header, above the numbers, may hold words",
                                       in_quotes(cell), row.line, column + 1));
        }
        marks_.add(cell, row.line);
        return *value;
    }

    [[noreturn]] void fail(std::uint32_t line, std::string message) const {
        throw Error(Location{file_.file, line, 0}, std::move(message));
    }
    [[noreturn]] void fail_empty(std::uint32_t line, std::size_t column) const {
        fail(line, fmt::format("the cell in line {}, column {} is empty\nwrite 0 if you mean zero", line, column + 1));
    }

    char separator_;
    Location file_;
    std::vector<CsvRow> headers_;
    std::vector<double> values_;
    std::size_t begin_ = 0;  // the columns in use
    std::size_t end_ = 0;
    std::uint32_t first_line_ = 0;  // of the first number
    DecimalMarks marks_{separator_};
};

}  // namespace

char csv_separator(std::string_view text) {
    if (text.size() > 5 && text.starts_with("sep=") && text[5] == '\n') return text[4];  // Excel's own note
    std::string outside_quotes;
    bool inside = false;
    for (const char letter : last_row(text)) {
        if (letter == '"') inside = !inside;
        if (!inside) outside_quotes += letter;
    }
    for (const std::string_view mark : {";", ",\t", "\t", ","}) {
        if (outside_quotes.find(mark) != npos) return mark[0];
    }
    // A last row of one cell may be a short one.
    const std::string_view rest = text.substr(0, text.rfind(last_row(text)));
    const std::string_view above = last_row(rest);
    const std::size_t mark = above.find_first_not_of("0123456789.eE+-");
    return mark != npos && mark > 0 && (above[mark] == ',' || above[mark] == ';') ? above[mark] : ' ';
}

void for_each_csv_row(std::string_view text, char separator, const Location& file,
                      const std::function<void(const CsvRow&)>& visit) {
    RowSplitter splitter(text, separator, file);
    CsvRow row;
    if (text.starts_with("sep=")) splitter.next(row);
    while (splitter.next(row)) {
        if (!std::ranges::all_of(row.cells, &std::string::empty)) visit(row);
    }
}

std::optional<double> csv_number(std::string cell) {
    constexpr std::string_view minus = "−";
    constexpr std::string_view fixed_space = "\u00A0";
    if (cell.starts_with(fixed_space)) cell.erase(0, fixed_space.size());
    if (cell.ends_with(fixed_space)) cell.resize(cell.size() - fixed_space.size());
    if (cell.starts_with(minus)) cell.replace(0, minus.size(), "-");
    if (cell.starts_with('+') && !cell.starts_with("+-")) cell.erase(0, 1);
    std::ranges::replace(cell, ',', '.');
    double number = 0;
    const auto [end, error] = std::from_chars(cell.data(), cell.data() + cell.size(), number);
    if (cell.empty() || end != cell.data() + cell.size()) return std::nullopt;
    return error == std::errc() ? number : NAN;
}

void DecimalMarks::add(std::string_view number, std::uint32_t line) {
    if (point_line_ == 0 && number.find('.') != npos) point_line_ = line;
    if (number.find(',') == npos) return;
    if (comma_line_ == 0) comma_line_ = line;
    comma_is_decimal_ = comma_is_decimal_ || !may_group_thousands(number);
}

void DecimalMarks::require_decimal_commas(const Location& file) const {
    if (comma_line_ == 0 || comma_is_decimal_) return;
    throw Error(Location{file.file, comma_line_, 0},
                fmt::format("the comma in a number of line {} may mark decimals or thousands\n"
                            "write decimal points, and no separator of thousands",
                            comma_line_));
}

Array parse_csv(std::string_view text, const Location& file) {
    const char separator = csv_separator(text);
    NumberTable table(separator, file);
    for_each_csv_row(text, separator, file, [&table](const CsvRow& row) { table.add(row); });
    return table.finish();
}

}  // namespace nefsim::model
