"""Start CellProfiler, then answer the requests of a worker until it goes away."""

from __future__ import annotations

import functools
import json
import os
import queue
import sys
import threading
import traceback
import warnings
from typing import Any, Callable

from ..job import BatchError, Job, is_full_disk

_IDLE_SECONDS = 600  # after which the command is taken to be dead; a worker that needs more starts another


def _listen(requests: queue.Queue) -> None:
    for line in sys.stdin:
        requests.put(json.loads(line))
    os._exit(0)  # Java's threads would keep the process alive


def _tasks(job: Job, tell: Callable[[str, Any], None]) -> dict[str, Callable]:
    try:
        from .loading import Loaded
    except ImportError as error:
        raise BatchError(f"{sys.executable} cannot load CellProfiler 4.2: {error}") from error
    from .analyse import Analyser
    from .merge import merge
    from .plan import make_plan

    loaded = Loaded(job)
    return {
        "plan": functools.partial(make_plan, loaded),
        "analyse": Analyser(loaded, functools.partial(tell, "image")).analyse,
        "merge": functools.partial(merge, loaded),
    }


def _explain(error: Exception, job: Job) -> str:
    if isinstance(error, BatchError):
        return str(error)
    traceback.print_exc()
    if is_full_disk(error):
        return f"The disk of {job.out} is full. Make room, and run the same command again."
    return str(error) if isinstance(error, (ValueError, OSError)) else f"{type(error).__name__}: {error}"


def main() -> None:
    job, answers = Job(*json.loads(sys.argv[1])), os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # what Java prints goes to the log
    sys.stdout = open(os.devnull, "w")  # noqa: SIM115  CellProfiler prints a line for every module

    warnings.filterwarnings("ignore", ".* is a low contrast image")  # as every label image is

    def tell(kind: str, content: Any) -> None:
        print(json.dumps([kind, content]), file=answers, flush=True)

    requests: queue.Queue = queue.Queue()
    threading.Thread(target=_listen, args=[requests], daemon=True).start()
    try:
        tasks = _tasks(job, tell)
        while True:
            task, *arguments = requests.get(timeout=_IDLE_SECONDS)
            tell("result", tasks[task](*arguments))
    except queue.Empty:
        pass
    except Exception as error:
        tell("error", _explain(error, job))
    finally:
        os._exit(0)


if __name__ == "__main__":
    main()
