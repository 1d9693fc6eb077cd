// The synapses of a column: stored, or drawn from a recipe.

DEVICE_FN global const uint* starts_of(const Context* c, const ColumnsRow* row) {
    return (global const uint*)fixed_at(c, row->starts) + row->skip;
}

DEVICE_FN global const uint* targets_of(const Context* c, const ColumnsRow* row) {
    return (global const uint*)(fixed_at(c, row->weights) + row->targets);
}

// The place of a target in a ring of `size` values, when the present slot starts at `now`.
DEVICE_FN uint place_in_ring(uint target, uint now, uint size) { return min(now + target, now + target - size); }

DEVICE_FN Draws column_draws(const Context* c, const RecipeRow* recipe, uint column) {
    const uint own = recipe->own_rows == NOWHERE ? ~0u : ((global const uint*)(c->constants + recipe->own_rows))[column];
    return draws_of(recipe->seed, column, recipe->rows, own, recipe->side);
}

DEVICE_FN scalar table_value(const Context* c, Table table, uint bits) {
    global const scalar* values = c->constants + table.values;
    if (table.steps != NOWHERE) return values[thresholds_reached((global const uint*)(c->constants + table.thresholds), table.steps, bits)];
    const Knot knot = knot_of(bits);
    return BETWEEN_KNOTS(values[knot.index], values[knot.index + 1], knot.share);
}

DEVICE_FN scalar drawn_weight(const Context* c, const RecipeRow* recipe, Draws draws, uint i) {
    return table_value(c, recipe->weights, weight_bits(draws, i));
}

DEVICE_FN uint drawn_delay(const Context* c, const RecipeRow* recipe, Draws draws, uint i) {
    return (uint)table_value(c, recipe->delays, delay_bits(draws, i)) - recipe->lead;
}

DEVICE_FN uint drawn_target(const Context* c, const RecipeRow* recipe, Draws draws, uint i, uint stride) {
    return drawn_delay(c, recipe, draws, i) * stride + recipe->first_row + drawn_row(draws, i);
}
