#include "model/formats/text.hpp"

#include <iconv.h>

#include <algorithm>
#include <cstdint>

namespace nefsim::model {
namespace {

std::string from_utf16(std::string& bytes, bool big_endian, const Location& file) {
    if (bytes.size() % 2 != 0) throw Error(file, "the file is UTF-16 text that ends in the middle of a character");
    iconv_t converter = iconv_open("UTF-8", big_endian ? "UTF-16BE" : "UTF-16LE");
    if (reinterpret_cast<std::intptr_t>(converter) == -1) {
        throw Error(file, "the file is UTF-16 text, which this system's iconv cannot read\nsave it as UTF-8");
    }
    std::string text(bytes.size() / 2 * 3, '?');
    char* in = bytes.data();
    char* out = text.data();
    std::size_t unread = bytes.size();
    std::size_t room = text.size();
    // Half a surrogate pair stays a '?', which does no harm in a title or comment.
    while (iconv(converter, &in, &unread, &out, &room) == SIZE_MAX) in += 2, unread -= 2, ++out, --room;
    iconv_close(converter);
    text.resize(text.size() - room);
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
