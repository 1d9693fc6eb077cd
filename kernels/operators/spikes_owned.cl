// Delivers all spikes to the rows that this task owns, so a CPU needs no atomics. The matrix is in compressed columns,
// and an entry's ref is its row. A spike's column is seldom in the cache, so a batch of them is asked for at once.

DEVICE_FN void NAME(deliver)(const Context* c, const SparseRow* row, const uint* columns, uint count) {
    global const uint* starts = c->tables + row->starts;
    global const Entry* entries = (global const Entry*)fixed_at(c, row->entries);
    global const scalar* input = signal_at(c, row->input);
    global scalar* output = signal_at(c, row->output);
    const scalar scale = c->constants[row->constants];
    const uint lead = 4, line = 64 / sizeof(Entry);
    ROLLED for (uint k = 0; k < count + lead; ++k) {
        if (k < count) {
            const uint first = starts[columns[k]], end = min(starts[columns[k] + 1], first + 16 * line);
            ROLLED for (uint i = first; i < end; i += line) fetch_early(entries + i);
        }
        if (k < lead) continue;
        const uint column = columns[k - lead], end = starts[column + 1];
        const scalar spike = scale * input[column];
        ROLLED for (uint i = starts[column]; i < end; ++i) {
            const Entry entry = entries[i];
            output[entry.ref] = fma(entry.weight, spike, output[entry.ref]);
        }
    }
}

DEVICE_FN void NAME(run)(const Context* start, global const uint* task, uint steps) {
    const SparseRow row = *(global const SparseRow*)task;
    Context c = *start;
    ROLLED for (uint done = 0; done < steps; ++done, advance(&c, 1)) {
        global const scalar* input = signal_at(&c, row.input);
        global scalar* output = signal_at(&c, row.output);
        for (uint first = 0; first < row.rows; first += WIDTH) store_some(&c, output + first, 0, row.rows - first);
        for (uint first = 0; first < row.columns;) {
            uint columns[256], count = 0;
            ROLLED for (; first < row.columns && count + WIDTH <= 256; first += WIDTH) {
                for (uint bits = bits_of(&c, load_some(&c, input + first, row.columns - first) != 0); bits != 0;) {
                    columns[count] = first + take_bit(&bits);
                    fetch_early(c.tables + row.starts + columns[count++]);
                }
            }
            NAME(deliver)(&c, &row, columns, count);
        }
    }
}
