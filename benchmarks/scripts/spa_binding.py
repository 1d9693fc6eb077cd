"""nengo_spa binds animals to places, stores the pairs, and is asked who is where."""

import nengo
import nengo_spa as spa
import numpy as np


def build() -> tuple[nengo.Network, float]:
    words = spa.Vocabulary(32, pointer_gen=np.random.RandomState(6))
    words.populate("OWL; FOX; BARN; WOOD")
    with spa.Network(seed=6) as network:
        animal = spa.Transcode(lambda t: "OWL" if t < 0.25 else "FOX" if t < 0.5 else "0", output_vocab=words)
        place = spa.Transcode(lambda t: "BARN" if t < 0.25 else "WOOD" if t < 0.5 else "0", output_vocab=words)
        question = spa.Transcode(lambda t: "0" if t < 0.5 else "BARN" if t < 0.75 else "WOOD", output_vocab=words)
        memory, answer = spa.State(words, feedback=1), spa.State(words)
        animal * place >> memory
        memory * ~question >> answer
        nengo.Probe(answer.output, synapse=0.03)
    return network, 1
