// LAPACK reads our row-major arrays as their transposes. Each function allows for that, instead of copying.
#include "numerics/linear_algebra.hpp"

#include <cblas.h>
#include <dlfcn.h>
#include <fmt/format.h>
#include <lapacke.h>
#include <omp.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "numerics/jobs.hpp"
#include "support/error.hpp"

// OpenBLAS has these if it chooses its kernels at run time.
extern "C" [[gnu::weak]] void gotoblas_dynamic_quit();
extern "C" [[gnu::weak]] void gotoblas_dynamic_init();

namespace nefsim::numerics {
namespace {

/// OpenBLAS picks kernels by processor model, and falls back to SSE3 ones, several times slower, on a model newer than
/// itself. This makes it pick again by the processor's features.
void replace_fallback_kernels() {
#ifdef __x86_64__
    if (!gotoblas_dynamic_init || !gotoblas_dynamic_quit || std::getenv("OPENBLAS_CORETYPE")) return;
    if (std::string_view(openblas_get_corename()) != "Prescott") return;
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return;
    setenv("OPENBLAS_CORETYPE", __builtin_cpu_supports("avx512vl") ? "SkylakeX" : "Haswell", 1);
    gotoblas_dynamic_quit();
    gotoblas_dynamic_init();
    unsetenv("OPENBLAS_CORETYPE");
#endif
}

/// Runs before there are threads to disturb. OpenBLAS rounds differently for each number of its own threads, so it gets
/// one, and large matrices are shared among ours in tiles that depend on their sizes alone.
[[gnu::constructor]] void prepare_blas() {
    replace_fallback_kernels();
    set_blas_threads(1);
}

int length(std::size_t count) {
    if (count > INT32_MAX) throw Error(Exit::no_resources, "a matrix has more rows or columns than BLAS can count");
    return static_cast<int>(count);
}

CBLAS_TRANSPOSE blas_flag(Transpose transpose) { return transpose == Transpose::yes ? CblasTrans : CblasNoTrans; }

Transpose opposite(Transpose transpose) { return transpose == Transpose::yes ? Transpose::no : Transpose::yes; }

void require_success(lapack_int status) {
    if (status == LAPACK_WORK_MEMORY_ERROR) throw std::bad_alloc();
    if (status != 0)
        throw Error(Exit::bad_input, "a matrix cannot be decomposed\nits numbers are too large or not finite");
}

/// Adds `matrix`, read as `transpose` says, times `vector` to `out`.
void add_matrix_times_vector(const Array& matrix, Transpose transpose, const Array& vector, Array& out) {
    const SerialBlas serial;
    cblas_dgemv(CblasRowMajor, blas_flag(transpose), length(matrix.rows()), length(matrix.columns()), 1,
                matrix.values.data(), length(matrix.columns()), vector.values.data(), 1, 1, out.values.data(), 1);
}

/// A matrix, or its part from some element on, and how to read it.
struct View {
    const double* values;
    int stride;
    Transpose transpose;

    View(const Array& matrix, Transpose how, std::size_t first = 0)
        : values(&matrix.values[first]), stride(length(matrix.columns())), transpose(how) {}

