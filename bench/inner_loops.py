#!/usr/bin/env python3
"""Estimates, with llvm-mca, how near the inner loops of single layers come to a core's peak.

It runs nothing, so it serves for CPUs that are not at hand. A layer's inner loop is the innermost
one with the most multiply-adds. The peak is llvm-mca's rate for the best instructions that the CPU
has for that precision, with nothing else in the loop. Every load is assumed to hit the L1 cache.

TFCC names the compiler (default: build/tfcc), LLVM_MCA and LLVM_OBJDUMP the tools.
"""

from __future__ import annotations

import argparse
import os
import random
import re
import struct
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from math import prod
from pathlib import Path

TFCC = os.environ.get("TFCC", str(Path(__file__).resolve().parent.parent / "build" / "tfcc"))
MCA = os.environ.get("LLVM_MCA", "llvm-mca-19")
OBJDUMP = os.environ.get("LLVM_OBJDUMP", "llvm-objdump-19")
ITERATIONS = 100

FMLA = ["fmla v{i}.4s, v30.4s, v31.s[0]"]
FMA = ["vfmadd231ps %zmm30, %zmm31, %zmm{i}"]
VDPBF16PS = ["vdpbf16ps %zmm30, %zmm31, %zmm{i}"]
# For each CPU and precision, the instructions that set the peak. {i} is a register of sums.
PEAKS = {
    "cortex-a53": {
        "float32": FMLA,
        "int8": [
            "smull v{i}.8h, v30.8b, v31.8b",
            "smlal2 v{i}.8h, v30.16b, v31.16b",
            "sadalp v{i}.4s, v29.8h",
        ],
    },
    "cortex-a76": {"float32": FMLA, "int8": ["sdot v{i}.4s, v30.16b, v31.4b[0]"]},
    "neoverse-v2": {
        "float32": FMLA,
        "int8": ["smmla v{i}.4s, v30.16b, v31.16b"],
        "bf16": ["bfmmla v{i}.4s, v30.8h, v31.8h"],
    },
    "znver4": {"float32": FMA, "bf16": VDPBF16PS},
    "sapphirerapids": {"float32": FMA, "bf16": FMA},
}
AARCH64_CPUS = ["cortex-a53", "cortex-a76", "neoverse-v2"]
PEAK_SUMS = 24

# The multiply-adds of one instruction.
PRODUCTS = {
    r"f?mla\s+v\d+\.4s": 4,
    r"sm(lal|ull)2?\s+v\d+\.4s": 4,
    r"sm(lal|ull)2?\s+v\d+\.8h": 8,
    r"sdot\s+v\d+\.4s": 16,
    r"smmla": 32,
    r"bfdot\s+v\d+\.4s": 8,
    r"bfmmla": 16,
    r"vfmadd\w+ps.*zmm": 16,
    r"vdpbf16ps.*zmm": 32,
}
SPILL = re.compile(r"\b[qdsv]\d+\b.*\[sp\b|zmm.*\(%rsp\)|\(%rsp\).*zmm")


@dataclass(frozen=True)
class Layer:
    op: str
    input: tuple[int, ...]
    weights: tuple[int, ...]
    stride: int = 1


LAYERS = {
    "matmul 128 768 768": Layer("MatMul", (128, 768), (768, 768)),
    "matmul 64 256 256": Layer("MatMul", (64, 256), (256, 256)),
    "conv 56 64 256 1 1": Layer("Conv2D", (1, 56, 56, 64), (1, 1, 64, 256)),
    "conv 14 512 512 1 1": Layer("Conv2D", (1, 14, 14, 512), (1, 1, 512, 512)),
    "conv 56 128 128 3 2": Layer("Conv2D", (1, 56, 56, 128), (3, 3, 128, 128), 2),
    "conv 56 64 64 3 1": Layer("Conv2D", (1, 56, 56, 64), (3, 3, 64, 64)),
}


def run(*command: str | Path, stdin: str | None = None) -> str:
    try:
        done = subprocess.run(command, input=stdin, capture_output=True, text=True, check=False)
    except FileNotFoundError:
        sys.exit(f"inner_loops.py: cannot find {command[0]}; see --help for how to name it")
    if done.returncode != 0:
        sys.exit(f"inner_loops.py: {command[0]} failed: {done.stderr.strip()}")
    return done.stdout


def random_floats(shape: tuple[int, ...]) -> bytes:
    source = random.Random(0)
    return struct.pack(f"<{prod(shape)}f", *(source.uniform(-1, 1) for _ in range(prod(shape))))


