#!/usr/bin/env bash
# Runs a campaign as a Slurm job array, one shard to a task, and merges the shards once all have ended.
#
#   slurm-array.sh SHARDS FOLDER [FUZZ_OPTION...] -- BINARY [ARGUMENT...]
#
# FOLDER must be on a file system that all nodes share. It gets a corpus and a log for each shard, and then
# `corpus`, `summary.html`, `junit.xml` and `merge.log`. Using it again resumes the campaign. The SBATCH_
# variables choose the partition and the time limit; CPUS sets the cores of each shard, and PLAIT the command.
set -euo pipefail

if [[ $# -lt 4 || ! $1 =~ ^[1-9][0-9]*$ ]]; then
  echo "usage: $0 SHARDS FOLDER [FUZZ_OPTION...] -- BINARY [ARGUMENT...]" >&2
  exit 2
fi
shards=$1
mkdir -p -- "$2"
folder=$(realpath -- "$2")
shift 2
plait=$(command -v "${PLAIT:-plait}") || {
  echo "$0: cannot find ${PLAIT:-plait}" >&2
  exit 2
}

# Slurm reads each script from the standard input, and passes it the words that follow.
array=$(
  sbatch --parsable --job-name=plait-fuzz --array="1-$shards" --cpus-per-task="${CPUS:-1}" \
    --output="$folder/shard-%a.log" /dev/stdin "$plait" "$folder" "$shards" "$@" <<'SCRIPT'
#!/usr/bin/env bash
exec "$1" fuzz --shard "$SLURM_ARRAY_TASK_ID/$3" --jobs "$SLURM_CPUS_PER_TASK" \
  --corpus "$2/shard-$SLURM_ARRAY_TASK_ID" "${@:4}"
SCRIPT
)

# A shard that finds a failure exits with status 1, so the merge waits for any end.
merge=$(
  sbatch --parsable --job-name=plait-merge --dependency="afterany:${array%%;*}" \
    --output="$folder/merge.log" /dev/stdin "$plait" "$folder" <<'SCRIPT'
#!/usr/bin/env bash
exec "$1" merge --corpus "$2/corpus" --html "$2/summary.html" --junit "$2/junit.xml" "$2"/shard-*/
SCRIPT
)
echo "Shards are job ${array%%;*}. Job ${merge%%;*} merges them, and fails if they found anything."
