"""The type of the NumPy arrays that the packages pass around."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
