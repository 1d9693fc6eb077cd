#include "model/formats/csv.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "model/formats/text.hpp"

namespace nefsim::model {
namespace {

constexpr std::size_t most_titles = 100;  // rows that are searched for names

/// "1,234" is 1234 in some countries and 1.234 in others.
bool may_group_thousands(std::string_view cell) {
    if (cell.starts_with('-') || cell.starts_with('+')) cell.remove_prefix(1);
    const std::size_t mark = cell.find_first_of(",.");
    return mark >= 1 && mark <= 3 && cell[0] != '0' && cell.size() == mark + 4 &&
           cell.find_first_of("eE") == std::string_view::npos;
}

/// What pandas and R's readr call a column of row numbers that they have read back.
bool is_placeholder(const std::string& heading) { return heading.starts_with("Unnamed: ") || heading == "...1"; }

bool lacks_label_heading(const CsvRow& header, const CsvRow& row) {
    return row.has_quoted_label && header.cells.size() + 1 == row.cells.size();
}

bool has_blank_corner(const CsvRow& header) { return header.cells[0].empty() || is_placeholder(header.cells[0]); }

std::span<const std::string> after_label(const CsvRow& row) {
    return std::span(row.cells).first(row.width()).subspan(1);
}

bool has_number(const CsvRow& row) {
    return std::ranges::any_of(row.cells, [](const std::string& cell) { return cell == "null" || csv_number(cell); });
}

}  // namespace

bool counts_from(std::size_t start, std::span<const std::string> cells) {
    for (const std::string& cell : cells) {
        if (cell != std::to_string(start++)) return false;
    }
    return !cells.empty();
}

CsvTable::CsvTable(std::string_view text, const Location& file, const IsName& is_name)
    : text_(text), file_(file), separator_(csv_separator(text)) {
    if (is_name) {
        find_names(is_name);
    } else {
        find_numbers();
    }
    if (above_.empty()) return;
    header_ = above_.back();
    if (lacks_label_heading(header_, first_)) header_.cells.emplace(header_.cells.begin());
}

void CsvTable::split_where(const std::function<bool(const CsvRow&)>& starts_values) {
    above_.clear();
    for (RowSplitter rows(text_, separator_, file_); rows.next(first_);) {
        if (first_.width() == 0) continue;
        if (starts_values(first_)) return;
        above_.push_back(first_);
    }
    first_ = {};
}

void CsvTable::find_numbers() {
    const auto starts_numbers = [this](const CsvRow& row) {
        const std::string& cell = row.cells[row.start()];
        if (csv_truth(cell) && row.width() > row.start() + 1) return stands_for_number(row.cells[row.width() - 1]);
        if (stands_for_number(cell)) return true;
        const bool has_label = !above_.empty() && row.width() > 1 && !has_blank_corner(row) &&
                               (has_blank_corner(above_.back()) || lacks_label_heading(above_.back(), row));
        return has_label && std::ranges::all_of(after_label(row), [](const std::string& cell) {
                   return csv_number(cell) || csv_truth(cell);
               });
    };
    split_where(starts_numbers);
    if (first_.width() == 1 && separator_ == ' ' && !above_.empty()) {  // keeps the words of each title together
        RowSplitter lines(text_, no_separator, file_);
        CsvRow whole;
        for (CsvRow& row : above_) {
            while (whole.line < row.line && lines.next(whole)) continue;
            row = whole;
        }
    }
    // In ",0,1" the numbers are headings, unless the empty cell is a margin. ",0" needs row numbers too.
    if (first_.width() < 2 || !first_.cells[0].empty() || !counts_from(0, after_label(first_))) return;
    const std::uint32_t numbered = first_.line;
    split_where([&](const CsvRow& row) { return row.line > numbered; });
    if (first_.cell(0).empty() || (first_.width() == 2 && first_.cell(0) != "0")) split_where(starts_numbers);
}

void CsvTable::find_names(const IsName& is_name) {
    const char guess = separator_;
    std::tuple<bool, std::ptrdiff_t, std::size_t> best{};
    char best_separator = guess;
    CsvRow header;
    // Remarks may hold any separator, so each is tried. A title with a name in it is seldom as wide as the values.
    for (const char separator : {guess, ',', ';', '\t'}) {
        separator_ = separator;
        try {
            bool has_names = false;  // until then, a number may be part of a title or be a heading itself
            split_where([&](const CsvRow& row) {
                const bool is_below = std::exchange(has_names, has_names || std::ranges::any_of(row.cells, is_name));
                return (is_below && has_number(row)) || above_.size() == most_titles;
            });
            if (!has_names)
                split_where([&](const CsvRow& row) { return has_number(row) || above_.size() == most_titles; });
        } catch (const Error&) {
            continue;  // its quotes do not fit this separator
        }
        if (above_.empty()) continue;
        if (header.line == 0 && separator == guess)
            header = first_.cells.empty() ? above_.front() : above_.back();  // if all are misspelt
        const CsvRow& values = first_.cells.empty() ? above_.back() : first_;
        for (const CsvRow& row : above_) {
            const std::ptrdiff_t names = std::ranges::count_if(row.cells, is_name);
            const bool fits = row.cells.size() == values.cells.size() || row.width() == values.width() ||
                              lacks_label_heading(row, values);
            const std::tuple merit(fits, names, row.width());
            if (names > 0 && merit > best) std::tie(best, best_separator, header) = std::tie(merit, separator, row);
        }
    }
    separator_ = best_separator;
    // No name can be its own value, so a title that repeats the header is only a title.
    const auto starts_values = [&](const CsvRow& row) { return row.line > header.line && row.cells != header.cells; };
    split_where(starts_values);
    if (header.cells.size() != 1 || lacks_label_heading(header, first_)) return;
    // In a table of one column, neither blanks nor decimal commas separate anything.
    separator_ = guess == ' ' || guess == ',' ? no_separator : guess;
    split_where(starts_values);
}

std::size_t CsvTable::unnamed_columns() const {
    std::size_t column = std::min(header_.start(), first_.start() + 1);
    while (is_placeholder(header_.cell(column))) ++column;
    return column;
}

void CsvTable::for_each_row(const std::function<void(const CsvRow&)>& visit) {
    // An empty row may be mere spacing, or all that is left of missing values.
    const bool is_one_column = first_.width() == first_.start() + 1;
    std::uint32_t gap = 0;
    std::uint32_t suspect = 0;
    std::size_t visited = 0;
    std::size_t spaced = 0;
    CsvRow row;
    for (RowSplitter rows(text_, separator_, file_); rows.next(row);) {
        if (row.width() == 0) {
            // Empty quotes, or empty cells right below a full header, are how pandas writes missing values.
            const bool is_missing = row.cells.size() == 1 || (visited == 0 && row.cells.size() == header_.width());
            if (suspect == 0 && is_missing && !row.is_blank_line && row.line > header_.line) suspect = row.line;
            if (gap == 0 && visited > 0 && (is_one_column || !row.is_blank_line)) gap = row.line;
        } else if (row.line >= first_.line && !first_.cells.empty()) {
            if (gap != 0 && ++spaced == 1 && suspect == 0) suspect = gap;
            gap = 0;
            ++visited;
            visit(row);
        }
    }
    const bool is_double_spaced = spaced > 1 && spaced + 1 == visited;
    if (suspect != 0 && !is_double_spaced) {
        warn(suspect,
             "line {} is empty and is skipped, so the rows below it move up\n"
             "if a value is missing, write it; otherwise delete the line",
             suspect);
    }
    check_marks();
}

std::optional<double> CsvTable::number(const CsvRow& row, std::size_t column) {
    const std::string& cell = row.cell(column);
    const std::optional<double> value = csv_number(cell);
    const std::size_t at = cell.find_first_of(",.");
    if (!value || at == std::string_view::npos) return value;
    Mark& mark = cell[at] == ',' ? comma_ : point_;
    if (mark.line == 0) mark = {row.line, in_quotes(cell)};
    mark.may_group_thousands = mark.may_group_thousands && may_group_thousands(cell);
    return value;
}

void CsvTable::check_marks() {
    constexpr const char* remedy = "write decimal points, and no separator of thousands";
    if (comma_.line != 0 && point_.line != 0) {
        fail(comma_.line, "the decimal comma of {} in line {} conflicts with the point in line {}, in {}\n{}",
             comma_.example, comma_.line, point_.line, point_.example, remedy);
    }
    if (comma_.line != 0 && comma_.may_group_thousands && separator_ != ';') {
        fail(comma_.line, "the comma of {} in line {} may mark decimals or thousands\n{}", comma_.example, comma_.line,
             remedy);
    }
    if (point_.line != 0 && point_.may_group_thousands && separator_ == ';') {
        warn(point_.line,
             "the point of {} in line {} is read as a decimal point, but beside semicolons it may mark thousands\n"
             "if it does, leave it out; otherwise write commas between the cells",
             point_.example, point_.line);
    }
}

}  // namespace nefsim::model
