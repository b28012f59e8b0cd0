"""Trains a network to spot four words in a second of sound, and writes its files beside this.

All the speech is synthetic, spoken by espeak-ng. The network is an ordinary one that takes a whole
window of samples; it is tfcc that turns it into a stream. Needs TensorFlow 2.19, espeak-ng, and a
tfcc, whose path is the argument.
"""

import io
import subprocess
import sys
import tempfile
import wave
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

HERE = Path(__file__).parent
RATE = 8000
FRAME, HOP, FRAMES, BANDS = 256, 160, 48, 20
WINDOW = (FRAMES - 1) * HOP + FRAME
STEP = 2 * HOP  # since the first layer has a stride of 2

KEYWORDS = ["yes", "no", "stop", "go"]  # class 0 is anything else
OTHER_WORDS = [
    *("hello", "up", "down", "left", "right", "on", "off", "one", "two", "three", "four", "five"),
    *("six", "seven", "eight", "nine", "zero", "bed", "bird", "cat", "dog", "happy", "house"),
    *("tree", "light", "music", "water", "open", "close", "start", "top", "guess", "new", "so"),
]
ACCENTS = ["en-us", "en-gb", "en-gb-scotland", "en-gb-x-rp", "en-029"]
TRAINING_VOICES = ["m1", "m2", "m4", "m5", "m6", "m7", "f1", "f2", "f4", "f5"]
TEST_VOICES = ["m3", "f3"]
CLIP_WORDS = ["yes", "hello", "stop", "no", "go"]

# The rule of main.c: a word is heard once it has been this likely for so many steps in a row.
LIKELY, STEPS_IN_A_ROW = 0.8, 3

Spoken = tuple[int, NDArray[np.float64]]  # a class, and its sound
Ending = tuple[int, int]  # a keyword's class, and the sample at which it ends


