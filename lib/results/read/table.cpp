#include "results/read/table.hpp"

#include <fmt/compile.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "results/csv.hpp"
#include "results/read/cursor.hpp"

namespace nefsim::results {
namespace {

bool has_events(const Table& table) { return !table.probes.empty() && table.probes[0]->has_events(); }

std::string header_of(const Result& result, const Table& table) {
    ColumnNames names{{"t"}};
    if (has_events(table)) names.taken.insert({"neuron", "probe"});
    std::string header;
    if (const SweepLayout* sweep = result.sweep()) {
        names.taken.insert("status");
        header = names.cell("run", "") + ',';
        for (const KeyColumn& key : sweep->keys) header += names.cell(key.name, "parameters.") + ',';
        header += "status,";
    }
    if (has_events(table)) return header + "t,neuron,probe";
    header += 't';
    for (const StoredProbe* probe : table.probes) {
        for (std::size_t i = 0; i < probe->width(); ++i)
            header += ',' + names.cell(probe->name + probe->index_text(i), "probes.");
    }
    return header;
}

class RowWriter {
public:
    RowWriter(const Result& result, OutputFile& file) : result_(result), file_(file) {}

    void start_row(std::size_t slot, double time) {
        if (slot != slot_ && result_.sweep() != nullptr) {
            lead_ = fmt::format("{},", result_.sweep()->first_run + slot);
            for (const KeyColumn& key : result_.sweep()->keys) lead_ += csv_cell(key.text(slot)) + ',';
            lead_.append(to_text(result_.outcomes()[slot].status)) += ',';
        }
        slot_ = slot;
        // 15 digits hide that 9 x 0.001 is not the nearest number to 0.009.
        fmt::format_to(fmt::appender(text_), FMT_COMPILE("{}{:.15g}"), lead_, time);
    }

    /// With the fewest digits that give the stored number back.
    void add_value(double value) {
        text_.push_back(',');
        if (std::isnan(value)) return;
        if (result_.source().precision == Precision::float32) {
            fmt::format_to(fmt::appender(text_), FMT_COMPILE("{}"), static_cast<float>(value));
        } else {
            fmt::format_to(fmt::appender(text_), FMT_COMPILE("{}"), value);
        }
    }

    void add_event(std::uint32_t neuron, const std::string& probe_cell) {
        fmt::format_to(fmt::appender(text_), FMT_COMPILE(",{},{}"), neuron, probe_cell);
    }

    /// False if nobody reads on.
    bool end_row() {
        constexpr std::size_t bytes_at_once = 1 << 18;
        text_.push_back('\n');
        ++rows_;
        return text_.size() < bytes_at_once || flush();
    }

    bool flush() {
        const bool is_read = file_.write({text_.data(), text_.size()});
        text_.clear();
        return is_read;
    }

    std::uint64_t rows() const { return rows_; }

private:
    const Result& result_;
    OutputFile& file_;
    fmt::memory_buffer text_;
    std::size_t slot_ = SIZE_MAX;
    std::string lead_;  // the cells of that slot's run
    std::uint64_t rows_ = 0;
};

void write_events(const Result& result, const Table& table, RowWriter& writer) {
    for (const StoredProbe* probe : table.probes) {
        const std::string name = csv_cell(probe->name);
        for (EventCursor event(result, *probe, result.slots()); event.next();) {
            writer.start_row(event.slot(), event.time());
            writer.add_event(event.neuron(), name);
            if (!writer.end_row()) return;
        }
    }
}

/// A row for each run and time at which any probe has a sample.
void write_samples(const Result& result, const Table& table, RowWriter& writer) {
    struct Source {
        SampleCursor cursor;
        std::size_t width;
        bool has_more = cursor.next();

        auto place() const { return has_more ? std::pair(cursor.slot(), cursor.time()) : std::pair(SIZE_MAX, 0.0); }
    };
    std::vector<Source> sources;
    sources.reserve(table.probes.size());
    for (const StoredProbe* probe : table.probes)
        sources.push_back({{result, *probe, result.slots(), table.probes.size()}, probe->width()});
    while (std::ranges::any_of(sources, &Source::has_more)) {
        const Source& first = *std::ranges::min_element(sources, {}, &Source::place);
        const auto [slot, time] = first.place();
        writer.start_row(slot, time);
        for (Source& source : sources) {
            const bool is_due =
                &source == &first || (source.place().first == slot && source.cursor.time() <= time * same_time);
            for (std::size_t i = 0; i < source.width; ++i) writer.add_value(is_due ? source.cursor.values()[i] : NAN);
            if (is_due) source.has_more = source.cursor.next();
        }
        if (!writer.end_row()) return;
    }
}

}  // namespace

std::vector<Table> plan_tables(const Result& result, const std::string& path, Replace replace) {
    refuse_extensions(path, {".xlsx", ".xls", ".ods", ".tsv", ".json", ".parquet", ".npy", ".npz", ".mat", ".svg"},
                      "CSV", "name it .csv");
    Table samples{path};
    Table events{path};
    for (const StoredProbe& probe : result.probes()) (probe.has_events() ? events : samples).probes.push_back(&probe);
    std::vector<Table> tables{samples.probes.empty() ? events : samples};
    if (!samples.probes.empty() && !events.probes.empty()) {
        if (is_stream(path)) {
            throw Error(Exit::bad_input,
                        fmt::format("the events of {} and the samples of {} cannot share a table\n"
                                    "choose with --probe, or write to a file, beside which the events get their own",
                                    events.probes[0]->name, samples.probes[0]->name));
        }
        events.path = std::filesystem::path(path).replace_extension(".events.csv");
        tables.push_back(events);
    }
    for (Table& table : tables) {
        table.header = header_of(result, table);
        check_output_path(
            table.path,
            {"the table", replace == Replace::nothing ? "empty" : "a table with the same columns", result.files(),
             replace == Replace::anything},
            replace == Replace::same_columns && first_line(table.path, table.header.size() + 1) == table.header);
    }
    return tables;
}

std::uint64_t write_table(const Result& result, const Table& table, OutputFile& file) {
    file.write(table.header + '\n');
    RowWriter writer(result, file);
    has_events(table) ? write_events(result, table, writer) : write_samples(result, table, writer);
    writer.flush();
    return writer.rows();
}

}  // namespace nefsim::results
