"""Training in several processes on one machine, by Lightning's DDP."""

import logging
import os
import sys
import warnings
from pathlib import Path

import torch.distributed
from lightning_fabric.plugins.environments.lightning import LightningEnvironment
from pytorch_lightning.strategies import DDPStrategy

NEEDLESS_ADVICE = ".*(does not have many workers|LeafSpec|available but not used|sync_dist=True|Tensor Cores)"


def quiet_lightning() -> None:
    """Hide its banners, and advice that does not apply to batches that are already in memory."""
    for name in ("pytorch_lightning", "lightning_fabric"):
        logging.getLogger(name).setLevel(logging.WARNING)
    warnings.filterwarnings("ignore", message=NEEDLESS_ADVICE)


class LocalDDP(DDPStrategy):
    """The processes are spawned, since plain DDP would run the whole command again in each.

    They find each other through a file in `folder`, since torch's own way listens on every interface.
    """

    def __init__(self, folder: Path) -> None:
        super().__init__(start_method="spawn", cluster_environment=LightningEnvironment())
        self.threads = torch.get_num_threads()
        self.meeting_place = f"file://{(folder / 'ranks').as_posix()}"

    def setup_distributed(self) -> None:
        quiet_lightning()
        torch.set_num_threads(self.threads)  # a spawned process would use every core
        if sys.platform != "win32":
            for library in ("GLOO", "NCCL"):
                os.environ.setdefault(f"{library}_SOCKET_IFNAME", "lo0" if sys.platform == "darwin" else "lo")
        self.set_world_ranks()
        torch.distributed.init_process_group(
            self._get_process_group_backend(), self.meeting_place, rank=self.global_rank, world_size=self.world_size
        )
        super().setup_distributed()
