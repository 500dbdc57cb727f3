import ntpath
from pathlib import PureWindowsPath
from types import SimpleNamespace

import pytest

from reprkit import files


class OnWindows(PureWindowsPath):
    def resolve(self):
        return PureWindowsPath("C:/work") / self


@pytest.mark.parametrize(
    ("folder", "expected"), [("out", "../lists/stop.txt"), ("D:/out", r"C:\work\lists\stop.txt")]
)
def test_a_windows_path_is_written_so_that_it_opens_again(monkeypatch, folder, expected):
    monkeypatch.setattr(files, "os", SimpleNamespace(path=ntpath, sep=ntpath.sep))
    assert files.seen_from(OnWindows(folder), OnWindows("lists/stop.txt")) == expected
