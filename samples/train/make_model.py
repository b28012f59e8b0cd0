"""Writes saved_model/ beside this file: an untrained network with its own training step.

Needs TensorFlow 2.19.
"""

from pathlib import Path

import tensorflow as tf

BATCH = 32
HIDDEN = 16
LEARNING_RATE = 0.02
MOMENTUM = 0.9


class Curve(tf.Module):
    """Maps one number to another through one hidden layer, and learns by SGD with momentum."""

    def __init__(self) -> None:
        super().__init__()
        self.slopes = tf.Variable(tf.random.normal([1, HIDDEN]), name="slopes")
        self.offsets = tf.Variable(tf.random.normal([HIDDEN]), name="offsets")
        self.mix = tf.Variable(tf.zeros([HIDDEN, 1]), name="mix")
        self.weights = [self.slopes, self.offsets, self.mix]
        self.velocities = [
            tf.Variable(tf.zeros_like(weight), name=f"velocity_{index}")
            for index, weight in enumerate(self.weights)
        ]

    def predict(self, x: tf.Tensor) -> dict[str, tf.Tensor]:
        return {"y": tf.tanh(x @ self.slopes + self.offsets) @ self.mix}

    def train(self, x: tf.Tensor, y: tf.Tensor) -> dict[str, tf.Tensor]:
        with tf.GradientTape() as tape:
            loss = tf.reduce_mean(tf.square(self.predict(x)["y"] - y))
        gradients = tape.gradient(loss, self.weights)
        for weight, velocity, gradient in zip(
            self.weights, self.velocities, gradients, strict=True
        ):
            velocity.assign(MOMENTUM * velocity - LEARNING_RATE * gradient)
            weight.assign_add(velocity)
        return {"loss": loss}


def main() -> None:
    tf.random.set_seed(1)
    curve = Curve()
    one, batch = tf.TensorSpec([1, 1]), tf.TensorSpec([BATCH, 1])
    signatures = {
        "predict": tf.function(curve.predict).get_concrete_function(one),
        "train": tf.function(curve.train).get_concrete_function(batch, batch),
    }
    tf.saved_model.save(curve, str(Path(__file__).parent / "saved_model"), signatures)


if __name__ == "__main__":
    main()
