// A CSV table as an array. Its header is optional, so a row or column of numbers may be no values at all.
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "model/formats/csv.hpp"
#include "model/formats/text.hpp"
#include "support/counts.hpp"
#include "support/letters.hpp"

namespace nefsim::model {
namespace {

/// Like "1.5x", "(0.5)" or "~3", or in the wide digits of East Asian keyboards.
bool starts_like_number(std::string_view cell) {
    if (cell.starts_with("−")) return true;
    cell.remove_prefix(std::min(cell.find_first_not_of("+-.,(~<>$' "), cell.size()));
    return cell.find_first_of("0123456789") == 0 || (cell.substr(0, 3) >= "０" && cell.substr(0, 3) <= "９");
}

/// What spreadsheets in other languages write for a failed formula, such as "#WERT!", and people for no value.
bool marks_gap(const std::string& word) {
    constexpr std::string_view marks[] = {"#nv", "#n/d", "#n/b", "#n/v", "#i/t", "#Н/Д",
                                          "--",  "–",    "—",    "n.a.", "n.d."};
    const bool is_error = word.starts_with('#') && word.find(' ') == std::string_view::npos &&
                          word.find_last_of("!?#") + 1 == word.size();
    return (is_error && word.size() > 2) || word.starts_with("err:") || std::ranges::count(marks, word) > 0;
}

/// Like the "50E-03" of "1,50E-03". A number of its own would have a point, or be short like "5e-03".
bool ends_mantissa(const std::string& cell) {
    const std::size_t end = cell.find_first_not_of("0123456789");
    return end != std::string_view::npos && end > 0 && (cell[end] == 'E' || (cell[end] == 'e' && end > 1));
}

/// Like "about 0.5", "O.5" or "missing". `with_whole` adds "about 5" and "l2", which are more often titles.
bool hides_number(const std::string& cell, bool with_whole) {
    const std::string word = lower_case(cell);
    if (marks_gap(word)) return true;
    if (word == "missing" || word == "error" || word == "unknown") return with_whole;
    for (std::size_t at = 0; (at = cell.find_first_of("0123456789", at)) != std::string_view::npos; ++at) {
        if (with_whole || (at > 0 && (cell[at - 1] == '.' || cell[at - 1] == ','))) return true;
    }
    return false;
}

/// Like "s,-,-", where a dash means no unit, or "true,predicted".
bool is_text(const std::string& cell) { return cell == "-" || csv_truth(cell) || !stands_for_number(cell); }

class MatrixReader {
public:
    explicit MatrixReader(CsvTable& table) : table_(table) {}

    Array read() && {
        if (first_.cells.empty() && header_.cells.empty()) table_.fail(0, "the file is empty");
        if (first_.cells.empty()) refuse_without_values(table_.above().back());
        check_rows_above();
        table_.for_each_row([this](const CsvRow& row) { add(row); });
        check_first_row();
        check_split_decimals();
        check_row_labels();
        return std::move(matrix_);
    }

private:
    [[noreturn]] void fail_empty(std::uint32_t line, std::size_t column) const {
        table_.fail(line, "the cell in line {}, column {} is empty\nwrite 0 if you mean zero", line, column + 1);
    }

    double number(const CsvRow& row, std::size_t column) {
        const std::string& cell = row.cell(column);
        if (cell.empty()) fail_empty(row.line, column);
        if (const std::optional<double> value = table_.number(row, column); value && std::isfinite(*value))
            return *value;
        if (const std::optional<bool> truth = csv_truth(cell)) {
            has_later_truth_ = row.line > first_.line;
            return *truth ? 1 : 0;
        }
        table_.fail(row.line,
                    "{} in line {}, column {} is not a finite number\n"
                    "only a title and a header, above the numbers, may hold words; \"# \" before a line skips it",
                    in_quotes(cell), row.line, column + 1);
    }

    /// A row is taken for a header if it begins with a word, and also in "true,word".
    [[noreturn]] void refuse_without_values(const CsvRow& last) {
        for (std::size_t column = last.start(); column < last.width(); ++column) number(last, column);
        table_.fail(last.line, "the file has no values below its header");
    }

    /// Columns that are empty throughout are margins, unless the header names them.
    void add(const CsvRow& row) {
        if (row.cells.size() < end_ || row.width() > end_) {
            table_.fail(row.line, "line {} has {}, but line {} has {}\nevery row needs the same number of cells{}",
                        row.line, counted(row.width(), "cell"), first_.line, counted(end_, "cell"),
                        table_.separator() == ',' && std::max(row.width(), end_) == 2 ? one_column_remedy : "");
        }
        if (row.start() < begin_) fail_empty(first_.line, row.start());
        for (std::size_t column = begin_; column < end_; ++column) {
            const std::string& cell = row.cells[column];
            const bool is_named_row = column < labels_ && !stands_for_number(first_.cells[column]);
            matrix_.values.push_back(is_named_row ? NAN : number(row, column));
            if (matrix_.rows() > 0 &&
                (cell.find_first_of(".,") != std::string_view::npos || cell.find("e-") != std::string_view::npos)) {
                ++with_decimals_[column];
            }
        }
        has_unquoted_row_ = has_unquoted_row_ || !row.is_quoted;
        are_split_mantissas_ = are_split_mantissas_ && row.cell(0).size() <= 2 && ends_mantissa(row.cell(1));
        ++matrix_.shape[0];
        has_padded_part_ = has_padded_part_ || row.cell(0) == "-0" || (row.cell(1).size() > 1 && row.cell(1)[0] == '0');
    }

