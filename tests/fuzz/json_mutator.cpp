// Most changes to its bytes end a model in the JSON parser. Those to one of its values reach the readers behind it.
#include <algorithm>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

namespace {

constexpr const char* odd_values[] = {"0",    "1",    "2",    "-1",    "0.5",    "1e-300", "1e308",    "4294967296",
                                      "1e19", "null", "true", "false", "\"\"",   "\"t\"",  "\"1/0\"",  "\"row\"",
                                      "[]",   "[[]]", "{}",   "[1]",   "[0, 1]", "[\"\"]", "[[1, 0]]", "[[1], [2]]"};

/// Its strings, numbers, lists and objects.
std::vector<std::string_view> values_in(std::string_view text) {
    std::vector<std::string_view> values;
    std::vector<std::size_t> open;
    for (std::size_t at = 0, end = 1; at < text.size(); at = end++) {
        if (text[at] == '[' || text[at] == '{') {
            open.push_back(at);
        } else if ((text[at] == ']' || text[at] == '}') && !open.empty()) {
            values.push_back(text.substr(open.back(), end - open.back()));
            open.pop_back();
        } else if (std::string_view(":, \n").find(text[at]) == std::string_view::npos) {
            const bool is_string = text[at] == '"';
            end = std::min(text.find_first_of(is_string ? "\"" : ",]}", end), text.size() - 1) + (is_string ? 1 : 0);
            end = std::max(end, at + 1);
            values.push_back(text.substr(at, end - at));
        }
    }
    return values;
}

std::string mutated_string(std::string_view quoted) {
    std::vector<std::uint8_t> bytes(quoted.begin() + 1, quoted.end() - 1);
    const std::size_t size = bytes.size();
    bytes.resize(size + 24);
    bytes.resize(LLVMFuzzerMutate(bytes.data(), size, bytes.size()));
    std::erase_if(bytes, [](std::uint8_t byte) { return byte < ' ' || byte > '~' || byte == '"' || byte == '\\'; });
    return '"' + std::string(bytes.begin(), bytes.end()) + '"';
}

}  // namespace

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t most, unsigned seed) {
    std::minstd_rand random(seed);
    const std::string text(data, data + size);
    const std::vector<std::string_view> values = values_in(text);
    const auto way = random() % 6;
    if (values.empty() || way == 0) return LLVMFuzzerMutate(data, size, most);
    const auto any_of = [&](const auto& list) { return std::string_view(list[random() % std::size(list)]); };
    const std::string_view old = any_of(values);
    const bool is_string = old.size() > 2 && old.starts_with('"');
    const std::string value =
        way > 2 && is_string ? mutated_string(old) : std::string(way == 1 ? any_of(values) : any_of(odd_values));
    std::string changed = text;
    changed.replace(static_cast<std::size_t>(old.data() - text.data()), old.size(), value);
    return changed.copy(reinterpret_cast<char*>(data), most);
}
