"""The benchmark models, and their sizes."""

import json
from dataclasses import dataclass, field
from pathlib import Path

import varied_models

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent

# What differs from a file's own parameters at the sizes "large" and "tiny".
SETTINGS = {
    "integrator": ("", ""),
    "lorenz": ("", "n=100"),
    "circconv": ("d=512", "d=4 n=20"),
    "cognition": ("d=128 modules=8 actions=32", "d=16 modules=1 actions=2"),
    "crowd": ("m=1000", "m=5"),
    "learning": ("channels=16 d=32 n=3200", "channels=1 d=2 n=50"),
    "hebbian": ("", "n=50"),
    "wide": ("", "d=8 n=50"),
    "force": ("", "n=50"),
    "algebra": ("", "d=8"),
    "convnet": ("", "c=1"),
    "noisy": ("", "m=2"),
    "deep": ("", "layers=2 n=16"),
    "sparse": ("n=500000", "n=300"),
    "dense": ("n=16384", "n=64"),
    "ragged": ("", "m=2"),
}


@dataclass
class Model:
    """A model file, or a Python file whose `build` makes a network."""

    path: str
    settings: list[str]
    options: list[str] = field(default_factory=list)  # for nefsim and our own runner, but not for any peer

    @property
    def label(self) -> str:
        return " ".join([Path(self.path).stem, *self.settings, *self.options[1:]])

    def arguments(self, steps: int | None = None) -> list[str]:
        length = ["--steps", str(steps)] if steps else []
        return [self.path, *length, *(word for item in self.settings for word in ("--set", item))]


def benchmark(name: str, size: str = "default") -> Model:
    large, tiny = SETTINGS[name]
    return Model(str(HERE / "models" / f"{name}.json"), {"large": large, "default": "", "tiny": tiny}[size].split())


def network(name: str, *settings: str) -> Model:
    return Model(str(HERE / "networks" / f"{name}.py"), list(settings))


def generated_models(seeds: range, folder: Path) -> list[Model]:
    folder.mkdir(parents=True, exist_ok=True)
    models = []
    for seed in seeds:
        model, precision = varied_models.generate(seed)
        path = folder / f"varied_{seed}.json"
        path.write_text(json.dumps(model, indent=1) + "\n")
        models.append(Model(str(path), [], ["--precision", precision]))
    return models
