"""Worker processes make samples all the time, and the newest of them are kept on the device."""

import mmap
import multiprocessing
import os
import time
import traceback

import cv2
import numpy as np
import torch
from torch import Tensor

from ink.material import Material
from ink.page import SIDE
from ink.planes import Random
from ink.samples import INK, PICTURE, make_sample

CROP = 640


class SampleWorkers:
    """Fills a ring of samples in shared memory. Start it before anything uses the GPU."""

    def __init__(self, material: Material, capacity: int, workers: int, seed: int) -> None:
        memory = mmap.mmap(-1, capacity * SIDE * SIDE * 4)
        self.ring = np.frombuffer(memory, np.uint8).reshape(capacity, SIDE, SIDE, 4)
        context = multiprocessing.get_context("fork")
        self.count = context.Value("q", 0)
        for worker in range(workers):
            context.Process(target=self.work, args=(material, seed, worker), daemon=True).start()

    def work(self, material: Material, seed: int, worker: int) -> None:
        os.nice(5)
        cv2.setNumThreads(0)
        random = Random(seed, worker)
        while True:
            try:
                sample = make_sample(random, material)
            except (cv2.error, ValueError):  # One impossible layout is not worth a training run.
                traceback.print_exc(-2)
                continue
            with self.count.get_lock():
                self.ring[self.count.value % len(self.ring)] = sample
                self.count.value += 1


class SamplePool:
    """The device's copy of the ring. A sample serves several steps, cropped and toned anew."""

    def __init__(self, workers: SampleWorkers, device: torch.device) -> None:
        self.workers, self.device = workers, device
        self.host = torch.from_numpy(workers.ring).view(torch.int32)[..., 0]
        self.samples = torch.empty_like(self.host, device=device)
        self.copied = 0
        self.filled = torch.zeros((), device=device)
        self.stream = torch.cuda.Stream() if device.type == "cuda" else None
        while workers.count.value < min(256, len(self.host)):
            time.sleep(0.1)
        self.refresh()

    def refresh(self) -> None:
        made, capacity = self.workers.count.value, len(self.host)
        with torch.cuda.stream(self.stream):
            for number in range(max(self.copied, made - capacity), made):
                self.samples[number % capacity].copy_(self.host[number % capacity])
        self.copied = made
        self.filled.fill_(min(made, capacity))

    def batch(self, size: int) -> tuple[Tensor, Tensor, Tensor]:
        """RGB, and the truth of ink and of pictures."""

        def uniform(least: float, most: float, channels: int = 1) -> Tensor:
            return least + (most - least) * torch.rand(size, channels, 1, 1, device=self.device)

        steps = torch.arange(CROP, device=self.device)
        which = (uniform(0, 0.99999) * self.filled).long()
        top, left = (uniform(0, SIDE - CROP + 0.99).long() for _ in range(2))
        crops = self.samples[which[:, 0], top[:, 0] + steps[:, None], left[:, 0] + steps]
        pixels = crops[..., None].view(torch.uint8).permute(0, 3, 1, 2)
        toned, tinted = uniform(0, 1) < 0.6, uniform(0, 1) < 0.35
        gamma = (toned * uniform(-0.35, 0.35)).exp()
        black = toned * uniform(-0.2, 0.25).clamp_min(0)
        white = (1 + toned * uniform(-0.3, 0.08)) * (1 + tinted * uniform(-0.08, 0.08, 3))
        rgb = torch.addcmul(black, (pixels[:, :3] / 255) ** gamma, white - black).clamp_(0, 1)
        flags = pixels[:, 3]
        rgb = rgb.contiguous(memory_format=torch.channels_last)
        return rgb, (flags & INK > 0).float(), (flags & PICTURE > 0).float()
