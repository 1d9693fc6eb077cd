// Tables as people and spreadsheets save them.
#pragma once
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/array.hpp"
#include "support/error.hpp"

namespace nefsim::model {

struct CsvRow {
    std::uint32_t line = 0;
    std::vector<std::string> cells;  // without quotes and surrounding blanks
};

/// ',', ';', '\t', or ' ' for runs of blanks. Judged by the last row, since titles may hold any of them.
char csv_separator(std::string_view text);

/// Visits the rows of decoded text (see decode_text), except blank ones and comments.
void for_each_csv_row(std::string_view text, char separator, const Location& file,
                      const std::function<void(const CsvRow&)>& visit);

/// A cell's number, with a decimal point or comma. It may be NaN or infinite, so that such a cell is
/// refused and not taken for a header.
std::optional<double> csv_number(std::string cell);

/// The commas and points in the numbers of one file.
class DecimalMarks {
public:
    explicit DecimalMarks(char separator) : comma_is_decimal_(separator == ';') {}

    void add(std::string_view number, std::uint32_t line);
    /// The line of the first, or 0.
    std::uint32_t comma_line() const { return comma_line_; }
    std::uint32_t point_line() const { return point_line_; }
    bool are_mixed() const { return comma_line_ != 0 && point_line_ != 0; }
    /// Throws Error if every comma may as well separate thousands.
    void require_decimal_commas(const Location& file) const;

private:
    std::uint32_t comma_line_ = 0;
    std::uint32_t point_line_ = 0;
    bool comma_is_decimal_;
};

/// The numbers below any title and header, as a matrix. Throws Error with the line of a ragged row or a bad cell.
Array parse_csv(std::string_view text, const Location& file);

}  // namespace nefsim::model
