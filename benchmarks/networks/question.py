"""models/question.json, written with nengo_spa."""

import nengo
import nengo_spa as spa
import numpy as np
from nengo_spa import sym

WORDS = ["RED", "BLUE", "CIRCLE", "SQUARE", "STATEMENT", "QUESTION"]
SHOWN = {
    0.1: "STATEMENT + RED * CIRCLE",
    0.35: "0",
    0.45: "STATEMENT + BLUE * SQUARE",
    0.7: "0",
    0.9: "QUESTION + BLUE",
}


def build(d: int = 64) -> tuple[nengo.Network, float]:
    vocabulary = spa.Vocabulary(d, pointer_gen=np.random.RandomState(0))
    vocabulary.populate(";".join(sorted(WORDS)))
    with spa.Network(seed=0) as network:
        shown = nengo.Node(nengo.processes.Piecewise({t: vocabulary.parse(text).v for t, text in SHOWN.items()}))
        network.declare_output(shown, vocabulary)
        vision, memory = spa.State(vocabulary), spa.State(vocabulary, feedback=1)
        answer = spa.WTAAssocMem(0.15, vocabulary, mapping=WORDS[:4], function=lambda x: x > 0)
        shown >> vision
        with spa.ActionSelection() as rules:
            spa.ifmax(0.4)
            spa.ifmax(spa.dot(vision, sym.QUESTION), memory * ~(vision - sym.QUESTION) >> answer)
            spa.ifmax(spa.dot(vision, sym.STATEMENT), 0.35 * (vision - sym.STATEMENT) >> memory)
        nengo.Probe(answer.output, synapse=0.03)
        nengo.Probe(memory.output, synapse=0.03)
        nengo.Probe(rules.thalamus.output, synapse=0.01)
    return network, 1.5
