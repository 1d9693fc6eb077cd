// Gathers values, filters them and writes them to a signal: PACKS packs and STEPS steps at a time.
// With FIXED_POINT the input is what spikes_atomic.cl added up, and is set back to 0.

DEVICE_FN void NAME(inputs)(const Context* c, const CellsRow* row, uint first, real* inputs) {
#if MOST(FIXED_POINT)
    if (FIXED_POINT) {
        global long* sums = (global long*)signal_at(c, row->fixed_point) + first + c->lane;
        long found[PACKS];
        UNROLLED for (uint p = 0; p < PACKS; ++p) found[p] = first + p * WIDTH + c->lane < row->count ? sums[p * WIDTH] : 0;
        UNROLLED for (uint p = 0; p < PACKS; ++p) {
            if (found[p] != 0) sums[p * WIDTH] = 0;
            inputs[p] = (scalar)found[p] * c->constants[row->unit];
        }
        return;
    }
#endif
#if PACKS * STEPS == 1
    inputs[0] = gather_deep(c, row->input, row->count, first);
#else
    gather_packs(c, row->input, row->count, first, PACKS, STEPS, inputs);
#endif
}

DEVICE_FN void NAME(report)(const Context* c, const CellsRow* row, uint first, real values) {
    global const uint* faults = c->tables + row->faults;
#if VECTOR == 1
    if (first + c->lane < row->count) report(c, faults[(first + c->lane) * row->fault_stride]);
#else
    ROLLED for (uint i = first; i < min(row->count, first + WIDTH); ++i) {
        if (!isfinite(pack_element(c, values, i - first))) report(c, faults[i * row->fault_stride]);
    }
#endif
}

DEVICE_FN void NAME(emit)(const Context* c, const CellsRow* row, uint first, NAME(Filter) * filter, real input) {
    const real values = NAME(step)(c, row, filter, input);
    store_some(c, signal_at(c, row->output) + first, values, row->count - first);
    if (is_tripped(watched(0, values))) NAME(report)(c, row, first, values);
}

DEVICE_FN void NAME(run)(const Context* start, global const uint* task, uint steps) {
    const CellsRow row = *(global const CellsRow*)task;
    ROLLED for (uint first = 0; first < row.count; first += PACKS * WIDTH) {
        Context c = *start;
        NAME(Filter) filters[PACKS];
        UNROLLED for (uint p = 0; p < PACKS; ++p) NAME(load)(&c, &row, first + p * WIDTH, &filters[p]);
        ROLLED for (uint done = 0; done < steps; done += STEPS) {
            real inputs[PACKS * STEPS];
            NAME(inputs)(&c, &row, first, inputs);
            UNROLLED for (uint s = 0; s < STEPS; ++s) {
                if (done + s >= steps) break;
                UNROLLED for (uint p = 0; p < PACKS; ++p) {
                    NAME(emit)(&c, &row, first + p * WIDTH, &filters[p], inputs[p * STEPS + s]);
                }
                advance(&c, 1);
            }
        }
        UNROLLED for (uint p = 0; p < PACKS; ++p) NAME(store)(&c, &row, first + p * WIDTH, &filters[p]);
    }
}

#if VECTOR == 1
// A single pack with few entries, which a loop keeps in registers.
typedef struct {
    CellsRow row;
    NAME(Filter) filter;
    Entry entries[HELD_ENTRIES];
} NAME(Held);

DEVICE_FN void NAME(begin)(const Context* c, global const uint* task, NAME(Held) * held) {
    held->row = *(global const CellsRow*)task;
    hold_entries(c, held->row.input, held->row.count, c->lane, 0, HELD_ENTRIES, held->entries);
    NAME(load)(c, &held->row, 0, &held->filter);
}

DEVICE_FN void NAME(step_held)(const Context* c, NAME(Held) * held) {
    NAME(emit)(c, &held->row, 0, &held->filter, add_held(c, held->entries, HELD_ENTRIES, 0));
}

DEVICE_FN void NAME(end)(const Context* c, const NAME(Held) * held) { NAME(store)(c, &held->row, 0, &held->filter); }
#endif
