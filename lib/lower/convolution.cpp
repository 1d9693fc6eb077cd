#include <algorithm>
#include <array>

#include "lower/shared/convolution_tiles.hpp"
#include "support/rounding.hpp"

namespace nefsim::lower {
namespace {

using ir::Convolution;

/// How kernels/operators/convolution.cl runs one operator.
struct Method {
    bool across_places = false, across_channels = false, spikes = false, depthwise = false;
    std::uint32_t packs = 1, places = 1;  // at once
    std::uint32_t filters = 0;            // of a task
};

struct Convolutions : LoweringOf<Convolution> {
    using LoweringOf::LoweringOf;

    Method method_of(OperatorId id) const {
        const Convolution& own = op(id);
        const std::uint32_t channels = own.input_channels / own.groups;
        Method method{.depthwise = own.channels_last && channels == 1 && own.groups == own.output_channels &&
                                   4 * own.groups > machine.width};
        const std::uint32_t filters = method.depthwise ? own.groups : own.output_channels / own.groups;
        if (4 * filters <= machine.width) {
            if (tuning.lanes == 1 && own.channels_last && 2 * channels > machine.width)
                return {.across_channels = true, .packs = filters, .filters = filters};
            return {.across_places = true, .packs = filters, .places = machine.width, .filters = filters};
        }
        const bool reads_spikes = graph.signals[own.input.terms[0].signal].type == ir::Type::spikes;
        method.spikes = reads_spikes && own.channels_last && channels >= 8;
        const std::uint32_t most_packs = method.spikes ? tuning.spike_packs : 4;
        const auto packs = static_cast<std::uint32_t>(machine.whole_packs(filters));
        method.packs = divide_up(packs, divide_up(packs, most_packs));
        method.places = method.spikes ? 1 : std::min(tuning.product_sums / method.packs, 8U);
        method.filters = method.packs * machine.width;
        return method;
    }

    void legalize(OperatorId id) override { make_contiguous(id, op(id).input); }

    Price price(OperatorId id) const override {
        const Convolution& own = op(id);
        const Method method = method_of(id);
        const double places = real(Convolution::area(own.transposed ? own.input_size : own.output_size));
        const double products = real(own.kernel.size()) * places * (method.spikes ? spiking_share : 1);
        const double taps = places * real(Convolution::area(own.kernel_size)) * own.output_channels / method.filters;
        const double each = method.across_places ? 4 * machine.singly(products) : 2 * machine.packs(products);
        return {.cost = 60 + each + 10 * taps / method.places,
                .flops = 2 * products,
                .array_bytes = machine.bytes(real(own.kernel.size()))};
    }

    Form form(OperatorId id) const override {
        const Method method = method_of(id);
        return {method.spikes ? "convolutions of spikes" : "convolutions",
                {"kernels/operators/convolution.cl"},
                {{"ACROSS_PLACES", method.across_places},
                 {"ACROSS_CHANNELS", method.across_channels},
                 {"SPIKES", method.spikes},
                 {"DEPTHWISE", method.depthwise},
                 {"CHANNELS_LAST", op(id).channels_last},
                 {"PACKS", method.packs},
                 {"PLACES_AT_ONCE", method.places}},
                divide_up(tuning.stateless_steps, 16)};
    }

    /// Where some tiles start in the tables, and how many they are.
    std::vector<std::pair<std::uint32_t, std::uint32_t>> add_tiles(Emitter& out, OperatorId id,
                                                                   const Method& method) const {
        const Convolution& own = op(id);
        const std::vector<std::uint32_t> words =
            convolution_tiles(out, own, method.places, own.input_channels / own.groups * method.filters);
        const std::uint32_t first = out.tables.add(words), each = 2 + method.places;
        const std::uint32_t tiles = divide_up(static_cast<std::uint32_t>(words.size()), each);
        const std::uint32_t in_a_task = divide_up(tuning.convolution_task_places, method.places);
        std::vector<std::pair<std::uint32_t, std::uint32_t>> parts;
        for (std::uint32_t i = 0; i < tiles; i += in_a_task)
            parts.emplace_back(first + i * each, std::min(in_a_task, tiles - i));
        return parts;
    }

    /// `count` filters from `first` on.
    static rows::Base add_filters(Emitter& out, const Convolution& own, std::uint32_t first, std::uint32_t count,
                                  const Method& method) {
        const std::size_t padded = method.filters, run = method.across_channels ? own.input_channels / own.groups : 1;
        const std::size_t stride = own.output_channels, height = own.kernel.size() / stride;
        return out.add_fixed(height * padded, [=, kernel = own.kernel](const plan::Transfer& transfer) {
            const auto move = transfer.of(*kernel);
            for (std::size_t i = 0; i < height; ++i) {
                for (std::size_t j = 0; j < count; ++j)
                    move((i / run * padded + j) * run + i % run, i * stride + first + j);
            }
        });
    }

    void emit(Emitter& out, OperatorIds ids) override {
        for (const OperatorId id : ids) emit_one(out, id, op(id), method_of(id));
    }

    void emit_one(Emitter& out, OperatorId id, const Convolution& own, const Method& method) const {
        const auto stride = [&](Convolution::Pair size) { return own.channels_last ? 1 : size[0] * size[1]; };
        rows::ConvolutionRow row{.channels = own.input_channels / own.groups,
                                 .channel_stride = stride(own.input_size),
                                 .filter_stride = stride(own.output_size),
                                 .span = static_cast<std::uint32_t>(Convolution::area(own.input_size) - 1) *
                                             (own.channels_last ? own.input_channels : 1) +
                                         1,
                                 .scale = out.constants.add_reals(std::array{own.input.terms[0].weight})};
        row.zeros =
            out.constants.add_reals(std::vector<double>((row.channels - 1) * row.channel_stride + method.filters));
        const auto parts = add_tiles(out, id, method);
        const std::uint32_t in_group = own.output_channels / own.groups;
        const std::uint32_t together = method.depthwise ? own.output_channels : in_group;
        for (std::uint32_t filter = 0; filter < own.output_channels; filter += row.filters) {
            row.filters = std::min(method.filters, together - filter % together);
            row.weights = add_filters(out, own, filter, row.filters, method);
            row.input = out.ref(own.input) + filter / in_group * row.channels * row.channel_stride;
            row.output = out.layout.ref(own.output, filter * row.filter_stride);
            for (const auto& part : parts) {
                std::tie(row.tables, row.tiles) = part;
                out.add_task(row, 60 + work.prices[id].cost * row.filters / own.output_channels / real(parts.size()));
            }
        }
    }
};

}  // namespace

NEFSIM_LOWER(ir::Convolution, Convolutions)

}  // namespace nefsim::lower
