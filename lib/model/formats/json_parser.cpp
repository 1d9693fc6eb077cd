// Builds a Json tree from the events of nlohmann's parser, whose own tree has no positions and hides duplicate keys.
#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <nlohmann/json.hpp>

#include "model/formats/json.hpp"
#include "model/formats/text.hpp"
#include "model/limits.hpp"
#include "support/files.hpp"

namespace nefsim::model {
namespace {

/// Turns growing offsets into lines and columns.
class Positions {
public:
    Positions(std::string_view text, const Location& file) : text_(text), here_{file.file, 1, 1} {}

    const Location& at(std::size_t offset) {
        for (; offset_ < std::min(offset, text_.size()); ++offset_) {
            if (text_[offset_] == '\n') {
                ++here_.line;
                here_.column = 1;
            } else if ((static_cast<unsigned char>(text_[offset_]) & 0xC0U) != 0x80) {
                ++here_.column;
            }
        }
        return here_;
    }

private:
    std::string_view text_;
    std::size_t offset_ = 0;
    Location here_;
};

/// Overwrites the comment at `at` with spaces and returns the offset of its last byte.
std::size_t blank_comment(std::string& text, std::size_t at, const Location& file) {
    const bool to_line_end = text[at + 1] == '/';
    const std::size_t closer = text.find(to_line_end ? "\n" : "*/", at + 2);
    if (closer == std::string::npos && !to_line_end) {
        throw Error(Positions(text, file).at(at), "this comment is never closed\nend it with */");
    }
    const std::size_t end = to_line_end ? std::min(closer, text.size()) : closer + 2;
    for (; at < end; ++at) text[at] = text[at] == '\n' ? '\n' : ' ';
    return end - 1;
}

/// Overwrites comments and trailing commas with spaces, so that positions stay as they are.
void blank_extras(std::string& text, const Location& file) {
    std::size_t comma = std::string::npos;
    char previous = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char letter = text[at];
        if (letter == ' ' || letter == '\n' || letter == '\t') continue;
        if (letter == '/' && (text[at + 1] == '/' || text[at + 1] == '*')) {
            at = blank_comment(text, at, file);
            continue;
        }
        if (letter == '"') {
            for (++at; at < text.size() && text[at] != '"'; ++at) at += text[at] == '\\' ? 1U : 0U;
        }
        if ((letter == ']' || letter == '}') && comma != std::string::npos) text[comma] = ' ';
        comma = letter == ',' && previous != '[' && previous != '{' ? at : std::string::npos;
        previous = letter;
    }
}

/// An iterator whose position can be seen from outside the parser.
struct Cursor {
    using iterator_category = std::input_iterator_tag;
    using value_type = char;
    using difference_type = std::ptrdiff_t;
    using pointer = const char*;
    using reference = const char&;

    const char** position;

    reference operator*() const { return **position; }
    Cursor& operator++() {
        ++*position;
        return *this;
    }
    bool operator==(const Cursor& other) const { return *position == *other.position; }
};

/// `rest` begins with the token that is wrong, of which the parser has read `length` bytes.
std::string hint_for(std::string_view rest, std::size_t length, bool follows_value) {
    const auto starts = [rest](auto... words) { return (rest.starts_with(words) || ...); };
    if (rest.empty()) return "\nthe file ends early: is a bracket missing?";
    if (starts("NaN", "nan", "Infinity", "-Infinity", "inf")) return "\nnumbers must be finite";
    if (starts("True", "False", "None")) return "\nwrite true, false and null in lower case";
    if (starts("'", "“", "”")) return "\nwrite keys and text in straight double quotes";
    if (starts("#")) return "\na comment starts with //";
    if (follows_value) return "\nis a comma missing before this? An expression needs double quotes";
    if (!starts("\"")) {
        const bool is_word = std::isalpha(static_cast<unsigned char>(rest[0])) != 0;
        return is_word ? "\nkeys and text need double quotes, which a shell keeps only inside single ones" : "";
    }
    const std::string_view text = rest.substr(0, std::min(length, rest.find_first_of("\n\t")));
    if (printable(text) != text) return "\nsave the file as UTF-8";
    return text.find('\\') != std::string_view::npos ? "\nwrite / between the folders of a path" : "";
}

class TreeBuilder {
public:
    TreeBuilder(std::string_view text, const Location& file) : text_(text), positions_(text, file) {}

    Json parse() {
        const char* end = text_.data() + text_.size();
        nlohmann::json::sax_parse(Cursor{&read_}, Cursor{&end}, this);
        return std::move(root_);
    }

    bool null() { return add({.where = token()}); }
    bool boolean(bool truth) {
        return add({.kind = Json::Kind::boolean, .number = truth ? 1.0 : 0.0, .where = token()});
    }
    bool number_integer(std::int64_t value) { return number(static_cast<double>(value)); }
    bool number_unsigned(std::uint64_t value) { return number(static_cast<double>(value)); }
    bool number_float(double value, const std::string& /*text*/) { return number(value); }
    bool string(std::string& text) { return add(Json::of(text, token())); }
    static bool binary(nlohmann::json::binary_t& /*bytes*/) { return false; }
    bool start_object(std::size_t /*size*/) { return open(Json::Kind::object); }
    bool start_array(std::size_t /*size*/) { return open(Json::Kind::list); }
    bool key(std::string& text) {
        open_.back().key = text;
        open_.back().key_where = token();
        return true;
    }

