"""What the tables are trained on: perturbed rows, packed into bits and labelled by the teacher."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from bnn_sweep.data.dataset import Problem
from bnn_sweep.ir.arrays import Floats, Integers, row_batches
from bnn_sweep.ir.network import Label
from bnn_sweep.training.lut.inputs import Inputs, choose_inputs
from bnn_sweep.training.lut.lanes import WORD
from bnn_sweep.training.lut.perturbation import Perturber
from bnn_sweep.training.lut.simulation import Words
from bnn_sweep.training.lut.spec import LutSpec
from bnn_sweep.training.lut.teacher import Teacher, fit_teacher
from bnn_sweep.training.sampling import draw, row_weights

COPIES, MIN_ROWS, MAX_ROWS, MAX_BITS = 30, 60_000, 1_500_000, 1 << 31
COPIES_AT_FULL_NOISE = 8
SURVEYED_ROWS = 20_000  # to choose the inputs by
LEAST_STAKE = np.float32(1e-6)


@dataclass(frozen=True, eq=False)
class Lesson:
    """The rows are in random order and have equal weight."""

    teacher: Teacher
    inputs: Inputs
    classes: tuple[Label, ...]
    packed: Words  # rows × blocks of inputs
    labels: Integers  # the teacher's answers
    stakes: Floats  # the accuracy that the teacher expects to lose by giving its second answer instead

    def __len__(self) -> int:
        return len(self.labels)


_latest: WeakKeyDictionary[Problem, tuple[LutSpec, Lesson]] = WeakKeyDictionary()


def lesson_for(problem: Problem, spec: LutSpec) -> Lesson:
    """A lesson does not depend on the seed or the budget, so a problem's trials share it, or at least its teacher."""
    key = LutSpec(teacher=spec.teacher, rows=spec.rows, noise=spec.noise)
    old_key, old = _latest.get(problem, (None, None))
    if old is None or old_key != key:
        is_taught = old_key is not None and old_key.teacher == spec.teacher
        teacher = old.teacher if old and is_taught else fit_teacher(problem, spec.teacher)
        _latest[problem] = key, _prepare(problem, spec, teacher)
    return _latest[problem][1]


def _prepare(problem: Problem, spec: LutSpec, teacher: Teacher) -> Lesson:
    rng, train = np.random.default_rng(0), problem.train
    weights = row_weights(train, problem.balanced)
    inputs = choose_inputs(problem.encoder, train.codes[draw(weights, min(SURVEYED_ROWS, 4 * len(train)), rng)])
    count = spec.rows or min(int(np.clip(COPIES * len(train), MIN_ROWS, MAX_ROWS)), MAX_BITS // len(inputs))
    used, drawn = np.unique(draw(weights, count, rng), return_inverse=True)
    originals = train.codes[used]
    # With enough real rows there is no need to invent any.
    copies = count * np.sum(weights**2)
    strength = float(np.interp(copies, (1, COPIES_AT_FULL_NOISE), (0, 1))) * (1 if spec.noise is None else spec.noise)
    perturber = Perturber(problem.encoder, originals, teacher.scaler, rng) if strength else None
    packed = np.empty((count, len(inputs) // WORD), np.uint64)
    labels, stakes = np.empty(count, np.int32), np.empty(count, np.float32)
    for rows in row_batches(count, max(train.codes.shape[1] // 4, teacher.classes, WORD)):
        codes = perturber.perturb(drawn[rows], strength, rng) if perturber else originals[drawn[rows]]
        probabilities = teacher.probabilities(codes)
        second, first = np.sort(probabilities, axis=1)[:, -2:].T
        packed[rows], labels[rows], stakes[rows] = inputs.pack(codes), probabilities.argmax(axis=1), first - second
    return Lesson(teacher, inputs, problem.classes, packed, labels, stakes + LEAST_STAKE)
