"""Names for the kinds of NumPy array that the packages pass around."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
