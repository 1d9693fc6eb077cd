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
    const real change = NAME(change)(c, c->constants + row->parameters, weights, operands);
    return where(first_of_pack(c, c->step > 1 ? count : 0), weights + change, weights);
}

// In float32 a change may be too small to move its weight. A sample of steps, dense at first, lets the host say so.
DEVICE_FN bool NAME(is_audited)(const Context* c) {
    const uint step = (uint)c->step;
    return !FLOAT64 && step > 1 && (step % 251 == 0 || (step < 251 && 256 % step == 0));
}

DEVICE_FN void NAME(note_rounding)(real before, real change, real* wanted, real* missed) {
    *wanted += fabs(change);
    *missed += fabs(((before + change) - before) - change);
}

// Adds up the sizes of the changes of one row or column, and what rounding will make of them. Its `count` weights are
// in packs `stride` apart, and the operands in `across` have their value number `index` for all of them.
DEVICE_FN void NAME(audit)(const Context* c, const MatrixRow* row, global const scalar* weights, uint stride,
                           const ulong across, uint index, uint count) {
    real operands[MOST(OPERANDS) + 1];
    NAME(read_values)(c, row, ~(ulong)(ROW_OPERANDS | COLUMN_OPERANDS), 0, operands);
    NAME(read_values)(c, row, across, index, operands);
    global scalar* sums = c->state + row->audit;
    real wanted = load_pack(c, sums), missed = load_pack(c, sums + WIDTH);
    ROLLED for (uint first = 0; first < count; first += WIDTH, weights += stride) {
        NAME(read_packs)(c, row, (ROW_OPERANDS | COLUMN_OPERANDS) & ~across, first, count, operands);
        const real before = load_pack(c, weights);
        const real change =
            where(first_of_pack(c, count - first), NAME(change)(c, c->constants + row->parameters, before, operands), 0);
        NAME(note_rounding)(before, change, &wanted, &missed);
    }
    store_pack(c, sums, wanted);
    store_pack(c, sums + WIDTH, missed);
}
