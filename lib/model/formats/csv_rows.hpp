// The rows and cells of a CSV file, before anything is known of their meaning.
#pragma once
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/error.hpp"

namespace nefsim::model {

struct CsvRow {
    std::uint32_t line = 0;
    std::vector<std::string> cells;  // without quotes and surrounding blanks
    bool is_blank_line = false;      // has no separator or quotes either
    bool is_quoted = false;          // in every cell
    bool has_quoted_label = false;   // as R writes it: the first cell has needless quotes, and another has none

    /// Empty beyond the row's end.
    const std::string& cell(std::size_t column) const;
    /// The column of the first filled cell, and the one after the last.
    std::size_t start() const;
    std::size_t width() const;
};

/// ',', ';', '\t', or ' ' for runs of blanks. Judged by the last row, since titles may hold any of them.
char csv_separator(std::string_view text);

/// Makes each line one cell.
inline constexpr char no_separator = '\n';

/// Goes through the rows of decoded text (see decode_text), except comments.
class RowSplitter {
public:
    RowSplitter(std::string_view text, char separator, const Location& file);

    /// False at the end. Throws Error if a quote is never closed.
    bool next(CsvRow& row);

private:
    bool at_line_end() const { return at_ >= text_.size() || text_[at_] == '\n'; }
    bool at_blank() const;
    std::string quoted_part();
    std::string cell();

    std::string_view text_;
    char separator_;
    std::size_t at_ = 0;
    Location where_;
};

/// A cell's number, with a decimal point or comma. It may be NaN or infinite, so that such a cell is
/// refused and not taken for a header.
std::optional<double> csv_number(std::string cell);

/// TRUE or FALSE, in any letter case.
std::optional<bool> csv_truth(std::string_view cell);

/// A number or truth, or a damaged or missing number, which must not pass for a word of a header.
bool stands_for_number(const std::string& cell);

}  // namespace nefsim::model
