// A tile of a matrix times spikes. It is stored by columns of PACKS packs, and only those of spikes are read.
DEVICE_FN void NAME(run)(const Context* c, global const uint* task, uint steps) {
    const MatrixRow row = *(global const MatrixRow*)task;
    real sums[MOST(PACKS)];
    UNROLLED for (uint p = 0; p < PACKS; ++p) sums[p] = 0;
    global const scalar* input = signal_at(c, row.input);
    ROLLED for (uint first = 0; first < row.columns; first += 32) {
        for (uint bits = bits_of_nonzero(c, input + first, row.columns - first); bits != 0;) {
            const uint j = first + take_bit(&bits);
            global const scalar* column = fixed_at(c, row.weights) + (size_t)j * PACKS * WIDTH;
            UNROLLED for (uint p = 0; p < PACKS; ++p) {
                sums[p] = fma(load_pack(c, column + p * WIDTH), (real)input[j], sums[p]);
            }
        }
    }
    UNROLLED for (uint p = 0; p < PACKS; ++p) {
        store_some(c, signal_at(c, row.output) + p * WIDTH, c->constants[row.parameters] * sums[p],
                   row.rows - p * WIDTH);
    }
}
