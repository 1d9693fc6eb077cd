// NumPy's meaning for the operations of expressions where OpenCL's differs. These are macros because they serve
// `scalar`, `exact` and vectors alike. Their arguments have no side effects.

// A NaN wins, which fmin and fmax would drop.
#define EXPR_MINIMUM(a, b) (((a) < (b) || isnan(a)) ? (a) : (b))
#define EXPR_MAXIMUM(a, b) (((a) > (b) || isnan(a)) ? (a) : (b))
#define EXPR_SIGN(a) (isnan(a) ? (a) : sign(a))

// The remainder has the sign of the divisor.
#define EXPR_WRAPPED(rest, b) (((rest) != 0 && ((rest) < 0) != ((b) < 0)) ? (rest) + (b) : (rest))
#define EXPR_MODULO(a, b) EXPR_WRAPPED(fmod(a, b), b)
#define EXPR_FLOOR_DIVIDE(a, b) ((b) == 0 ? (a) / (b) : rint(((a) - EXPR_MODULO(a, b)) / (b)))

// The position that a whole index selects; negative ones count from the end. It is always below `length`, even for NaN.
#define EXPR_POSITION(index, length) \
    min((uint)(convert_int_sat(index) + ((index) < 0 ? (int)(length) : 0)), (uint)(length) - 1u)

// Parts start at multiples of 32, which every width of a pack divides. lib/lower/expression.cpp cuts inputs alike.
#define start_of_part(count, part, parts) \
    min((uint)(count), (((count) + 31u) / 32 + (parts) - 1) / (parts) * 32 * (part))
