import numpy as np
from scipy import stats

from werdict.uncertainty.jackknife import SIGNIFICANCE, student_quantile


def test_students_quantile_is_scipys_for_any_degrees_of_freedom():
    degrees = np.geomspace(1, 1e9, 2000)
    expected = stats.t.ppf(1 - SIGNIFICANCE / 2, degrees)
    np.testing.assert_allclose(student_quantile(degrees), expected, rtol=1e-11)
