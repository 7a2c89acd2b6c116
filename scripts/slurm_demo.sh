#!/usr/bin/env bash
# Run the demo through a throwaway one-node Slurm, and check that its scores equal a local run's.
#
# Usage: sudo scripts/slurm_demo.sh [SNAKEMAKE ARGUMENTS]     (after `make install`)
#
# Needs Debian's slurmctld, slurmd, slurm-client, munge and iproute2. The cluster lives in network
# and mount namespaces of its own, so it neither sees nor disturbs a real one.
set -euo pipefail

if [[ ${1:-} != --inside ]]; then
  exec unshare --net --mount "$0" --inside "$@"
fi
shift

repository=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
host=$(hostname -s)
daemons=()
trap 'kill "${daemons[@]}"; wait; echo "Outputs and logs: $scratch"' EXIT

chmod 755 "$scratch"
mkdir -m 755 "$scratch"/{etc,munge,state,spool,slurm,local}
ip link set lo up
ip address add 127.0.0.2/8 dev lo  # with 127.0.0.1 alone, address look-ups fail
mount --bind "$scratch/etc" /etc/slurm  # the executor drops SLURM_CONF

cat >/etc/slurm/slurm.conf <<CONF
ClusterName=demo
SlurmctldHost=$host(127.0.0.1)
SlurmUser=root
SlurmdUser=root
AuthType=auth/munge
AuthInfo=socket=$scratch/munge/socket
StateSaveLocation=$scratch/state
SlurmdSpoolDir=$scratch/spool
SlurmctldPidFile=$scratch/slurmctld.pid
SlurmdPidFile=$scratch/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
ReturnToService=2
MinJobAge=3600
NodeName=$host NodeAddr=127.0.0.1 CPUs=2 RealMemory=8000 State=UNKNOWN
PartitionName=main Nodes=ALL Default=YES MaxTime=INFINITE State=UP
CONF

start() {
  "$@" >"$scratch/$1.log" 2>&1 &
  daemons+=($!)
}

wait_for() {
  for _ in {1..60}; do
    if "$@" >/dev/null 2>&1; then return; fi
    sleep 0.5
  done
  echo "Gave up waiting for: $*" >&2
  return 1
}

node_is_idle() { [[ $(sinfo --noheader --format=%t) == idle ]]; }

mungekey --create --keyfile "$scratch/munge/key"
start munged --foreground --key-file "$scratch/munge/key" --socket "$scratch/munge/socket" \
  --pid-file "$scratch/munge/pid" --seed-file "$scratch/munge/seed"
wait_for test -S "$scratch/munge/socket"
start slurmctld -D -c
start slurmd -D
wait_for node_is_idle

PATH="$repository/.venv/bin:$PATH"
cd "$scratch/slurm"
sulearn reproduce demo --workflow-profile slurm --slurm-no-account \
  --slurm-status-command squeue --slurm-init-seconds-before-status-checks 5 "$@"
submitted=$(squeue --noheader --states=COMPLETED | wc -l)
cd "$scratch/local"
sulearn reproduce demo --cores 2 "$@"

scores=(results/*/*/scores.csv results/*/measurements.csv)
for file in "${scores[@]}"; do
  cmp "$file" "$scratch/slurm/$file"
done
((submitted > 0))
echo "Slurm ran $submitted jobs, and all ${#scores[@]} files of scores equal the local run's."
