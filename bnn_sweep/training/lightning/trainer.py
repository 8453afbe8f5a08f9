"""Lightning's `Trainer`, kept out of what belongs to the sweep: the terminal, files, signals and the cluster."""

import logging
import os
import signal
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import numpy as np
import pytorch_lightning as pl
import torch
from pytorch_lightning.plugins.environments import LightningEnvironment
from threadpoolctl import ThreadpoolController

_thread_pools = cache(ThreadpoolController)  # finding the libraries takes longer than a small trial


@contextmanager
def one_thread() -> Iterator[None]:
    """The order of a sum's terms, and so a trial's result, would depend on the number of threads."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with _thread_pools().limit(limits=1, user_api="blas"):
            yield
    finally:
        torch.set_num_threads(threads)


def fit(module: pl.LightningModule, epochs: int) -> None:
    with _quiet(), _interruptible():
        trainer = pl.Trainer(
            accelerator="cpu",
            devices=1,
            max_epochs=epochs,
            barebones=True,
            plugins=[LightningEnvironment()],
            default_root_dir=os.devnull,  # under Slurm, a checkpoint found here would be resumed
        )
        # There is no option for this, and Lightning's handler would delay SIGTERM.
        trainer._signal_connector.register_signal_handlers = lambda: None
        trainer.fit(module)


@contextmanager
def _quiet() -> Iterator[None]:
    disabled = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            yield
    finally:
        logging.disable(disabled)


@contextmanager
def _interruptible() -> Iterator[None]:
    """Lightning turns Ctrl-C into an exit and ignores the next one. Undo both."""
    handler = signal.getsignal(signal.SIGINT)
    try:
        yield
    except SystemExit as stop:
        if not isinstance(stop.__context__, KeyboardInterrupt):
            raise
        signal.signal(signal.SIGINT, handler)
        raise stop.__context__ from None
