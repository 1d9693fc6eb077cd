// Cuts a large program where a device does better to share the work out anew.
#pragma once
#include <optional>
#include <vector>

#include "expr/program.hpp"

namespace nefsim::expr {

/// Computes vectors from others. Those are numbered: the whole program's variables, and then one for each piece.
struct Piece {
    enum class Kind { constant, program, matrix, convolution };

    Kind kind = Kind::program;
    std::size_t size = 0;
    std::vector<std::size_t> operands;
    ArrayPtr values;  // the constant, or the matrix
    ProgramPtr program;
};

struct Pieces {
    std::vector<Piece> inner;
    Piece last;                                      // a program with all the results, and all the checks
    std::vector<std::optional<std::size_t>> copies;  // for each result: the vector that it only repeats, if any
};

/// Nothing if the program is best left whole.
std::optional<Pieces> cut_into_pieces(const Program& program);

}  // namespace nefsim::expr
