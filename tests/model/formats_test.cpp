#include <catch2/catch.hpp>

#include "model/formats/csv.hpp"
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
Array csv(const std::string& bytes) { return parse_csv(decode_text(bytes, file), file); }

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
}

TEST_CASE("Bad JSON is refused with its place") {
    const auto [text, message] = GENERATE(table<std::string, std::string>({
        {"{\"a\": 1,\n\"a\": 2}", "f:2:1: error: the key \"a\" is given twice, first in line 1"},
        {"{\"a\": 1\n\"b\": 2}", "f:2:1"},
        {"{\"a\": NaN}", "numbers must be finite"},
        {"{\"a\": 1e999}", "f:1:7"},
        {"{\"a\": [1", "ends early"},
        {"[,]", "not valid JSON"},
        {"{} {}", "f:1:4"},
        {"{} /* ", "never closed"},
        {"{}\n\0 1"s, "f:2: error: the file holds a zero byte"},
        {" ", "empty"},
        {std::string(201, '['), "more than 200 deep"},
    }));
    CHECK_THROWS_WITH(json(text), Contains(message));
}

TEST_CASE("A CSV reads the same however it was saved") {
    const char* text =
        GENERATE("1.5,-2\n3,40", "1,5;-2\r\n3;4,0E+01\r\n;\r\n", "  1.5   -2 \n\n 3 40\n",
                 "Trial 2, left\n\na\tb c\n1,5\t-2\n3\t40\n", "\"a,\nb\",\"c\"\n\"1.5\",\"-2\"\n3,+40\n",
                 "sep=;\n1.5;−2;\r3;40;\r", "# made today\n1.5, -2\n3, 40\n# end\n", "t,gain\ns,-\n1.5,-2\n3,40");
    CAPTURE(text);
    CHECK(csv(text) == Array{{2, 2}, {1.5, -2, 3, 40}});
}

TEST_CASE("A doubtful CSV is refused with its line") {
    const auto [text, message] = GENERATE(table<std::string, std::string>({
        {"1,2\n3\n4,5", "f:2: error: line 2 has 1 cell, but line 1 has 2 cells"},
        {"1,2\n3,4\n5", "line 3 has 1 cell"},
        {"1,2\n3,\n4,5", "line 2, column 2 is empty"},
        {",2\n3,4", "line 1, column 1 is empty"},
        {"1,x\n3,4", "\"x\" in line 1"},
        {"O.5,1\n3,4", "\"O.5\" in line 1"},
        {"NA\n1\n2", "\"NA\" in line 1"},
        {"1.5x\n2", "\"1.5x\" in line 1"},
        {"(0.5)\n2", "\"(0.5)\" in line 1"},
        {"０．５\n2", "in line 1, column 1 is not a finite number"},
        {"1.5 -2\n3\t4", "\"1.5 -2\" in line 1"},
        {"1,2\nnan,4", "not a finite number"},
        {"1.234;2,5", "decimal comma"},
        {"1,234\t2", "decimals or thousands"},
        {"1,\"2\n", "never closed"},
        {"\n", "empty"},
    }));
    CHECK_THROWS_WITH(csv(text), Contains(message));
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
