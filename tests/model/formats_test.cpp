#include <catch2/catch.hpp>

#include "model/formats/json.hpp"
#include "model/formats/npy.hpp"
#include "model/formats/text.hpp"

using namespace nefsim;
using namespace nefsim::model;
using namespace std::string_literals;
using Catch::Contains;

namespace {

const Location file{std::make_shared<const std::string>("f")};

Json json(const std::string& bytes) { return parse_json(decode_text(bytes, file), file); }

Array npy(const std::string& type, const std::string& shape, const std::string& data, bool fortran = false) {
    const std::string header =
        "{'descr': '" + type + "', 'fortran_order': " + (fortran ? "True" : "False") + ", 'shape': " + shape + ", }\n";
    return parse_npy("\x93NUMPY\x01\x00"s + static_cast<char>(header.size()) + '\0' + header + data, file);
}

}  // namespace

TEST_CASE("JSON keeps positions, and forgives comments and trailing commas") {
    const Json root = json("\xEF\xBB\xBF{ // one\r\n \"é\": 1, /* two\n*/ \"b\": \"//\",\n\"a\": [1, \"x\",],}");
    CHECK(to_json_text(root, 0) == R"({"a": [1, "x"], "b": "//", "é": 1})");
    CHECK(root.find("é")->where.line == 2);
    CHECK(root.find("é")->where.column == 7);
    CHECK(root.find("b")->key_where.column == 4);
    CHECK(root.find("a")->items[1].where.column == 10);
}

TEST_CASE("Regular lists of numbers become one array") {
    CHECK(*json("[[1, 2], [3, 4e0]]").numbers == Array{{2, 2}, {1, 2, 3, 4}});
    for (const char* text : {"[[1, 2], [3]]", "[1, [2]]", "[[1], 2]", "[[], []]", "[[1, 2], [3, \"a\"], [5, 6]]"}) {
        CHECK(json(text).is(Json::Kind::list));
        CHECK(to_json_text(json(text), 0) == text);
    }
}

TEST_CASE("UTF-16 is decoded in both byte orders") {
    CHECK(json("\xFF\xFE\"\0\xE9\0\x3E\xD8\xE0\xDD\"\0"s).text == "é🧠");
    CHECK(json("\xFE\xFF\0\"\0\xE9\0\""s).text == "é");
    CHECK(json("\"\0\xE9\0\"\0"s).text == "é");
    CHECK(decode_text("\xFF\xFE\x3E\xD8\n\0\xE0\xDD\x3E\xD8"s, file) == "?\n??");
}

TEST_CASE("Bad JSON is refused with its place") {
    const auto [text, message] = GENERATE(table<std::string, std::string>({
        {"{\"a\": 1,\n\"a\": 2}", "f:2:1: error: the key \"a\" is given twice, first in line 1"},
        {"{\"a\": 1\n\"b\": 2}", "f:2:1"},
        {"{\"a\": NaN}", "numbers must be finite"},
        {"{\"a\": 1e999}", "f:1:7"},
        {"{\"a\": [1", "ends early"},
        {"[1 2]", "is a comma missing"},
        {"{\"a\": 2 * b}", "An expression needs double quotes"},
        {"{\"a\": \"caf\xE9\"}", "save the file as UTF-8"},
        {R"({"a": "C:\data"})", "write / between"},
        {"{file: w.csv}", "a shell keeps"},
        {"[,]", "not valid JSON"},
        {"{} {}", "f:1:4"},
        {"{} /* ", "never closed"},
        {"{}\n\0 1"s, "f:2: error: the file holds a zero byte"},
        {" ", "empty"},
        {std::string(201, '['), "more than 200 deep"},
    }));
    CHECK_THROWS_WITH(json(text), Contains(message));
}

TEST_CASE("A .npy file may have any width and order") {
    CHECK(npy(">i2", "(2,)", "\xFF\xFE\x01\x00"s) == Array::vector({-2, 256}));
    CHECK(npy("<f2", "(2,)", "\x00\x3E\x00\xC0"s) == Array::vector({1.5, -2}));
    CHECK(npy("<f4", "()", "\x00\x00\xC0\x3F"s) == Array::scalar(1.5));
    CHECK(npy("<f16", "()", "\0\0\0\0\0\0\0\xC0\xFF\xBF\0\0\0\0\0\0"s) == Array::scalar(-1.5));
    CHECK(npy("|u1", "(2, 3)", "\x01\x04\x02\x05\x03\xFF", true) == Array{{2, 3}, {1, 2, 3, 4, 5, 255}});
    CHECK_THROWS_WITH(npy("<f8", "(4294967296, 4294967296)", "12345678"), Contains("ends early"));
    CHECK_THROWS_WITH(npy("<c16", "(1,)", ""), Contains("\"<c16\""));
    CHECK_THROWS_WITH(npy("<f8", "(-1,)", ""), Contains("damaged"));
}
