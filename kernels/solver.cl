// Ridge regression in float64: products, a blocked Cholesky factorisation, and substitution. Matrices are stored by
// rows. Every sum has one order, so the bits repeat.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT OFF

#define UNROLLED _Pragma("unroll")
// As in lib/run/device_ridge.cpp.
#define TILE 128
#define BLOCK 64
#define DEPTH 8

// Where a matrix starts, and from one of its rows to the next.
#define MATRIX(name) global double* name, ulong name##_start, ulong name##_stride
#define AT(name, row, column) name[name##_start + (row) * name##_stride + (column)]

// sum += scale * left' right, of `rows` x `columns` with `terms` each. With `is_upper`, tiles below the diagonal are
// left out. A work-group has a tile, and each work-item 8 x 8 of its values.
kernel __attribute__((reqd_work_group_size(256, 1, 1))) void add_product(MATRIX(sum), MATRIX(left), MATRIX(right),
                                                                         uint rows, uint columns, uint terms,
                                                                         uint subtracts, uint is_upper) {
    local double2 lefts[DEPTH][TILE / 2], rights[DEPTH][TILE / 2];
    const uint top = get_group_id(1) * TILE, first = get_group_id(0) * TILE, item = get_local_id(0);
    if (is_upper && first < top) return;
    const uint x = item % 16, y = item / 16, place = item % TILE, level = item / TILE;
    // What lies beyond the edge is read from the last place, and never stored.
    const uint own_row = min(top + place, rows - 1), own_column = min(first + place, columns - 1);
    double sums[8][8], next_left[DEPTH / 2], next_right[DEPTH / 2];
    UNROLLED for (uint i = 0; i < 64; ++i) sums[i / 8][i % 8] = 0;
    for (uint k = 0; k < terms + DEPTH; k += DEPTH) {
        // The next terms are on their way while the last are multiplied.
        UNROLLED for (uint i = 0; i < DEPTH / 2; ++i) {
            const uint term = k + 2 * i + level;
            next_left[i] = term < terms ? AT(left, term, own_row) : 0;
            next_right[i] = term < terms ? AT(right, term, own_column) : 0;
        }
        if (k > 0) {
            UNROLLED for (uint d = 0; d < DEPTH; ++d) {
                double2 a[4], b[4];
                UNROLLED for (uint i = 0; i < 4; ++i) a[i] = lefts[d][y + 16 * i], b[i] = rights[d][x + 16 * i];
                UNROLLED for (uint i = 0; i < 64; ++i) {
                    const double2 u = a[i / 16], v = b[i % 8 / 2];
                    sums[i / 8][i % 8] = fma(i / 8 % 2 ? u.y : u.x, i % 2 ? v.y : v.x, sums[i / 8][i % 8]);
                }
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        UNROLLED for (uint i = 0; i < DEPTH / 2; ++i) {
            ((local double*)lefts[2 * i + level])[place] = next_left[i];
            ((local double*)rights[2 * i + level])[place] = next_right[i];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    UNROLLED for (uint i = 0; i < 64; ++i) {
        const uint row = top + i / 16 * 32 + 2 * y + i / 8 % 2, column = first + i % 8 / 2 * 32 + 2 * x + i % 2;
        if (row < rows && column < columns) AT(sum, row, column) += subtracts ? -sums[i / 8][i % 8] : sums[i / 8][i % 8];
    }
}

// to = from', of which `from` has `rows` x `columns`.
kernel __attribute__((reqd_work_group_size(256, 1, 1))) void transpose(MATRIX(to), MATRIX(from), uint rows,
                                                                       uint columns) {
    const uint row = get_group_id(1) * 16 + get_local_id(0) % 16, column = get_group_id(0) * 16 + get_local_id(0) / 16;
    if (row < rows && column < columns) AT(to, column, row) = AT(from, row, column);
}

// Replaces the upper triangle of a block of `size` rows, with `diagonal` added, by its factor. A work-item has a
// column. Where the matrix is not positive definite, all that follows becomes NaN.
kernel __attribute__((reqd_work_group_size(BLOCK, 1, 1))) void factor_block(MATRIX(block), MATRIX(diagonal), uint size) {
    local double pivots[BLOCK];
    const uint own = get_local_id(0);
    double column[BLOCK];
    UNROLLED for (uint i = 0; i < BLOCK; ++i) {
        column[i] = own >= size ? i == own : i <= own ? AT(block, i, own) + (i == own ? AT(diagonal, 0, own) : 0) : 0;
    }
    // The column moves up by a row in each turn, so that all its indices are constants.
    for (uint k = 0; k < size; ++k) {
        pivots[own] = column[0];
        barrier(CLK_LOCAL_MEM_FENCE);
        const double pivot = pivots[k] > 0 ? pivots[k] : NAN, share = column[0] / pivot;
        if (own >= k && own < size) AT(block, k, own) = column[0] / sqrt(pivot);
        UNROLLED for (uint i = 1; i < BLOCK; ++i) column[i - 1] = fma(-share, pivots[min(k + i, BLOCK - 1u)], column[i]);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

// Replaces each of the `columns` columns b of `size` rows by the x with block' x = b, or `backwards` with block x = b.
kernel __attribute__((reqd_work_group_size(BLOCK, 1, 1))) void substitute(MATRIX(values), MATRIX(block), uint size,
                                                                          uint columns, uint backwards) {
    local double factors[BLOCK];
    const uint item = get_local_id(0), own = min((uint)get_global_id(0), columns - 1);
    double column[BLOCK];
    UNROLLED for (uint i = 0; i < BLOCK; ++i) column[i] = i < size ? AT(values, backwards ? size - 1 - i : i, own) : 0;
    for (uint k = 0; k < size; ++k) {
        const uint row = backwards ? size - 1 - k : k;
        factors[item] = k + item >= size ? 0 : backwards ? AT(block, row - item, row) : AT(block, row, row + item);
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        const double x = column[0] / factors[0];
        if (get_global_id(0) < columns) AT(values, row, own) = x;
        UNROLLED for (uint i = 1; i < BLOCK; ++i) column[i - 1] = fma(-x, factors[i], column[i]);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

// These do as many multiplications in either precision.
#define SPIN(type)                                                                       \
    kernel void spin_##type(global type* result, uint turns) {                           \
        type##8 x = (type)get_global_id(0) + (type##8)(0, 1, 2, 3, 4, 5, 6, 7);          \
        for (uint i = 0; i < turns; ++i) {                                               \
            UNROLLED for (uint k = 0; k < 16; ++k) x = fma(x, (type##8)0.5f, (type##8)1); \
        }                                                                                \
        if (any(x == 0)) *result = x.s0;                                                 \
    }
SPIN(float)
SPIN(double)
