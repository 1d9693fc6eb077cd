// A bit for each value that spikes, so that looking for spikes costs little.

// Goes through those of the bits first <= i < end that are set. All lanes get each of them.
typedef struct {
    global const uint* words;
    uint first, end;
    uint word, bits;          // what is left of the present word
    uint window, own, found;  // with shuffles: 32 words, a lane's own of them, and those that have bits left
} Spikes;

DEVICE_FN Spikes spikes_in(global const scalar* words, uint first, uint end) {
    return (Spikes){(global const uint*)words, first, end, first / 32 - 1, 0, first / 32 - 32, 0, 0};
}

DEVICE_FN uint bits_within(const Spikes* spikes, uint word, uint bits) {
    if (word * 32 < spikes->first) bits &= ~0u << spikes->first % 32;
    return word * 32 + 32 > spikes->end ? bits & ~(~0u << spikes->end % 32) : bits;
}

// Gives the place of the next, counted from `first`.
DEVICE_FN bool next_spike(const Context* c, Spikes* spikes, uint* index) {
    while (spikes->bits == 0) {
#if HAS_PTX
        while (spikes->found == 0) {
            const uint own = (spikes->window += 32) + c->lane;
            if (spikes->window * 32 >= spikes->end) return false;
            spikes->own = own * 32 < spikes->end ? bits_within(spikes, own, spikes->words[own]) : 0;
            spikes->found = bits_of(c, spikes->own != 0);
        }
        const uint lane = take_bit(&spikes->found);
        spikes->word = spikes->window + lane;
        spikes->bits = word_of_lane(c, spikes->own, lane);
#else
        const uint end = (spikes->end + 31) / 32;
        global const uint* words = spikes->words;
        uint word = spikes->word + 1;
        ROLLED while (word + 4 <= end && (words[word] | words[word + 1] | words[word + 2] | words[word + 3]) == 0) word += 4;
        ROLLED while (word < end && words[word] == 0) ++word;
        if (word >= end) return false;
        spikes->word = word;
        spikes->bits = bits_within(spikes, word, words[word]);
#endif
    }
    *index = spikes->word * 32 + take_bit(&spikes->bits) - spikes->first;
    return true;
}

// The share of first <= i < end that is this part's.
DEVICE_FN void narrow_to_part(uint* first, uint* end, uint part, uint parts) {
    if (LANES == 1 || parts == 1) return;
    const uint share = ((*end - *first + LANES - 1) / LANES + parts - 1) / parts * LANES;
    *first = min(*first + part * share, *end);
    *end = min(*first + share, *end);
}

DEVICE_FN void find_spike_bits(const Context* c, global const scalar* values, uint count, global uint* words) {
    const uint sharing = HAS_PTX ? 1 : LANES;
    ROLLED for (uint word = c->lane % sharing; word * 32 < count; word += sharing) {
        const uint bits = bits_of_nonzero(c, values + word * 32, count - word * 32);
        if (!HAS_PTX || c->lane == 0) words[word] = bits;
    }
}

#if LANES == 1 || HAS_PTX
// For the pack that starts at bit `first`. Packs that share a byte must come in turn.
DEVICE_FN void store_spike_bits(const Context* c, global scalar* words, uint first, mask spikes) {
    const uint bits = bits_of(c, spikes);
    global uchar* byte = (global uchar*)words + first / 8;
    if (WIDTH == 32 && c->lane == 0) *(global uint*)byte = bits;
    if (WIDTH == 16) byte[1] = bits >> 8;
    if (WIDTH < 32) *byte = WIDTH == 4 && first % 8 != 0 ? *byte | bits << 4 : bits;
}
#endif
