"""Sonar heads and how they are mounted."""

from dataclasses import dataclass

SPEED_OF_SOUND = 343.2  # metres a second, in air at 20 °C


@dataclass(frozen=True)
class Rig:
    """Lengths are in metres, times in seconds and frequencies in hertz. The defaults follow the paper."""

    carriers: tuple[float, ...] = (25_000, 40_000)
    height: float = 0.5
    slant_range: float = 1.0  # along the beam's axis to the ground
    beam_degrees: float = 17.0  # off the axis, where the two-way amplitude at 32 kHz has fallen to 1/e
    pulse_seconds: float = 0.00025
    sweep: float = 0.0  # how far a chirp falls; 0 for a tone burst
    direct: float = 0.5  # the outgoing pulse as the microphone hears it, with full scale at 1
    gain: float = 1.0
    noise: float = 0.001  # root mean square
    sample_rate: float = 192_000
    gaps: tuple[float, float] = (0.04, 0.06)  # the shortest and longest time from ping to ping
    separate_tracks: bool = False  # a track for each carrier
    equal_channels: bool = False  # nothing but the speckle depends on frequency

    @property
    def bandwidth(self) -> float:
        return self.sweep + 1 / self.pulse_seconds

    @property
    def axis_seconds(self) -> float:
        """The round trip along the beam's axis."""
        return 2 * self.slant_range / SPEED_OF_SOUND


PAPER_RIG = Rig()
RIGS = {
    "paper": PAPER_RIG,
    "high": Rig(
        carriers=(58_000,), height=0.4, slant_range=0.7, beam_degrees=28, pulse_seconds=0.00015,
        direct=0.8, sample_rate=250_000, gaps=(0.025, 0.025),
    ),
    "far": Rig(
        carriers=(22_000, 33_000), height=1.0, slant_range=1.8, pulse_seconds=0.0005, direct=0.03,
        sample_rate=96_000, gaps=(0.05, 0.12),
    ),
    "chirp": Rig(
        carriers=(45_000,), height=0.7, slant_range=1.3, beam_degrees=22, pulse_seconds=0.001,
        sweep=20_000, sample_rate=384_000,
    ),
    "stereo": Rig(carriers=(30_000, 50_000), height=0.6, slant_range=0.9, separate_tracks=True),
    "shielded": Rig(carriers=(40_000,), beam_degrees=21, direct=0.0),
}  # fmt: skip
