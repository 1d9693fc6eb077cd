// Stores the synapses of some columns of a recipe, before anything reads those weights.

DEVICE_FN void NAME(run)(const Context* c, global const uint* task, uint steps) {
    const ColumnsRow row = *(global const ColumnsRow*)task;
    const RecipeRow recipe = *(global const RecipeRow*)(c->tables + row.recipe);
    global const uint* starts = starts_of(c, &row);
    global scalar* weights = (global scalar*)fixed_at(c, row.weights);
    global uint* targets = (global uint*)targets_of(c, &row);
    ROLLED for (uint column = 0; column < row.end - row.first; ++column) {
        const Draws draws = column_draws(c, &recipe, row.column + column);
        ROLLED for (uint i = c->lane, first = starts[column]; i < starts[column + 1] - first; i += LANES) {
            targets[first + i] = drawn_target(c, &recipe, draws, i, row.ring.stride);
            if (row.weight_stride > 0 || first + i == 0) weights[first + i] = drawn_weight(c, &recipe, draws, i);
        }
    }
}
