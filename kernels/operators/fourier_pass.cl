// A whole pack of butterflies at a time, each of which takes RADIX values that lie `size / RADIX` apart.
// The twiddles are, for each value but the first, a row of cosines and one of sines. The rows are `span` long, or
// repeat to fill a pack.

DEVICE_FN void NAME(turn)(real* re, real* im, real cosine, real sine) {
    const real before = *re;
    *re = fma(before, cosine, -(*im * sine));
    *im = fma(before, sine, *im * cosine);
}

// The transform of RADIX values in registers. The results stand with the bits of their indices reversed.
DEVICE_FN void NAME(butterfly)(real* re, real* im) {
    const scalar diagonal = SCALAR(0.70710678118654752440);
    UNROLLED for (uint gap = RADIX / 2; gap > 0; gap /= 2) {
        UNROLLED for (uint i = 0; i < RADIX; ++i) {
            if (i & gap) continue;
            const real x = re[i] - re[i + gap], y = im[i] - im[i + gap];
            re[i] += re[i + gap];
            im[i] += im[i + gap];
            const uint eighths = i % gap * 4 / gap;  // of a turn, clockwise
            re[i + gap] = eighths == 0 ? x : eighths == 2 ? y : (eighths == 1 ? x + y : y - x) * diagonal;
            im[i + gap] = eighths == 0 ? y : eighths == 2 ? -x : (eighths == 1 ? y - x : -x - y) * diagonal;
        }
    }
}

// Of result `i` of a butterfly.
DEVICE_FN uint NAME(place)(const FourierRow* row, uint butterfly, uint i) {
    const uint reversed = ((i & 1) << 2 | (i & 2) | i >> 2) / (8 / RADIX);
    return (butterfly & -row->span) * RADIX + (butterfly & (row->span - 1)) + reversed * row->span;
}

DEVICE_FN void NAME(pack)(const Context* c, const FourierRow* row, uint first) {
    const uint apart = row->size / RADIX, period = max(row->span, (uint)WIDTH);
    real re[RADIX], im[RADIX];
    UNROLLED for (uint i = 0; i < RADIX; ++i) {
        global const scalar* input = signal_at(c, row->input) + first + i * apart;
        re[i] = load_pack(c, input);
        im[i] = load_pack(c, input + row->size);
        if (HAS_FACTOR) {
            global const scalar* factor = signal_at(c, row->factor) + first + i * apart;
            NAME(turn)(&re[i], &im[i], load_pack(c, factor), load_pack(c, factor + row->size));
            im[i] = -im[i];
        }
        if (i == 0) continue;
        global const scalar* twiddles = c->constants + row->twiddles + 2 * (i - 1) * period + (first & (period - 1));
        NAME(turn)(&re[i], &im[i], load_pack(c, twiddles), load_pack(c, twiddles + period));
    }
    NAME(butterfly)(re, im);
    global scalar* output = signal_at(c, row->output);
    if (row->span >= WIDTH) {
        UNROLLED for (uint i = 0; i < RADIX; ++i) {
            store_pack(c, output + NAME(place)(row, first, i), re[i]);
            store_pack(c, output + NAME(place)(row, first, i) + row->size, im[i]);
        }
        return;
    }
    FOR_EACH_PLACE(c, k) {
        UNROLLED for (uint i = 0; i < RADIX; ++i) {
            output[NAME(place)(row, first + k, i)] = own_value(re[i], k);
            output[NAME(place)(row, first + k, i) + row->size] = own_value(im[i], k);
        }
    }
}

DEVICE_FN void NAME(run)(const Context* start, global const uint* task, uint steps) {
    const FourierRow row = *(global const FourierRow*)task;
    Context c = *start;
    ROLLED for (uint done = 0; done < steps; ++done, advance(&c, 1)) {
        ROLLED for (uint first = row.first; first < row.end; first += WIDTH) NAME(pack)(&c, &row, first);
    }
}
