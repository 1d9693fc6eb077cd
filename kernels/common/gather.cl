// Adds up the terms of an input. The order of the sums is that of the table, whatever the driver.

typedef struct {
    uint ref;
    scalar weight;
} __attribute__((aligned(2 * sizeof(scalar)))) Entry;

// A GPU waits for each load that it uses, so it starts several before using any.
#define LOADS_AT_ONCE (LANES == 1 ? 1 : 4)

DEVICE_FN global const Entry* entries_at(const Context* c, uint offset) {
    return (global const Entry*)(c->tables + offset);
}

// Entry `index` of `count`, or one that adds nothing.
DEVICE_FN Entry entry_or_nothing(global const Entry* entries, uint index, uint count, uint stride) {
    if (LOADS_AT_ONCE == 1) return entries[index * stride];
    Entry entry = entries[min(index, count - 1) * stride];
    if (index >= count) entry.weight = 0;
    return entry;
}

// Adds the single entries of value `index` to a sum for each of the next `steps`, a constant.
DEVICE_FN void add_entries(const Context* c, Gather gather, uint count, uint index, const uint steps, scalar* sums) {
    global const Entry* entries = entries_at(c, gather.entries) + gather.runs + index;
    const uint together = steps > 1 ? 1 : LOADS_AT_ONCE;
    ROLLED for (uint first = 0; first < gather.depth; first += together) {
        UNROLLED for (uint i = 0; i < together; ++i) {
            const Entry entry = entry_or_nothing(entries, first + i, gather.depth, count);
            UNROLLED for (uint s = 0; s < steps; ++s) {
                sums[s] = fma(entry.weight, *signal_ahead(c, entry.ref, s), sums[s]);
            }
        }
    }
}

// Gives sums[p * steps + s], pack p from value `first` on, s steps from now. `packs` and `steps` are constants, and
// `steps` is 1 on a CPU. Values past `count` are 0.
DEVICE_FN void gather_packs(const Context* c, Gather gather, uint count, uint first, const uint packs, const uint steps,
                            real* sums) {
    UNROLLED for (uint i = 0; i < packs * steps; ++i) sums[i] = 0;
    const uint together = packs * steps > 2 ? 1 : LOADS_AT_ONCE;
    ROLLED for (uint run = 0; run < gather.runs; run += together) {
        UNROLLED for (uint i = 0; i < together; ++i) {
            const Entry entry = entry_or_nothing(entries_at(c, gather.entries), run + i, gather.runs, 1);
            UNROLLED for (uint s = 0; s < steps; ++s) {
                global const scalar* from = signal_ahead(c, entry.ref, s);
                UNROLLED for (uint p = 0; p < packs; ++p) {
                    const uint at = first + p * WIDTH;
                    const real values = load_some(c, from + at, count - at);
                    sums[p * steps + s] = fma((real)entry.weight, values, sums[p * steps + s]);
                }
            }
        }
    }
    if (gather.depth == 0) return;
    UNROLLED for (uint p = 0; p < packs; ++p) {
        const uint at = first + p * WIDTH;
#if VECTOR == 1
        if (at + c->lane < count) add_entries(c, gather, count, at + c->lane, steps, sums + p * steps);
#else
        ROLLED for (uint i = at; i < min(count, at + WIDTH); ++i) {
            scalar sum = 0;
            add_entries(c, gather, count, i, 1, &sum);
            sums[p] = where(PLACES == (whole)(i - at), sums[p] + sum, sums[p]);
        }
#endif
    }
}

DEVICE_FN real gather_pack(const Context* c, Gather gather, uint count, uint first) {
    real sum;
    gather_packs(c, gather, count, first, 1, 1, &sum);
    return sum;
}
