import pytest

from reprkit import memory

V1, V2, LIMIT = "memory.limit_in_bytes", "memory.max", 1 << 20


@pytest.mark.parametrize(
    ("groups", "files", "limits"),
    [
        ("0::/", {V2: LIMIT}, [LIMIT]),
        ("0::/jobs/7/step", {f"jobs/7/{V2}": LIMIT, f"jobs/7/step/{V2}": "max"}, [LIMIT]),
        ("0::/mine", {f"mine/{V2}": "max", f"other/{V2}": LIMIT}, []),
        ("5:cpu,cpuacct:/\n4:memory:/slurm/7\n0::/", {f"memory/slurm/7/{V1}": LIMIT}, [LIMIT]),
        ("4:memory:/docker/hidden", {f"memory/{V1}": LIMIT}, [LIMIT]),
        (None, {}, []),
    ],
)
def test_the_limits_of_control_groups_are_seen(monkeypatch, tmp_path, groups, files, limits):
    for name, content in (files | ({"own": groups} if groups else {})).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{content}\n")
    monkeypatch.setattr(memory, "_OWN_CGROUPS", tmp_path / "own")
    monkeypatch.setattr(memory, "_CGROUPS", tmp_path)
    assert list(memory._cgroup_limits()) == limits
    assert (memory.available_memory() <= LIMIT) == bool(limits)
