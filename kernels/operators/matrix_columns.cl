// A tile of a matrix times the inputs of up to STEPS steps. The tile is stored by columns of PACKS packs, with zeros
// up to a multiple of four columns, so no sum crosses lanes. With SPIKES it reads only the columns of spikes.

DEVICE_FN void NAME(add_column)(const Context* c, global const scalar* weights, const scalar* inputs, real* sums) {
    UNROLLED for (uint p = 0; p < PACKS; ++p) {
        const real column = load_pack(c, weights + p * WIDTH);
        UNROLLED for (uint s = 0; s < STEPS; ++s) sums[s * PACKS + p] = fma(column, (real)inputs[s], sums[s * PACKS + p]);
    }
}

// Four columns. Those past `last` are zeros and read the last input again.
DEVICE_FN void NAME(add_columns)(const Context* c, const MatrixRow* row, uint first, uint last, real* sums) {
    global const scalar* weights = fixed_at(c, row->weights) + (size_t)first * PACKS * WIDTH;
    UNROLLED for (uint j = 0; j < 4; ++j) {
        scalar inputs[STEPS];
        UNROLLED for (uint s = 0; s < STEPS; ++s) inputs[s] = (signal_ahead(c, row->input, s) + first)[min(j, last)];
        NAME(add_column)(c, weights + j * PACKS * WIDTH, inputs, sums);
    }
}

DEVICE_FN void NAME(run)(const Context* c, global const uint* task, uint steps) {
    const MatrixRow row = *(global const MatrixRow*)task;
    const scalar scale = c->constants[row.parameters];
    real sums[STEPS * PACKS];
    UNROLLED for (uint i = 0; i < STEPS * PACKS; ++i) sums[i] = 0;
#if SPIKES
    ROLLED for (uint first = 0; first < row.columns; first += WIDTH) {
        const real inputs = load_some(c, signal_at(c, row.input) + first, row.columns - first);
        for (uint bits = bits_of(c, inputs != 0); bits != 0;) {
            const uint j = take_bit(&bits);
            const scalar input = pack_element(c, inputs, j);
            NAME(add_column)(c, fixed_at(c, row.weights) + (size_t)(first + j) * PACKS * WIDTH, &input, sums);
        }
    }
#else
    uint first = 0;
    ROLLED for (; first + 4 <= row.columns; first += 4) NAME(add_columns)(c, &row, first, 3, sums);
    if (first < row.columns) NAME(add_columns)(c, &row, first, row.columns - 1 - first, sums);
#endif
    UNROLLED for (uint s = 0; s < STEPS; ++s) {
        if (s >= steps) break;
        global scalar* output = signal_ahead(c, row.output, s);
        UNROLLED for (uint p = 0; p < PACKS; ++p) {
            store_some(c, output + p * WIDTH, scale * sums[s * PACKS + p], row.rows - p * WIDTH);
        }
    }
}
