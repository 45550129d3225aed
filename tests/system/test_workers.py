"""Local workers, and Ray. It looks for outside addresses, so a real cluster runs in a network namespace with none."""

import importlib.util
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from support import free_port, shell

import plyground
from plyground.system import workers
from plyground.system.workers import Workers

ISOLATED = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]


def test_workers_keep_to_a_containers_cpu_quota(monkeypatch):
    """joblib reads the quota from the cgroup, and that is where it is planted."""
    monkeypatch.setattr("joblib.externals.loky.backend.context._cpu_count_cgroup", lambda cores: 1)
    assert (Workers(0).count, Workers(3).count) == (1, 3)


def test_a_worker_reads_large_bytes_once_and_leaves_no_file(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    first, second = (bytes([fill]) * workers.LARGE_BYTES for fill in (1, 2))
    with Workers(2) as pool:
        assert list(pool.map(bytes, [first, b"small", second, first])) == [first, b"small", second, first]
        addresses = pool.map(id, [first] * 8)
        seen = {next(addresses)}
        assert [path.stat().st_size for path in tmp_path.glob("*/*")] == [len(first)]
        assert len(seen | set(addresses)) <= pool.count
    assert list(tmp_path.iterdir()) == []


@pytest.mark.slow
def test_two_nodes_give_the_local_results_even_when_one_is_killed(tmp_path):
    if importlib.util.find_spec("ray") is None:
        pytest.skip("needs Ray: pip install 'plyground[ray]'")
    if not shutil.which("unshare") or subprocess.run([*ISOLATED, "true"], capture_output=True).returncode != 0:
        pytest.skip("needs a network namespace: Linux, unshare, iproute2 and the right to make one")
    output = shell(tmp_path, *ISOLATED, sys.executable, Path(__file__).parents[1] / "two_nodes.py")
    assert "the same records without the second node" in output


def test_an_absent_cluster_gets_one_message():
    with pytest.raises(plyground.UserError, match=r"Cannot join the Ray cluster|needs Ray"):
        plyground.match("connect4", "random", "random", cluster=f"127.0.0.1:{free_port()}")


def test_ray_keeps_a_gpus_worker_between_tasks(monkeypatch):
    ray = pytest.importorskip("ray")
    joined = SimpleNamespace(remote=ray.remote, cluster_resources=lambda: {"CPU": 4, "GPU": 1})
    monkeypatch.setattr(workers, "_connect", lambda address: joined)
    assert ray.remote(num_gpus=0.25)(lambda: None)._max_calls == 1
    assert workers.Cluster("head:6379", gpu=True).remote._max_calls == 0
