"""Time and memory from WAV files to envelopes, beside the same steps in SciPy. It needs 2.5 GB of disk."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import soundfile
from scipy.signal import butter, find_peaks, hilbert, sosfiltfilt

from engine.simulate.survey import simulate_survey, write_survey

from .shared import print_table

# In a process of its own, so that its peak memory is its own.
PREPARE = """
import json, pathlib, re, sys, time
from engine.readers.load import read_survey
from engine.settings import Settings
from engine.workflows.prepare import prepare

settings, times = Settings(threads=int(sys.argv[2])), []
for _ in range(int(sys.argv[3])):
    started = time.perf_counter(), time.process_time()
    echoes = len(prepare(read_survey(pathlib.Path(sys.argv[1]), settings), settings).curves.values)
    times.append((time.perf_counter() - started[0], time.process_time() - started[1]))
status = pathlib.Path("/proc/self/status")
peak = int(re.search(r"VmHWM:\\s*(\\d+)", status.read_text())[1]) // 1024 if status.exists() else "?"
print(json.dumps([echoes, *(f"{seconds:.2f}" for seconds in min(times)), peak]))
"""


def prepared(path, threads, repeats=1):
    command = [sys.executable, "-c", PREPARE, str(path), str(threads), str(repeats)]
    return threads, *json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


def with_scipy(folder):
    """The usual script. It is told the bands, the threshold and the window, and checks nothing."""
    started, echoes = (time.perf_counter(), time.process_time()), []
    filters = [
        butter(4, (hertz - 6e3, hertz + 6e3), "band", fs=192e3, output="sos") for hertz in (25e3, 40e3)
    ]
    for path in folder.rglob("*.wav"):
        samples, rate = soundfile.read(path)
        envelopes = [np.abs(hilbert(sosfiltfilt(sections, samples))) for sections in filters]
        pings, _ = find_peaks(envelopes[0], 0.15, distance=0.03 * rate)
        places = pings[:, None] + np.linspace(0.002, 0.012, 1024) * rate
        echoes += [np.interp(places, np.arange(len(samples)), envelope) for envelope in envelopes]
    seconds = time.perf_counter() - started[0], time.process_time() - started[1]
    return 1, sum(map(len, echoes)), *(f"{each:.2f}" for each in seconds), ""


def write_long_recording(path):
    loop = simulate_survey(["grass"], 1, pings=100).footprints[0].recordings[0].samples
    with soundfile.SoundFile(path, "w", 192_000, 1, "PCM_16") as file:
        for _ in range(10**9 // len(loop) + 1):
            file.write((32767 * loop).astype(np.int16))


def rows(folder):
    write_survey(simulate_survey(), folder / "standard")
    yield "standard survey, SciPy", *with_scipy(folder / "standard")
    for threads in (1, 2):
        yield "standard survey", *prepared(folder / "standard", threads, repeats=3)
    write_survey(simulate_survey(footprints=200), folder / "large")
    yield "ten times the footprints", *prepared(folder / "large", 2)
    write_survey(simulate_survey(pings=100), folder / "long")
    yield "ten times the pings", *prepared(folder / "long", 2)
    write_long_recording(folder / "long.wav")
    yield "one 2 GB recording", *prepared(folder / "long.wav", 2)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        print_table(
            ("input", "threads", "echoes", "seconds", "CPU seconds", "peak MB"), rows(Path(temporary))
        )
