"""The commands, their keys and their help. This imports nothing, so that `--help` is quick."""

from dataclasses import dataclass

FILTERS = ("backend", "recipe", "seed", "model.layers", "model.neurons", "data.seed", "data.encoder", "data.label")
AMONG = ("app", *FILTERS)
NETWORK = ("network", "input_levels")
CIRCUIT = ("target", "optimize", "pipeline.")


@dataclass(frozen=True)
class Command:
    module: str
    summary: str
    keys: tuple[str, ...]  # one that ends in a dot stands for all the keys under it
    examples: tuple[str, ...]

    def takes(self, key: str) -> bool:
        return any(key == each or (each.endswith(".") and f"{key}.".startswith(each)) for each in self.keys)


COMMANDS = {
    "sweep": Command(
        "sweep",
        "train one network or many, and record each (the default command)",
        (
            "app",
            "data.",
            "backend",
            "seed",
            "model.",
            "recipe.",
            "lut.",
            "budget.",
            "sweep.",
            "launcher.",
            "experiment",
            "rerun",
        ),
        (
            "+app=digits sweep=frontier",
            "+app=hep sweep=grid",
            "+app=hep model.layers=2 model.neurons=75 seed=0,1,2 backend=larq recipe=paper",
            "+app=table data.path=flows.csv data.label=attack sweep=frontier budget.luts=100",
            "+experiment=paper",
        ),
    ),
    "runs": Command("runs", "list runs, best first", (*AMONG, "limit"), ("runs", "runs +app=hep backend=lut limit=10")),
    "export": Command(
        "export",
        "write a checked circuit",
        (
            "run",
            *NETWORK,
            "out",
            "budget.",
            "false_positive_rate",
            "format",
            "name",
            "interface",
            *CIRCUIT,
            "data.",
            *AMONG,
        ),
        (
            "export run=best out=circuit",
            "export run=best budget.luts=100 pipeline.clock_mhz=200 interface=axis name=filter out=circuit",
            "export network=model.h5 target=generic out=circuit",
        ),
    ),
    "synth": Command(
        "synth",
        "synthesise runs, and log their LUTs, delay and power",
        ("run", *NETWORK, "out", "budget.", "synth.", "style", "launcher.", *CIRCUIT, *AMONG),
        ("synth run=best", "synth run=all +app=hep synth=vivado synth.jobs=4", "synth run=best synth=nextpnr"),
    ),
    "collect": Command(
        "collect",
        "read the reports of a Vivado job that ran elsewhere",
        ("job",),
        ("collect job=jobs/1a2b3c4d-vivado",),
    ),
    "predict": Command(
        "predict",
        "write the circuit's answer for each row of a table",
        ("run", *NETWORK, "out", "budget.", "false_positive_rate", "data.", *AMONG),
        ("predict run=best data.path=new.csv out=answers.csv",),
    ),
    "import": Command(
        "import_network",
        "record a network that was trained elsewhere as a run",
        (*NETWORK, "app", "data."),
        ("import network=model.onnx", "import network=published/imaging +app=imaging"),
    ),
    "figures": Command(
        "figures", "draw the paper's figures, its Table 1 and the frontiers", ("out", *AMONG), ("figures out=figures",)
    ),
    "report": Command(
        "report",
        "write one HTML page about the runs and a chosen one",
        ("run", "out", "budget.", "false_positive_rate", *AMONG),
        ("report out=report.html", "report run=best budget.luts=100 false_positive_rate=0.01"),
    ),
    "doctor": Command("doctor", "say which optional tools are here, and how to get the rest", (), ("doctor",)),
}


def general_help() -> str:
    commands = "\n".join(f"  {name:<9}{command.summary}" for name, command in COMMANDS.items())
    return f"""usage: bnn-sweep [command] key=value ...

From a data set to the smallest, fastest FPGA circuit that classifies it.

commands:
{commands}

to start:
  bnn-sweep +app=digits sweep=frontier
  bnn-sweep export run=best out=circuit

Apps are digits (needs no download), hep, ids, imaging, mnist, table, or a YAML file of your own.
`bnn-sweep COMMAND --help` lists a command's keys, and `--cfg` prints their values instead of running it."""


def command_help(name: str) -> str:
    command = COMMANDS[name]
    keys = ", ".join(key + "*" * key.endswith(".") for key in dict.fromkeys(command.keys)) or "none"
    examples = "\n".join(f"  bnn-sweep {example}" for example in command.examples)
    return f"""bnn-sweep {name}: {command.summary}

examples:
{examples}

keys: {keys}
`bnn-sweep {name} --cfg` prints them all with their values."""
