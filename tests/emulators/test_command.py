"""converge-sandbox, run as a user runs it."""

import os
import pty
import re
import signal
import subprocess
import sys
from pathlib import Path
from urllib.request import Request, urlopen

import pytest

COMMAND = str(Path(sys.executable).with_name("converge-sandbox"))
REAL = {"AWS_PROFILE": "real", "AWS_SESSION_TOKEN": "real", "SCW_SECRET_KEY": "real", "GCP_AUTH_KIND": "real"}
REAL |= {"SCW_PROFILE": "real", "GOOGLE_APPLICATION_CREDENTIALS": "real"}
PROMISED = "AWS_ENDPOINT_URL AWS_REGION AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY GCP_ENDPOINT_URL GCP_PROJECT"
PROMISED += " GCP_AUTH_KIND GCP_ACCESS_TOKEN SCW_API_URL SCW_ACCESS_KEY SCW_SECRET_KEY SCW_DEFAULT_PROJECT_ID"

# Starts a grandchild in a session of its own, as Ansible does with its workers, and prints its id.
DETACH = "import subprocess; print(subprocess.Popen(['sleep', '60'], start_new_session=True).pid, flush=True)\n"
COUNT_INTERRUPTS = """
import signal
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
print("waiting", flush=True)
signal.sigwait([signal.SIGINT])
print("again", signal.sigtimedwait([signal.SIGINT], 0.3), flush=True)
print("read", input(), flush=True)
"""
TIME_A_CALL = """
import os, time, urllib.request
url = os.environ["SCW_API_URL"] + "/lb/v1/zones/fr-par-1/lbs"
start = time.monotonic()
urllib.request.urlopen(urllib.request.Request(url, headers={"X-Auth-Token": os.environ["SCW_SECRET_KEY"]}))
print(time.monotonic() - start)
"""

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux lets a process adopt orphans")


@pytest.fixture
def start():
    started = []

    def start(*arguments, launcher=(), **options):
        defaults = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        options = defaults | {"env": os.environ | REAL, "start_new_session": True} | options
        started.append(subprocess.Popen([*launcher, COMMAND, *arguments], **options))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.terminate()


def is_running(pid):
    return Path(f"/proc/{int(pid)}").exists()


def test_the_command_gets_the_sandbox_s_settings_and_no_real_ones(start):
    output, _ = start("env", env={"PATH": os.environ["PATH"], "EDITOR": "vi"} | REAL).communicate()
    environment = dict(line.split("=", 1) for line in output.splitlines())
    assert "real" not in environment.values()
    assert environment.keys() >= {*PROMISED.split(), "SCW_DEFAULT_ZONE", "EDITOR"}
    assert environment["AWS_EC2_METADATA_DISABLED"] == "true"


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["--", "sh", "-c", "exit 3"], 3, ""),
        (["no-such-command"], 127, "converge-sandbox: cannot run no-such-command: No such file or directory\n"),
        (["--latency", "-1", "true"], 2, "(?s)usage: .*--latency cannot be negative\n"),
    ],
)
def test_the_exit_status_says_what_happened(start, arguments, status, message):
    process = start(*arguments)
    assert re.fullmatch(message, process.communicate()[1])
    assert process.returncode == status


def test_latency_delays_a_call(start):
    assert float(start("--latency", "200", sys.executable, "-c", TIME_A_CALL).communicate()[0]) >= 0.2


def test_without_a_command_it_prints_the_settings_and_serves_until_interrupted(start):
    process, lines, settings = start(), [], {}
    while not settings.keys() >= {"SCW_API_URL", "SCW_SECRET_KEY"}:
        lines.append(next(process.stdout))
        settings |= re.findall("export (.*?)=(.*)", lines[-1])
    assert "unset AWS_PROFILE\n" in lines
    url = settings["SCW_API_URL"] + "/lb/v1/zones/fr-par-1/lbs"
    with urlopen(Request(url, headers={"X-Auth-Token": settings["SCW_SECRET_KEY"]})) as reply:
        assert b'"demo"' in reply.read()
    process.send_signal(signal.SIGINT)
    assert (process.wait(10), process.stderr.read()) == (0, "")


@linux_only
@pytest.mark.parametrize(("stop", "status"), [(None, 0), (signal.SIGTERM, 143), (signal.SIGINT, 130)])
def test_no_process_is_left_behind(start, stop, status):
    process = start(sys.executable, "-c", DETACH + ("import time; time.sleep(60)" if stop else ""))
    grandchild = process.stdout.readline()
    if stop:
        process.send_signal(stop)
    assert process.wait(10) == status
    assert not is_running(grandchild)


@linux_only
def test_ctrl_c_reaches_the_command_once_and_it_can_still_read_the_terminal(start):
    keyboard, terminal = pty.openpty()
    with open(keyboard, "wb", buffering=0) as keys, open(terminal, "rb") as stdin:  # noqa: PTH123
        script = DETACH + COUNT_INTERRUPTS
        process = start(
            sys.executable, "-c", script, launcher=["setsid", "--ctty"], stdin=stdin, start_new_session=False
        )
        grandchild = process.stdout.readline()
        assert process.stdout.readline() == "waiting\n"
        keys.write(b"\x03")
        assert process.stdout.readline() == "again None\n"
        keys.write(b"yes\n")
        assert process.stdout.readline() == "read yes\n"
        assert (process.wait(10), process.stderr.read()) == (0, "")
    assert not is_running(grandchild)


def test_ctrl_c_during_start_up_gives_no_traceback(start):
    process = start("sleep", "60", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    next(line for line in process.stderr if "werkzeug" in line)
    process.send_signal(signal.SIGINT)
    assert "Traceback" not in process.stderr.read()
    assert process.wait(10) == -signal.SIGINT
