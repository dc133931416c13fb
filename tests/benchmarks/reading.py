"""Time and memory of reading, beside the usual libraries: python -m tests.benchmarks.reading"""

import struct
import tempfile
import time
import tracemalloc
from pathlib import Path

import numpy as np
import soundfile

from engine.readers.load import read_survey
from engine.settings import Settings
from tests.benchmarks.shared import print_table
from tests.engine.readers.making import put, wav_bytes

SAMPLES = 1024


def seconds(work):
    times = []
    for _ in range(2):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def megabytes(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def wav_folder(root, count):
    sound = wav_bytes(np.ones(100))
    paths = [put(root / f"t{n % 3}" / f"{n}.wav", sound) for n in range(count)]
    sheet = put(
        root / "sheet.csv", "file,depth\n" + "".join(f"{p.name},{n / 8}\n" for n, p in enumerate(paths))
    )
    return (
        f"{count:,} WAV files and their sheet",
        lambda: read_survey(root, Settings(), sheet),
        "soundfile.info",
        lambda: [soundfile.info(path) for path in paths],
    )


def huge_recording(root):
    size, block = 2 * 10**9, 2**20
    path = put(root / "huge.wav", wav_bytes([])[:40] + struct.pack("<I", size))
    with path.open("r+b") as file:
        file.truncate(44 + size)

    def ours():
        audio = read_survey(path, Settings()).footprints[0].recordings[0]
        return [len(audio.read(start, start + block)) for start in range(0, audio.frames, block)]

    def peer():
        return [len(part) for part in soundfile.blocks(path, block, dtype="float32")]

    return "Every sample of a 2 GB WAV file", ours, "soundfile.blocks", peer


def table(root, count):
    lines = [",".join(f"{v:.5f}" for v in echo) for echo in np.random.default_rng(0).random((100, SAMPLES))]
    rows = (f"t{n // 20 % 3},f{n // 20},c{n % 2},{lines[n % 100]}\n" for n in range(count))
    header = "label,footprint,channel," + ",".join(f"s{n}" for n in range(SAMPLES))
    path = put(root / f"{count}.csv", f"{header}\n{''.join(rows)}")
    return (
        f"CSV table, {count:,} echoes",
        lambda: read_survey(path, Settings()),
        "numpy.loadtxt, samples only",
        lambda: np.loadtxt(path, "f4", delimiter=",", skiprows=1, usecols=range(3, 3 + SAMPLES)),
    )


def array(root, count):
    path, echo = root / f"{count}.npz", np.arange(count)
    signals = np.random.default_rng(0).random((count, SAMPLES), dtype="f4")
    np.savez(path, signals=signals, label=echo // 20 % 3, footprint=echo // 20, channel=echo % 2)
    return (
        f".npz file, {count:,} echoes",
        lambda: read_survey(path, Settings()),
        "numpy.load, no grouping",
        lambda: dict(np.load(path)),
    )


def main():
    with tempfile.TemporaryDirectory() as folder:
        root, rows = Path(folder), []
        cases = [wav_folder(root / str(count), count) for count in (1000, 10_000)]
        cases += [make(root, count) for make in (table, array) for count in (1200, 12_000)]
        for name, ours, peer_name, peer in [*cases, huge_recording(root)]:
            own, other = seconds(ours), seconds(peer)
            memory = f"{megabytes(ours):.0f}"
            rows.append((name, f"{own:.3f}", memory, peer_name, f"{other:.3f}", f"{other / own:.2f}"))
        print_table(("Input", "CPU s", "Peak MB", "Peer", "Peer's CPU s", "Speed against the peer"), rows)


if __name__ == "__main__":
    main()