    const double* from_row(std::size_t row) const { return values + row * (transpose == Transpose::no ? stride : 1); }
    const double* from_column(std::size_t column) const {
        return values + column * (transpose == Transpose::no ? 1 : stride);
    }
};

struct Tile {
    int top, left, rows, columns;
};

/// Larger tiles are a little faster on one core, and smaller ones keep more cores busy.
int tile_side(int side) { return side <= 1024 ? 1024 : side <= 2560 ? 256 : 640; }

template <class Work>
void for_each_tile(int rows, int columns, int side, const Work& work) {
    const auto do_tile = [&](int top, int left) {
        const SerialBlas serial;
        work(Tile{top, left, std::min(side, rows - top), std::min(side, columns - left)});
    };
    if (rows <= side && columns <= side) return do_tile(0, 0);
    const int across = (columns + side - 1) / side, down = (rows + side - 1) / side;
    for_each_index(static_cast<std::size_t>(down) * across, [&](std::size_t index) {
        do_tile(static_cast<int>(index / across) * side, static_cast<int>(index % across) * side);
    });
}

/// Adds one tile of scale * a * b to the part of `sum` that starts at row and column `corner`.
void add_product(const View& a, const View& b, int inner, double scale, const Tile& tile, Array& sum, int corner) {
    cblas_dgemm(CblasRowMajor, blas_flag(a.transpose), blas_flag(b.transpose), tile.rows, tile.columns, inner, scale,
                a.from_row(tile.top), a.stride, b.from_column(tile.left), b.stride, 1,
                &sum(corner + tile.top, corner + tile.left), length(sum.columns()));
}

/// Adds scale * a' a to the upper triangle of `sum`, from row and column `corner` on.
void add_gram(const View& a, int inner, double scale, Array& sum, int corner) {
    const int side = length(sum.rows());
    View flipped = a;
    flipped.transpose = opposite(a.transpose);
    for_each_tile(side - corner, side - corner, tile_side(side), [&](const Tile& tile) {
        if (tile.top < tile.left) add_product(flipped, a, inner, scale, tile, sum, corner);
        if (tile.top != tile.left) return;
        cblas_dsyrk(CblasRowMajor, CblasUpper, blas_flag(flipped.transpose), tile.rows, inner, scale,
                    flipped.from_row(tile.top), a.stride, 1, &sum(corner + tile.top, corner + tile.top), side);
    });
}

}  // namespace

SerialBlas::SerialBlas() : threads_(omp_get_max_threads()) { omp_set_num_threads(1); }

SerialBlas::~SerialBlas() { omp_set_num_threads(threads_); }

void set_blas_threads(int count) {
    const SerialBlas puts_back;  // an OpenMP build sets our count too
    openblas_set_num_threads(count);
}

const std::string& blas_identity() {
    static const std::string identity = [] {
        // Builds with equal options may differ in their compiler or patches, which the library's size betrays.
        const char* kernels = openblas_get_corename();
        Dl_info library{.dli_fname = ""};
        dladdr(kernels, &library);
        std::error_code unknown;
        return fmt::format("{} {} {}", openblas_get_config(), kernels,
                           std::filesystem::file_size(library.dli_fname, unknown));
    }();
    return identity;
}

Array multiply(const Array& a, const Array& b, Transpose of_a, Transpose of_b) {
    const std::size_t rows = of_a == Transpose::no ? a.rows() : a.columns();
    const std::size_t inner = of_a == Transpose::no ? a.columns() : a.rows();
    const std::size_t columns = of_b == Transpose::no ? b.columns() : b.rows();
    if (inner * columns != b.size()) throw std::logic_error("the matrices of a product do not fit together");
    Array product = Array::filled({rows, columns});
    if (product.size() == 0 || inner == 0) return product;
    if (columns == 1) {
        add_matrix_times_vector(a, of_a, b, product);
    } else if (rows == 1) {
        add_matrix_times_vector(b, opposite(of_b), a, product);
    } else {
        const View left(a, of_a), right(b, of_b);
        const int terms = length(inner);
        for_each_tile(length(rows), length(columns), 1024,
                      [&](const Tile& tile) { add_product(left, right, terms, 1, tile, product, 0); });
    }
    return product;
}

void multiply_rows(const Array& a, std::size_t first, const Array& b, std::span<double> product) {
    const SerialBlas serial;
    const int inner = length(a.columns()), columns = length(b.rows());
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, length(product.size() / b.rows()), columns, inner, 1,
                &a.values[first * a.columns()], inner, b.values.data(), inner, 0, product.data(), columns);
}

Array transposed(const Array& matrix) {
    constexpr std::size_t tile = 32;
    Array result = Array::filled({matrix.columns(), matrix.rows()});
    for (std::size_t top = 0; top < matrix.rows(); top += tile) {
        const std::size_t bottom = std::min(top + tile, matrix.rows());
        for (std::size_t column = 0; column < matrix.columns(); ++column) {
            for (std::size_t row = top; row < bottom; ++row) result(column, row) = matrix(row, column);
        }
    }
    return result;
}

Array gram(const Array& a, Transpose of_a) {
    const std::size_t side = of_a == Transpose::no ? a.columns() : a.rows();
    Array product = Array::filled({side, side});
    add_gram({a, of_a}, length(a.size() / side), 1, product, 0);
    return product;
}

