#!/bin/bash
# Profiles a job on all its nodes. See eustall-cluster(7).
#
#     sbatch --nodes=4 --ntasks-per-node=12 slurm.sh ./app ARGUMENT...
#
# The traces stay on the nodes. Only their databases, which are small, reach eustall-JOBID/.
#SBATCH --job-name=eustall
#SBATCH --exclusive
set -u

results=$PWD/eustall-$SLURM_JOB_ID
traces=${TMPDIR:-/tmp}/eustall-traces-$SLURM_JOB_ID

on_each_node() {
	srun --nodes="$SLURM_JOB_NUM_NODES" --ntasks="$SLURM_JOB_NUM_NODES" --ntasks-per-node=1 "$@"
}

mkdir -p "$results/nodes" || exit
on_each_node mkdir -m 700 "$traces" || exit

# A run that fails or is cut short still leaves traces worth reading.
srun eustall record -o "$traces/node.eustall" -- "$@"
status=$?

# shellcheck disable=SC2016 # The variables are those of each node's shell.
on_each_node --kill-on-bad-exit=0 sh -c \
	'eustall analyze "$1/node.eustall" --db "$2/$SLURMD_NODENAME.db" >/dev/null' \
	reduce "$traces" "$results/nodes" || status=$((status ? status : $?))

eustall analyze "$results"/nodes/*.db --db "$results/job.db" || status=$((status ? status : $?))
exit "$status"
