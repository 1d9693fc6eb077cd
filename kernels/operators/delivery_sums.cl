// Turns up to PACKS packs of a ring's present slot into reals, for readers that cannot take them themselves.

DEVICE_FN void NAME(run)(const Context* start, global const uint* task, uint steps) {
    const CollectRow row = *(global const CollectRow*)task;
    Context c = *start;
    ROLLED for (uint done = 0; done < steps; ++done, advance(&c, 1)) {
        const Sums sums = sums_of(&c, row.inlet);
        long found[PACKS];
        real values[PACKS] = {0};
        load_sums(&c, sums, row.count, PACKS, found);
        take_sums(&c, sums, c.constants[row.inlet.unit], PACKS, found, values);
        UNROLLED for (uint p = 0; p < PACKS; ++p)
            store_some(&c, signal_at(&c, row.output) + p * WIDTH, values[p], row.count - p * WIDTH);
    }
}
