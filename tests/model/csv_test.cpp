#include "model/formats/csv.hpp"

#include <catch2/catch.hpp>

#include "model/formats/text.hpp"

using namespace nefsim;
using namespace nefsim::model;
using Catch::Contains;

namespace {

const Location csv_file{std::make_shared<const std::string>("f")};

struct Read {
    Array matrix;
    std::string warnings;
};

Read csv(const std::string& bytes) {
    const std::string text = decode_text(bytes, csv_file);
    CsvTable table(text, csv_file);
    Read read{read_matrix(table), ""};
    for (const Problem& warning : table.warnings()) read.warnings += to_text(warning, "warning");
    return read;
}

Array columns(std::size_t count, const std::vector<double>& values) { return {{values.size() / count, count}, values}; }

}  // namespace

TEST_CASE("A CSV reads the same however it was saved") {
    const char* text =
        GENERATE("1.5,-2\n3,40", "1,5;-2\r\n3;4,0E+01\r\n;\r\n", "  1.5   -2 \n\n 3 40\n",
                 "Trial 2, left\n\na\tb c\n1,5\t-2\n3\t40\n", "\"a,\nb\",\"c\"\n\"1.5\",\"-2\"\n3,+40\n",
                 "sep=;\n1.5;−2;\r3;40;\r", "# made today\n1.5, -2\n3, 40\n# end\n", "t,gain\ns,-\n1.5,-2\n3,40",
                 "Title,,\n,1.5,-2\n,3,40", "true,predicted\n1.5,-2\n3,40", "x1,x2\n1.5,-2\n3,40");
    CAPTURE(text);
    CHECK(csv(text).matrix == columns(2, {1.5, -2, 3, 40}));
    CHECK(csv(text).warnings.empty());
}

TEST_CASE("A CSV with one likely reading gets no warning") {
    const auto [text, matrix] = GENERATE(table<std::string, Array>({
        {"0,1\n-1,0", columns(2, {0, 1, -1, 0})},
        {"0,1,2\n3,4,5", columns(3, {0, 1, 2, 3, 4, 5})},
        {"#id,#\n1,5e-03\n2,1e-05", columns(2, {1, 5e-3, 2, 1e-5})},
        {"Title,\n,\n\"1.5\",\"2\"\n\"3\",\"4\"", columns(2, {1.5, 2, 3, 4})},
        {"\"1,5\",\"2,5\"\n3,4", columns(2, {1.5, 2.5, 3, 4})},
        {"1,2\n3,4", columns(2, {1, 2, 3, 4})},
        {"t,level\n0,1\n1,2.5", columns(2, {0, 1, 1, 2.5})},
        {"a,b\n0,5\n1,25", columns(2, {0, 5, 1, 25})},
        {"0\n0.5\n1", columns(1, {0, 0.5, 1})},
        {"sep=;\ngain\n0,5\n2\n1,25", columns(1, {0.5, 2, 1.25})},
        {"Trial 2\n\ngain\n1\n\n2\n\n3\n\n", columns(1, {1, 2, 3})},
        {"TRUE,FALSE\nfalse,True", columns(2, {1, 0, 0, 1})},
        {"on,level\nTRUE,0.5\nFALSE,2", columns(2, {1, 0.5, 0, 2})},
    }));
    CAPTURE(text);
    CHECK(csv(text).matrix == matrix);
    CHECK(csv(text).warnings.empty());
}

TEST_CASE("The row labels of pandas and R are left out") {
    const char* text = GENERATE(
        ",a,b\n0,1.5,2\n1,3,4", ",0,1\n0,1.5,2\n1,3,4", "Unnamed: 0,a,b\n0,1.5,2\n1,3,4", "\ta\tb\n0\t1.5\t2\n1\t3\t4",
        ",Unnamed: 0,a,b\n0,0,1.5,2\n1,1,3,4", "Unnamed: 0,0,1\n0,1.5,2\n1,3,4", ",a,b\nleft,1.5,2\nright,3,4",
        "\"\";\"V1\";\"V2\"\n\"1\";1,5;2\n\"2\";3;4", "\"V1\" \"V2\"\n\"1\" 1.5 2\n\"2\" 3 4",
        "\"V1\",\"V2\"\n\"left\",1.5,2\n\"right\",3,4", ",0,1\n2024-01-01,1.5,2\n2024-01-02,3,4");
    CAPTURE(text);
    CHECK(csv(text).matrix == columns(2, {1.5, 2, 3, 4}));
    CHECK_THAT(csv(text).warnings, Contains("left out as row numbers"));
}

