// A tile of a matrix times up to AT_ONCE inputs: those of as many steps, or with ACROSS_RUNS of as many runs. The tile
// is stored by columns of PACKS packs, with zeros up to a multiple of four columns, so no sum crosses lanes. With QUADS
// four columns of each row lie together, and a GPU reads those, or four values of an input, with one load.

// Four columns. Those past `last` are zeros and read the last input again. `count` is a constant.
DEVICE_FN void NAME(add_columns)(const Context* c, global const scalar* weights, global const scalar* input,
                                 const uint* offsets, const uint count, uint last, real* sums) {
#if QUADS
    typedef JOIN(SCALAR_TYPE, 4) Quad;
    Quad quads[PACKS];
    UNROLLED for (uint p = 0; p < PACKS; ++p) quads[p] = ((global const Quad*)weights)[p * WIDTH + c->lane];
    UNROLLED for (uint s = 0; s < AT_ONCE; ++s) {
        if (s >= count) break;
        global const scalar* own = input + offsets[s];
        const Quad x = IS_ALIGNED && last == 3 ? *(global const Quad*)own
                                               : (Quad)(own[0], own[min(1u, last)], own[min(2u, last)], own[last]);
        UNROLLED for (uint p = 0; p < PACKS; ++p) {
            real* sum = &sums[s * PACKS + p];
            *sum = fma(quads[p].w, x.w, fma(quads[p].z, x.z, fma(quads[p].y, x.y, fma(quads[p].x, x.x, *sum))));
        }
    }
#else
    UNROLLED for (uint j = 0; j < 4; ++j) {
        real column[PACKS];
        UNROLLED for (uint p = 0; p < PACKS; ++p) column[p] = load_pack(c, weights + (j * PACKS + p) * WIDTH);
        UNROLLED for (uint s = 0; s < AT_ONCE; ++s) {
            if (s >= count) break;
            const real x = (input + offsets[s])[min(j, last)];
            UNROLLED for (uint p = 0; p < PACKS; ++p) sums[s * PACKS + p] = fma(column[p], x, sums[s * PACKS + p]);
        }
    }
#endif
}

// The first element of `ref` for input number `s`.
DEVICE_FN global scalar* NAME(signal)(const Context* c, uint ref, uint s) {
    return ACROSS_RUNS ? signal_at(c, ref) + s * (size_t)c->header->signals_stride : signal_ahead(c, ref, s);
}

// Computes `count` products, a constant, and writes those in `wanted`. Only `present` inputs exist.
DEVICE_FN void NAME(multiply)(const Context* c, global const uint* task, const uint count, uint present, uint wanted) {
    const MatrixRow row = *(global const MatrixRow*)task;
    uint offsets[AT_ONCE];
    UNROLLED for (uint s = 0; s < AT_ONCE; ++s) {
        offsets[s] = NAME(signal)(c, row.input, min(s, present - 1)) - c->signals;
    }
    real sums[AT_ONCE * PACKS];
    UNROLLED for (uint i = 0; i < AT_ONCE * PACKS; ++i) sums[i] = 0;
    global const scalar* weights = fixed_at(c, row.weights);
    global const scalar* input = c->signals;
    uint left = row.columns;
    // It takes eight loads in flight for each lane to draw a GPU's whole bandwidth.
    const uint together = QUADS && count == 1 ? 8 / PACKS : 2;
    ROLLED for (; left >= 4 * together; left -= 4 * together) {
        if (QUADS && count > 1) fetch_packs_early(c, weights + 16 * PACKS * WIDTH, 8 * PACKS);
        UNROLLED for (uint i = 0; i < 8; ++i, weights += 4 * PACKS * WIDTH, input += 4) {
            if (i == together) break;
            NAME(add_columns)(c, weights, input, offsets, count, 3, sums);
        }
    }
    ROLLED for (; left > 0; left = sub_sat(left, 4u), weights += 4 * PACKS * WIDTH, input += 4) {
        NAME(add_columns)(c, weights, input, offsets, count, min(left - 1, 3u), sums);
    }
    UNROLLED for (uint s = 0; s < AT_ONCE; ++s) {
        if (s >= count || (wanted >> s & 1) == 0) continue;
        const MatrixRow own =
            *(global const MatrixRow*)(task + (ACROSS_RUNS ? s * (size_t)c->header->tables_stride : 0));
        UNROLLED for (uint p = 0; p < PACKS; ++p) {
            const real product = c->constants[own.parameters] * sums[s * PACKS + p];
            store_some(c, NAME(signal)(c, row.output, s) + p * WIDTH, product, row.rows - p * WIDTH);
        }
    }
}

#if ACROSS_RUNS
// Where AT_ONCE neighbouring runs have the same weights, the first of them that takes this step serves all that do.
DEVICE_FN void NAME(run)(const Context* c, global const uint* task, uint steps) {
    const uint place = get_global_id(1) % AT_ONCE, first = get_global_id(1) - place;
    const uint present = min((uint)get_global_size(1) - first, (uint)AT_ONCE);
    const MatrixRow row = *(global const MatrixRow*)task;
    uint going = 0;
    bool is_shared = present > 1;
    UNROLLED for (uint s = 0; s < AT_ONCE; ++s) {
        const uint run = min(s, present - 1);
        global const MatrixRow* other =
            (global const MatrixRow*)(task + ((long)run - place) * c->header->tables_stride);
        is_shared &= (other->weights.buffer == row.weights.buffer) & (other->weights.offset == row.weights.offset) &
                     (other->input == row.input) & (other->output == row.output) & (other->rows == row.rows) &
                     (other->columns == row.columns);
        going |= steps_of_run(c, first + run, 1) << run;
    }
    if (!is_shared) {
        NAME(multiply)(c, task, 1, 1, 1);
    } else if ((going & ((1u << place) - 1)) == 0) {
        NAME(multiply)(c, task, AT_ONCE, present - place, going >> place);
    }
}
#else
DEVICE_FN void NAME(run)(const Context* c, global const uint* task, uint steps) {
    NAME(multiply)(c, task, AT_ONCE, steps, (1u << steps) - 1);
}
#endif
