// Where the values of an expression's input are, once it has been gathered.
DEVICE_FN global const scalar* expression_input(const Context* c, ExpressionInput input, const bool in_packs) {
    if (!HAS_FLOAT64 && input.feed != NOWHERE) {
        return (global const scalar*)(c->feed + input.feed) + c->block_step * input.count;
    }
    global scalar* values = signal_at(c, input.ref);
    if (input.gather.entries == NOWHERE) return values;
    if (in_packs) {
        ROLLED for (uint first = 0; first < input.count; first += WIDTH) {
            store_some(c, values + input.first + first, gather_deep(c, input.gather, input.count, first),
                       input.count - first);
        }
        return values;
    }
    ROLLED for (uint i = c->lane; i < input.count; i += LANES) {
        scalar sum = 0;
        add_entries(c, input.gather, input.count, i, 1, &sum);
        values[input.first + i] = sum;
    }
    return values;
}