TEST_CASE("A CSV with two readings takes one and names the other") {
    const auto [text, matrix, warning] = GENERATE(table<std::string, Array, std::string>({
        {",level\n0.0,1\n0.5,2", columns(2, {0, 1, 0.5, 2}), "\"0.0\" in line 2, is read as values"},
        {"a,b\n0,1.5,2\n1,3,4", columns(3, {0, 1.5, 2, 1, 3, 4}), "may be row numbers"},
        {"0,1\n1.5,2\n3.5,4", columns(2, {0, 1, 1.5, 2, 3.5, 4}), "line 1, \"0,1\", is read as the first row"},
        {"0,1,2\n7,8,9", columns(3, {0, 1, 2, 7, 8, 9}), "may be a header"},
        {"0\n1.5\n2.0", columns(1, {0, 1.5, 2}), "may be a header"},
        {"gain\n0,5\n1,25", columns(2, {0, 5, 1, 25}), "\"0,5\" in line 2 is read as two values"},
        {"10,5\n1,05", columns(2, {10, 5, 1, 5}), "decimal comma"},
        {"a,b\n0,5,1,5", columns(4, {0, 5, 1, 5}), "decimal comma"},
        {"1.000;2\n2.500;3", columns(2, {1, 2, 2.5, 3}), "may mark thousands"},
        {"gain\nabout 5\n1\n2", columns(1, {1, 2}), "f:2: warning: line 2 is skipped"},
        {"O.5\n1\n2", columns(1, {1, 2}), "\"O.5\" may be a damaged value"},
        {"a,b,c\nx,y,3\n1,2,3", columns(3, {1, 2, 3}), "line 2 is skipped"},
        {"gain\n1\n\"\"\n2", columns(1, {1, 2}), "line 3 is empty"},
        {"gain\n1\n2\n\"\"\n", columns(1, {1, 2}), "line 4 is empty"},
        {"1\n2\n\n3", columns(1, {1, 2, 3}), "line 3 is empty"},
        {"1,2\n,\n3,4", columns(2, {1, 2, 3, 4}), "line 2 is empty"},
        {"a,b\n,\n3,4", columns(2, {3, 4}), "line 2 is empty"},
        {"#WERT!\n1\n2", columns(1, {1, 2}), "\"#WERT!\" may be a damaged value"},
        {"gain\n#NV\n1\n2", columns(1, {1, 2}), "line 2 is skipped"},
        {"1,50E-03\n2,25E+00", columns(2, {1, 0.05, 2, 25}), "decimal comma"},
        {"0,5\n0,7", columns(2, {0, 5, 0, 7}), "decimal comma"},
        {"0\n1e-05\n0.5", columns(1, {0, 1e-5, 0.5}), "may be a header"},
        {"\"10\",\"20\"\n1.5,2", columns(2, {10, 20, 1.5, 2}), "may be a header"},
        {",,a\n0,0,1.5\n0,1,2", columns(3, {0, 0, 1.5, 0, 1, 2}), "may be row numbers"},
        {"Row,a\n1,1.5\n2,3", columns(2, {1, 1.5, 2, 3}), "may be row numbers"},
        {"TRUE,FALSE\n0,1", columns(2, {1, 0, 0, 1}), "may be a header"},
        {"Alarms\nFalse\n12", columns(1, {12}), "is skipped as a header"},
        {"TRUE,FALSE\n12,3", columns(2, {12, 3}), "is skipped as a header"},
    }));
    CAPTURE(text);
    CHECK(csv(text).matrix == matrix);
    CHECK_THAT(csv(text).warnings, Contains(warning));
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
        {"false,word", "\"word\" in line 1, column 2"},
        {"title\ntrue\t\tword", "line 2, column 2 is empty"},
    }));
    CHECK_THROWS_WITH(csv(text), Contains(message));
}
