"""The same few numbers in every format that can be read, for the self-test."""

import zipfile
from pathlib import Path

import h5py
import numpy as np
import scipy.io
import soundfile

from engine.store.tables import write_csv

SAMPLES = np.arange(4096) % 64 / 128  # exact in 16-bit audio and in text
SIGNALS = SAMPLES.reshape(2, -1)

_SCHEMAS = "http://schemas.openxmlformats.org"
_RELATIONS = f"{_SCHEMAS}/officeDocument/2006/relationships"


def write_sample_files(folder: Path) -> list[Path]:
    folder.mkdir()
    for name in ("audio.wav", "audio.flac"):
        soundfile.write(folder / name, SAMPLES, 192_000)
    np.save(folder / "array.npy", SAMPLES)
    np.savez(folder / "arrays.npz", signals=SIGNALS)
    scipy.io.savemat(folder / "matlab.mat", {"signals": SIGNALS})
    with (folder / "arrays.h5").open("wb+") as stream, h5py.File(stream, "w") as file:
        file["signals"] = SIGNALS
    header = [f"s{number}" for number in range(SIGNALS.shape[1])]
    write_csv(folder / "table.csv", header, SIGNALS.tolist())
    _write_workbook(folder / "table.xlsx")
    return sorted(folder.iterdir())


def _write_workbook(path: Path) -> None:
    """The fewest parts that make a workbook, as the app carries no library that writes them."""

    def link(kind: str, target: str) -> str:
        return (
            f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">'
            f'<Relationship Id="r1" Type="{_RELATIONS}/{kind}" Target="{target}"/></Relationships>'
        )

    names = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main" xmlns:r="{_RELATIONS}"'
    rows = "".join(f"<row>{''.join(f'<c><v>{value}</v></c>' for value in row)}</row>" for row in SIGNALS)
    sheets = '<sheets><sheet name="echoes" sheetId="1" r:id="r1"/></sheets>'
    with zipfile.ZipFile(path, "w") as workbook:
        workbook.writestr("_rels/.rels", link("officeDocument", "xl/workbook.xml"))
        workbook.writestr("xl/workbook.xml", f"<workbook {names}>{sheets}</workbook>")
        workbook.writestr("xl/_rels/workbook.xml.rels", link("worksheet", "sheet.xml"))
        workbook.writestr("xl/sheet.xml", f"<worksheet {names}><sheetData>{rows}</sheetData></worksheet>")
