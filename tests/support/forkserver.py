"""A warm interpreter that forks a process for each command, since importing is most of what a short one costs.

`multiprocessing` has a fork server too, but its children share the parent's streams, folder and environment.
"""

import atexit
import contextlib
import gc
import importlib
import io
import json
import os
import runpy
import select
import signal
import socket
import sys
import tempfile
import threading
import time
import traceback

from tests.support.warming import warm_up

_MAX_ORDER = 1024 * 1024


def serve(orders):
    """Each order comes with three streams and a pipe, which is told the child's id and then its exit code."""
    warm_up()
    assert threading.active_count() == 1, "a fork would lose the other threads"
    assert "twisted.internet.reactor" not in sys.modules, "every crawl must install a reactor of its own"
    gc.collect()
    gc.freeze()
    reports = {}
    # A child's end only wakes the loop, so it cannot be reaped before it is in `reports`.
    woken, waker = socket.socketpair()
    waker.setblocking(False)
    signal.set_wakeup_fd(waker.fileno())
    signal.signal(signal.SIGCHLD, lambda *_: None)
    while True:
        if woken in select.select([orders, woken], [], [])[0]:
            woken.recv(4096)
            _reap(reports)
            continue
        order, files, _, _ = socket.recv_fds(orders, _MAX_ORDER, 4)
        if not order:
            break
        *streams, report = files
        if not (pid := os.fork()):
            signal.set_wakeup_fd(-1)
            for each in (orders.detach(), woken.detach(), waker.detach(), report, *reports.values()):
                os.close(each)
            _run(streams, **json.loads(order))
        reports[pid] = report
        _tell(report, pid)
        for stream in streams:
            os.close(stream)
    for pid in reports:
        os.kill(pid, signal.SIGKILL)
    os._exit(0)


def _tell(report, number):
    with contextlib.suppress(BrokenPipeError):
        os.write(report, b"%d\n" % number)


def _reap(reports):
    for pid in list(reports):
        ended, status = os.waitpid(pid, os.WNOHANG)
        if ended:
            _tell(reports[pid], os.waitstatus_to_exitcode(status))
            os.close(reports.pop(pid))


def _run(streams, arguments, cwd, env, new_session):
    """Does what `python -m` or `python -c` does, but for taking the modules apart at the end, which is slow."""
    code = 1
    try:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        if new_session:
            os.setsid()
        _take_streams(streams)
        os.chdir(cwd)
        _take_environment(env)
        code = _main(*arguments)
        threading._shutdown()
        atexit._run_exitfuncs()
        sys.stdout.flush()
        sys.stderr.flush()
    except BaseException:
        traceback.print_exc()
        code = 120
    finally:
        os._exit(code)


def _take_streams(streams):
    for number, (name, stream) in enumerate(zip(("stdin", "stdout", "stderr"), streams, strict=True)):
        os.dup2(stream, number)
        os.close(stream)
        text = io.TextIOWrapper(
            open(number, "wb" if number else "rb", closefd=False),  # noqa: SIM115
            getattr(sys, name).encoding,
            getattr(sys, name).errors,
            line_buffering=name == "stderr" or os.isatty(number),
        )
        setattr(sys, name, text)
        setattr(sys, f"__{name}__", text)


def _take_environment(env):
    os.environ.clear()
    os.environ.update(env)
    time.tzset()
    tempfile.tempdir = None
    given = [os.path.abspath(each) for each in env.get("PYTHONPATH", "").split(os.pathsep) if each]  # noqa: PTH100
    sys.path[:] = [os.getcwd(), *given, *sys.path]  # noqa: PTH109
    # The settings read the environment as they are imported, and other modules may have copied a value from them.
    settings = vars(importlib.reload(sys.modules["racecrawl.settings"]))
    changed = {name for name in env if name.startswith("RACECRAWL_") and name in settings}
    for module in [module for name, module in sys.modules.items() if name.startswith("racecrawl.")]:
        vars(module).update({name: settings[name] for name in changed if name in vars(module)})


def _main(flag, target, *arguments):
    sys.argv[:] = [flag, *arguments]
    try:
        if flag == "-m":
            runpy.run_module(target, run_name="__main__", alter_sys=True)
        else:
            exec(target, {"__name__": "__main__"})
    except SystemExit as request:
        if request.code is None or isinstance(request.code, int):
            return request.code or 0
        print(request.code, file=sys.stderr)
        return 1
    except BaseException:
        traceback.print_exc()
        return 1
    return 0


if __name__ == "__main__":
    serve(socket.socket(fileno=int(sys.argv[1])))
