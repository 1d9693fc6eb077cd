// Vector Oja: an active neuron's encoder turns towards the input. A `gate` of -1 stops it.
typedef struct { real learning_rate; } VojaParams;

MODEL_FN real voja_change(VojaParams p, real encoder, real gate, real post, real encoder_scale, real input, real dt) {
    return (p.learning_rate * dt * (1 + gate) * post) * (encoder_scale * input - encoder);
}
