// Adds up the terms of an input. The order of the sums is that of the table, whatever the driver.

typedef struct {
    uint ref;
    scalar weight;
} __attribute__((aligned(2 * sizeof(scalar)))) Entry;

// A GPU waits for each load that it uses, so it starts several before using any.
#define LOADS_AT_ONCE (LANES == 1 ? 1 : 4)

// For a constant count up to 16. A fixed bound makes every compiler unroll the loop.
#if LANES > 1
#define FOR_EACH_LOAD(k, count) UNROLLED for (uint k = 0; k < 16; ++k) if (k < (count))
#else
#define FOR_EACH_LOAD(k, count) UNROLLED for (uint k = 0; k < (count); ++k)
#endif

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
        FOR_EACH_LOAD(k, together * steps) {
            const Entry entry = entry_or_nothing(entries, first + k / steps, gather.depth, count);
            sums[k % steps] = fma(entry.weight, *signal_ahead(c, entry.ref, k % steps), sums[k % steps]);
        }
    }
}

// The same for one step and for `size` values, a constant, that lie `apart`. Those past `count` get nothing.
DEVICE_FN void add_entries_of_many(const Context* c, Gather gather, uint count, uint index, uint apart, const uint size,
                                   scalar* sums) {
    const uint together = size > 2 ? 1 : LOADS_AT_ONCE;
    ROLLED for (uint first = 0; first < gather.depth; first += together) {
        UNROLLED for (uint i = 0; i < 64; ++i) {
            if (i == together * size) break;
            const uint own = index + i % size * apart;
            global const Entry* entries = entries_at(c, gather.entries) + min(own, count - 1);
            const Entry entry = entry_or_nothing(entries, first + i / size, gather.depth, count);
            sums[i % size] = fma(own < count ? entry.weight : 0, *signal_at(c, entry.ref), sums[i % size]);
        }
    }
}

// In a stage the inputs of later steps are there, and a GPU would otherwise wait for memory in each.
DEVICE_FN void fetch_runs_early(const Context* c, Gather gather, uint packs, uint ahead) {
    ROLLED for (uint run = 0; HAS_PTX && run < gather.runs; ++run) {
        fetch_packs_early(c, signal_ahead(c, entries_at(c, gather.entries)[run].ref, ahead), packs);
    }
}

// Gives sums[p * steps + s], pack p from value `first` on, s steps from now. `packs` and `steps` are constants, and
// `steps` is 1 on a CPU. Values past `count` are 0.
DEVICE_FN void gather_packs(const Context* c, Gather gather, uint count, uint first, const uint packs, const uint steps,
                            real* sums) {
    const uint size = packs * steps, together = size > 2 ? 1 : LOADS_AT_ONCE * (LANES > 1 && size == 1 ? 2 : 1);
    FOR_EACH_LOAD(k, size) sums[k] = 0;
    ROLLED for (uint run = 0; run < gather.runs; run += together) {
        FOR_EACH_LOAD(k, together * size) {
            const Entry entry = entry_or_nothing(entries_at(c, gather.entries), run + k / size, gather.runs, 1);
            const uint at = first + k % size / steps * WIDTH;
            global const scalar* from = signal_ahead(c, entry.ref, k % steps);
#if LANES > 1
            // A load under a condition would wait for the one before.
            const real any = from[min(at + c->lane, count - 1)], values = at + c->lane < count ? any : 0;
#else
            const real values = load_some(c, from + at, count - at);
#endif
            sums[k % size] = fma((real)entry.weight, values, sums[k % size]);
        }
    }
    if (gather.depth == 0) return;
    FOR_EACH_LOAD(p, packs) {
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

#if VECTOR == 1
// Entry number `k` of value `index`, or past the last one that adds nothing.
DEVICE_FN Entry entry_of(const Context* c, Gather gather, uint count, uint index, uint k) {
    Entry entry = {1u << REF_LOCAL_BIT | BARRIER_WORDS, 0};
    const bool is_run = k < gather.runs;
    if (index < count && k < gather.runs + gather.depth) {
        entry = entries_at(c, gather.entries)[is_run ? k : gather.runs + (k - gather.runs) * count + index];
        entry.ref += is_run ? index : 0;
    }
    return entry;
}

// Copies `size` entries, a constant up to 16, to registers. Fixed bounds make every compiler unroll these loops.
DEVICE_FN void hold_entries(const Context* c, Gather gather, uint count, uint index, uint first, const uint size,
                            Entry* held) {
    UNROLLED for (uint i = 0; i < 16; ++i) {
        if (i < size) held[i] = entry_of(c, gather, count, index, first + i);
    }
}

DEVICE_FN scalar add_held(const Context* c, const Entry* held, const uint size, scalar sum) {
    UNROLLED for (uint i = 0; i < 16; ++i) {
        if (i < size) {
            uint ref = held[i].ref;
#if HAS_PTX
            __asm__ __volatile__("" : "+r"(ref));  // or the ref is taken apart ahead of the loop, into four registers
#endif
            sum = fma(held[i].weight, *signal_at(c, ref), sum);
        }
    }
    return sum;
}

// As gather_pack, with more loads at once: it is for sums of many parts that a whole phase waits for.
DEVICE_FN scalar gather_deep(const Context* c, Gather gather, uint count, uint first) {
    const uint total = gather.runs + gather.depth;
    Entry held[16];
    scalar sum = 0;
    uint done = 0;
    ROLLED for (; done + 4 < total; done += 16) {
        hold_entries(c, gather, count, first + c->lane, done, 16, held);
        sum = add_held(c, held, 16, sum);
    }
    if (done >= total) return sum;
    hold_entries(c, gather, count, first + c->lane, done, 4, held);
    return add_held(c, held, 4, sum);
}
#else
#define gather_deep gather_pack
#endif
