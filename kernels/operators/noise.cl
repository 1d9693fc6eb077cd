// The constants are the scale and then the `degree` values of the law, which is LAW.
#if IN_PACKS
DEVICE_FN void NAME(run)(const Context* start, global const uint* task, uint steps) {
    const ElementsRow row = *(global const ElementsRow*)task;
    Context c[] = {*start};
    global const scalar* constants = c->constants + row.constants;
    const scalar scale = constants[0], values[] = {constants[1], constants[2], constants[row.degree]};
    ROLLED for (uint done = 0; done < steps; ++done, advance(c, 1)) {
        global scalar* output = signal_at(c, row.output);
        ROLLED for (uint first = row.first; first < row.end; first += WIDTH) {
            const Words words = noise_words(row.seed, c->step, first + converted(uint, places_in_pack(c)), 0);
            store_some(c, output + first, scale * noise_pack(LAW, values, words), row.end - first);
        }
    }
}
#else
DEVICE_FN scalar NAME(element)(const Context* c, const ElementsRow* row, uint index) {
    global const scalar* constants = c->constants + row->constants;
    return constants[0] * noise_element(LAW, constants + 1, row->degree, row->length, row->size, row->seed, c->step,
                                        index);
}
#endif
