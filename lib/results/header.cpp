#include "results/header.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "results/datasets.hpp"

namespace nefsim::results {
namespace {

/// Each is stored only if it differs from its default.
constexpr std::array real_labels{std::pair("spike_area", &ProbeMeaning::spike_area),
                                 std::pair("start", &ProbeMeaning::start), std::pair("end", &ProbeMeaning::end)};

bool has_attribute(hid_t object, const char* name) { return H5Aexists(object, name) > 0; }

std::string optional_text(hid_t object, const char* name) {
    return has_attribute(object, name) ? hdf5::read_text_attribute(object, name) : "";
}

std::string read_text(hid_t dataset) {
    const std::vector<std::string> texts = read_texts(dataset);
    require_fit(texts.size() == 1);
    return texts[0];
}

std::vector<Parameter> read_parameters(hid_t file) {
    std::vector<Parameter> parameters;
    for (const std::string& name : names_in(file, "parameters")) {
        const Handle value = open_dataset(file, "parameters/" + name);
        parameters.push_back(class_of(value) == H5T_STRING ? Parameter{name, nullptr, read_text(value)}
                                                           : Parameter{name, share(hdf5::read_numbers(value))});
    }
    return parameters;
}

std::vector<InputFile> read_inputs(hid_t file) {
    const auto names = read_texts(open_dataset(file, "inputs/name"));
    const auto hashes = read_texts(open_dataset(file, "inputs/hash"));
    const auto texts = read_texts(open_dataset(file, "inputs/text"));
    require_fit(hashes.size() == names.size() && texts.size() == names.size());
    std::vector<InputFile> inputs;
    for (std::size_t i = 0; i < names.size(); ++i) inputs.push_back({names[i], hashes[i], texts[i]});
    return inputs;
}

ProbeMeaning read_meaning(hid_t group) {
    ProbeMeaning meaning;
    if (has_attribute(group, "spiking_neurons")) meaning.spiking_neurons = whole_attribute(group, "spiking_neurons");
    for (const auto& [name, field] : real_labels) {
        if (has_attribute(group, name)) meaning.*field = real_attribute(group, name);
    }
    meaning.unit = optional_text(group, "unit");
    if (has_attribute(group, "labels")) meaning.labels = hdf5::read_texts_attribute(group, "labels");
    if (!hdf5::exists(group, "data")) {
        meaning.kind = ProbeKind::events;
        return meaning;
    }
    const std::string kind = optional_text(group, "kind");
    for (const ProbeKind other : {ProbeKind::metric, ProbeKind::metric_in_parts}) {
        if (kind == to_text(other)) meaning.kind = other;
    }
    const Handle data = open_dataset(group, "data");
    meaning.quantity = optional_text(data, "long_name");
    if (meaning.unit.empty()) meaning.unit = optional_text(data, "units");
    return meaning;
}

}  // namespace

void require_result(hid_t file, const std::string& advice) {
    if (!has_attribute(file, "format_version") || !has_attribute(file, "status")) {
        throw Failure("it is not a result of nefsim\n" + advice);
    }
    if (const std::uint64_t version = whole_attribute(file, "format_version"); version != format_version) {
        throw Failure(fmt::format("it has format version {}, and needs a later nefsim", version));
    }
}

Header read_header(hid_t file) {
    const auto text = [&](const char* name) { return hdf5::read_text_attribute(file, name); };
    Header header{Status::running, whole_attribute(file, "steps"), whole_attribute(file, "stopped") != 0,
                  text("nefsim_version")};
    for (const Status status : {Status::complete, Status::interrupted, Status::failed}) {
        if (text("status") == to_text(status)) header.status = status;
    }
    Layout& layout = header.layout;
    layout.dt = real_attribute(file, "dt");
    layout.seed = static_cast<std::int64_t>(whole_attribute(file, "seed"));
    layout.noise_seed = static_cast<std::int64_t>(whole_attribute(file, "noise_seed"));
    layout.device = text("device");
    layout.command = text("command");
    layout.options = text("options");
    layout.precision = text("precision") == to_text(Precision::float64) ? Precision::float64 : Precision::float32;
    layout.model = read_text(open_dataset(file, "model"));
    layout.parameters = read_parameters(file);
    layout.inputs = read_inputs(file);
    for (const std::string& name : names_in(file, "probes")) {
        layout.meanings[name] = read_meaning(open_group(file, "probes/" + name));
    }
    return header;
}

bool sets_top_key(const std::string& model, const char* key) {
    const auto is_at_top = [](int depth, nlohmann::json::parse_event_t, nlohmann::json&) { return depth <= 1; };
    const nlohmann::json top = nlohmann::json::parse(model, is_at_top, false);
    return top.contains(key) && !top[key].is_null();
}

void write_meaning(const ProbeMeaning& meaning, hid_t group, hid_t values, hid_t times) {
    set_text(group, "kind", to_text(meaning.kind));
    if (meaning.spiking_neurons > 0)
        set_attribute(group, "spiking_neurons", H5T_NATIVE_UINT64, &meaning.spiking_neurons);
    for (const auto& [name, field] : real_labels) {
        if (meaning.*field != ProbeMeaning().*field) set_attribute(group, name, H5T_NATIVE_DOUBLE, &(meaning.*field));
    }
    if (!meaning.unit.empty()) set_text(group, "unit", meaning.unit);
    if (!meaning.labels.empty()) set_texts(group, "labels", meaning.labels);
    // These two names are netCDF's, so xarray labels its plots with them.
    set_text(times, "units", "s");
    if (meaning.kind == ProbeKind::events) return;
    if (!meaning.quantity.empty()) set_text(values, "long_name", meaning.quantity);
    if (!meaning.unit.empty()) set_text(values, "units", meaning.unit);
}

}  // namespace nefsim::results
