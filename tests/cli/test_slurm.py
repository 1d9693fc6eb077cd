"""`nefsim sweep --slurm`, against a real Slurm that is reachable only in namespaces of the test's own."""

import os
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
        yield {"env": env, "under": ["nsenter", f"--net=/proc/{daemons.pid}/ns/net"]}
    finally:
        daemons.kill()  # which ends everything in its namespace
        daemons.wait()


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


def test_without_slurm(nefsim):
    options = ("--vary", "seed=1,2", "--slurm", 2)
    assert "not on the PATH" in nefsim("sweep", TRIALS, *options, code=3, env={"PATH": nefsim.folder}).stderr
