// Delivers listed spikes to the rows that this task owns, so a CPU needs no atomics. The matrix is in compressed
// columns, and an entry's ref is its row. A column is seldom in the cache, so a batch of them is asked for at once.

DEVICE_FN void NAME(deliver)(const Context* c, const SparseRow* row, const uint* columns, const scalar* spikes,
                             uint count) {
    global const uint* starts = c->tables + row->starts;
    global const Entry* entries = (global const Entry*)fixed_at(c, row->entries);
    global scalar* output = signal_at(c, row->output);
    const scalar scale = c->constants[row->constants];
#if SHORT_COLUMNS
    // The end of a short column is a branch that a CPU cannot foresee. So whole blocks of entries are first copied to a
    // queue, each over the spare part of the one before.
    const uint lead = 8, room = 512;
    Entry queue[512 + ENTRY_BLOCK];
    scalar factors[512 + ENTRY_BLOCK];
    for (uint k = 0, next = count > 0 ? starts[columns[0]] : 0; k < count;) {
        uint queued = 0;
        ROLLED while (k < count && queued < room) {
            global const Entry* later = entries + starts[columns[min(k + lead, count - 1)]];
            fetch_early(later), fetch_early(later + ENTRY_BLOCK / 2), fetch_early(later + ENTRY_BLOCK - 1);
            UNROLLED for (uint i = 0; i < ENTRY_BLOCK * sizeof(Entry) / 64; ++i) {
                vstore16(vload16(i, (global const uint*)(entries + next)), i, (uint*)(queue + queued));
            }
            UNROLLED for (uint i = 0; i < ENTRY_BLOCK; i += WIDTH) {
                store_pack(c, factors + queued + i, (real)(scale * spikes[k]));
            }
            const uint left = starts[columns[k] + 1] - next;
            queued += min(left, (uint)ENTRY_BLOCK);
            next = left > ENTRY_BLOCK ? next + ENTRY_BLOCK : starts[columns[min(k + 1, count - 1)]];
            k += left <= ENTRY_BLOCK;
        }
        _Pragma("unroll 4") for (uint i = 0; i < queued; ++i) {
            output[queue[i].ref] = fma(queue[i].weight, factors[i], output[queue[i].ref]);
        }
    }
#else
    const uint lead = 4, line = 64 / sizeof(Entry);
    ROLLED for (uint k = 0; k < count + lead; ++k) {
        if (k < count) {
            const uint first = starts[columns[k]], end = min(starts[columns[k] + 1], first + 16 * line);
            ROLLED for (uint i = first; i < end; i += line) fetch_early(entries + i);
        }
        if (k < lead) continue;
        const uint column = columns[k - lead], end = starts[column + 1];
        const scalar spike = scale * spikes[k - lead];
        ROLLED for (uint i = starts[column]; i < end; ++i) {
            const Entry entry = entries[i];
            output[entry.ref] = fma(entry.weight, spike, output[entry.ref]);
        }
    }
#endif
}

DEVICE_FN void NAME(run)(const Context* start, global const uint* task, uint steps) {
    const SparseRow row = *(global const SparseRow*)task;
    Context c = *start;
    ROLLED for (uint done = 0; done < steps; ++done, advance(&c, 1)) {
        global const scalar* list = signal_at(&c, row.input);
        global scalar* output = signal_at(&c, row.output);
        for (uint first = 0; first < row.rows; first += WIDTH) store_some(&c, output + first, 0, row.rows - first);
        for (uint first = 0; first < row.columns;) {
            uint columns[2 * LIST_SEGMENT], count = 0;
            scalar spikes[2 * LIST_SEGMENT];
            ROLLED for (; first < row.columns && count <= LIST_SEGMENT; first += LIST_SEGMENT, list += LIST_STRIDE) {
                if (first + 8 * LIST_SEGMENT < row.columns) fetch_early(list + 8 * LIST_STRIDE);
                ROLLED for (uint i = 0, listed = list[0]; i < listed; ++i, ++count) {
                    columns[count] = first + (uint)list[1 + 2 * i];
                    spikes[count] = list[2 + 2 * i];
                    fetch_early(c.tables + row.starts + columns[count]);
                }
            }
            NAME(deliver)(&c, &row, columns, spikes, count);
        }
    }
}
