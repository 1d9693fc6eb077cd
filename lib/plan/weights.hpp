// Weights on a device. They lie in as many buffers as they need, and travel in pieces in both directions, so the host
// need not keep them.
#pragma once
#include <functional>
#include <span>
#include <unordered_map>

#include "ir/graph.hpp"
#include "plan/rows.hpp"
#include "support/precision.hpp"

namespace nefsim::plan {

/// The values of weights, by their stand-ins.
using Contents = std::unordered_map<const Array*, ArrayPtr>;

/// Leaves a stand-in of its own in each field of type `ir::Weights`.
Contents take_weights(ir::Graph& graph);

/// Moves values between arrays and the image of one piece. The same calls lay a piece out and read it back.
struct Transfer {
    std::byte* image;
    Precision precision;
    const Contents& contents;
    bool is_reading;  // into the arrays of `contents`; all others are passed over

    /// A function of a place in the image and an index into the array, which moves that value.
    auto of(const Array& array) const {
        const auto found = contents.find(&array);
        auto* values = const_cast<double*>((found != contents.end() ? *found->second : array).values.data());
        return [image = image, precision = precision, values, reads = is_reading, is_wanted = found != contents.end()](
                   std::size_t place, std::size_t index) {
            if (!reads) write_real(image, place, precision, values[index]);
            if (reads && is_wanted) values[index] = read_real(image, place, precision);
        };
    }
};

struct WeightBuffers {
    using Layout = std::function<void(const Transfer&)>;  // what it does not write is 0
    /// Copies between `bytes` and a buffer, and waits until that is done.
    using Copy = std::function<void(std::size_t buffer, std::uint64_t offset, std::span<std::byte> bytes)>;

    struct Piece {
        rows::Base base;
        std::uint64_t size = 0;  // in reals, like the offset
        Layout layout;           // empty if `Plan::start` fills it
    };

    Precision precision = Precision::float32;
    std::uint64_t largest = 0;            // reals in a buffer
    std::vector<std::uint64_t> sizes{0};  // those in use of each
    std::vector<Piece> pieces;

    /// Throws an `Error` if the piece is larger than a buffer.
    rows::Base add(std::uint64_t size, Layout layout);
    std::uint64_t bytes(std::size_t buffer) const { return sizes[buffer] * real_bytes(precision); }
    std::uint64_t bytes() const;

    void write(const Contents& contents, const Copy& to_device) const;
    /// Fills the arrays of `contents`, which nothing else may use yet.
    void read(const Contents& contents, const Copy& from_device) const;
};

}  // namespace nefsim::plan
