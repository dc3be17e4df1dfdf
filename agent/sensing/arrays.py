"""Names for the arrays that the stages pass on."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Indices = NDArray[np.int64]
Records = NDArray[Any]  # a kernel's named state: an array of one record
