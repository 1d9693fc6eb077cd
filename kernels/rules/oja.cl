// Oja (1982): Hebbian growth, with forgetting that bounds the weights.
typedef struct { real learning_rate, beta; } OjaParams;

MODEL_FN real oja_change(OjaParams p, real weight, real post, real pre, real dt) {
    return (p.learning_rate * dt * post) * (pre - (p.beta * post) * weight);
}
