"""Machines unlike this one: few cores, GPUs, Macs, and ports that are taken."""

import socket
from types import SimpleNamespace

import pytest
import torch

from plyground.learning import trainer
from plyground.models import devices


@pytest.mark.parametrize(("workers", "processes", "threads"), [(1, 1, 1), (0, 1, 6), (4, 2, 2), (50, 1, 6), (1, 2, 1)])
def test_workers_limit_the_threads_of_training(monkeypatch, workers, processes, threads):
    given = []
    monkeypatch.setattr(trainer, "DEFAULT_THREADS", 64)
    monkeypatch.setattr(trainer, "usable_cores", lambda: 6)
    monkeypatch.setattr(torch, "set_num_threads", given.append)
    trainer.limit_threads(workers, processes)
    assert given == [threads]


@pytest.mark.parametrize(("device", "contiguous"), [("cpu", False), ("mps", True)])
def test_mps_trains_without_channels_last(model, device, contiguous):
    assert trainer.trainable(model, device).trunk[0][0].weight.is_contiguous() == contiguous


@pytest.mark.parametrize(
    ("system", "driver", "cuda", "reason"),
    [
        ("Linux", None, None, "no NVIDIA driver"),
        ("Linux", "nvidia-smi", None, "built without CUDA"),
        ("Windows", "nvidia-smi", "13.0", "sees no GPU"),
        ("Darwin", None, None, "'mps'"),
    ],
)
def test_auto_says_why_it_is_the_cpu(monkeypatch, capsys, system, driver, cuda, reason):
    monkeypatch.setattr(devices, "platform", SimpleNamespace(system=lambda: system))
    monkeypatch.setattr(devices, "shutil", SimpleNamespace(which=lambda _: driver))
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.version, "cuda", cuda)
    devices.explain_device("cpu")
    assert capsys.readouterr().err == ""
    devices.explain_device("auto")
    assert reason in capsys.readouterr().err


@pytest.mark.slow
def test_the_ui_moves_on_from_a_port_that_is_taken(cli, empty_project, monkeypatch):
    served = []
    monkeypatch.setattr("plyground.tracking.store.Store.serve", lambda _, port: served.append(port) or 0)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        monkeypatch.setattr("plyground.tracking.ui.PORTS", range(port, port + 20))
        status, _, said = cli("ui")
    assert (status, served[0] > port, f"127.0.0.1:{served[0]}" in said) == (0, True, True)
