"""Trains a GRU to hear whether a noisy tone rises or falls, and writes saved_model/ beside this.

It learns from whole sequences of synthetic sound, and is exported as one step whose memory is a
variable. Needs TensorFlow 2.19.
"""

from pathlib import Path

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

FRAME = 16  # samples
FRAMES = 24
MEMORY = 16


def make_tones(count: int, seed: int) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Sweeps in frames, and for each frame 1 if its sweep rises. Pitch is in cycles a sample."""
    random = np.random.default_rng(seed)
    rises = random.integers(0, 2, (count, 1))
    change = (2 * rises - 1) * random.uniform(0.05, 0.15, (count, 1))
    pitch = random.uniform(0.2, 0.3, (count, 1)) + change * np.linspace(0, 1, FRAMES * FRAME)
    phase = np.cumsum(pitch, axis=1) + random.uniform(0, 1, (count, 1))
    sound = np.sin(2 * np.pi * phase) + random.normal(0, 0.2, phase.shape)
    labels = np.repeat(rises, FRAMES, axis=1)[..., np.newaxis]
    return sound.reshape(count, FRAMES, FRAME).astype(np.float32), labels.astype(np.float32)


class Listener(tf.Module):
    """One step of the trained network."""

    def __init__(self, network: keras.Model) -> None:
        super().__init__()
        self.filters, recurrent, self.verdict = network.layers
        self.cell = recurrent.cell
        self.memory = tf.Variable(tf.zeros([1, MEMORY]), name="memory")

    def step(self, frame: tf.Tensor) -> dict[str, tf.Tensor]:
        memory, _ = self.cell(self.filters(frame), [self.memory.value()])
        self.memory.assign(memory)
        return {"rising": self.verdict(memory)}


def main() -> None:
    keras.utils.set_random_seed(1)
    network = keras.Sequential(
        [
            keras.Input((FRAMES, FRAME)),
            keras.layers.Dense(32, activation="relu"),
            keras.layers.GRU(MEMORY, return_sequences=True),
            keras.layers.Dense(1, activation="sigmoid"),
        ]
    )
    network.compile(keras.optimizers.Adam(0.005), "binary_crossentropy")
    network.fit(*make_tones(8000, seed=1), batch_size=64, epochs=8, verbose=0)
    sound, labels = make_tones(1000, seed=2)
    right = np.sum((network(sound).numpy()[:, -1] > 0.5) == labels[:, -1])
    print(f"{right} of {len(sound)} new tones are right at their last frame")

    listener = Listener(network)
    step = tf.function(listener.step).get_concrete_function(tf.TensorSpec([1, FRAME]))
    tf.saved_model.save(listener, str(Path(__file__).parent / "saved_model"), step)


if __name__ == "__main__":
    main()
