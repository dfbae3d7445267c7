eustall-cluster(7)

# NAME

eustall-cluster - profile a parallel job with eustall

# DESCRIPTION

Put *eustall record* between the launcher and the program:

```
srun eustall record -o %h.eustall -- ./app
mpirun -n 12 eustall record -o %h.eustall -- ./app
torchrun --nproc-per-node=4 --no-python \\
    eustall record -o %h.eustall -- python3 train.py
eustall analyze *.eustall --db job.db
```

Each node gets one trace, with all its GPUs and the GPU code of all its ranks.
Without *-o*, each trace gets a name of its own. Samples do not say which process
they came from, so reports show hosts, GPUs and tiles, not ranks. A GPU that only another job
used is set apart, and *--device node7:0* narrows a report to one GPU; see *eustall-analyze*(1).

# ONE RECORDING FOR A NODE

The driver allows one stream per tile, so the ranks of one user and job on a node
share a recording. The first to arrive records, with its own options and file name.
Every other rank waits until sampling is on, and then runs its own command. It passes
signals on, and ends as the command does. If that is a failure, it goes into the trace,
and reports name the rank.

The recording lasts until the last rank on the node has ended. The recording rank
then exits with its own command's status.

A rank that has not arrived yet is waited for as long as its process exists, so a
wrapper script may take any time before it starts eustall. Ranks that never run
eustall are sampled, but without kernel names, and delay the end by up to 3 s.

A rank that runs *eustall record* a second time waits up to 30 s for the first
recording to end, and takes part in the next. Different jobs or job steps do not share: while one
records a GPU, the other is refused.

# LAUNCHERS

A rank is recognized by its environment. The first row that applies, and does not
give the node just one rank, is used.

*torchrun*
	Rank: RANK.
	Job: TORCHELASTIC_RUN_ID, TORCHELASTIC_RESTART_COUNT, MASTER_ADDR, MASTER_PORT.

*PALS*
	Rank: PALS_LOCAL_RANKID.
	Job: PALS_APID.

*Open MPI*
	Rank: OMPI_COMM_WORLD_LOCAL_RANK.
	Job: PMIX_NAMESPACE, or else the launcher's process.

*MPICH, Intel MPI*
	Rank: MPI_LOCALRANKID.
	Job: the launcher's process.

*srun*
	Rank: SLURM_LOCALID.
	Job: SLURM_JOB_ID, SLURM_STEP_ID.

The number of ranks on the node comes from LOCAL_WORLD_SIZE, PALS_LOCAL_SIZE,
OMPI_COMM_WORLD_LOCAL_SIZE, MPI_LOCALNRANKS or SLURM_STEP_TASKS_PER_NODE.

The tests use a real Slurm, Open MPI and MPICH on one node. For the other launchers
they only set these variables.

Ranks meet at an abstract Unix socket, so ranks in containers must share a network
namespace, and see the hook library at the same path.

# WHEN SOMETHING FAILS

Recording cannot start
	Every rank gives the reason and exits with 125, without running its command.

The recording rank's command fails
	The others may be waiting for it, and the launcher ends them only once it hears
	of the failure. So the recording ends after at most 10 s more.

A rank aborts, or the job is interrupted
	Launchers then tend to kill the remaining ranks at once, the recorder among
	them, as *mpirun* does at Ctrl-C. The trace is readable, has the ranks that
	failed until then, and is marked as cut short.

The recorder is killed
	The other ranks run on, and the trace holds all but its last second. No file or
	socket is left to get in the way of the next job.

The recorder does not answer for 30 s, or has stopped sampling
	A rank that arrives says so, and runs its command unrecorded.

Data is dropped under *--on-drop stop*
	Every rank on the node gets SIGTERM, and SIGKILL after 3 s. The recording rank
	exits with 3.

# SECURITY

Both ends of the socket check the other's user id. Another user cannot join a
recording, add code to it, or receive a rank's code. If another user holds the
socket's name, the ranks move on to the next of 8 names, and then fail.

# LARGE JOBS

Databases are much smaller than traces, and merge to the same report. Write each
trace to the node's own disk, reduce it there, and move only the database:

```
eustall analyze /tmp/node.eustall --db "$HOME/run/$(hostname).db"
eustall analyze ~/run/*.db --db job.db
```

_share/eustall/samples/slurm.sh_ does this for a Slurm job:

```
sbatch --nodes=4 --ntasks-per-node=12 slurm.sh ./app
```

Slurm starts nothing after a job's time limit. So the script ends the recording two
minutes before that, or after half of a short job, and makes the databases while the
program runs on. EUSTALL_RESERVE_S sets another number of seconds.

Among three or more hosts or GPUs, the report names those that stand out: their samples differ
from the median by a quarter, or their share of a reason by ten points, and by far more than the
others differ among themselves.

# SEE ALSO

*eustall*(1), *eustall-record*(1), *eustall-analyze*(1)
