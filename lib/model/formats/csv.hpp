// Tables as people, spreadsheets, pandas and R save them.
#pragma once
#include <fmt/format.h>

#include <functional>
#include <span>

#include "model/formats/csv_rows.hpp"
#include "support/array.hpp"

namespace nefsim::model {

/// The rules for every CSV file: where its header is, which columns only label the rows, and how numbers are written.
/// Where a file has two readings, it takes one and warns, or throws Error.
class CsvTable {
public:
    using IsName = std::function<bool(const std::string&)>;

    /// `text` is decoded, and outlives the table. With `is_name`, the header is the row that has such names, and cells
    /// may hold words. Without it, the values begin with the first row of numbers, and there need be no header.
    CsvTable(std::string_view text, const Location& file, const IsName& is_name = {});

    char separator() const { return separator_; }
    /// Titles, and last the header.
    const std::vector<CsvRow>& above() const { return above_; }
    /// With each heading in the column of its values. It has no cells if nothing is above them.
    const CsvRow& header() const { return header_; }
    /// The first row of values. It has no cells if there is none.
    const CsvRow& first() const { return first_; }
    /// The leading columns that the header leaves without a name: margins, and the row labels of pandas and R.
    std::size_t unnamed_columns() const;

    /// Visits the rows of values that are not empty. Call it once.
    void for_each_row(const std::function<void(const CsvRow&)>& visit);
    /// For that visitor, since the numbers of a file must agree on their decimal mark.
    std::optional<double> number(const CsvRow& row, std::size_t column);

    const std::vector<Problem>& warnings() const { return warnings_; }

    template <class... Arguments>
    void warn(std::uint32_t line, fmt::format_string<Arguments...> message, Arguments&&... arguments) {
        const Location where{file_.file, line, 0};
        warnings_.push_back({where, fmt::format(message, std::forward<Arguments>(arguments)...)});
    }
    template <class... Arguments>
    [[noreturn]] void fail(std::uint32_t line, fmt::format_string<Arguments...> message,
                           Arguments&&... arguments) const {
        throw Error(Location{file_.file, line, 0}, fmt::format(message, std::forward<Arguments>(arguments)...));
    }

private:
    /// The numbers that have a comma, or those that have a point.
    struct Mark {
        std::uint32_t line = 0;  // of the first
        std::string example;
        bool may_group_thousands = true;
    };

    /// Fills `above_` and `first_`.
    void split_where(const std::function<bool(const CsvRow&)>& starts_values);
    void find_numbers();
    void find_names(const IsName& is_name);
    void check_marks();

    std::string_view text_;
    Location file_;
    char separator_;
    std::vector<CsvRow> above_;
    CsvRow header_;
    CsvRow first_;
    Mark comma_;
    Mark point_;
    std::vector<Problem> warnings_;
};

/// Whether its cells count from `start`, as in the header that pandas gives to columns without names.
bool counts_from(std::size_t start, std::span<const std::string> cells);

/// The numbers of a table, as a matrix. Throws Error with the line of a ragged row or a bad cell.
Array read_matrix(CsvTable& table);

/// "Reaction Time" becomes "reaction_time".
std::string plain_heading(const std::string& heading);

/// Knows these headings in any letter case, and with blanks for underscores.
CsvTable::IsName is_one_of(const std::vector<std::string>& headings);

/// The same as `read_matrix` for these columns alone, in this order, of a table that was made with `is_one_of` them.
Array read_columns(CsvTable& table, const std::vector<std::string>& headings);

}  // namespace nefsim::model
