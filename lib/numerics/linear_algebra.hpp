// Results are the same to the bit on any number of cores, and inside a parallel loop.
#pragma once
#include <complex>
#include <span>
#include <string>

#include "support/array.hpp"

namespace nefsim::numerics {

/// Every call of BLAS or LAPACK needs one of these alive on its thread: an OpenMP build of OpenBLAS has no count of
/// threads of its own, but takes the caller's.
class SerialBlas {
public:
    SerialBlas();
    ~SerialBlas();
    SerialBlas(const SerialBlas&) = delete;
    SerialBlas& operator=(const SerialBlas&) = delete;

private:
    int threads_;
};

/// Results need 1, which is set at the start. Leaves the number of OpenMP's threads as it is.
void set_blas_threads(int count);

/// The version and build of the BLAS, and the kernels that it chose for this processor. Each changes the last bits.
const std::string& blas_identity();

inline std::span<double> row_of(Array& matrix, std::size_t row) { return {&matrix(row, 0), matrix.columns()}; }

/// The columns `which[0]` to `which[count - 1]`.
Array select_columns(const Array& matrix, const auto& which, std::size_t count) {
    Array selected = Array::filled({matrix.rows(), count});
    for (std::size_t row = 0; row < matrix.rows(); ++row) {
        for (std::size_t i = 0; i < count; ++i) selected(row, i) = matrix(row, which[i]);
    }
    return selected;
}

enum class Transpose { no, yes };

/// The product of two matrices, either of which may be read transposed.
Array multiply(const Array& a, const Array& b, Transpose of_a = Transpose::no, Transpose of_b = Transpose::no);

/// As many rows of a b' as fill `product`, from row `first` on.
void multiply_rows(const Array& a, std::size_t first, const Array& b, std::span<double> product);

Array transposed(const Array& matrix);

/// a' a, or a a' if `of_a` is yes. Only the upper triangle is filled in.
Array gram(const Array& a, Transpose of_a = Transpose::no);

/// Copies the upper triangle of a square matrix to the lower one.
Array symmetrized(Array matrix);

/// Turns the upper triangle of a symmetric matrix into its Cholesky factor. False if it is not positive definite.
bool factor_cholesky(Array& matrix);

/// Replaces each row by the solution that has it as its right-hand side.
void solve_cholesky(const Array& factor, Array& rows);

/// The inverse of a square matrix. False if there is none.
bool invert(Array& matrix);

/// matrix = left * diagonal(values) * right, with min(rows, columns) values in falling order.
struct SingularValues {
    Array left;
    std::vector<double> values;
    Array right;
};

/// Throws Error if the iteration fails, as it does for numbers that are not finite.
SingularValues singular_values(Array matrix);

/// Makes the rows of a square matrix orthonormal, as the Gram-Schmidt process would.
void orthonormalize(Array& matrix);

/// A complex pair is listed together, the upper one first. Throws Error likewise.
std::vector<std::complex<double>> eigenvalues(Array matrix);

}  // namespace nefsim::numerics
