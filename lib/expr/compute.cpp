#include "expr/compute.hpp"

#include <algorithm>

namespace nefsim::expr {
namespace {

/// out[i] = op(a[i], b[i], c[i]); `out` may be one of the others.
using Loop = void (*)(const double* a, const double* b, const double* c, std::size_t count, double* out);

template <class Operation>
void run_loop(const double* a, const double* b, const double* c, std::size_t count, double* out) {
#pragma omp simd
    for (std::size_t i = 0; i < count; ++i) out[i] = Operation{}(a[i], b[i], c[i]);
}

Loop loop_of(Op op) {
    return with_function(op, [](auto operation) -> Loop { return run_loop<decltype(operation)>; });
}

void elementwise(const Node& node, std::span<const Block> operands, std::size_t width, double* out) {
    const Loop loop = loop_of(node.op);
    const Block& a = operands.front();
    const Block& b = operands[operands.size() / 2];
    const Block& c = operands.back();
    if (a.size == b.size && b.size == c.size) return loop(a.data, b.data, c.data, node.size * width, out);
    for (std::size_t e = 0; e < node.size; ++e) {
        const auto at = [&](const Block& block) { return block.data + (block.size == 1 ? 0 : e * width); };
        loop(at(a), at(b), at(c), width, out + e * width);
    }
}

/// Where a view's element lies in its operand.
std::size_t source_position(const Node& view, std::size_t element) {
    std::size_t position = view.offset;
    for (auto stride = view.strides.rbegin(); stride != view.strides.rend(); ++stride) {
        position += element % stride->count * static_cast<std::size_t>(stride->step);
        element /= stride->count;
    }
    return position;
}

void view(const Node& node, const Block& a, std::size_t width, double* out) {
    for (std::size_t e = 0; e < node.size; ++e) {
        std::copy_n(a.data + source_position(node, e) * width, width, out + e * width);
    }
}

std::size_t taken_position(double index, std::size_t length) {
    const auto end = static_cast<double>(length);
    const double position = index < 0 ? index + end : index;
    return position >= 0 && position < end ? static_cast<std::size_t>(position) : 0;
}

void take(const Axis& axis, const Block& a, const Block& indices, std::size_t width, double* out) {
    const auto at = [&](const Block& block, std::size_t e, std::size_t r) {
        return block.data[block.is_shared ? e : e * width + r];
    };
    for (std::size_t o = 0; o < axis.outer; ++o) {
        for (std::size_t k = 0; k < indices.size; ++k, out += axis.inner * width) {
            for (std::size_t r = 0; r < width; ++r) {
                const std::size_t first =
                    (o * axis.length + taken_position(at(indices, k, r), axis.length)) * axis.inner;
                for (std::size_t i = 0; i < axis.inner; ++i) out[i * width + r] = at(a, first + i, r);
            }
        }
    }
}

void join(std::span<const Block> parts, std::size_t width, double* out) {
    for (const Block& part : parts) out = std::copy_n(part.data, part.size * width, out);
}

void reduce(const Node& node, const Block& a, std::size_t width, double* out) {
    const Loop loop = loop_of(node.op);
    const std::size_t run = node.axis.inner * width;
    for (std::size_t o = 0; o < node.axis.outer; ++o, out += run) {
        const double* first = a.data + o * node.axis.length * run;
        std::copy_n(first, run, out);
        for (std::size_t k = 1; k < node.axis.length; ++k) loop(out, first + k * run, out, run, out);
    }
}

void find(Op op, const Block& a, std::size_t width, double* out) {
    for (std::size_t r = 0; r < width; ++r) {
        std::size_t found = 0;
        for (std::size_t k = 1; k < a.size && !std::isnan(a.data[found * width + r]); ++k) {
            const double best = a.data[found * width + r];
            const double value = a.data[k * width + r];
            if (std::isnan(value) || (op == Op::minimum ? value < best : value > best)) found = k;
        }
        out[r] = static_cast<double>(found);
    }
}

void add_scaled(double factor, const double* values, std::size_t count, double* out) {
#pragma omp simd
    for (std::size_t i = 0; i < count; ++i) out[i] += factor * values[i];
}

/// Adds a[e] * b[first + i] to out[i] for every i < count, in every row.
void add_products(const Block& a, std::size_t e, const Block& b, std::size_t first, std::size_t count,
                  std::size_t width, double* out) {
    if (a.is_shared || width == 1) return add_scaled(a.data[e], b.data + first * width, count * width, out);
    const double* left = a.data + e * width;
    for (std::size_t i = first; i < first + count; ++i, out += width) {
        if (b.is_shared) {
            add_scaled(b.data[i], left, width, out);
            continue;
        }
        const double* right = b.data + i * width;
#pragma omp simd
        for (std::size_t r = 0; r < width; ++r) out[r] += left[r] * right[r];
    }
}

void product(const Axis& axis, const Block& a, const Block& b, std::size_t width, double* out) {
    std::fill_n(out, axis.outer * axis.inner * width, 0.0);
    for (std::size_t o = 0; o < axis.outer; ++o, out += axis.inner * width) {
        for (std::size_t k = 0; k < axis.length; ++k) {
            add_products(a, o * axis.length + k, b, k * axis.inner, axis.inner, width, out);
        }
    }
}

void convolution(const Block& a, const Block& b, std::size_t width, double* out) {
    const std::size_t n = a.size;
    std::fill_n(out, n * width, 0.0);
    for (std::size_t k = 0; k < n; ++k) {
        add_products(a, k, b, n - k, k, width, out);
        add_products(a, k, b, 0, n - k, width, out + k * width);
    }
}

}  // namespace

void compute(const Node& node, std::span<const Block> operands, std::size_t width, double* out) {
    switch (node.kind) {
        case Node::Kind::elementwise: return elementwise(node, operands, width, out);
        case Node::Kind::view: return view(node, operands[0], width, out);
        case Node::Kind::take: return take(node.axis, operands[0], operands[1], width, out);
        case Node::Kind::join: return join(operands, width, out);
        case Node::Kind::reduce: return reduce(node, operands[0], width, out);
        case Node::Kind::find: return find(node.op, operands[0], width, out);
        case Node::Kind::product: return product(node.axis, operands[0], operands[1], width, out);
        case Node::Kind::convolution: return convolution(operands[0], operands[1], width, out);
        case Node::Kind::constant:
        case Node::Kind::variable:
        case Node::Kind::time: return;
    }
}

}  // namespace nefsim::expr
