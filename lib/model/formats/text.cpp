#include "model/formats/text.hpp"

#include <algorithm>

namespace nefsim::model {
namespace {

void append_utf8(std::string& text, std::uint32_t code) {
    const auto put = [&text](std::uint32_t byte) { text += static_cast<char>(byte); };
    if (code < 0x80) return put(code);
    const unsigned extra = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    put((0xFF80U >> extra & 0xFFU) | code >> (6 * extra));
    for (unsigned i = extra; i-- > 0;) put(0x80U | (code >> (6 * i) & 0x3FU));
}

std::string from_utf16(std::string_view bytes, bool big_endian, const Location& file) {
    if (bytes.size() % 2 != 0) throw Error(file, "the file is UTF-16 text that ends in the middle of a character");
    const auto unit = [&](std::size_t at) -> std::uint32_t {
        if (at >= bytes.size()) return 0;
        const std::uint32_t first = static_cast<unsigned char>(bytes[at]);
        const std::uint32_t second = static_cast<unsigned char>(bytes[at + 1]);
        return big_endian ? first << 8U | second : second << 8U | first;
    };
    std::string text;
    for (std::size_t at = 0; at < bytes.size(); at += 2) {
        std::uint32_t code = unit(at);
        if ((code & 0xFC00U) == 0xD800 && (unit(at + 2) & 0xFC00U) == 0xDC00) {
            at += 2;
            code = 0x10000 + ((code & 0x3FFU) << 10U | (unit(at) & 0x3FFU));
        }
        append_utf8(text, code);
    }
    return text;
}

void unify_line_ends(std::string& text) {
    std::size_t kept = text.find('\r');
    if (kept == std::string::npos) return;
    for (std::size_t at = kept; at < text.size(); ++at) {
        if (text[at] == '\r' && text[at + 1] == '\n') continue;
        text[kept++] = text[at] == '\r' ? '\n' : text[at];
    }
    text.resize(kept);
}

}  // namespace

std::string decode_text(std::string bytes, const Location& file) {
    const bool half_zero = bytes.size() >= 2 && (bytes[0] == 0) != (bytes[1] == 0);
    if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF") || half_zero) {
        bytes = from_utf16(bytes, bytes[0] == '\xFE' || bytes[0] == 0, file);
    }
    if (bytes.starts_with("\xEF\xBB\xBF")) bytes.erase(0, 3);
    if (bytes.ends_with('\x1A')) bytes.pop_back();  // left by "copy" on Windows
    unify_line_ends(bytes);
    if (const std::size_t zero = bytes.find('\0'); zero != std::string::npos) {
        Location where = file;
        where.line = static_cast<std::uint32_t>(1 + std::ranges::count(std::string_view(bytes).substr(0, zero), '\n'));
        throw Error(where, "the file holds a zero byte, so it is not text\nsave it as plain text in UTF-8");
    }
    return bytes;
}

std::string_view trimmed(std::string_view text) {
    constexpr std::string_view blanks = " \t\n\r";
    const std::size_t first = text.find_first_not_of(blanks);
    if (first == std::string_view::npos) return {};
    return text.substr(first, text.find_last_not_of(blanks) + 1 - first);
}

std::string in_quotes(std::string_view text) {
    std::size_t length = 80;
    if (text.size() <= length) return '"' + printable(text) + '"';
    while (length > 0 && (static_cast<unsigned char>(text[length]) & 0xC0U) == 0x80) --length;
    return '"' + printable(text.substr(0, length)) + "...\"";
}

}  // namespace nefsim::model
