"""Spaun 2.0 (github.com/xchoo/spaun2.0, branch nengo3), which is not part of this project, recalls three digits."""

import gc
import sys
import tempfile
from pathlib import Path
from typing import Any

import nengo
import numpy as np

STIMULUS = "A3[123]?XXXX"


def shrink(settings: Any) -> None:
    """Makes the motor and instruction ensembles small."""
    from _spaun.arms.three_link.config import OSCConfig as motor

    for part in motor.CB, motor.M1, motor.M1_mult, motor.M1_null:
        part["n_neurons"] = min(part["n_neurons"], 1000)
    make, fewer = settings.make_ens_array, {"n_neurons": settings.n_neurons_ens}
    settings.make_ens_array = lambda **given: make(**given | (fewer if given.get("ens_dimensions", 1) > 1 else {}))


def freeze(network: nengo.Network) -> None:
    """Replaces the Python nodes by constants, so that the arm rests and nothing is logged. All neurons stay."""
    for node in network.all_nodes:
        if callable(node.output) and not isinstance(node.output, nengo.Process):
            value = None if node.size_in else node.output(0.0)
            node.output = None if node.size_in else np.array([] if value is None else value, dtype=float).ravel()
    for link in network.all_connections:
        if link.function is not None and isinstance(link.pre_obj, nengo.Node):
            at_rest = np.array(link.function(np.array(link.pre_obj.output)[link.pre_slice]), dtype=float)
            with network:
                link.function, constant = None, nengo.Node(at_rest)
            nengo.Connection.pre.data[link] = constant  # `pre` is read-only


def build(folder: str, d: int = 512, small: bool = False, frozen: bool = False) -> tuple[nengo.Network, float]:
    """`folder` holds the package `_spaun`, ready to run."""
    gc.disable()  # it slows the making of millions of objects
    sys.path.insert(0, folder)
    from _spaun import configurator, experimenter, loggerator, vocabulator

    settings, task, words = configurator.cfg, experimenter.experiment, vocabulator.vocab
    settings.set_seed(1)
    settings.spaun_modules, settings.data_dir, words.sp_dim = "SVPREWTDMI", tempfile.mkdtemp(), d
    # These read the settings as they are imported.
    from _spaun.modules.motor import mtr_data as motor
    from _spaun.modules.stim import stim_data as images
    from _spaun.modules.vision import vis_data as vision
    from _spaun.spaun_main import Spaun

    if small:
        shrink(settings)
    pace = settings.mtr_est_digit_response_time
    task.initialize(STIMULUS, images.get_image_ind, images.get_image_label, pace, "", settings.rng)
    words.initialize(images.stim_SP_labels, task.num_learn_actions, settings.rng)
    words.initialize_mtr_vocab(motor.dimensions, motor.sps)
    words.initialize_vis_vocab(vision.dimensions, vision.sps)
    loggerator.logger.initialize(settings.data_dir, "log.txt")
    with Spaun() as network:
        for target in network.vis.output, network.ps.task, network.mem.mb1, network.mtr.zero_centered_arm_ee_loc:
            nengo.Probe(target, synapse=0.01)
    task.reset()
    if frozen:
        freeze(network)
    return network, task.get_est_simtime()


def answer() -> str:
    """What Spaun has seen and written. Its log shows the right answer, 1 2 3, as `abc`."""
    from _spaun.loggerator import logger

    logger.flush()
    return "".join(line for line in Path(logger.data_filename).read_text().splitlines() if not line.startswith("#"))
