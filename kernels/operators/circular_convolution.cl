// Up to PACKS packs of a circular convolution, term by term. Spare places repeat the work of some other.
DEVICE_FN void NAME(run)(const Context* start, global const uint* task, uint steps) {
    const CircularRow row = *(global const CircularRow*)task;
    Context c[] = {*start};
    ROLLED for (uint done = 0; done < steps; ++done, advance(c, 1)) {
        global const scalar* left = signal_at(c, row.left);
        global const scalar* rights[MOST(PACKS)];
        real sums[MOST(PACKS)];
        UNROLLED for (uint p = 0; p < PACKS; ++p) {
            rights[p] = signal_at(c, row.right) + (p * WIDTH < row.count ? p * WIDTH : 0);
            sums[p] = 0;
        }
        _Pragma("unroll 8") for (size_t k = 0; k < row.terms; ++k) {
            UNROLLED for (uint p = 0; p < PACKS; ++p) {
                sums[p] = fma((real)left[k], load_pack(c, rights[p] - k), sums[p]);
            }
        }
        UNROLLED for (uint p = 0; p < PACKS; ++p) {
            store_some(c, signal_at(c, row.output) + p * WIDTH, sums[p], row.count - p * WIDTH);
        }
    }
}
