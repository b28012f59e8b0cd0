"""Writes a SavedModel with so many MB of weights, and TensorFlow's answer for it.

usage: large_model.py MEGABYTES FOLDER

Three quarters of the weights are one table, of which the first, middle and last rows are looked up.
The rest are dense layers. Needs TensorFlow 2.19.
"""

import sys
from pathlib import Path

import tensorflow as tf

WIDTH = 1024
ROW_BYTES = 4 * WIDTH


def weights(rows: int, bound: float) -> tf.Variable:
    return tf.Variable(tf.random.stateless_uniform([rows, WIDTH], [rows, 1], -bound, bound))


class Large(tf.Module):
    def __init__(self, total_bytes: int) -> None:
        super().__init__()
        layer_count = max(total_bytes // 4 // (WIDTH * ROW_BYTES), 1)
        self.table = weights(total_bytes // ROW_BYTES - layer_count * WIDTH, 1)
        self.layers = [weights(WIDTH, 1 / (WIDTH + index)) for index in range(layer_count)]

    def __call__(self, rows: tf.Tensor) -> dict[str, tf.Tensor]:
        x = tf.gather(self.table, rows)
        for layer in self.layers:
            x += tf.tanh(tf.matmul(x, layer))
        return {"values": x}


def main() -> None:
    folder = Path(sys.argv[2])
    model = Large(int(sys.argv[1]) * 10**6)
    serve = tf.function(model.__call__, input_signature=[tf.TensorSpec([3], tf.int32)])
    tf.saved_model.save(model, str(folder), signatures=serve)
    count = model.table.shape[0]
    rows = tf.constant([0, count // 2, count - 1])
    rows.numpy().tofile(folder / "input.bin")
    serve(rows)["values"].numpy().tofile(folder / "expected.bin")


if __name__ == "__main__":
    main()
