// Bienenstock, Cooper and Munro (1982): a weight grows while the post neuron fires above its running mean `theta`.
typedef struct { real learning_rate; } BcmParams;

MODEL_FN real bcm_change(BcmParams p, real weight, real post, real theta, real pre, real dt) {
    (void)weight;
    return (p.learning_rate * dt * post * (post - theta)) * pre;
}