    /// A row with a mistake must not pass for a header or title.
    void check_rows_above() {
        const std::vector<CsvRow>& above = table_.above();
        if (above.empty() || labels_ > begin_) return;
        if (header_.cells.size() == first_.cells.size() && header_.width() > end_) fail_empty(first_.line, end_);
        const auto numbers = static_cast<std::size_t>(std::ranges::count_if(header_.cells, stands_for_number));
        const bool mostly_numbers = 2 * numbers >= end_ + (table_.separator() == ' ' ? 1 : 0);  // "Trial 2" is a title
        const bool is_damaged = (mostly_numbers && !std::ranges::all_of(header_.cells, is_text)) ||
                                (end_ == 1 && starts_like_number(header_.cells[0]) &&
                                 (table_.separator() != ' ' || header_.cells[0].find(' ') == std::string_view::npos));
        if (header_.width() == end_ && is_damaged) number(header_, begin_);

        for (std::size_t i = above.size(); i-- > 0 && above[i].width() >= end_;) {
            const bool follows_row = i > 0 && above[i - 1].line + 1 == above[i].line;
            const bool is_second_header = follows_row && above[i - 1].width() >= end_;
            for (const std::string& cell : above[i].cells) {
                if (!hides_number(cell, is_second_header)) continue;
                return table_.warn(above[i].line,
                                   "line {} is skipped as a header or title, but {} may be a damaged value\n"
                                   "if it is, write a plain number; otherwise begin the line with \"# \"",
                                   above[i].line, in_quotes(cell));
            }
            if (!follows_row) return;
        }
    }

    /// "0,1,2" and "TRUE,FALSE" are headers in some files and values in others.
    void check_first_row() {
        const std::span cells = std::span(first_.cells).subspan(begin_, end_ - begin_);
        const bool has_header = header_.width() == end_ && header_.line + 1 == first_.line;
        // Above a single column, that may be a title.
        if (matrix_.rows() < 2 || (has_header && (cells.size() > 1 || !csv_truth(cells[0])))) return;
        const std::span below = std::span(matrix_.values).subspan(cells.size());
        const bool is_binary =
            std::ranges::all_of(below, [](double value) { return value * value == std::abs(value); });
        const bool is_truths = !has_later_truth_ && std::ranges::all_of(cells, [](const std::string& cell) {
            return csv_truth(cell).has_value();
        });
        const std::string shown = in_quotes(fmt::to_string(fmt::join(cells, ",")));
        if (is_truths && !is_binary) {
            matrix_.values.erase(matrix_.values.begin(), matrix_.values.begin() + std::ssize(cells));
            --matrix_.shape[0];
            return table_.warn(first_.line, "line {}, {}, is skipped as a header\nif it holds values, write 1 and 0",
                               first_.line, shown);
        }
        const bool differs = std::ranges::count(with_decimals_, matrix_.rows() - 1) > 0;
        const bool counts_on = below.back() + 1 == static_cast<double>(matrix_.size());
        const bool is_plain = cells.size() == 1 || counts_on || (cells.size() == 2 && is_binary);
        const bool is_numbered =
            (counts_from(0, cells) && (differs || !is_plain)) || (counts_from(1, cells) && differs && cells.size() > 1);
        // R quotes names and no numbers. Others quote a number for its decimal comma.
        const bool is_quoted_alone = first_.is_quoted && has_unquoted_row_ && header_.cells.empty() &&
                                     std::ranges::none_of(cells, [](const std::string& cell) {
                                         return cell.find(',') != std::string_view::npos;
                                     });
        if (!is_truths && !is_numbered && !is_quoted_alone) return;
        table_.warn(first_.line,
                    "line {}, {}, is read as the first row of values, but may be a header\n"
                    "if it is, delete it (pandas: header=False); otherwise put a header of words above it",
                    first_.line, shown);
    }

