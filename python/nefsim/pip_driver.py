"""The OpenCL driver of the extra `intel`. The `nefsim` command runs this file alone, so it imports none of ours."""

import glob
import os

_REGISTERED = "/etc/OpenCL/vendors/*.icd"


def use_if_there_is_no_other() -> None:
    """pip cannot register a driver, and naming one to the loader hides all others."""
    if os.environ.get("OCL_ICD_VENDORS") or os.environ.get("OCL_ICD_FILENAMES"):
        return
    packages = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))  # PREFIX/lib/pythonX.Y/site-packages
    if glob.glob("intel_opencl_rt-*.dist-info", root_dir=packages) and not glob.glob(_REGISTERED):
        os.environ["OCL_ICD_VENDORS"] = os.path.normpath(os.path.join(packages, "../../libintelocl.so"))
