// Delivers all spikes to the rows that this task owns, so a CPU needs no atomics. The matrix is in compressed columns,
// and an entry's ref is its row.

DEVICE_FN void NAME(run)(const Context* start, global const uint* task, uint steps) {
    const SparseRow row = *(global const SparseRow*)task;
    Context c = *start;
    global const uint* starts = c.tables + row.starts;
    global const Entry* entries = entries_at(&c, row.entries);
    ROLLED for (uint done = 0; done < steps; ++done, advance(&c, 1)) {
        global const scalar* input = signal_at(&c, row.input);
        global scalar* output = signal_at(&c, row.output);
        for (uint first = 0; first < row.rows; first += WIDTH) store_some(&c, output + first, 0, row.rows - first);
        ROLLED for (uint first = 0; first < row.columns; first += WIDTH) {
            for (uint bits = bits_of(&c, load_some(&c, input + first, row.columns - first) != 0); bits != 0;) {
                const uint column = first + take_bit(&bits);
                const scalar spike = input[column];
                const uint end = starts[column + 1];
                for (uint i = starts[column]; i < end; ++i) {
                    const Entry entry = entries[i];
                    output[entry.ref] = fma(entry.weight, spike, output[entry.ref]);
                }
            }
        }
    }
}
