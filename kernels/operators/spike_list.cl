// Lists one segment of the input.
DEVICE_FN void NAME(run)(const Context* start, global const uint* task, uint steps) {
    const ElementsRow row = *(global const ElementsRow*)task;
    Context c = *start;
    ROLLED for (uint done = 0; done < steps; ++done, advance(&c, 1)) {
        global const scalar* input = signal_at(&c, row.input);
        global scalar* list = signal_at(&c, row.output);
        uint count = 0;
        ROLLED for (uint first = 0; first < row.size; first += 32) {
            for (uint bits = bits_of_nonzero(&c, input + first, row.size - first); bits != 0; ++count) {
                const uint place = first + take_bit(&bits);
                if (c.lane == 0) list[1 + 2 * count] = place, list[2 + 2 * count] = input[place];
            }
        }
        if (c.lane == 0) list[0] = count;
    }
}
