// Gathers values, filters them and writes them to a signal: PACKS packs and STEPS steps at a time.
// With FIXED_POINT the input is what spikes_atomic.cl added up, and is set back to 0.

DEVICE_FN void NAME(inputs)(const Context* c, const CellsRow* row, uint first, real* inputs) {
#if FIXED_POINT
    global long* sums = (global long*)signal_at(c, row->fixed_point) + first + c->lane;
    long found[PACKS];
    UNROLLED for (uint p = 0; p < PACKS; ++p) found[p] = first + p * WIDTH + c->lane < row->count ? sums[p * WIDTH] : 0;
    UNROLLED for (uint p = 0; p < PACKS; ++p) {
        if (found[p] != 0) sums[p * WIDTH] = 0;
        inputs[p] = (scalar)found[p] * c->constants[row->unit];
    }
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
                    const uint at = first + p * WIDTH;
                    const real values = NAME(step)(&c, &row, &filters[p], inputs[p * STEPS + s]);
                    store_some(&c, signal_at(&c, row.output) + at, values, row.count - at);
                    if (is_tripped(watched(0, values))) NAME(report)(&c, &row, at, values);
                }
                advance(&c, 1);
            }
        }
        UNROLLED for (uint p = 0; p < PACKS; ++p) NAME(store)(&c, &row, first + p * WIDTH, &filters[p]);
    }
}
