"""Damage that once got past the readers."""

import io

import numpy as np
import pytest
import soundfile
from scipy.io import savemat

from engine.errors import InputError
from tests.engine.readers.making import envelopes, put, read, recordings


@pytest.mark.parametrize(("place", "value"), [(184, 200), (184, 14), (145, 8)])
def test_a_damaged_mat_file_does_not_crash_the_process(tmp_path, place, value):
    """The type of the first variable's data, and its flag for complex numbers."""
    savemat(file := io.BytesIO(), {"signals": envelopes(2), "footprint": "f"})
    content = bytearray(file.getvalue())
    content[place] = value
    with pytest.raises(InputError, match="damaged"):
        read(put(tmp_path / "a.mat", bytes(content)))


def test_a_flac_file_that_overstates_its_length(tmp_path):
    soundfile.write(file := io.BytesIO(), np.zeros(99), 96_000, format="FLAC")
    content = bytearray(file.getvalue())
    content[22] = 0x60
    with pytest.raises(InputError, match="damaged"):
        read(put(tmp_path / "a.flac", bytes(content)))


def test_a_stated_encoding_that_does_not_fit(tmp_path):
    with pytest.raises(InputError, match="encoding"):
        read(put(tmp_path / "a.csv", b"nan\x88\xfel"), encoding="utf-16")


def test_messages_stay_short(tmp_path):
    with pytest.raises(InputError) as raised:
        read(recordings(tmp_path / "data", "a.wav"), put(tmp_path / "s.csv", f"file,label\n{'x' * 5000},y\n"))
    assert len(str(raised.value)) < 600
