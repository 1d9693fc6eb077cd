// Writes what a rule would add to some rows of a matrix, for a probe.

DEVICE_FN void NAME(run)(const Context* start, global const uint* task, uint steps) {
    const MatrixRow row = *(global const MatrixRow*)task;
    Context c[] = {*start};
    ROLLED for (uint done = 0; done < steps; ++done, advance(c, 1)) {
        real operands[MOST(OPERANDS) + 1];
        NAME(read_values)(c, &row, ~(ulong)(ROW_OPERANDS | COLUMN_OPERANDS), 0, operands);
        ROLLED for (uint r = 0; r < row.rows; ++r) {
            NAME(read_values)(c, &row, ROW_OPERANDS, r, operands);
            ROLLED for (uint first = 0; first < row.columns; first += WIDTH) {
                NAME(read_packs)(c, &row, COLUMN_OPERANDS, first, row.columns, operands);
                const uint at = r * row.columns + first;
                const real weights = load_some(c, signal_at(c, row.copy) + at, row.columns - first);
                const real change = NAME(change)(c, c->constants + row.parameters, weights, operands);
                store_some(c, signal_at(c, row.output) + at, change, row.columns - first);
            }
        }
    }
}
