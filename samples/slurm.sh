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
# The recording ends this long before the job's time limit, so that there is time to analyze it.
reserve_s=${EUSTALL_RESERVE_S:-120}

on_each_node() {
	srun --overlap --nodes="$SLURM_JOB_NUM_NODES" --ntasks="$SLURM_JOB_NUM_NODES" \
		--ntasks-per-node=1 "$@"
}

mkdir -p "$results/nodes" || exit
on_each_node mkdir -m 700 "$traces" || exit

duration=()
if end=$(SLURM_TIME_FORMAT=%s squeue --noheader --job="$SLURM_JOB_ID" --format=%e) &&
	[[ $end =~ ^[0-9]+$ ]]; then
	left_s=$((end - $(date +%s)))
	record_s=$((left_s > 2 * reserve_s ? left_s - reserve_s : left_s / 2))
	duration=(--duration "$record_s")
fi

srun eustall record "${duration[@]}" -o "$traces/node.eustall" -- "$@" &
job=$!
# The program is left running past the end of its recording, as it would be without eustall.
SECONDS=0
while kill -0 "$job" 2>/dev/null && ((!${record_s:-0} || SECONDS < record_s + 5)); do
	sleep 1
done

# A run that fails or is cut short still leaves traces worth reading.
status=0
# shellcheck disable=SC2016 # The variables are those of each node's shell.
on_each_node --kill-on-bad-exit=0 sh -c \
	'eustall analyze "$1/node.eustall" --db "$2/$SLURMD_NODENAME.db" >/dev/null' \
	reduce "$traces" "$results/nodes" || status=$?
eustall analyze "$results"/nodes/*.db --db "$results/job.db" || status=$((status ? status : $?))

wait "$job" || status=$?
exit "$status"