    bool end_object() {
        Json object = std::move(close().value);
        std::ranges::stable_sort(object.items, {}, &Json::key);
        const auto twice = std::ranges::adjacent_find(object.items, {}, &Json::key);
        if (twice != object.items.end()) {
            throw Error(twice[1].key_where,
                        fmt::format("the key {} is given twice, first in line {}\nremove one of them",
                                    in_quotes(twice->key), twice->key_where.line));
        }
        return add(std::move(object));
    }

    bool end_array() {
        Open list = close();
        if (list.packed.size() > 0 && pack(list.packed.shape, list.packed.values)) return true;
        finish_packing(list);
        return add(std::move(list.value));
    }

    bool parse_error(std::size_t /*offset*/, const std::string& /*token*/, const nlohmann::json::exception& error) {
        std::string reason = error.what();
        const std::size_t dash = reason.find(" - ");
        reason.erase(0, dash != std::string::npos ? dash + 3 : reason.find("] ") + 2);
        reason = reason.substr(0, std::min<std::size_t>(reason.find("; last read"), 120));
        const std::string_view rest = text_.substr(token_start());
        const std::string found = rest.empty() ? "" : " at " + in_quotes(rest.substr(0, rest.find('\n')));
        const bool follows_value = !open_.empty() && token_end_ > 0 && text_[token_end_ - 1] != '{' &&
                                   text_[token_end_ - 1] != '[' &&
                                   text_.find_first_of(",:", token_end_ - 1) >= token_start();
        const std::string hint =
            hint_for(rest, static_cast<std::size_t>(std::max(read_, rest.data()) - rest.data()), follows_value);
        throw Error(token(), fmt::format("this is not valid JSON{}: {}{}", found, reason, hint));
    }

private:
    struct Open {
        Json value;
        Array packed;  // the items so far, while they are plain numbers in one shape
        std::string key;
        Location key_where;
    };

    std::size_t token_start() const { return std::min(text_.find_first_not_of(" \t\n,:", token_end_), text_.size()); }
    void skip_token() { token_end_ = static_cast<std::size_t>(read_ - text_.data()); }

    const Location& token() {
        const Location& where = positions_.at(token_start());
        skip_token();
        return where;
    }

    bool number(double value) {
        if (!pack({}, {&value, 1})) return add(Json::of(value, token()));
        skip_token();
        return true;
    }

    bool open(Json::Kind kind) {
        Json value{.kind = kind, .where = token()};
        if (open_.size() >= max_json_depth) {
            throw Error(value.where, fmt::format("lists and objects are nested more than {} deep", max_json_depth));
        }
        open_.emplace_back().value = std::move(value);
        return true;
    }

    Open close() {
        skip_token();
        Open closed = std::move(open_.back());
        open_.pop_back();
        return closed;
    }

    /// Appends an item to the packed numbers of the open list, if it fits there.
    bool pack(const Shape& shape, std::span<const double> values) {
        if (open_.empty() || !open_.back().value.is(Json::Kind::list) || !open_.back().value.items.empty())
            return false;
        Array& packed = open_.back().packed;
        if (packed.shape.empty()) {
            packed.shape = shape;
            packed.shape.insert(packed.shape.begin(), 0);
        }
        if (!std::ranges::equal(std::span(packed.shape).subspan(1), shape)) return false;
        ++packed.shape[0];
        packed.values.insert(packed.values.end(), values.begin(), values.end());
        return true;
    }

    static void finish_packing(Open& list) {
        if (list.packed.size() == 0) return;
        list.value.kind = Json::Kind::numbers;
        list.value.numbers = share(std::exchange(list.packed, {}));
    }

    bool add(Json value) {
        if (open_.empty()) {
            root_ = std::move(value);
            return true;
        }
        Open& parent = open_.back();
        values_ += 1 + parent.packed.size();
        if (static_cast<double>(values_) * 3 * sizeof(Json) > memory_) {  // growing a list holds it three times
            throw Error(value.where, "the file holds more values than fit in memory\nmove large arrays to .npy files");
        }
        finish_packing(parent);
        parent.value.unpack();
        value.key = std::move(parent.key);
        value.key_where = std::move(parent.key_where);
        parent.value.items.push_back(std::move(value));
        return true;
    }

    std::string_view text_;
    const char* read_ = text_.data();  // how far the parser has read
    std::size_t token_end_ = 0;
    std::size_t values_ = 0;
    double memory_ = static_cast<double>(host_memory());
    Positions positions_;
    std::vector<Open> open_;
    Json root_;
};

}  // namespace

Json parse_json(std::string text, const Location& file) {
    blank_extras(text, file);
    if (trimmed(text).empty()) throw Error(file, "the file is empty\na model is a JSON object, in { and }");
    return TreeBuilder(text, file).parse();
}

}  // namespace nefsim::model
