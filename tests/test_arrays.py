import pytest

from reprkit.arrays import aligned_rows


@pytest.mark.parametrize(("width", "padded"), [(1, 16), (16, 16), (17, 32), (100, 112)])
def test_aligned_rows_start_on_cache_lines(width, padded):
    for rows in [aligned_rows(count, width) for count in range(1, 20)]:
        assert (rows.shape[1], rows.dtype, rows.any()) == (padded, "float32", False)
        assert {row.ctypes.data % 64 for row in rows} == {0}
