import io
from types import SimpleNamespace

from reprkit import cli


def test_redirected_output_keeps_every_script(monkeypatch):
    piped = io.TextIOWrapper(io.BytesIO(), "cp1252")
    monkeypatch.delenv("PYTHONIOENCODING", raising=False)
    monkeypatch.setattr(cli, "sys", SimpleNamespace(platform="win32", stdout=piped, stderr=None))
    monkeypatch.setattr(cli, "app", lambda **_: print("чай 茶", end="", file=piped, flush=True))
    cli.main()
    assert piped.buffer.getvalue().decode() == "чай 茶"
