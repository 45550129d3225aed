"""A real two-node Ray cluster. Ray looks for outside addresses, so it runs in a network namespace that has none."""

import importlib.util
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import free_port, shell

import plyground

ISOLATED = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]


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
