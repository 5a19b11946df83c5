import numpy as np
from scipy import stats

from werdict.uncertainty.jackknife import SIGNIFICANCE, student_quantile


def test_students_quantile_is_scipys_for_any_degrees_of_freedom():
    degrees = np.geomspace(1, 1e9, 2000)
    expected = stats.t.ppf(1 - SIGNIFICANCE / 2, degrees)
    # Older releases of SciPy invert to only eight digits, so one step of Newton's method refines theirs.
    expected -= (stats.t.cdf(expected, degrees) - 0.975) / stats.t.pdf(expected, degrees)
    np.testing.assert_allclose(student_quantile(degrees), expected, rtol=1e-11)