def speak(word: str, voices: list[str], random: np.random.Generator) -> Spoken:
    voice = f"{random.choice(ACCENTS)}+{random.choice(voices)}"
    speed, pitch = str(random.integers(140, 210)), str(random.integers(30, 70))
    command = ["espeak-ng", "--stdout", "-v", voice, "-s", speed, "-p", pitch, word]
    with wave.open(io.BytesIO(subprocess.check_output(command))) as file:
        sound = np.frombuffer(file.readframes(file.getnframes()), np.int16)
        sound = np.fft.irfft(np.fft.rfft(sound), len(sound) * RATE // file.getframerate())
    sound /= np.abs(sound).max()
    loud = np.flatnonzero(np.abs(sound) > 0.03)
    return KEYWORDS.index(word) + 1 if word in KEYWORDS else 0, sound[loud[0] : loud[-1]]


def record(
    words: list[Spoken], random: np.random.Generator
) -> tuple[NDArray[np.int16], list[Ending]]:
    """The words one after another, with pauses, at several levels, and over noise."""
    parts, endings, length = [], [], 0
    for label, sound in [*words, (0, np.zeros(1))]:
        pause = np.zeros(int(RATE * random.uniform(0.3, 0.7)))
        part = np.concatenate([pause, sound * random.uniform(0.1, 0.8)])
        parts.append(part + random.normal(0, 10 ** random.uniform(-3.5, -2), len(part)))
        length += len(part)
        if label:
            endings.append((label, length))
    return (np.concatenate(parts) * 32767).astype(np.int16), endings


def features(samples: tf.Tensor) -> tf.Tensor:
    with tf.init_scope():
        bank = tf.signal.linear_to_mel_weight_matrix(BANDS, FRAME // 2 + 1, RATE, 100, 3900)
    with tf.name_scope("features"):
        spectrum = tf.signal.stft(tf.cast(samples, tf.float32) / 32768, FRAME, HOP)
        power = tf.square(tf.math.real(spectrum)) + tf.square(tf.math.imag(spectrum))
        return tf.math.log(tf.matmul(power, bank) + 1e-4) / 5


def windows_of(samples: NDArray[np.int16]) -> NDArray[np.float32]:
    """The features of the window that ends with each step, after silence as in a stream."""
    frames = features(np.concatenate([np.zeros(WINDOW - STEP, np.int16), samples])).numpy()
    return tf.signal.frame(frames, FRAMES, STEP // HOP, axis=0).numpy()


def labels_of(count: int, endings: list[Ending]) -> NDArray[np.int64]:
    """A window has a keyword's class just after the word ends. Near those times it has -1."""
    labels, ends = np.zeros(count, np.int64), (np.arange(count) + 1) * STEP
    for label, ending in endings:
        since = (ends - ending) / RATE
        labels[(since > -0.1) & (since < 0.4)] = -1
        labels[(since > 0) & (since < 0.28)] = label
    return labels


def build_network() -> keras.Model:
    layers = [keras.layers.Conv1D(24, 5, strides=2, activation="relu")]
    layers += [keras.layers.Conv1D(24, 3, dilation_rate=d, activation="relu") for d in (1, 2, 4)]
    verdict = keras.layers.Dense(len(KEYWORDS) + 1, activation="softmax")
    return keras.Sequential(
        [keras.Input((FRAMES, BANDS)), *layers, keras.layers.Flatten(), verdict]
    )


def report(network: keras.Model, words: list[Spoken], random: np.random.Generator) -> None:
    samples, endings = record(words, random)
    scores = network(windows_of(samples)).numpy()
    heard, last, steps = [], 0, 0
    for step, row in enumerate(scores):
        word = int(row.argmax()) if row.max() >= LIKELY else 0
        last, steps = word, steps + 1 if word == last else 1
        if word and steps == STEPS_IN_A_ROW:
            heard.append((word, (step + 1) * STEP))
    right = sum(
        any(word == label and abs(at - end) < RATE / 2 for word, at in heard)
        for label, end in endings
    )
    print(f"Among {len(words)} words in new voices, it hears {right} of {len(endings)} keywords,")
    print(f"and raises {len(heard) - right} false alarms.")


def export(network: keras.Model, samples: NDArray[np.int16], tfcc: str) -> None:
    @tf.function(input_signature=[tf.TensorSpec([1, WINDOW], tf.int16, "samples")])
    def spot(samples: tf.Tensor) -> tf.Tensor:
        return tf.identity(network(features(samples)), "words")

    graph = convert_variables_to_constants_v2(spot.get_concrete_function()).graph.as_graph_def()
    (HERE / "spotter.pb").write_bytes(graph.SerializeToString())
    with tempfile.TemporaryDirectory() as folder:
        np.save(f"{folder}/windows.npy", samples[: 200 * WINDOW].reshape(200, 1, WINDOW))
        options = ["--output", "words", "--quantize", "int8", "--keep-float", "features"]
        options += [
            "--calibration",
            f"{folder}/windows.npy",
            "--save-ranges",
            str(HERE / "spotter.ranges"),
        ]
        subprocess.check_call([tfcc, HERE / "spotter.pb", "-o", f"{folder}/spotter.o", *options])


def main() -> None:
    keras.utils.set_random_seed(1)
    random = np.random.default_rng(1)
    spoken = [speak(word, TRAINING_VOICES, random) for word in KEYWORDS * 80 + OTHER_WORDS * 12]
    samples, endings = record([spoken[i] for i in random.integers(len(spoken), size=4000)], random)
    windows = windows_of(samples)
    labels = labels_of(len(windows), endings)
    network = build_network()
    rate = keras.optimizers.schedules.CosineDecay(0.003, 6 * np.sum(labels >= 0) // 128)
    network.compile(
        keras.optimizers.Adam(rate), "sparse_categorical_crossentropy", steps_per_execution=50
    )
    network.fit(windows[labels >= 0], labels[labels >= 0], batch_size=128, epochs=6, verbose=0)

    test_words = random.permutation(KEYWORDS * 25 + OTHER_WORDS * 3)
    report(network, [speak(word, TEST_VOICES, random) for word in test_words], random)
    export(network, samples, sys.argv[1])
    clip, _ = record([speak(word, TEST_VOICES, random) for word in CLIP_WORDS], random)
    with wave.open(str(HERE / "clip.wav"), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes(clip.tobytes())


if __name__ == "__main__":
    main()
