"""What test_cluster.py runs inside its network namespace."""

import os
import secrets
import shutil
import socket
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from support import TICTACTOE, TINY_STUDY, kill_family, wait_until

import plyground
from plyground.models.folder import find_model, load_model
from plyground.pipelines.params_file import params_for_command
from plyground.self_play.selfplay import SelfPlay, self_play
from plyground.self_play.settings import SelfPlaySettings
from plyground.studies.design import design_grid
from plyground.studies.trials import RunningTrial
from plyground.system.workers import Workers

HEAD = "127.0.0.1:6379"


def start_node(*options):
    command = [Path(sys.executable).with_name("ray"), "start", "--block", "--disable-usage-stats", "--num-cpus=1"]
    return psutil.Popen([*command, "--node-ip-address=127.0.0.1", "--object-store-memory=100000000", *options], cwd="/")


def is_listening():
    with suppress(OSError), socket.create_connection(("127.0.0.1", 6379)):
        return True


def is_working(node):
    with suppress(psutil.Error):
        return any("ray::_run" in " ".join(child.cmdline()) for child in node.children(recursive=True))


def check_a_match_and_a_trial_of_a_game_that_no_node_can_read(cluster):
    file = shutil.copy(TICTACTOE, "mine.py")
    game = plyground.game(file)
    design = design_grid(params_for_command(None, [*TINY_STUDY, f"game={file}"]), ["c_puct=1,2"], 1)
    attempts = [RunningTrial(number, *fixed) for number, fixed in enumerate(design.plan.fixed)]
    local = design.trials.advance(attempts, design.plan._replace(watched=False), Workers(1))
    Path(file).unlink()
    halfway = design.trials.advance(attempts, design.plan, cluster)
    swapped = [attempt._replace(carried=outcome.carried) for attempt, outcome in zip(attempts, halfway, strict=True)]
    remote = design.trials.advance(swapped[::-1], design.plan, cluster)[::-1]
    assert [(one.model, one.score) for one in remote] == [(one.model, one.score) for one in local]
    assert plyground.match(game, "rollout", "random", 40, cluster=HEAD) == plyground.match(
        game, "rollout", "random", 40
    )


def check_self_play_while_a_node_dies(cluster, node):
    game = plyground.game("connect4")
    job = SelfPlay(game, load_model(find_model(game, "default"), game), SelfPlaySettings(games=300, simulations=16), 0)
    local = self_play(job, Workers(1))[0]
    killer = threading.Thread(target=lambda: (wait_until(lambda: is_working(node)), kill_family(node)), daemon=True)
    killer.start()
    assert self_play(job, cluster)[0] == local
    assert not killer.is_alive()
    assert node.poll() is not None
    print("the same records without the second node")


def main(nodes, scratch):
    nodes.append(start_node("--head", "--port=6379", "--include-dashboard=false", f"--temp-dir={scratch}"))
    wait_until(is_listening)
    nodes.append(start_node(f"--address={HEAD}"))
    wait_until(lambda: any(child.name() == "raylet" for child in nodes[0].children()))
    wait_until(lambda: nodes[1].poll() is not None or Workers(0, HEAD).count == 2)
    cluster = Workers(0, HEAD)
    assert cluster.count == 2
    with pytest.raises(plyground.UserError, match=r"^Unknown game 'none'"):
        list(cluster.map(plyground.game, ["none"]))
    check_a_match_and_a_trial_of_a_game_that_no_node_can_read(cluster)
    check_self_play_while_a_node_dies(cluster, nodes[1])


if __name__ == "__main__":
    interfaces = [name for name, state in psutil.net_if_stats().items() if state.isup]
    assert interfaces == ["lo"], "this starts Ray, so it must run where there is no route out"
    os.environ["RAY_AUTH_TOKEN"] = secrets.token_hex(32)
    started = []
    with tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as short_path:  # for Ray's sockets
        try:
            main(started, short_path)
        finally:
            if "ray" in sys.modules:
                sys.modules["ray"].shutdown()
            for process in started:
                kill_family(process)
