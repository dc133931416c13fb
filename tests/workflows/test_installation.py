import json
import plistlib
import subprocess
import sys
from pathlib import Path

from engine.store.project import SUFFIX

PACKAGING = Path(__file__).parents[2] / "packaging"

KERNELS_ADDED_BY_THE_SELF_TEST = """
import gc, json
from numba.core.registry import CPUDispatcher
from engine.workflows.warm_up import warm_up
from sonargui.cli.commands import app

def kernels():
    found = (item for item in gc.get_objects() if isinstance(item, CPUDispatcher))
    return {f"{kernel.__name__}{signature}" for kernel in found for signature in kernel.signatures}

warm_up()
warm = kernels()
app(["self-test", "--json"], standalone_mode=False)
print(json.dumps(sorted(kernels() - warm)))
"""


def test_the_self_test_passes_and_needs_no_kernel_that_the_warm_up_missed():
    run = subprocess.run(
        [sys.executable, "-c", KERNELS_ADDED_BY_THE_SELF_TEST], capture_output=True, text=True
    )
    result, added = map(json.loads, run.stdout.splitlines())
    assert result["passed"], run.stderr
    assert added == []


def test_both_installers_claim_the_projects_ending():
    plist = plistlib.loads((PACKAGING / "macos" / "Info.plist").read_bytes())
    (declared,), (document,) = plist["UTExportedTypeDeclarations"], plist["CFBundleDocumentTypes"]
    assert declared["UTTypeTagSpecification"]["public.filename-extension"] == [SUFFIX.lstrip(".")]
    assert document["LSItemContentTypes"] == [declared["UTTypeIdentifier"]]
    assert f'"Software\\Classes\\{SUFFIX}"' in (PACKAGING / "windows" / "installer.nsi").read_text()


def test_the_mac_app_may_run_compiled_kernels():
    entitlements = plistlib.loads((PACKAGING / "macos" / "entitlements.plist").read_bytes())
    assert entitlements["com.apple.security.cs.allow-unsigned-executable-memory"] is True
