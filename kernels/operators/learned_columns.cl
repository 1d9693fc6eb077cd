// One pack of rows of a learned matrix with few columns, such as learned encoders. It is stored by columns.

DEVICE_FN void NAME(run)(const Context* start, global const uint* task, uint steps) {
    const MatrixRow row = *(global const MatrixRow*)task;
    Context c[] = {*start};
    ROLLED for (uint done = 0; done < steps; ++done, advance(c, 1)) {
        if (NAME(is_audited)(c)) {
            const uint j = (uint)c->step % row.columns;
            NAME(audit)(c, &row, learned_at(c, row.weights) + j * WIDTH, 0, COLUMN_OPERANDS, j, row.rows);
        }
        real operands[MOST(OPERANDS) + 1];
        NAME(read_values)(c, &row, ~(ulong)(ROW_OPERANDS | COLUMN_OPERANDS), 0, operands);
        NAME(read_packs)(c, &row, ROW_OPERANDS, 0, row.rows, operands);
        real sum = 0;
        for (uint j = 0; j < row.columns; ++j) {
            global scalar* weights = learned_at(c, row.weights) + j * WIDTH;
            NAME(read_values)(c, &row, COLUMN_OPERANDS, j, operands);
            const real column = NAME(learned)(c, &row, load_pack(c, weights), operands, row.rows);
            store_pack(c, weights, column);
            sum = fma(column, (real)signal_at(c, row.input)[j], sum);
        }
        store_some(c, signal_at(c, row.output), sum, row.rows);
    }
}
