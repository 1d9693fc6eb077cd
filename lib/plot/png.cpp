// HDF5 brings zlib, which leaves too little of PNG to be worth a further library on every cluster node.
#include "plot/png.hpp"

#include <zlib.h>

#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <new>

namespace nefsim::plot {
namespace {

const Bytef* bytes_of(const std::string& text) { return reinterpret_cast<const Bytef*>(text.data()); }

std::string big_endian(std::size_t number) {
    std::string bytes;
    for (const unsigned shift : {24U, 16U, 8U, 0U}) bytes += static_cast<char>(number >> shift);
    return bytes;
}

std::string chunk(const char* kind, const std::string& content) {
    const std::string body = kind + content;
    return big_endian(content.size()) + body + big_endian(crc32_z(0, bytes_of(body), body.size()));
}

std::string deflated(const std::string& bytes) {
    uLongf size = compressBound(bytes.size());
    std::string packed(size, '\0');
    if (compress(reinterpret_cast<Bytef*>(packed.data()), &size, bytes_of(bytes), bytes.size()) != Z_OK) {
        throw std::bad_alloc();
    }
    return packed.erase(size);
}

std::string base64(const std::string& bytes) {
    using namespace boost::archive::iterators;
    using Letters = base64_from_binary<transform_width<std::string::const_iterator, 6, 8>>;
    return std::string(Letters(bytes.begin()), Letters(bytes.end())).append((3 - bytes.size() % 3) % 3, '=');
}

}  // namespace

std::string png_address(std::span<const std::uint8_t> pixels, std::size_t width, std::span<const Colour> palette) {
    const std::string eight_bit_palette{8, 3, 0, 0, 0};
    std::string colours;
    for (const Colour& colour : palette) colours.append(colour.begin(), colour.end());
    std::string lines;
    for (std::size_t first = 0; first < pixels.size(); first += width) {
        const auto line = pixels.subspan(first, width);
        lines.append(1, '\0').append(line.begin(), line.end());  // 0: not filtered
    }
    const std::string header = big_endian(width) + big_endian(pixels.size() / width) + eight_bit_palette;
    return "data:image/png;base64," + base64("\x89PNG\r\n\x1a\n" + chunk("IHDR", header) + chunk("PLTE", colours) +
                                             chunk("IDAT", deflated(lines)) + chunk("IEND", ""));
}

}  // namespace nefsim::plot
