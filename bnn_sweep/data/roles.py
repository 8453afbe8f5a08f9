"""What each of a table's columns is for, under the names that its file gives them."""

from dataclasses import dataclass

from bnn_sweep.data.limits import MAX_CLASSES
from bnn_sweep.data.readers.batch import Batch
from bnn_sweep.data.readers.header import Names
from bnn_sweep.data.screening import is_named_like_an_identifier
from bnn_sweep.data.spec import DataSpec
from bnn_sweep.ir.encoder import Encoder
from bnn_sweep.support.errors import UserError, nearest, require


@dataclass(frozen=True)
class Roles:
    label: str
    weight: str | None
    group: str | None
    time: str | None
    inputs: list[str]  # the candidates; with fixed ports, each port's column in order
    keep: set[str]
    text: set[str]  # read as text, whatever they hold
    numbers: set[str]  # must hold numbers
    left_out: dict[str, str]  # name → why

    @property
    def read(self) -> list[str]:
        others = [name for name in (self.label, self.weight, self.group, self.time) if name]
        return list(dict.fromkeys([*self.inputs, *others]))

    def may_mix(self, name: str) -> bool:
        """Whether numbers among text are no sign of a fault in this column."""
        return name in (self.label, self.group, self.time) or is_named_like_an_identifier(name)

    def check_label(self, source: str, distinct: int, most: int = 4 * MAX_CLASSES) -> None:
        """The default allows for spellings that are not merged yet."""
        require(
            distinct <= most,
            f'{source}: the label "{self.label}" has {distinct:,} or more values, and the limit is {MAX_CLASSES} '
            "classes. Name a column of classes in data.label, or cut these values into classes first.",
        )


def find_roles(batch: Batch, spec: DataSpec, fixed: Encoder | None) -> Roles:
    source = batch.places.source
    names = Names(source, batch.names)
    require(
        len(batch.names) > 1,
        f"{source} has fewer than two columns, and training needs a label and an input. If it should have more, pass "
        "data.separator.",
    )
    if not spec.label:
        raise UserError(
            f"Pass data.label=COLUMN to name the column of classes. {nearest('', filter(None, batch.names))}"
        )
    require(
        batch.has_header or names.matches(spec.label),
        f'{source} has no header, so no column "{spec.label}". Add one, or count the columns from x0: '
        f"data.label=x0 is the first and data.label=x{len(batch.names) - 1} the last.",
    )

    def named(key: str, name: str) -> str:
        return batch.names[names.index(name, f"data.{key} names")]

    singles = {key: named(key, name) for key in ("label", "weight", "group", "time") if (name := getattr(spec, key))}
    keep, text = ({named(key, name) for name in getattr(spec, key)} for key in ("keep", "text"))
    drop = {
        batch.names[index]
        for name in spec.drop
        for index in names.matches(name) or [names.index(name, "data.drop names")]
    }
    label = singles.pop("label")
    require(label not in {*keep, *singles.values()}, f'"{label}" is the label, so it can have no other use.')
    for name in sorted(keep & drop):
        raise UserError(f'"{name}" is in both data.keep and data.drop. Take it out of one.')

    left_out = {name: f"it is data.{key}" for key, name in singles.items() if name not in keep}
    left_out |= {name: "it is in data.drop" for name in batch.names if name in drop and name != label}
    inputs = [name for name in batch.names if name and name != label and name not in left_out]
    for index, name in enumerate(batch.names):
        if not name and batch.columns[index].null_count < len(batch):
            left_out[f"column {index + 1}"] = "it has no name"
    numbers = {singles["weight"]} if "weight" in singles else set()
    if fixed:
        indices = names.indices([port.name for port in fixed.ports], f"{spec.ports} has a port for")
        columns = [batch.names[index] for index in indices]
        for name in sorted(set(columns) - set(inputs)):
            raise UserError(f'{spec.ports} has a port for "{name}", which is the label or is left out.')
        left_out |= dict.fromkeys(sorted(set(inputs) - set(columns)), "it has no port in data.ports")
        categories = {name for name, port in zip(columns, fixed.ports, strict=True) if port.categories}
        inputs, text, numbers = columns, (text - set(columns)) | categories, numbers | (set(columns) - categories)
    weight, group, time = map(singles.get, ("weight", "group", "time"))
    return Roles(label, weight, group, time, inputs, keep, text - numbers, numbers, left_out)
