"""Names for the kinds of array that pass between kernels."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Ints: TypeAlias = NDArray[np.int64]
Doubles: TypeAlias = NDArray[np.float64]
Floats: TypeAlias = NDArray[np.float32]
State: TypeAlias = NDArray[np.int64]
"""One position, as a fixed-size row whose layout only its game knows."""
Record: TypeAlias = Any
"""One element of a structured array. Kernels read and write its fields as attributes."""
Records: TypeAlias = NDArray[Any]
