// Reads the OPERANDS of a matrix's learning rules. Bit i of ROW_OPERANDS or COLUMN_OPERANDS says that operand i has a
// value for each row or column; the others have one value. The generator supplies NAME(change), the sum of the rules.

// Sets the operands in `chosen` to their value number `index`.
DEVICE_FN void NAME(read_values)(const Context* c, const MatrixRow* row, const ulong chosen, uint index, real* operands) {
    UNROLLED for (int i = 0; i < OPERANDS; ++i) {
        if (chosen >> i & 1) operands[i] = signal_at(c, c->tables[row->operands + i])[index];
    }
}

// Sets the operands in `chosen` to the pack that starts at `first`, of `count` values in all.
DEVICE_FN void NAME(read_packs)(const Context* c, const MatrixRow* row, const ulong chosen, uint first, uint count,
                                real* operands) {
    UNROLLED for (int i = 0; i < OPERANDS; ++i) {
        if (chosen >> i & 1) operands[i] = load_some(c, signal_at(c, c->tables[row->operands + i]) + first, count - first);
    }
}

// The first `count` weights of a pack after learning. Nothing is learned before the first step.
DEVICE_FN real NAME(learned)(const Context* c, const MatrixRow* row, real weights, const real* operands, int count) {
    const real change = NAME(change)(c->constants + row->parameters, weights, operands, c->dt);
    return where(first_of_pack(c, c->step > 1 ? count : 0), weights + change, weights);
}