def write_layer(layer: Layer, folder: Path) -> None:
    """Writes the graph as layer.pbtxt, and one input as sample.npy."""

    def dims(shape: tuple[int, ...]) -> str:
        return " ".join(f"dim {{ size: {size} }}" for size in shape)

    def attr(key: str, value: str) -> str:
        return f"attr {{ key: '{key}' value {{ {value} }} }}"

    content = "\\x" + random_floats(layer.weights).hex(" ").replace(" ", "\\x")
    tensor = f"dtype: DT_FLOAT tensor_shape {{ {dims(layer.weights)} }} tensor_content: '{content}'"
    strides = attr("strides", f"list {{ i: [1, {layer.stride}, {layer.stride}, 1] }}")
    window = strides + attr("padding", "s: 'SAME'") if layer.op == "Conv2D" else ""
    (folder / "layer.pbtxt").write_text(
        f"node {{ name: 'x' op: 'Placeholder' {attr('dtype', 'type: DT_FLOAT')}\n"
        f"       {attr('shape', f'shape {{ {dims(layer.input)} }}')} }}\n"
        f"node {{ name: 'w' op: 'Const' {attr('dtype', 'type: DT_FLOAT')}\n"
        f"       {attr('value', f'tensor {{ {tensor} }}')} }}\n"
        f"node {{ name: 'y' op: '{layer.op}' input: ['x', 'w'] {attr('T', 'type: DT_FLOAT')}\n"
        f"       {window} }}\n"
    )
    header = f"{{'descr': '<f4', 'fortran_order': False, 'shape': {(1, *layer.input)}}}\n".encode()
    (folder / "sample.npy").write_bytes(
        b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header + random_floats(layer.input)
    )


def triple_of(cpu: str) -> str:
    return "aarch64-linux-gnu" if cpu in AARCH64_CPUS else "x86_64-linux-gnu"


def compile_layer(folder: Path, cpu: str, precision: str) -> dict[int, str]:
    """Its instructions, by address."""
    options: list[str | Path] = [] if precision == "float32" else ["--quantize", precision]
    if precision == "int8":
        ranges = folder / "ranges"
        sample = ["--calibration", folder / "sample.npy", "--min-snr", "off", "--save-ranges"]
        options += [*(["--ranges"] if ranges.exists() else sample), ranges]
    machine = ["--target", triple_of(cpu), "--cpu", cpu]
    run(TFCC, folder / "layer.pbtxt", "-o", folder / "layer.o", "--quiet", *machine, *options)
    listing = run(OBJDUMP, "-d", "--no-show-raw-insn", f"--mcpu={cpu}", folder / "layer.o")
    lines = re.findall(r"^ *([0-9a-f]+):\s+(.*)$", listing, re.MULTILINE)
    # A function may have a section of its own, whose addresses start again.
    code, base, last = {}, 0, -1
    for address, text in lines:
        base += last + 1 if int(address, 16) <= last else 0
        last = int(address, 16)
        if jump := re.search(r"0x([0-9a-f]+) <.*", text):
            text = f"{text[: jump.start()]}@{base + int(jump[1], 16)}"
        code[base + last] = text
    return code


def innermost_loops(code: dict[int, str]) -> list[list[str]]:
    """Those that are one block, each with its branch going to the label `top`."""
    loops = []
    for end, branch in code.items():
        target = re.search(r"@(\d+)", branch)
        if not target or int(target[1]) > end:
            continue
        body = [text for address, text in code.items() if int(target[1]) <= address < end]
        if body and not any("@" in text for text in body):
            loops.append([*body, branch.replace(target[0], "top")])
    return loops


def multiply_adds(loop: list[str]) -> int:
    return sum(count for text in loop for form, count in PRODUCTS.items() if re.match(form, text))


def rate(loop: list[str], cpu: str) -> float:
    """Multiply-adds in a cycle."""
    machine = [f"-mtriple={triple_of(cpu)}", f"-mcpu={cpu}"]
    report = run(MCA, *machine, f"-iterations={ITERATIONS}", stdin="\n".join(["top:", *loop, ""]))
    return multiply_adds(loop) * ITERATIONS / int(re.findall(r"Total Cycles:\s+(\d+)", report)[0])


def peak(cpu: str, precision: str) -> float:
    return rate([form.format(i=i) for form in PEAKS[cpu][precision] for i in range(PEAK_SUMS)], cpu)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--cpu", action="append", choices=PEAKS, help="default: those of AArch64")
    parser.add_argument("--precision", action="append", choices=("float32", "int8", "bf16"))
    parser.add_argument("--layer", default="", help="only the layers whose name has this")
    parser.add_argument("--show", action="store_true", help="print each loop too")
    options = parser.parse_args()
    columns = [
        (cpu, precision)
        for cpu in options.cpu or AARCH64_CPUS
        for precision in PEAKS[cpu]
        if precision in (options.precision or [precision])
    ]
    peaks = [peak(*column) for column in columns]
    print("| Layer |", " | ".join(f"{cpu}, {precision}" for cpu, precision in columns), "|")
    print("| --- |", "---: | " * len(columns))
    print("| peak, multiply-adds a cycle |", " | ".join(f"{most:.1f}" for most in peaks), "|")
    for name, layer in LAYERS.items():
        if options.layer not in name:
            continue
        cells = []
        with tempfile.TemporaryDirectory() as folder:
            write_layer(layer, Path(folder))
            for (cpu, precision), most in zip(columns, peaks, strict=True):
                loops = innermost_loops(compile_layer(Path(folder), cpu, precision))
                loop = max(loops, key=multiply_adds)
                if options.show:
                    print(f"{name}, {cpu}, {precision}:", *loop, sep="\n    ", file=sys.stderr)
                spills = " (spills)" if any(SPILL.search(text) for text in loop) else ""
                cells.append(f"{rate(loop, cpu) / most:.0%}{spills}")
        print(f"| {name} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
