#include "model/formats/npy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>

#include "model/formats/text.hpp"
#include "support/memory.hpp"

namespace nefsim::model {
namespace {

constexpr std::string_view magic = "\x93NUMPY";

struct Layout {
    char kind = 0;  // b, i, u or f
    std::size_t width = 0;
    bool big_endian = false;
    bool column_major = false;
    Shape shape;
};

std::uint64_t to_bits(std::string_view bytes, bool big_endian) {
    std::uint64_t bits = 0;
    for (std::size_t i = 0; i < bytes.size(); ++i) {
        bits = bits << 8U | static_cast<unsigned char>(bytes[big_endian ? i : bytes.size() - 1 - i]);
    }
    return bits;
}

double from_half(std::uint64_t bits) {
    const auto exponent = static_cast<int>(bits >> 10U & 0x1FU);
    const auto fraction = static_cast<double>(bits & 0x3FFU);
    if (exponent == 0x1F) return NAN;
    const double size = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
    return (bits & 0x8000U) != 0 ? -size : size;
}

/// The 80 bits of x86's long double, which NumPy pads to 12 or 16 bytes.
double from_extended(std::string_view bytes, bool big_endian) {
    const std::uint64_t fraction = to_bits(bytes.substr(big_endian ? bytes.size() - 8 : 0, 8), big_endian);
    const std::uint64_t top = to_bits(bytes.substr(big_endian ? bytes.size() - 10 : 8, 2), big_endian);
    const auto exponent = static_cast<int>(top & 0x7FFFU);
    if (exponent != 0 && fraction >> 63U == 0) return NAN;  // another machine's format
    const double size = std::ldexp(static_cast<double>(fraction), exponent - 16383 - 63);
    return (top & 0x8000U) != 0 ? -size : size;
}

double to_number(std::string_view bytes, const Layout& layout) {
    if (layout.width > 8) return from_extended(bytes, layout.big_endian);
    const std::uint64_t bits = to_bits(bytes, layout.big_endian);
    if (layout.kind == 'i') {
        const std::size_t unused = 64 - 8 * layout.width;
        return static_cast<double>(static_cast<std::int64_t>(bits << unused) >> unused);
    }
    if (layout.kind != 'f') return static_cast<double>(bits);
    if (layout.width == 2) return from_half(bits);
    return layout.width == 4 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits)) : std::bit_cast<double>(bits);
}

[[noreturn]] void fail_header(const Location& file) {
    throw Error(file, "the header of this .npy file is damaged\nwrite the file again with numpy.save");
}

/// What follows `key` in the header, which is a Python dictionary.
std::string_view after(std::string_view header, std::string_view key, const Location& file) {
    const std::size_t colon = header.find(':', header.find(key));
    if (colon == std::string_view::npos) fail_header(file);
    const std::string_view rest = trimmed(header.substr(colon + 1));
    if (rest.empty()) fail_header(file);
    return rest;
}

Shape parse_shape(std::string_view text, const Location& file) {
    if (!text.starts_with('(')) fail_header(file);
    Shape shape;
    while (true) {
        text.remove_prefix(std::min(text.find_first_not_of("(, L"), text.size()));
        if (text.starts_with(')')) return shape;
        const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), shape.emplace_back());
        if (error != std::errc() || shape.size() > 64) fail_header(file);
        text.remove_prefix(static_cast<std::size_t>(end - text.data()));
    }
}

Layout parse_header(std::string_view header, const Location& file) {
    std::string_view type = after(header, "descr", file).substr(1);
    type = type.substr(0, type.find_first_of("'\""));
    Layout layout;
    layout.big_endian = type.starts_with('>');
    const std::string_view code = type.substr(std::min(type.find_first_not_of("<>|="), type.size()));
    constexpr std::string_view known[] = {"b1", "i1", "i2", "i4", "i8", "u1",  "u2",
                                          "u4", "u8", "f2", "f4", "f8", "f12", "f16"};
    if (std::ranges::find(known, code) == std::end(known)) {
        throw Error(file, fmt::format("the file holds values of the NumPy type {}, not integers or floats\n"
                                      "save array.astype(float) instead",
                                      in_quotes(type)));
    }
    layout.kind = code[0];
    std::from_chars(code.data() + 1, code.data() + code.size(), layout.width);
    layout.column_major = after(header, "fortran_order", file).starts_with("True");
    layout.shape = parse_shape(after(header, "shape", file), file);
    return layout;
}

std::size_t row_major_index(std::size_t column_major_index, const Shape& shape) {
    std::size_t index = 0;
    for (const std::size_t length : shape) {
        index = index * length + column_major_index % length;
        column_major_index /= length;
    }
    return index;
}

}  // namespace

bool is_npy(std::string_view bytes) { return bytes.starts_with(magic); }

Array parse_npy(std::string_view bytes, const Location& file) {
    if (!is_npy(bytes) || bytes.size() < 12) throw Error(file, "this is not a .npy file\nwrite it with numpy.save");
    const std::size_t length_width = bytes[magic.size()] == 1 ? 2 : 4;
    const std::size_t header_start = magic.size() + 2 + length_width;
    const std::size_t header_size = to_bits(bytes.substr(magic.size() + 2, length_width), false);
    if (header_size > bytes.size() - header_start) fail_header(file);
    const Layout layout = parse_header(bytes.substr(header_start, header_size), file);
    const std::string_view data = bytes.substr(header_start + header_size);

    double count = 1;
    for (const std::size_t length : layout.shape) count *= static_cast<double>(length);
    if (const double needed = count * static_cast<double>(layout.width);
        !(needed <= static_cast<double>(data.size()))) {
        throw Error(file, fmt::format("the file ends early: its shape, {}, needs {:.0f} bytes, but it holds {}\n"
                                      "copy or write it again",
                                      describe(layout.shape), needed, data.size()));
    }
    require_memory(count * sizeof(double), file, [] { return "the array"; });
    Array array = Array::filled(layout.shape);
    for (std::size_t i = 0; i < array.size(); ++i) {
        array.values[layout.column_major ? row_major_index(i, layout.shape) : i] =
            to_number(data.substr(i * layout.width, layout.width), layout);
    }
    return array;
}

}  // namespace nefsim::model
