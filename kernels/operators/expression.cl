// Gathers the INPUTS of an expression and evaluates it. The generator supplies NAME(expression), and
// OPERANDS_OF_EXPRESSION, which lists the elements of `inputs` and `outputs`.

DEVICE_FN global const scalar* NAME(input)(const Context* c, ExpressionInput input) {
    if (!HAS_FLOAT64 && input.feed != NOWHERE) {
        return (global const scalar*)(c->feed + input.feed) + c->block_step * input.count;
    }
    global scalar* values = signal_at(c, input.ref);
    if (input.gather.entries == NOWHERE) return values;
#if IN_PACKS
    ROLLED for (uint first = 0; first < input.count; first += WIDTH) {
        store_some(c, values + input.first + first, gather_deep(c, input.gather, input.count, first),
                   input.count - first);
    }
#else
    ROLLED for (uint i = c->lane; i < input.count; i += LANES) {
        scalar sum = 0;
        add_entries(c, input.gather, input.count, i, 1, &sum);
        values[input.first + i] = sum;
    }
#endif
    return values;
}

DEVICE_FN void NAME(run)(const Context* start, global const uint* task, uint steps) {
    const ExpressionRow row = *(global const ExpressionRow*)task;
    Context c = *start;
    global const exact* exact_constants = (global const exact*)(c.tables + row.exact_constants);
    ROLLED for (uint done = 0; done < steps; ++done, advance(&c, 1)) {
        global const scalar* inputs[INPUTS + 1];
        global scalar* outputs[RESULTS];
        UNROLLED for (int i = 0; i < INPUTS; ++i) {
            inputs[i] = NAME(input)(&c, ((global const ExpressionInput*)(c.tables + row.inputs))[i]);
        }
        UNROLLED for (int i = 0; i < RESULTS; ++i) outputs[i] = signal_at(&c, c.tables[row.outputs + i]);
        if (INPUTS > 0) team_sync();
        const uint faults = NAME(expression)(
            &c, row.part, row.parts, (exact)c.step * exact_constants[0], c.constants + row.constants,
            exact_constants + 1, c.tables + row.integers, signal_at(&c, row.scratch),
            (global exact*)signal_at(&c, row.exact_scratch), OPERANDS_OF_EXPRESSION);
        // The word before the fault's own stands for a bad index, which is then the cause.
        if (faults != 0) report(&c, row.fault - (faults >> 1 & 1));
    }
}
#undef OPERANDS_OF_EXPRESSION
