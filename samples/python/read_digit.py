"""Reads a digit through ctypes, with no package but the standard library.

tfcc ../digits/digits.pb --output probabilities -o digits.so && python3 read_digit.py
"""

import ctypes

SIDE, CLASSES = 8, 10


class Descriptor(ctypes.Structure):
    """The first members of tfcc_model, in tfcc_rt.h."""

    _fields_ = (
        ("version", ctypes.c_int32),
        ("name", ctypes.c_char_p),
        ("arena_bytes", ctypes.c_size_t),
        ("arena_align", ctypes.c_size_t),
    )


def main() -> None:
    library = ctypes.CDLL("./digits.so")
    model = Descriptor.in_dll(library, "digits_descriptor")
    memory = ctypes.create_string_buffer(model.arena_bytes + model.arena_align)
    arena = ctypes.byref(memory, -ctypes.addressof(memory) % model.arena_align)

    # A stroke down the middle. Pixels run from 0, for paper, to 16.
    image = (ctypes.c_float * (SIDE * SIDE))(*[0, 0, 0, 16, 16, 0, 0, 0] * SIDE)
    probabilities = (ctypes.c_float * CLASSES)()
    if status := library.digits_init(arena) or library.digits_run(arena, image, probabilities):
        raise SystemExit(f"the model failed with status {status}")

    best = max(range(CLASSES), key=lambda digit: probabilities[digit])
    print(f"The model reads {best}, with probability {probabilities[best]:.3f}.")


if __name__ == "__main__":
    main()
