"""What the tables are trained on: perturbed rows, packed into bits and labelled by the teacher."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from bnn_sweep.data.dataset import Problem
from bnn_sweep.ir.arrays import Floats, Integers, row_batches
from bnn_sweep.training.lut.inputs import Inputs, choose_inputs
from bnn_sweep.training.lut.perturbation import Perturber, draw, row_weights
from bnn_sweep.training.lut.simulation import Words
from bnn_sweep.training.lut.spec import LutSpec
from bnn_sweep.training.lut.teacher import Teacher, fit_teacher

COPIES, MIN_ROWS, MAX_ROWS = 24, 60_000, 1_000_000
MAX_BITS = 1 << 31


@dataclass(frozen=True, eq=False)
class Lesson:
    teacher: Teacher
    inputs: Inputs
    packed: Words  # rows × blocks of inputs
    labels: Integers  # the teacher's answers
    stakes: Floats  # the accuracy that the teacher expects to lose by giving its second answer instead

    def __len__(self) -> int:
        return len(self.labels)


_latest: WeakKeyDictionary[Problem, tuple[object, Lesson]] = WeakKeyDictionary()


def lesson_for(problem: Problem, spec: LutSpec) -> Lesson:
    """The lesson does not depend on the seed or the budget, so a problem's trials share it."""
    key = spec.teacher, spec.rows, spec.noise
    if problem not in _latest or _latest[problem][0] != key:
        _latest[problem] = key, _prepare(problem, spec, fit_teacher(problem, spec.teacher))
    return _latest[problem][1]


def _prepare(problem: Problem, spec: LutSpec, teacher: Teacher) -> Lesson:
    rng, train = np.random.default_rng(0), problem.train
    weights = row_weights(train, problem.balanced)
    inputs = choose_inputs(problem.encoder, train.codes[draw(weights, min(20_000, 4 * len(train)), rng)])
    count = spec.rows or min(int(np.clip(COPIES * len(train), MIN_ROWS, MAX_ROWS)), MAX_BITS // len(inputs.costs))
    drawn = draw(weights, count, rng)
    # With enough real rows there is no need to invent any.
    strength = spec.noise * float(np.clip(count * np.sum(weights**2) / 8 - 1 / 8, 0, 1))
    used, drawn = np.unique(drawn, return_inverse=True)
    originals = train.codes[used]
    perturber = Perturber(problem.encoder, originals, teacher.scaler, rng) if strength else None
    packed = np.empty((count, len(inputs.costs) // 64), np.uint64)
    labels, stakes = np.empty(count, np.int32), np.empty(count, np.float32)
    for rows in row_batches(count, max(train.codes.shape[1] // 4, teacher.classes, 64)):
        codes = perturber.perturb(drawn[rows], strength, rng) if perturber else originals[drawn[rows]]
        probabilities = teacher.probabilities(codes)
        second, first = np.sort(probabilities, axis=1)[:, -2:].T
        packed[rows], labels[rows], stakes[rows] = inputs.pack(codes), probabilities.argmax(axis=1), first - second
    return Lesson(teacher, inputs, packed, labels, stakes + np.float32(1e-6))
