#include "plan/weights.hpp"

#include <algorithm>
#include <numeric>

#include "ir/visit.hpp"
#include "plan/arena_builder.hpp"

namespace nefsim::plan {
namespace {

/// Takes the pieces in stretches of neighbours, each through one image on the host.
void transfer(const WeightBuffers& buffers, const Contents& contents, bool is_reading,
              const WeightBuffers::Copy& copy) {
    const std::vector<WeightBuffers::Piece>& pieces = buffers.pieces;
    const std::size_t real = real_bytes(buffers.precision);
    // Fresh memory costs more than the copy, so the image is used several times.
    const std::uint64_t stretch_bytes = std::clamp<std::uint64_t>(buffers.bytes() / 8, 2 << 20, 64 << 20);
    std::vector<std::byte> image;
    for (std::size_t first = 0, end = 0; first < pieces.size(); first = end) {
        if (!pieces[first].layout) {
            ++end;
            continue;
        }
        const rows::Base start = pieces[first].base;
        std::uint64_t size = 0;
        do {
            size += pieces[end++].size;
        } while (end < pieces.size() && pieces[end].layout && size * real < stretch_bytes &&
                 pieces[end].base.buffer == start.buffer && pieces[end].base.offset == start.offset + size);
        image.assign(size * real, {});
        if (is_reading) copy(start.buffer, start.offset * real, image);
#pragma omp parallel for schedule(dynamic) if (image.size() > (1 << 20) && end - first > 1)
        for (std::size_t i = first; i < end; ++i) {
            std::byte* const own = image.data() + (pieces[i].base.offset - start.offset) * real;
            pieces[i].layout({own, buffers.precision, contents, is_reading});
        }
        if (!is_reading) copy(start.buffer, start.offset * real, image);
    }
}

}  // namespace

Contents take_weights(ir::Graph& graph) {
    Contents contents;
    for (ir::Operator& op : graph.operators) {
        ir::for_each<ir::Weights>(op.kind, [&](ir::Weights& weights) {
            if (!weights) return;
            ArrayPtr stand_in = share({weights->shape, {}});
            std::swap(contents[stand_in.get()], weights.values);
            weights.values = std::move(stand_in);
        });
    }
    return contents;
}

rows::Base WeightBuffers::add(std::uint64_t size, Layout layout) {
    require_buffer("a piece of its weights", size * real_bytes(precision), largest * real_bytes(precision));
    if (sizes.back() + size > largest) sizes.push_back(0);
    const rows::Base base{static_cast<std::uint32_t>(sizes.size() - 1), static_cast<std::uint32_t>(sizes.back())};
    sizes.back() += size;
    pieces.push_back({base, size, std::move(layout)});
    return base;
}

std::uint64_t WeightBuffers::bytes() const { return std::reduce(sizes.begin(), sizes.end()) * real_bytes(precision); }

void WeightBuffers::write(const Contents& contents, const Copy& to_device) const {
    transfer(*this, contents, false, to_device);
}

void WeightBuffers::read(const Contents& contents, const Copy& from_device) const {
    transfer(*this, contents, true, from_device);
}

}  // namespace nefsim::plan
