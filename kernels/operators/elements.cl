// Runs an operator whose values are each computed alone, by NAME(element).

DEVICE_FN void NAME(run)(const Context* start, global const uint* task, uint steps) {
    const ElementsRow row = *(global const ElementsRow*)task;
    Context c = *start;
    ROLLED for (uint done = 0; done < steps; ++done, advance(&c, 1)) {
        global scalar* output = signal_at(&c, row.output);
        for (uint i = row.first + c.lane; i < row.end; i += LANES) output[i] = NAME(element)(&c, &row, i);
    }
}
