"""`nefsim sweep --slurm`, against a real Slurm that is reachable only in namespaces of the test's own."""

import os
import re
import shutil
import subprocess
import time

import pytest
from sweep_files import TRIALS, contents, summary

CONFIGURATION = """
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket={folder}/munge.socket
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MaxArraySize=5
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2
PartitionName=main Nodes=localhost Default=YES State=UP
"""

# Slurm resolves no address at all while 127.0.0.1 is the only one.
START = """
set -e
hostname localhost
ip link set lo up
ip address add 127.0.0.2/8 dev lo
mungekey --create --keyfile="$PWD/munge.key"
munged --force --key-file="$PWD/munge.key" --socket="$PWD/munge.socket" --pid-file="$PWD/munge.pid" \
    --seed-file="$PWD/munge.seed" --log-file="$PWD/munge.log"
slurmctld -D &
slurmd -D &
until sinfo --noheader --format=%T | grep -qx idle; do sleep 0.1; done
touch ready
wait
"""
ISOLATED = ["unshare", "--net", "--uts", "--pid", "--mount-proc", "--kill-child"]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """The options with which `nefsim` reaches the cluster."""
    path = os.environ["PATH"] + ":/usr/sbin"
    missing = [name for name in ("sbatch", "slurmctld", "slurmd", "munged", "ip") if not shutil.which(name, path=path)]
    if missing:
        pytest.skip(f"needs {', '.join(missing)}: apt-get install slurm-wlm iproute2")
    if os.geteuid() != 0 or subprocess.run([*ISOLATED, "true"], check=False).returncode != 0:
        pytest.skip("starting Slurm needs root, with the right to make namespaces")

    folder = tmp_path_factory.mktemp("slurm")
    (folder / "spool").mkdir()
    (folder / "slurm.conf").write_text(CONFIGURATION.format(folder=folder))
    env = {"SLURM_CONF": str(folder / "slurm.conf"), "PATH": path}
    with (folder / "log").open("w") as log:
        daemons = subprocess.Popen([*ISOLATED, "sh", "-c", START], cwd=folder, env=env, stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + 120
        while not (folder / "ready").exists():
            assert daemons.poll() is None, (folder / "log").read_text()
            assert time.monotonic() < deadline, (folder / "log").read_text()
            time.sleep(0.05)
        yield {"env": env, "under": [shutil.which("nsenter"), f"--net=/proc/{daemons.pid}/ns/net"]}
    finally:
        daemons.kill()  # which ends everything in its namespace
        daemons.wait()


def ask(cluster, *command):
    return subprocess.check_output([*cluster["under"], *command], env=cluster["env"], text=True)


@pytest.fixture
def submit(nefsim, cluster):
    """Submits 4 shards that do not start. Gives the array and the merge as Slurm sees them, or else the message."""

    def submit(*words, more=(), env=None, code=0):
        options = ["--slurm", 4, *(f"--sbatch={word}" for word in ("--begin=now+1hour", *words)), *more]
        reach = cluster | {"env": cluster["env"] | (env or {})}
        done = nefsim("sweep", TRIALS, "--vary", "seed=range(9)", "-o", "r.h5", *options, code=code, **reach)
        if code != 0:
            return done.stderr
        shown = [ask(cluster, "scontrol", "show", "job", job) for job in re.findall(r"[Jj]ob (\d+)", done.stdout)]
        return [dict(re.findall(r"(\w+)=(\S*)", text)) for text in shown]

    yield submit
    ask(cluster, "scancel", "--user=root")


def test_array_and_merge(nefsim, cluster):
    folder = nefsim.folder / """it's a "100%a" $test"""
    folder.mkdir()
    model = shutil.copy(TRIALS, folder / "my model.json")
    values = (model, "--precision=float64", "--vary", "breaks=9, 0.0405", "--vary", 'level=["10 * tau", 0.3]')
    output = folder / "all runs.h5"
    nefsim("sweep", *values, "-o", "plain.h5", "--summary", "plain.csv", code=4)

    # As after a requeue, one shard is there already.
    shards = folder / "all runs.h5.shards"
    shards.mkdir()
    nefsim("sweep", *values, "--shard", "0/2", "-o", shards / "0.h5")
    slurm = ("--slurm", 2, "--sbatch=--partition=main", "--sbatch=--comment=a 'b'", "--wait", "--resume")
    nefsim("sweep", *values, "-o", output, "--summary", folder / "all runs.csv", *slurm, code=4, **cluster)

    assert contents(output) == contents(nefsim.folder / "plain.h5")
    assert summary(folder / "all runs.csv") == summary(nefsim.folder / "plain.csv")
    assert "2 runs that had ended before" in (shards / "0.log").read_text()


def test_refused_options(nefsim, cluster):
    options = ("--vary", "seed=1,2", "--slurm", 2, "--sbatch=--partition=absent")
    message = nefsim("sweep", TRIALS, *options, code=2, **cluster).stderr
    assert "invalid partition" in message
    assert "sbatch refused the job array" in message
    assert not list(nefsim.folder.iterdir())


@pytest.mark.parametrize(
    ("words", "env"),
    [
        (["--array=0-3%2", "--quiet", "--parsable"], {}),
        (["--arr", "%2", "--qui"], {}),
        (["-vQa0-3%2"], {}),
        (["-Q", "-a", "0-3%2"], {"SBATCH_ARRAY_INX": "%3"}),
        ([], {"SBATCH_ARRAY_INX": "0-3%2", "SBATCH_WAIT": "no"}),
    ],
)
def test_a_throttle_is_for_the_array_alone(submit, words, env):
    array, merge = submit(*words, env=env)
    assert array["ArrayTaskId"] == "0-3%2"
    assert "ArrayTaskId" not in merge
    assert merge["Dependency"].startswith(f"afterany:{array['JobId']}_")


def test_a_dependency_a_name_and_a_log(nefsim, cluster, submit):
    first = ask(cluster, "sbatch", "--parsable", "--hold", "--wrap=true").strip()
    array, merge = submit("-d", f"afterok:{first}", "-J", "mine", "-oall.log", "--time", "7")
    assert array["Dependency"].startswith(f"afterok:{first}(")
    assert merge["Dependency"].startswith(f"afterany:{array['JobId']}_")
    for job in array, merge:
        assert (job["JobName"], job["StdOut"], job["TimeLimit"]) == ("mine", f"{nefsim.folder}/all.log", "00:07:00")


@pytest.mark.parametrize("word", ["--array=1-4", "--array=0-7%2", "--wrap=true", "--test-only", "--help", "--signal"])
def test_options_that_a_sweep_cannot_follow(nefsim, cluster, submit, word):
    assert word.partition("=")[0] in submit(word, code=2)
    assert ask(cluster, "squeue", "--noheader") == ""
    assert not list(nefsim.folder.iterdir())


def test_too_many_shards(submit):
    assert "MaxArraySize is 5" in submit(more=["--slurm", 6], code=2)


def test_a_command_submits_again_only_once_its_jobs_have_left(nefsim, cluster, submit):
    array, merge = (job["JobId"] for job in submit("--job-name=mine"))
    shard = nefsim.write("as if a task had made it", "r.h5.shards/0.h5")
    for more in [], ["--resume"], ["--force"]:
        message = submit(more=more, env={"SQUEUE_STATES": "RUNNING"}, code=5)
        assert set(re.search(r"'scancel (.*?)'", message)[1].split()) == {array, merge}
    shard.unlink()
    assert "squeue does not say" in submit(env={"PATH": only_sbatch(nefsim, "exit 1")}, code=3)
    ask(cluster, "scancel", array)
    assert f"'scancel {merge}'" in submit(code=5)
    ask(cluster, "scancel", merge)
    assert len(submit()) == 2


def only_sbatch(nefsim, script):
    """A PATH with this script for sbatch, and no other program."""
    (nefsim.folder / "bin").mkdir()
    nefsim.write(f"#!/bin/sh\n{script}\n", "bin/sbatch").chmod(0o755)
    return nefsim.folder / "bin"


@pytest.mark.parametrize(
    ("words", "env", "signal"),
    [
        (["--signal=B:TERM@60", "-W"], {}, "B:TERM@60"),
        (["--sig", "R:15", "--wait"], {}, "BR:15"),
        ([], {"SBATCH_SIGNAL": "TERM@60", "SBATCH_WAIT": "1"}, "B:TERM@60"),
    ],
)
def test_only_the_merge_waits_and_it_follows_the_array_to_its_cluster(nefsim, words, env, signal):
    # Several clusters would need Slurm's database.
    script = 'echo "$@" $SBATCH_SIGNAL $SBATCH_WAIT >> calls; echo Welcome; echo "7;west"; exit 1'
    options = [f"--sbatch={word}" for word in ("-Meast,west", *words)]
    env = env | {"PATH": only_sbatch(nefsim, script)}
    nefsim("sweep", TRIALS, "--vary", "seed=1,2", "--slurm", 2, *options, env=env, code=3)
    array, merge = (nefsim.folder / "calls").read_text().splitlines()
    assert set(array.split(".json ")[-1].split()) == {"--clusters=east,west", f"--signal={signal}", "--array=0-1"}
    assert merge.endswith('"$@" --dependency=afterany:7 --clusters=west --wait')


def test_the_warning_of_a_time_limit_arrives(nefsim, cluster):
    """It is due at once, and Slurm looks every 30 seconds."""
    options = ("--slurm", 1, "--sbatch=--time=10", "--sbatch=--signal=TERM@600", "--wait", "-o", "r.h5")
    endless = ("--vary", "ends=1e9", "--set", "breaks=1e9", "-t", 1e7, "--probe", "mean")
    nefsim("sweep", TRIALS, *endless, *options, code=3, **cluster)
    array = (nefsim.folder / "r.h5.shards" / "jobs").read_text().split()[0]
    assert "ExitCode=143:0" in ask(cluster, "scontrol", "show", "job", array)
    assert "TIME LIMIT" not in (nefsim.folder / "r.h5.shards" / "0.log").read_text()


def test_without_slurm(nefsim):
    options = ("--vary", "seed=1,2", "--slurm", 2)
    assert "not on the PATH" in nefsim("sweep", TRIALS, *options, code=3, env={"PATH": nefsim.folder}).stderr
