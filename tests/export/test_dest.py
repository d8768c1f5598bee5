"""The file."""

import os

import pytest

from tests.export.reading import queue, zone
from tests.support.playbooks import play, write_play

ENTRIES = {"q": queue(tags={"équipe": "testing"})}


@pytest.fixture
def dest(tmp_path):
    return tmp_path / "main.tf"


def test_the_file_is_written_once_and_not_in_a_dry_run(export, dest):
    dry = export(ENTRIES, dest=str(dest), check=True)
    assert (dry["changed"], dest.exists()) == (True, False)
    assert export(ENTRIES, dest=str(dest)) == dry
    assert (dry["diff"]["before"], dry["diff"]["after"]) == ("", dest.read_text())
    written = dest.stat()
    again = export(ENTRIES, dest=str(dest))
    assert again == export(ENTRIES) == {"changed": False, "content": dry["content"]}
    assert (dest.stat().st_ino, dest.stat().st_mtime_ns) == (written.st_ino, written.st_mtime_ns)


def test_a_new_file_follows_the_umask(export, dest):
    before = os.umask(0o027)
    try:
        export(ENTRIES, dest=str(dest))
    finally:
        os.umask(before)
    assert dest.stat().st_mode & 0o777 == 0o640


def test_an_old_file_is_replaced_whole_and_keeps_its_mode_and_links(export, dest, tmp_path):
    dest.write_bytes(b"old \xff")
    dest.chmod(0o604)
    (link := tmp_path / "link.tf").symlink_to(dest)
    with dest.open("rb") as reader:
        result = export(ENTRIES, dest=str(link))
        assert reader.read() == b"old \xff"
    assert (dest.read_text(), dest.stat().st_mode & 0o777, link.is_symlink()) == (result["content"], 0o604, True)
    assert sorted(tmp_path.iterdir()) == [link, dest]


def test_a_failed_write_leaves_the_old_file_and_nothing_else(task, dest, tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    dest.write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    assert "No space left" in task.attempt("export", resources=ENTRIES, dest=str(dest))["msg"]
    assert (list(tmp_path.iterdir()), dest.read_text()) == ([dest], "old")


@pytest.mark.parametrize(("path", "said"), [("{}", "is a directory"), ("{}/new/", "is a directory"), ("", "path of")])
def test_what_is_not_a_file_is_refused(refusal, tmp_path, path, said):
    assert said in refusal(ENTRIES, dest=path.format(tmp_path))


def test_a_pipe_is_refused_and_stays_a_pipe(refusal, dest):
    os.mkfifo(dest)
    assert "not a regular file" in refusal(ENTRIES, dest=str(dest))
    assert dest.is_fifo()


@pytest.mark.parametrize("check", [True, False])
@pytest.mark.parametrize("form", ["stack", "terraform", "cloudformation"])
def test_a_discovery_that_finds_nothing_writes_nothing(task, dest, tmp_path, form, check):
    dest.write_text("edited by hand")
    for path in (dest, tmp_path / "new"):
        result = task.attempt("export", check=check, format=form, discover={"kinds": ["sqs_queue"]}, dest=str(path))
        assert result["changed"] is False
        assert "discover found nothing" in result.warned and "was not written" in result.warned
    assert (list(tmp_path.iterdir()), dest.read_text()) == ([dest], "edited by hand")


@pytest.mark.parametrize("check", [True, False])
@pytest.mark.parametrize(
    ("form", "entries"), [("stack", {}), ("terraform", {}), ("terraform", {"q": queue(lifecycle="ignore")})]
)
def test_an_export_of_nothing_does_not_empty_a_file(task, export, dest, form, entries, check):
    export(ENTRIES, format=form, dest=str(dest))
    before = dest.read_text()
    result = task.attempt("export", check=check, resources=entries, format=form, dest=str(dest))
    assert ("would lose all its resources" in result["msg"], dest.read_text()) == (True, before)


def test_a_missing_folder_is_an_error_unless_an_earlier_task_could_make_it(task, export, tmp_path):
    dest = str(tmp_path / "missing" / "main.tf")
    assert "missing does not exist yet" in export(ENTRIES, dest=dest, check=True).warned
    assert "missing, does not exist. Create it first." in task.attempt("export", resources=ENTRIES, dest=dest)["msg"]


def test_a_stand_in_key_garbles_nothing(export, dest):
    result = export(ENTRIES, dest=str(dest), aws={"access_key": "testing", "secret_key": "testing"})
    assert '"testing"' in dest.read_text()
    assert (result["content"], result.warned) == (dest.read_text(), "")


def test_a_short_key_that_may_be_real_is_masked_in_the_result_but_not_in_the_file(export, dest):
    aws = {"access_key": "testing", "secret_key": "a1B2c3D4e5"}
    result = export({"z": zone(comment=aws["secret_key"])}, dest=str(dest), aws=aws)
    assert (aws["secret_key"] in dest.read_text(), aws["secret_key"] in str(result)) == (True, False)
    assert "masked" in result.warned


def test_a_real_key_is_never_written(refusal, dest):
    aws = {"access_key": "testing", "secret_key": "a1B2" * 10}
    assert "a secret key" in refusal({"z": zone(comment=aws["secret_key"])}, dest=str(dest), aws=aws)
    assert not dest.exists()


def test_both_paths_write_beside_the_playbook_and_take_group_defaults(sandbox, tmp_path):
    tasks = [
        {
            "converge.cloud.export": {"resources": ENTRIES, "dest": f"{name}.tf", "lookup": False},
            "vars": {"converge_in_process": name == "worker"},
            "register": name,
        }
        for name in ("worker", "module")
    ]
    tasks.append({"ansible.builtin.assert": {"that": "worker == module"}})
    play(write_play(tmp_path, tasks, module_defaults={"group/converge.cloud.aws": {"region": "eu-west-3"}}), cwd="/")
    assert (tmp_path / "worker.tf").read_text() == (tmp_path / "module.tf").read_text()
    assert '"eu-west-3"' in (tmp_path / "worker.tf").read_text()
