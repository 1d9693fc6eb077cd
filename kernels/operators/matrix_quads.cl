// One pack of rows of a matrix times the input of one step, on a GPU. Each lane has a row and reads four columns of it
// with one load; eight such loads in flight are what it takes to draw the memory's whole bandwidth.

DEVICE_FN void NAME(run)(const Context* c, global const uint* task, uint steps) {
    typedef JOIN(SCALAR_TYPE, 4) Quad;
    const MatrixRow row = *(global const MatrixRow*)task;
    global const Quad* weights = (global const Quad*)fixed_at(c, row.weights) + c->lane;
    global const scalar* input = signal_at(c, row.input);
    const scalar scale = c->constants[row.parameters];
    scalar sum = 0;
    ROLLED for (uint first = 0; first < row.columns; first += WIDTH, weights += WIDTH / 4 * LANES) {
        const real inputs = load_some(c, input + first, row.columns - first);
        Quad quads[WIDTH / 4];
        UNROLLED for (uint q = 0; q < WIDTH / 4; ++q) quads[q] = first + 4 * q < row.columns ? weights[q * LANES] : (Quad)0;
        UNROLLED for (uint q = 0; q < WIDTH / 4; ++q) {
            sum = fma(quads[q].x, pack_element(c, inputs, 4 * q), sum);
            sum = fma(quads[q].y, pack_element(c, inputs, 4 * q + 1), sum);
            sum = fma(quads[q].z, pack_element(c, inputs, 4 * q + 2), sum);
            sum = fma(quads[q].w, pack_element(c, inputs, 4 * q + 3), sum);
        }
    }
    store_some(c, signal_at(c, row.output), scale * sum, row.rows);
}