Array symmetrized(Array matrix) {
    for (std::size_t row = 0; row < matrix.rows(); ++row) {
        for (std::size_t column = 0; column < row; ++column) matrix(row, column) = matrix(column, row);
    }
    return matrix;
}

bool factor_cholesky(Array& matrix) {
    const int side = length(matrix.rows());
    const int step = tile_side(side);
    for (int first = 0;; first += step) {
        const int rows = std::min(step, side - first);
        const int next = first + rows;
        if (const SerialBlas serial;
            LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', rows, &matrix(first, first), side) != 0) {
            return false;
        }
        if (next == side) return true;
        for_each_tile(rows, side - next, step, [&](const Tile& tile) {
            cblas_dtrsm(CblasRowMajor, CblasLeft, CblasUpper, CblasTrans, CblasNonUnit, rows, tile.columns, 1,
                        &matrix(first, first), side, &matrix(first, next + tile.left), side);
        });
        add_gram({matrix, Transpose::no, first * matrix.columns() + next}, rows, -1, matrix, next);
    }
}

void solve_cholesky(const Array& factor, Array& rows) {
    const SerialBlas serial;
    const int side = length(factor.rows());
    if (rows.rows() > 1) {
        LAPACKE_dpotrs_work(LAPACK_COL_MAJOR, 'L', side, length(rows.rows()), factor.values.data(), side,
                            rows.values.data(), side);
        return;
    }
    for (const CBLAS_TRANSPOSE transpose : {CblasNoTrans, CblasTrans}) {
        cblas_dtrsv(CblasColMajor, CblasLower, transpose, CblasNonUnit, side, factor.values.data(), side,
                    rows.values.data(), 1);
    }
}

bool invert(Array& matrix) {
    const int side = length(matrix.rows());
    const SerialBlas serial;
    std::vector<lapack_int> pivots(side);
    return LAPACKE_dgetrf(LAPACK_COL_MAJOR, side, side, matrix.values.data(), side, pivots.data()) == 0 &&
           LAPACKE_dgetri(LAPACK_COL_MAJOR, side, matrix.values.data(), side, pivots.data()) == 0;
}

SingularValues singular_values(Array matrix) {
    const std::size_t count = std::min(matrix.rows(), matrix.columns());
    SingularValues result{Array::filled({matrix.rows(), count}), std::vector<double>(count),
                          Array::filled({count, matrix.columns()})};
    const int columns = length(matrix.columns());
    const SerialBlas serial;
    require_success(LAPACKE_dgesdd(LAPACK_COL_MAJOR, 'S', columns, length(matrix.rows()), matrix.values.data(), columns,
                                   result.values.data(), result.right.values.data(), columns, result.left.values.data(),
                                   length(count)));
    return result;
}

void orthonormalize(Array& matrix) {
    const int side = length(matrix.rows());
    std::vector<double> reflectors(side), diagonal(side);
    const SerialBlas serial;
    require_success(LAPACKE_dgeqrf(LAPACK_COL_MAJOR, side, side, matrix.values.data(), side, reflectors.data()));
    for (int i = 0; i < side; ++i) diagonal[i] = matrix(i, i);
    require_success(LAPACKE_dorgqr(LAPACK_COL_MAJOR, side, side, side, matrix.values.data(), side, reflectors.data()));
    for (int i = 0; i < side; ++i) {
        if (diagonal[i] < 0) cblas_dscal(side, -1, &matrix(i, 0), 1);
    }
}

std::vector<std::complex<double>> eigenvalues(Array matrix) {
    const int side = length(matrix.rows());
    std::vector<double> real(side), imaginary(side);
    const SerialBlas serial;
    require_success(LAPACKE_dgeev(LAPACK_COL_MAJOR, 'N', 'N', side, matrix.values.data(), side, real.data(),
                                  imaginary.data(), nullptr, 1, nullptr, 1));
    std::vector<std::complex<double>> values;
    for (int i = 0; i < side; ++i) values.emplace_back(real[i], imaginary[i]);
    return values;
}

}  // namespace nefsim::numerics
