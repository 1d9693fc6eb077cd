// Counts the thresholds that a random word exceeds. The four words of a draw serve elements that lie 32 apart.
// The table in the constants has the least count and then `length` rising thresholds: for all elements, or with
// OWN_RATES for each of the task's, side by side. `degree` is the place of the height of a spike.

#if OWN_RATES
#define table_row(j, k) load_pack(c, table + (j) * row.size + (first - row.first) + 32 * (k))
#else
#define table_row(j, k) ((VECTOR_OF(int))table[j])
#endif

// -1 where a > b, and otherwise 0.
DEVICE_FN VECTOR_OF(int) NAME(exceeds)(VECTOR_OF(int) a, VECTOR_OF(int) b) {
#if VECTOR == 1
    return -(a > b);
#elif defined(__AVX__)
    return a > b;
#else
    return sub_sat(b, a) >> 31;  // Oclgrind takes a vector's true for 255 in sums
#endif
}

DEVICE_FN void NAME(run)(const Context* start, global const uint* task, uint steps) {
    const ElementsRow row = *(global const ElementsRow*)task;
    Context c[] = {*start};
    global const int* table = (global const int*)(c->constants + row.constants);
    const scalar height = c->constants[row.degree];
    ROLLED for (uint done = 0; done < steps; ++done, advance(c, 1)) {
        global scalar* output = signal_at(c, row.output);
        ROLLED for (uint first = row.first; first < row.end; first += (first + WIDTH) % 32 == 0 ? 96 + WIDTH : WIDTH) {
            const Words words = noise_words(row.seed, c->step, first + converted(uint, places_in_pack(c)), 0);
            const word all[] = {words.x, words.y, words.z, words.w};
            VECTOR_OF(int) counts[4];
            UNROLLED for (uint k = 0; k < 4; ++k) counts[k] = table_row(0, k);
            ROLLED for (uint j = 1; j <= row.length; ++j) {
                VECTOR_OF(int) goes_on = 0;
                UNROLLED for (uint k = 0; k < 4; ++k) {
                    const VECTOR_OF(int) exceeds = NAME(exceeds)(JOIN(as_, VECTOR_OF(int))(all[k]), table_row(j, k));
                    counts[k] -= exceeds;
                    goes_on |= exceeds;
                }
#if VECTOR == 1
                if (!goes_on) break;
#else
                if (!bits_of(c, converted(WHOLE_TYPE, goes_on))) break;
#endif
            }
            UNROLLED for (uint k = 0; k < 4; ++k)
                store_some(c, output + first + 32 * k, converted(SCALAR_TYPE, counts[k]) * height, row.end - first - 32 * k);
        }
    }
}

#undef table_row
