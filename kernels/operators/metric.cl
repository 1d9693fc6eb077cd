// Reduces the steps that a probe keeps. The row of a part always holds its value so far, so a run may end anywhere.
// At most one of MEAN, SUM, MIN, MAX, RMS and STD is 1; with none, the last value is kept.

// Sums are compensated, or float32 would stop adding after 2^24 steps.
DEVICE_FN void NAME(add)(real* total, real* lost, real value) {
    const real term = value - *lost;
    const real sum = *total + term;
    *lost = (sum - *total) - term;
    *total = sum;
}

#ifdef BY_BITS
// A MEAN or sum of spikes changes only where there is one, and is stored only if the next step will not replace it.
DEVICE_FN void NAME(run)(const Context* start, global const uint* task, uint steps) {
    const SpikeProbeRow row = *(global const SpikeProbeRow*)task;
    const uint count = row.probe.count;
    Context c[] = {*start};
    global scalar* state = c->state + row.probe.state;
    ROLLED for (uint done = 0; done < steps; ++done, advance(c, 1)) {
        global const uint* feed = c->feed + row.probe.feed + 2 * c->block_step;
        if (feed[0] == NOWHERE) continue;
        const scalar seen = as_float(feed[1]);
        for (uint first = 0; seen == 1 && first < count; first += WIDTH) {
            store_pack(c, state + 2 * first, (real)0);
            store_pack(c, state + 2 * first + WIDTH, (real)0);
        }
        Spikes spikes = spikes_in(signal_at(c, row.bits), row.first, row.first + count);
        for (uint index; next_spike(c, &spikes, &index);) {
            if (index % LANES != c->lane) continue;
            global scalar* own = state + 2 * index - index % WIDTH;
            real total = own[0], lost = own[WIDTH];
            NAME(add)(&total, &lost, (real)signal_at(c, row.input)[index]);
            own[0] = own_value(total, 0);
            own[WIDTH] = own_value(lost, 0);
        }
        if (feed[2] == feed[0] && steps_of_run(c, get_global_id(1), 2) == 2) continue;
        global scalar* to = (global scalar*)(c->probes + row.probe.probes) + (size_t)feed[0] * row.probe.width;
        for (uint first = 0; first < count; first += WIDTH) {
            const real total = load_pack(c, state + 2 * first);
            store_some(c, to + first, MEAN ? quotient(total, seen) : total, count - first);
        }
    }
}
#else
// Welford's method, since the mean square less the squared mean cancels for a small spread around a large mean.
DEVICE_FN real NAME(deviation)(real* squares, real* lost, real* mean, real* mean_lost, real value, scalar count) {
    if (count == 1) {
        *mean = value;
        *squares = *lost = *mean_lost = 0;
    }
    const real off = (value - *mean) + *mean_lost;
    const real shift = quotient(off, count);
    NAME(add)(mean, mean_lost, shift);
    NAME(add)(squares, lost, off * (off - shift));
    return root(quotient(*squares, count));
}

DEVICE_FN real NAME(reduce)(const Context* c, real* total, real* lost, real value, scalar count) {
    if (count == 1) {
        *total = RMS ? value * value : value;
        *lost = 0;
    } else if (MEAN || SUM || RMS) {
        NAME(add)(total, lost, RMS ? value * value : value);
    } else {
        *total = MIN ? smaller(*total, value) : MAX ? larger(*total, value) : value;
    }
    return MEAN ? quotient(*total, count) : RMS ? root(quotient(*total, count)) : *total;
}

DEVICE_FN void NAME(run)(const Context* start, global const uint* task, uint steps) {
    const ProbeRow row = *(global const ProbeRow*)task;
    ROLLED for (uint first = 0; first < row.count; first += WIDTH) {
        Context c[] = {*start};
        global scalar* state = c->state + row.state + (STD ? 4 : 2) * first;
        real total = load_pack(c, state), lost = load_pack(c, state + WIDTH);
        real mean = STD ? load_pack(c, state + 2 * WIDTH) : REAL(0);
        real mean_lost = STD ? load_pack(c, state + 3 * WIDTH) : REAL(0);
        ROLLED for (uint done = 0; done < steps; done += STEPS) {
            real values[STEPS];
            gather_packs(c, row.input, row.count, first, 1, STEPS, values);
            UNROLLED for (uint s = 0; s < STEPS; ++s) {
                if (done + s >= steps) break;
                global const uint* feed = c->feed + row.feed + 2 * c->block_step;
                if (feed[0] != NOWHERE) {
                    const scalar count = as_float(feed[1]);
                    const real result = STD ? NAME(deviation)(&total, &lost, &mean, &mean_lost, values[s], count)
                                            : NAME(reduce)(c, &total, &lost, values[s], count);
                    global scalar* to = (global scalar*)(c->probes + row.probes) + (size_t)feed[0] * row.width;
                    store_some(c, to + first, result, row.count - first);
                    if (is_tripped(watched(watched(0, values[s]), result))) report(c, row.fault);
                }
                advance(c, 1);
            }
        }
        store_pack(c, state, total);
        store_pack(c, state + WIDTH, lost);
        if (STD) store_pack(c, state + 2 * WIDTH, mean);
        if (STD) store_pack(c, state + 3 * WIDTH, mean_lost);
    }
}
#endif
