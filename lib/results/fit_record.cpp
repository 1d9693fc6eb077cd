#include "results/fit_record.hpp"

#include <algorithm>
#include <array>

#include "results/datasets.hpp"
#include "results/names.hpp"

namespace nefsim::results {
namespace {

constexpr std::array texts{std::pair("id", &FitRecord::id), std::pair("minimize", &FitRecord::minimize),
                           std::pair("where", &FitRecord::where)};
constexpr std::array by_candidate{std::pair("loss", &FitRecord::losses),
                                  std::pair("loss_error", &FitRecord::loss_errors),
                                  std::pair("faults", &FitRecord::faults)};

std::vector<double> read_column(hid_t group, const std::string& name, std::size_t count) {
    std::vector<double> values = hdf5::read_numbers(open_dataset(group, name)).values;
    require_fit(values.size() == count && std::ranges::none_of(values, [](double value) { return std::isnan(value); }));
    return values;
}

}  // namespace

std::size_t FitRecord::best(std::size_t generations) const {
    std::size_t found = 0;
    for (std::size_t i = 0; i < generations * population; ++i) found = is_better(i, found) ? i : found;
    return found;
}

double FitRecord::median_loss(std::size_t generation) const {
    std::vector<double> own(&losses[generation * population], &losses[generation * population] + population);
    std::erase(own, INFINITY);
    std::ranges::sort(own);
    return own.empty() ? INFINITY : own[own.size() / 2];
}

std::size_t FitRecord::bytes() const {
    return 2 * (target.size() + minimize.size() + where.size()) + (keys.size() + 8) * (4096 + 8 * losses.size());
}

void write_fit(hid_t file, const FitRecord& fit) {
    const Handle group = make_group(file, "fit");
    for (const auto& [name, field] : texts) set_text(group, name, fit.*field);
    set_attribute(group, "population", H5T_NATIVE_UINT64, &fit.population);
    store_texts(group, "target", {}, {fit.target.c_str()});
    for (const auto& [name, field] : by_candidate) store_array(group, name, Array::vector(fit.*field));
    std::vector<std::uint64_t> generations(fit.losses.size());
    for (std::size_t i = 0; i < generations.size(); ++i) generations[i] = i / fit.population;
    Handle numbers = place(group, "generation", H5T_NATIVE_INT64, {generations.size()});
    fill(numbers, H5T_NATIVE_UINT64, generations.data(), generations.size());
    numbers.close();
    for (std::uint64_t position = 0; position < fit.keys.size(); ++position) {
        const FitRecord::Key& key = fit.keys[position];
        store_array(group, "keys/" + link_name(key.name), Array::vector(key.values));
        const Handle dataset = open_dataset(group, "keys/" + link_name(key.name));
        set_attribute(dataset, "position", H5T_NATIVE_UINT64, &position);
        set_attribute(dataset, "low", H5T_NATIVE_DOUBLE, &key.low);
        set_attribute(dataset, "high", H5T_NATIVE_DOUBLE, &key.high);
        if (!fit.effects.empty()) set_attribute(dataset, "effect", H5T_NATIVE_DOUBLE, &fit.effects[position]);
    }
}

std::optional<FitRecord> read_fit(hid_t file) {
    if (!hdf5::exists(file, "fit")) return {};
    const Handle group = open_group(file, "fit");
    FitRecord fit{.population = whole_attribute(group, "population")};
    for (const auto& [name, field] : texts) fit.*field = hdf5::read_text_attribute(group, name);
    for (const std::string& text : read_texts(open_dataset(group, "target"))) fit.target += text;
    const std::size_t count = element_count(hdf5::shape_of(open_dataset(group, "loss")));
    require_fit(fit.population > 0 && count % fit.population == 0);
    for (const auto& [name, field] : by_candidate) fit.*field = read_column(group, name, count);
    const std::vector<std::string> names = names_in(group, "keys");
    fit.keys.resize(names.size());
    for (const std::string& name : names) {
        const Handle dataset = open_dataset(group, "keys/" + name);
        const std::uint64_t position = whole_attribute(dataset, "position");
        require_fit(position < names.size() && fit.keys[position].name.empty());
        fit.keys[position] = {name, real_attribute(dataset, "low"), real_attribute(dataset, "high"),
                              read_column(group, "keys/" + name, count)};
        if (H5Aexists(dataset, "effect") <= 0) continue;
        fit.effects.resize(names.size());
        fit.effects[position] = real_attribute(dataset, "effect");
    }
    return fit;
}

}  // namespace nefsim::results