    /// With decimal commas and nothing else between the cells, each number looks like two whole ones.
    bool are_split_decimals() const {
        if (table_.separator() != ',' || begin_ != 0 || end_ % 2 != 0) return false;
        const bool is_unnamed_pair = end_ == 2 && header_.width() != 2 && matrix_.rows() > 1;
        if (are_split_mantissas_ && (is_unnamed_pair || 2 * header_.width() == end_)) return true;
        double largest_whole = 0;
        double largest_part = 0;
        bool are_parts_round = true;
        for (std::size_t i = 0; i < matrix_.size(); i += 2) {
            const double whole = matrix_.values[i];
            const double part = matrix_.values[i + 1];
            if (whole != std::floor(whole) || part != std::floor(part) || part < 0) return false;
            largest_whole = std::max(largest_whole, std::abs(whole));
            largest_part = std::max(largest_part, part);
            are_parts_round = are_parts_round && std::fmod(part, 10) == 0;
        }
        const auto digits = [](double number) { return std::floor(std::log10(std::max(number, 1.0))); };
        const bool looks_decimal = has_padded_part_ || (largest_whole == 0 && largest_part > 1) ||
                                   (digits(largest_part) > digits(largest_whole) && !are_parts_round);
        return std::ranges::max(with_decimals_) == 0 &&
               (2 * header_.width() == end_ || (is_unnamed_pair && looks_decimal));
    }

    void check_split_decimals() {
        if (!are_split_decimals()) return;
        table_.warn(first_.line,
                    "\"{},{}\" in line {} is read as two values, but may be one with a decimal comma\n"
                    "if they are two, give each column a heading{}",
                    first_.cells[0], first_.cells[1], first_.line, one_column_remedy);
    }

    bool counts_rows(std::size_t column) const {
        const double start = matrix_(0, column);
        for (std::size_t row = 0; row < matrix_.rows(); ++row) {
            if (matrix_(row, column) != start + static_cast<double>(row)) return false;
        }
        return (start == 0 || start == 1) && with_decimals_[begin_ + column] == 0;
    }

    /// Labels that are other numbers stay, since they may be the times of a series.
    void check_row_labels() {
        constexpr const char* remedy = "save the file with index=False (pandas) or row.names=FALSE (R)";
        const std::size_t columns = matrix_.columns();
        std::size_t dropped = 0;
        while (begin_ + dropped < labels_ && (std::isnan(matrix_(0, dropped)) || counts_rows(dropped))) ++dropped;
        const bool may_be_labels = first_.has_quoted_label || header_.cell(begin_) == "index" ||
                                   header_.cell(begin_) == "X" || header_.cell(begin_) == "Row" ||
                                   (header_.width() + 1 == end_ && header_.line + 1 == first_.line);
        const bool has_several_levels = header_.width() == end_ && header_.start() > begin_ + 1;
        if (begin_ + dropped < labels_ || has_several_levels ||
            (dropped == 0 && columns > 1 && matrix_.rows() > 1 && may_be_labels && counts_rows(0))) {
            table_.warn(first_.line,
                        "column {}, which begins with {} in line {}, is read as values, but may be row numbers\n"
                        "if it is, {}; otherwise give it a heading of your own",
                        begin_ + dropped + 1, in_quotes(first_.cells[begin_ + dropped]), first_.line, remedy);
        }
        if (dropped == 0) return;
        table_.warn(first_.line,
                    "the first column, which begins with {} in line {}, is left out as row numbers or names\n"
                    "to keep it, give it a heading; otherwise {}",
                    in_quotes(first_.cells[begin_]), first_.line, remedy);
        std::size_t kept = 0;
        for (std::size_t i = 0; i < matrix_.values.size(); ++i) {
            if (i % columns >= dropped) matrix_.values[kept++] = matrix_.values[i];
        }
        matrix_.values.resize(kept);
        matrix_.shape[1] -= dropped;
    }

    /// Only a header that names all other columns tells that the first are labels.
    std::size_t count_labels() const {
        const std::size_t unnamed = table_.unnamed_columns();
        if (header_.width() != end_ || unnamed >= end_) return 0;
        const std::span named = std::span(header_.cells).first(end_).subspan(unnamed);
        return std::ranges::none_of(named, &std::string::empty) ? unnamed : 0;
    }

    static constexpr const char* one_column_remedy =
        "\nfor decimal commas, put semicolons between the cells, or a first line sep=; above a single column";

    CsvTable& table_;
    const CsvRow& header_ = table_.header();
    const CsvRow& first_ = table_.first();
    std::size_t begin_ = first_.start();  // the columns in use
    std::size_t end_ = first_.width();
    std::size_t labels_ = count_labels();  // the end of the columns that may label the rows
    Array matrix_{{0, end_ - begin_}, {}};
    std::vector<std::size_t> with_decimals_ = std::vector<std::size_t>(end_);  // cells below the first row, by column
    bool has_later_truth_ = false;
    bool has_unquoted_row_ = false;
    bool are_split_mantissas_ = true;
    bool has_padded_part_ = false;  // like "1,05" or "-0,5"
};

}  // namespace

Array read_matrix(CsvTable& table) { return MatrixReader(table).read(); }

}  // namespace nefsim::model
