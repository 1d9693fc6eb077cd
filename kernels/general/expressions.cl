// Runs an expression from its instructions, one node after another. The workspace holds scalars as `exact`, but each
// operation has the type, and each sum the order, that it has in the generated code.

typedef struct {
    global exact* workspace;
    global const scalar* constants;
    global const exact* exact_constants;
    global const uint* integers;
    uint first;  // of the elements that the workspace has
} Tables;

DEVICE_FN exact value_of(const Tables* at, global const Operand* operand, uint index) {
    const uint place = operand->offset + index * operand->stride;
    const exact value = operand->source == IN_WORKSPACE   ? at->workspace[place - at->first * operand->stride]
                        : operand->source == IN_CONSTANTS ? at->constants[place]
                                                          : at->exact_constants[place];
    return operand->is_truth ? value != 0 : value;
}

DEVICE_FN exact typed(global const Instruction* it, exact value) { return it->is_exact ? value : (scalar)value; }

DEVICE_FN exact apply(global const Instruction* it, uint op, exact a, exact b, exact c) {
    return it->is_exact ? apply_exact(op, a, b, c) : apply_scalar(op, a, b, c);
}

DEVICE_FN uint source_of_view(const Tables* at, global const Instruction* it, uint index) {
    uint source = it->b.source == IN_INTEGERS ? at->integers[it->b.offset] : it->b.offset;
    global const uint* axis = (global const uint*)it + it->words;
    ROLLED for (; axis > (global const uint*)(it + 1); index /= axis[0]) {
        axis -= 2;
        source += index % axis[0] * axis[1];
    }
    return source;
}

// `partial_sums` is the number of indices here.
DEVICE_FN uint source_of_take(const Tables* at, global const Instruction* it, uint index) {
    const uint which = index / it->inner % it->partial_sums;
    const exact computed = it->b.source == IN_INTEGERS ? 0 : value_of(at, &it->b, which);
    const uint position =
        it->b.source == IN_INTEGERS ? at->integers[it->b.offset + which] : EXPR_POSITION(computed, it->length);
    return (index / it->inner / it->partial_sums * it->length + position) * it->inner + index % it->inner;
}

DEVICE_FN uint found(const Tables* at, global const Instruction* it) {
    exact best = it->op == OP_MINIMUM ? INFINITY : -INFINITY;
    uint place = 0;
    ROLLED for (uint k = 0; k < it->length; ++k) {
        const exact value = typed(it, value_of(at, &it->a, k));
        if (!isnan(best) && !(it->op == OP_MINIMUM ? value >= best : value <= best)) best = value, place = k;
    }
    return place;
}

DEVICE_FN exact folded(const Tables* at, global const Instruction* it, uint index) {
    const uint outer = index / it->inner, inner = index % it->inner, op = it->op;
    const exact neutral = op == OP_MINIMUM ? INFINITY : op == OP_MAXIMUM ? -INFINITY : op == OP_MULTIPLY;
    exact total = neutral;
    ROLLED for (uint first = 0; first < it->partial_sums; ++first) {
        exact sum = neutral;
        ROLLED for (uint k = first; k < it->length; k += it->partial_sums) {
            const uint left = outer * it->length + k;
            exact term = value_of(at, &it->a, it->action == DO_REDUCE    ? left * it->inner + inner
                                              : it->action == DO_PRODUCT ? left
                                                                         : k);
            if (it->action != DO_REDUCE) {
                const uint right =
                    it->action == DO_PRODUCT ? k * it->inner + inner : index - k + (k > index ? it->length : 0);
                term = apply(it, OP_MULTIPLY, term, value_of(at, &it->b, right), 0);
            }
            sum = apply(it, op, sum, term, 0);
        }
        total = it->partial_sums == 1 ? sum : apply(it, op, total, sum, 0);
    }
    return total;
}

DEVICE_FN exact computed(const Tables* at, global const Instruction* it, uint i) {
    switch (it->action) {
        case DO_MAP: return apply(it, it->op, value_of(at, &it->a, i), value_of(at, &it->b, i), value_of(at, &it->c, i));
        case DO_VIEW: return typed(it, value_of(at, &it->a, source_of_view(at, it, i)));
        case DO_TAKE: return typed(it, value_of(at, &it->a, source_of_take(at, it, i)));
        case DO_FIND: return typed(it, found(at, it));
        default: return folded(at, it, i);
    }
}

#if VECTOR > 1
// A driver's functions of vectors need not round as those of single values do.
DEVICE_FN void map_packs(const Tables* at, global const Instruction* it, uint first, uint end, global exact* to) {
    ROLLED for (uint i = first; i < end; i += VECTOR) {
        real a = 0, b = 0;
        FOR_EACH_PLACE(c, k) {
            if (i + k < end) own_value(a, k) = value_of(at, &it->a, i + k), own_value(b, k) = value_of(at, &it->b, i + k);
        }
        a = apply_real(it->op, a, b, 0);
        FOR_EACH_PLACE(c, k) {
            if (i + k < end) to[i + k - first] = own_value(a, k);
        }
    }
}
#endif

// Returns the faults, as the generated code does.
DEVICE_FN uint run_expression(const Context* c, const ExpressionRow* row, global const uint* words) {
    const bool is_shared = words[0];
    if (!is_shared && row->part > 0) return 0;
    global const exact* exact_constants = (global const exact*)(c->tables + row->exact_constants);
    Tables at = {c->workspace, c->constants + row->constants, exact_constants + 1, c->tables + row->integers};
    uint faults = 0;
    global const Instruction* it = (global const Instruction*)(words + 2);
    ROLLED for (uint left = words[1]; left > 0; --left) {
        const bool is_cut = is_shared && it->size > 1;
        const uint first = at.first = is_cut ? start_of_part(it->size, row->part, row->parts) : 0;
        const uint end = is_cut ? start_of_part(it->size, row->part + 1, row->parts) : it->size;
        global exact* to = c->workspace + it->to;
        global const scalar* input = 0;
        if (it->action == DO_LOAD) {
            input = expression_input(c, ((global const ExpressionInput*)(c->tables + row->inputs))[it->op], it->in_packs);
        }
        team_sync();
#if VECTOR > 1
        if (it->action == DO_MAP && it->in_packs) {
            map_packs(&at, it, first, end, to);
        } else
#endif
        ROLLED for (uint i = first + c->lane; i < end; i += LANES) {
            if (it->action == DO_STORE) {
                const scalar value = value_of(&at, &it->a, i);
                faults |= !isfinite(value);
                if (is_cut || row->part == 0) signal_at(c, c->tables[row->outputs + it->op])[i] = value;
            } else if (it->action == DO_CHECK) {
                faults |= value_of(&at, &it->a, 0) != 0 ? 2 : 0;
            } else {
                to[i - first] = it->action == DO_LOAD   ? input[i]
                                : it->action == DO_TIME ? (exact)c->step * exact_constants[0]
                                                        : computed(&at, it, i);
            }
        }
        it = (global const Instruction*)((global const uint*)it + it->words);
    }
    team_sync();
    return faults;
}
