"""Start `nucseg run` as a user does, and compare what it writes."""

import csv
import sqlite3
import subprocess
import sys
import time

import tifffile

from nucseg_algos.simulation import Layout, simulate_field

NUCSEG_RUN = [sys.executable, "-m", "nucseg", "run"]


def start(*arguments):
    command = [*NUCSEG_RUN, *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def finish(process):
    output = process.communicate(timeout=400)[0]
    return process.returncode, output


def run(*arguments):
    return finish(start(*arguments))


def wait_until(condition, process):
    while not condition():
        assert process.poll() is None, process.stdout.read()
        time.sleep(0.02)


def write_fields(folder, names):
    for seed, name in enumerate(names):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        tifffile.imwrite(folder / name, simulate_field((160, 200), seed=seed, layout=Layout(24)).as_uint16())


def table(path):
    """Without the columns of timings."""
    with path.open(newline="", encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    return [{key: value for key, value in row.items() if "ExecutionTime" not in key} for row in rows]


def database(path):
    """Every table, without timings and time stamps."""
    connection = sqlite3.connect(path)
    connection.row_factory = lambda cursor, row: {
        name: value
        for (name, *_), value in zip(cursor.description, row)
        if "ExecutionTime" not in name and "Timestamp" not in name
    }
    names = [row["name"] for row in connection.execute("select name from sqlite_master where type = 'table'")]
    return {name: list(connection.execute(f"select * from {name}")) for name in names}
