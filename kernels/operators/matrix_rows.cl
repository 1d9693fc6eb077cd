// A tile of ROWS rows of a wide matrix times the input. For each pack of columns the rows follow one another, with
// zeros up to a multiple of PACKS packs. With LEARNS the rules change each weight on its way to the product.

DEVICE_FN void NAME(step)(const Context* c, const MatrixRow* row) {
    real sums[MOST(ROWS)];
    UNROLLED for (uint r = 0; r < ROWS; ++r) sums[r] = 0;
#if LEARNS
    global scalar* weights = learned_at(c, row->weights);
    if (NAME(is_audited)(c)) {
        const uint r = (uint)c->step % row->rows;
        NAME(audit)(c, row, weights + r * WIDTH, ROWS * WIDTH, ROW_OPERANDS, r, row->columns);
    }
    real operands[MOST(ROWS)][MOST(OPERANDS) + 1];
    UNROLLED for (uint r = 0; r < ROWS; ++r) {
        NAME(read_values)(c, row, ~(ulong)(ROW_OPERANDS | COLUMN_OPERANDS), 0, operands[r]);
        NAME(read_values)(c, row, ROW_OPERANDS, min(r, row->rows - 1), operands[r]);
    }
#else
    global const scalar* weights = fixed_at(c, row->weights);
    const scalar scale = c->constants[row->parameters];
#endif
    global const scalar* input = signal_at(c, row->input);
    ROLLED for (uint first = 0; first < row->columns; first += PACKS * WIDTH, weights += PACKS * ROWS * WIDTH) {
        real inputs[PACKS], values[PACKS][MOST(ROWS)];
        UNROLLED for (uint p = 0; p < PACKS; ++p) {
            const uint at = first + p * WIDTH;
            inputs[p] = load_some(c, input + at, row->columns - at);
            UNROLLED for (uint r = 0; r < ROWS; ++r) values[p][r] = load_pack(c, weights + (p * ROWS + r) * WIDTH);
        }
        UNROLLED for (uint p = 0; p < PACKS; ++p) {
            UNROLLED for (uint r = 0; r < ROWS; ++r) {
#if LEARNS
                const uint at = first + p * WIDTH;
                NAME(read_packs)(c, row, COLUMN_OPERANDS, at, row->columns, operands[r]);
                values[p][r] = NAME(learned)(c, row, values[p][r], operands[r], row->columns - at);
#endif
                sums[r] = fma(values[p][r], inputs[p], sums[r]);
            }
        }
#if LEARNS
        UNROLLED for (uint p = 0; p < PACKS; ++p) {
            UNROLLED for (uint r = 0; r < ROWS; ++r) {
                const uint at = first + p * WIDTH;
                store_pack(c, weights + (p * ROWS + r) * WIDTH, values[p][r]);
                if (COPIES && r < row->rows) {
                    store_some(c, signal_at(c, row->copy) + r * row->copy_stride + at, values[p][r], row->columns - at);
                }
            }
        }
#endif
    }
#if !LEARNS
    UNROLLED for (uint r = 0; r < ROWS; ++r) sums[r] *= scale;
#endif
    store_pack_sums(c, sums, ROWS, signal_at(c, row->output), row->rows);
}

DEVICE_FN void NAME(run)(const Context* start, global const uint* task, uint steps) {
    const MatrixRow row = *(global const MatrixRow*)task;
    Context c = *start;
    ROLLED for (uint done = 0; done < steps; ++done, advance(&c, 1)) NAME(step)(&c, &row);
}
