#include <algorithm>
#include <cmath>

#include "lower/shared/kind.hpp"

namespace nefsim::lower {
namespace {

constexpr std::uint32_t block = 128;  // the elements that share draws

/// The least count that 32 bits can give, and for each higher one the signed word above which it is reached.
std::vector<std::int32_t> thresholds_for(double mean) {
    const double reach = 7.5 * std::sqrt(mean);
    const auto least = static_cast<int>(std::max(0.0, mean - reach)), most = static_cast<int>(mean + reach) + 16;
    std::vector<double> chances{1};
    for (int count = least + 1; count <= most; ++count) chances.push_back(chances.back() * mean / count);
    for (std::size_t i = chances.size() - 1; i > 0; --i) chances[i - 1] += chances[i];
    std::vector<std::int32_t> table{least};
    for (std::size_t i = 1; i < chances.size(); ++i) {
        const double words = std::round(chances[i] / chances[0] * 0x1p32);
        if (words == 0x1p32) ++table[0];
        if (words > 0 && words < 0x1p32) table.push_back(static_cast<std::int32_t>(INT32_MAX - words));
    }
    return table;
}

struct PoissonSources : LoweringOf<ir::PoissonSpikes> {
    using LoweringOf::LoweringOf;

    Price price(OperatorId id) const override {
        const double size = graph.size_of(op(id).output);
        return {100 + (30 + 4 * std::sqrt(std::ranges::max(op(id).means->values))) * machine.packs(size), 40 * size};
    }

    Form form(OperatorId id) const override {
        return {.name = "Poisson spikes",
                .templates = {"kernels/operators/poisson_spikes.cl"},
                .switches = {{"OWN_RATES", op(id).means->size() > 1}},
                .tile_steps = tuning.stateless_steps,
                .libraries = {"kernels/operators/noise_draws.cl"}};
    }

    static void add_table(Emitter& out, std::span<const double> means, std::size_t width, rows::ElementsRow& row) {
        std::vector<std::int32_t> table(width);
        for (std::size_t i = 0; i < means.size(); ++i) {
            const std::vector<std::int32_t> own = thresholds_for(means[i]);
            table.resize(std::max(table.size(), own.size() * width), INT32_MAX);
            for (std::size_t j = 0; j < own.size(); ++j) table[j * width + i] = own[j];
        }
        row.constants = out.constants.add(table);
        row.length = static_cast<std::uint32_t>(table.size() / width - 1);
    }

    void emit(Emitter& out, OperatorIds ids) override {
        const std::uint32_t most = round_up(std::max(tuning.light_task_values, 2 * block), block);
        for (const OperatorId id : ids) {
            const std::span<const double> means = op(id).means->values;
            const std::uint32_t size = graph.size_of(op(id).output);
            rows::ElementsRow row{.output = out.layout.ref(op(id).output),
                                  .degree = out.constants.add_reals(std::array{1 / graph.dt}),
                                  .seed = op(id).seed};
            if (means.size() == 1) add_table(out, means, 1, row);
            for (; row.first < size; row.first = row.end) {
                row.end = std::min(row.first + most, size);
                row.size = round_up(row.end - row.first, block);
                if (means.size() > 1) add_table(out, means.subspan(row.first, row.end - row.first), row.size, row);
                out.add_task(row, 30 + work.prices[id].cost * (row.end - row.first) / size);
            }
        }
    }
};

}  // namespace

NEFSIM_LOWER(ir::PoissonSpikes, PoissonSources)

}  // namespace nefsim::lower
