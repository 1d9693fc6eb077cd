#include "lower/shared/convolution_tiles.hpp"

#include <algorithm>
#include <map>

namespace nefsim::lower {
namespace {

using ir::Convolution;
using Places = std::span<const Convolution::Pair>;

/// Along one axis, the taps that an output position meets, and the input position of each. The kernel is not flipped.
struct Reach {
    std::int64_t first_tap = 0, taps = 0, tap_step = 1;
    std::int64_t first_source = 0, source_step = 1;

    Reach(const Convolution& op, std::size_t axis, std::int64_t place) {
        const std::int64_t stride = op.strides[axis], pad = op.leading_pad[axis];
        const std::int64_t size = op.input_size[axis], kernel = op.kernel_size[axis];
        if (!op.transposed) {
            first_tap = std::max<std::int64_t>(pad - place * stride, 0);
            first_source = place * stride + first_tap - pad;
            taps = std::min(kernel - first_tap, size - first_source);
        } else if (place + pad >= 0) {
            first_source = std::min((place + pad) / stride, size - 1);
            first_tap = place + pad - first_source * stride;
            taps = std::min((kernel - first_tap + stride - 1) / stride, first_source + 1);
            tap_step = stride;
            source_step = -1;
        }
    }
};

/// In a transposed convolution, those that meet the same taps follow one another.
std::vector<Convolution::Pair> output_places(const Convolution& op) {
    std::vector<Convolution::Pair> places;
    for (std::uint32_t y = 0; y < op.output_size[0]; ++y) {
        for (std::uint32_t x = 0; x < op.output_size[1]; ++x) places.push_back({y, x});
    }
    const auto phase = [&](Convolution::Pair at) { return std::pair(at[0] % op.strides[0], at[1] % op.strides[1]); };
    if (op.transposed) std::ranges::stable_sort(places, {}, phase);
    return places;
}

std::int64_t input_offset(const Convolution& op, std::int64_t y, std::int64_t x) {
    return (y * op.input_size[1] + x) * (op.channels_last ? op.input_channels : 1);
}

/// The lowest offset that these places read, and a key that is equal where their taps are equal from there on.
std::pair<std::int64_t, std::vector<std::int64_t>> outline(const Convolution& op, Places places) {
    std::int64_t base = rows::NOWHERE;
    std::vector<std::int64_t> key;
    const auto lowest = [](const Reach& reach) {
        return reach.first_source + std::min<std::int64_t>(reach.source_step * (reach.taps - 1), 0);
    };
    for (const Convolution::Pair& place : places) {
        const Reach y(op, 0, place[0]), x(op, 1, place[1]);
        key.insert(key.end(), {input_offset(op, lowest(y), lowest(x)), y.first_tap, y.taps, x.first_tap, x.taps});
        if (y.taps > 0 && x.taps > 0) base = std::min(base, input_offset(op, lowest(y), lowest(x)));
    }
    if (base == rows::NOWHERE) return {};
    for (std::size_t i = 0; i < key.size(); i += 5) key[i] -= base;
    return {base, std::move(key)};
}

std::vector<std::uint32_t> list_of_taps(const Convolution& op, Places places, std::int64_t base, std::uint32_t size,
                                        std::uint32_t weights_a_tap) {
    std::map<std::int64_t, std::vector<std::uint32_t>> sources;
    for (std::size_t place = 0; place < places.size(); ++place) {
        const Reach y(op, 0, places[place][0]), x(op, 1, places[place][1]);
        for (std::int64_t i = 0; i < y.taps; ++i) {
            for (std::int64_t j = 0; j < x.taps; ++j) {
                const std::int64_t tap =
                    (y.first_tap + i * y.tap_step) * op.kernel_size[1] + x.first_tap + j * x.tap_step;
                sources.try_emplace(tap, size, rows::NOWHERE).first->second[place] = static_cast<std::uint32_t>(
                    input_offset(op, y.first_source + i * y.source_step, x.first_source + j * x.source_step) - base);
            }
        }
    }
    std::vector<std::uint32_t> words{static_cast<std::uint32_t>(sources.size())};
    for (const auto& [tap, offsets] : sources) {
        words.push_back(static_cast<std::uint32_t>(tap) * weights_a_tap);
        words.insert(words.end(), offsets.begin(), offsets.end());
    }
    return words;
}

}  // namespace

std::vector<std::uint32_t> convolution_tiles(Emitter& out, const Convolution& op, std::uint32_t size,
                                             std::uint32_t weights_a_tap) {
    const std::vector<Convolution::Pair> all = output_places(op);
    std::map<std::vector<std::int64_t>, std::uint32_t> lists;
    std::vector<std::uint32_t> words;
    for (std::size_t first = 0; first < all.size(); first += size) {
        const Places places = Places(all).subspan(first, std::min<std::size_t>(size, all.size() - first));
        auto [base, key] = outline(op, places);
        const auto [list, is_new] = lists.try_emplace(std::move(key));
        if (is_new) list->second = out.tables.add(list_of_taps(op, places, base, size, weights_a_tap));
        words.insert(words.end(), {list->second, static_cast<std::uint32_t>(base)});
        for (const auto& [y, x] : places)
            words.push_back((y * op.output_size[1] + x) * (op.channels_last ? op.output_channels : 1));
        words.resize(words.size() + size - places.size(), rows::NOWHERE);
    }
    return words;
}

}  // namespace nefsim::lower
