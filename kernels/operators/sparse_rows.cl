// Some compressed rows times the input. An entry's ref is its column.

DEVICE_FN void NAME(run)(const Context* start, global const uint* task, uint steps) {
    const SparseRow row = *(global const SparseRow*)task;
    Context c = *start;
    global const uint* starts = c.tables + row.starts;
    global const Entry* entries = (global const Entry*)fixed_at(&c, row.entries);
    ROLLED for (uint done = 0; done < steps; ++done, advance(&c, 1)) {
        global const scalar* input = signal_at(&c, row.input);
        ROLLED for (uint r = 0; r < row.rows; ++r) {
            scalar sum = 0;
            for (uint i = starts[r] + c.lane; i < starts[r + 1]; i += LANES) {
                const Entry entry = entries[i];
                sum = fma(entry.weight, input[entry.ref], sum);
            }
#if LANES > 1
            sum = pack_sum(&c, sum);
#endif
            if (c.lane == 0) signal_at(&c, row.output)[r] = c.constants[row.constants] * sum;
        }
    }
}
