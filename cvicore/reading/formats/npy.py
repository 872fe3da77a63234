"""NumPy's .npy: one label for each object, or a row for each."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd

from cvicore.errors import InputError
from cvicore.reading.formats.refusals import damaged
from cvicore.reading.frames import from_pandas
from cvicore.reading.limits import check_width
from cvicore.reading.table import RawTable

NPY = b"\x93NUMPY"


def read_npy(name: str, data: bytes) -> RawTable:
    try:
        array = np.load(io.BytesIO(data), allow_pickle=False)
    except Exception as error:  # A damaged header raises whatever Python's own parser does.
        if "allow_pickle" in str(error):
            raise InputError(
                f"“{name}” holds pickled objects, which could run code when they are opened. Save the labels as "
                "numbers or text, as in numpy.save(path, labels.astype(str))."
            ) from error
        raise damaged(name, "a NumPy array", error) from error
    has_names = array.dtype.names is not None
    if array.ndim not in ((1,) if has_names else (1, 2)) or not array.size or not array.itemsize:
        raise InputError(f"“{name}” has the shape {array.shape}. Save one label or one row for each object.")
    check_width(array.size // len(array), name)
    try:
        frame = pd.DataFrame(array.astype(array.dtype.newbyteorder("=")))
    except (TypeError, ValueError) as error:
        raise damaged(name, "a table", error) from error
    if not has_names:
        frame.columns = [""] * frame.shape[1]
    return replace(from_pandas(frame), name=name, header=has_names, index=None)
