// Marks the steps in which the model's `stop` holds; the host goes back to the first.

DEVICE_FN void NAME(run)(const Context* start, global const uint* task, uint steps) {
    const ProbeRow row = *(global const ProbeRow*)task;
    Context c = *start;
    ROLLED for (uint done = 0; done < steps; ++done, advance(&c, 1)) {
        if (any_of(gather_pack(&c, row.input, 1, 0) != 0)) report(&c, row.fault);
    }
}
