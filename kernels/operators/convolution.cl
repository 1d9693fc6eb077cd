// A convolution as a matrix product whose operand is never written out. The host has done the geometry. A tile is the
// place of its list of taps, the offset of its first input, and those of its PLACES_AT_ONCE outputs. The list has its
// length, and for each tap the offset of its weights and of each place's input, from that first one. What lies outside
// is NOWHERE. A tap's weights are a row of filters for each channel.

#if ACROSS_PLACES
// For few filters: a pack is one filter at PLACES_AT_ONCE places, and there are PACKS filters.
DEVICE_FN void NAME(tile)(const Context* c, const ConvolutionRow* row, global const uint* tile) {
    global const scalar* input = signal_at(c, row->input);
    real sums[MOST(PACKS)];
    UNROLLED for (uint p = 0; p < PACKS; ++p) sums[p] = 0;
    global const uint* tap = c->tables + tile[0] + 1;
    ROLLED for (uint left = tap[-1]; left > 0; --left, tap += 1 + WIDTH) {
        global const scalar* weights = fixed_at(c, row->weights) + tap[0];
        const Scattered places = scattered(c, tap + 1, row->span);
        ROLLED for (uint channel = 0; channel < row->channels; ++channel, weights += PACKS) {
            const real inputs = load_scattered(c, input + channel * row->channel_stride, places);
            UNROLLED for (uint p = 0; p < PACKS; ++p) sums[p] = fma((real)weights[p], inputs, sums[p]);
        }
    }
    UNROLLED for (uint p = 0; p < PACKS; ++p) {
        if (p >= row->filters) break;
        store_scattered(c, signal_at(c, row->output) + p * row->filter_stride, c->constants[row->scale] * sums[p],
                        tile + 2);
    }
}
#elif ACROSS_CHANNELS
// For few filters on many channels that lie side by side. Here a tap's weights are a row of channels for each filter.
DEVICE_FN void NAME(tile)(const Context* c, const ConvolutionRow* row, global const uint* tile) {
    real sums[MOST(PACKS)];
    UNROLLED for (uint p = 0; p < PACKS; ++p) sums[p] = 0;
    global const uint* tap = c->tables + tile[0] + 1;
    ROLLED for (uint left = tap[-1]; left > 0; --left, tap += 2) {
        global const scalar* weights = fixed_at(c, row->weights) + tap[0];
        ROLLED for (uint first = 0; first < row->channels; first += WIDTH) {
            const real inputs = load_some(c, signal_at(c, row->input) + tap[1] + first, row->channels - first);
            UNROLLED for (uint p = 0; p < PACKS; ++p) {
                sums[p] =
                    fma(load_some(c, weights + p * row->channels + first, row->channels - first), inputs, sums[p]);
            }
        }
    }
    UNROLLED for (uint p = 0; p < PACKS; ++p) sums[p] *= c->constants[row->scale];
    store_pack_sums(c, sums, PACKS, signal_at(c, row->output) + tile[2], PACKS);
}
#else
// Otherwise packs run across the filters.
#if SPIKES
// Reads only the weights of the channels that have spiked, which lie side by side.
DEVICE_FN void NAME(add_tap)(const Context* c, const ConvolutionRow* row, global const uint* tap, real* sums) {
    global const scalar* input = signal_at(c, row->input) + tap[1];
    ROLLED for (uint first = 0; first < row->channels; first += 32) {
        for (uint bits = bits_of_nonzero(c, input + first, row->channels - first); bits != 0;) {
            const uint channel = first + take_bit(&bits);
            global const scalar* weights = fixed_at(c, row->weights) + tap[0] + channel * PACKS * WIDTH;
            UNROLLED for (uint p = 0; p < PACKS; ++p) {
                sums[p] = fma(load_pack(c, weights + p * WIDTH), (real)input[channel], sums[p]);
            }
        }
    }
}
#else
// With DEPTHWISE each filter has a channel of its own, and those lie side by side.
DEVICE_FN void NAME(add_tap)(const Context* c, const ConvolutionRow* row, global const uint* tap, real* sums) {
    global const scalar* inputs[MOST(PLACES_AT_ONCE)];
    UNROLLED for (uint i = 0; i < PLACES_AT_ONCE; ++i) {
        inputs[i] = tap[1 + i] == NOWHERE ? c->constants + row->zeros : signal_at(c, row->input) + tap[1 + i];
    }
    global const scalar* weights = fixed_at(c, row->weights) + tap[0];
    ROLLED for (size_t at = 0; at < (size_t)row->channels * row->channel_stride; at += row->channel_stride) {
        UNROLLED for (uint p = 0; p < PACKS; ++p, weights += WIDTH) {
            const real pack = load_pack(c, weights);
            UNROLLED for (uint i = 0; i < PLACES_AT_ONCE; ++i) {
                const real input =
                    DEPTHWISE ? load_some(c, inputs[i] + p * WIDTH, row->filters - p * WIDTH) : (real)inputs[i][at];
                sums[i * PACKS + p] = fma(pack, input, sums[i * PACKS + p]);
            }
        }
    }
}
#endif

DEVICE_FN void NAME(tile)(const Context* c, const ConvolutionRow* row, global const uint* tile) {
    real sums[MOST(PLACES_AT_ONCE) * MOST(PACKS)];
    UNROLLED for (uint i = 0; i < PLACES_AT_ONCE * PACKS; ++i) sums[i] = 0;
    global const uint* tap = c->tables + tile[0] + 1;
    ROLLED for (uint left = tap[-1]; left > 0; --left, tap += 1 + PLACES_AT_ONCE) NAME(add_tap)(c, row, tap, sums);
    const scalar scale = c->constants[row->scale];
    UNROLLED for (uint i = 0; i < PLACES_AT_ONCE; ++i) {
        if (tile[2 + i] == NOWHERE) break;
        UNROLLED for (uint p = 0; p < PACKS; ++p) {
            global scalar* to = signal_at(c, row->output) + tile[2 + i] + p * WIDTH * row->filter_stride;
            const int count = row->filters - p * WIDTH;
            if (CHANNELS_LAST) store_some(c, to, scale * sums[i * PACKS + p], count);
            if (!CHANNELS_LAST) store_strided(c, to, scale * sums[i * PACKS + p], count, row->filter_stride);
        }
    }
}
#endif

DEVICE_FN void NAME(run)(const Context* start, global const uint* task, uint steps) {
    const ConvolutionRow row = *(global const ConvolutionRow*)task;
    Context c[] = {*start};
    ROLLED for (uint done = 0; done < steps; ++done, advance(c, 1)) {
        global const uint* tile = c->tables + row.tables;
        ROLLED for (uint left = row.tiles; left > 0; --left, tile += 2 + PLACES_AT_ONCE) {
            ConvolutionRow own = row;
            own.input += tile[1];
            own.span -= tile[1];
            NAME(tile)(c, &own, tile);
        }
    }
}
