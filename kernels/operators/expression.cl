// Gathers the INPUTS of an expression and evaluates it. The generator supplies NAME(expression), and
// OPERANDS_OF_EXPRESSION, which lists the elements of `inputs` and `outputs`, each after a comma.

DEVICE_FN void NAME(run)(const Context* start, global const uint* task, uint steps) {
    const ExpressionRow row = *(global const ExpressionRow*)task;
    Context c = *start;
    ROLLED for (uint done = 0; done < steps; ++done, advance(&c, 1)) {
#if GENERAL
        const uint faults = run_expression(&c, &row, c.form + 1);
#else
        global const exact* exact_constants = (global const exact*)(c.tables + row.exact_constants);
        global const scalar* inputs[INPUTS + 1];
        global scalar* outputs[RESULTS];
        UNROLLED for (int i = 0; i < INPUTS; ++i) {
            inputs[i] = expression_input(&c, ((global const ExpressionInput*)(c.tables + row.inputs))[i], IN_PACKS);
        }
        UNROLLED for (int i = 0; i < RESULTS; ++i) outputs[i] = signal_at(&c, c.tables[row.outputs + i]);
        if (INPUTS > 0) team_sync();
        const uint faults = NAME(expression)(
            &c, row.part, row.parts, (exact)c.step * exact_constants[0], c.constants + row.constants,
            exact_constants + 1, c.tables + row.integers, signal_at(&c, row.scratch),
            (global exact*)signal_at(&c, row.exact_scratch) OPERANDS_OF_EXPRESSION);
#endif
        // The word before the fault's own stands for a bad index, which is then the cause.
        if (faults != 0) report(&c, row.fault - (faults >> 1 & 1));
    }
}
#undef OPERANDS_OF_EXPRESSION
