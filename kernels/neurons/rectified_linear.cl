// A rate in proportion to the positive part of the current.
typedef struct { real amplitude; } RectifiedLinearParams;

MODEL_FN real rectified_linear_rate(RectifiedLinearParams p, real current) {
    return p.amplitude * larger(current, REAL(0));
}
