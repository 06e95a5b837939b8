#!/bin/bash
#SBATCH --job-name=sumsift
#
# Runs one search as a Slurm job array, a shard to a task:
#
#   sbatch --array=0-7 scripts/slurm/search_array.sh 8 FOLDER SEARCH_ARGUMENTS...
#   sumsift merge FOLDER/*.shard --output found.csv
#
# Submit it again after a failure: a task whose shard is finished does not search again.
# SUMSIFT names the program to run, if it is not the `sumsift` on the PATH.
set -euo pipefail

if [[ $# -lt 3 || ! $1 =~ ^[1-9][0-9]*$ || -z ${SLURM_ARRAY_TASK_ID:-} ]]; then
  echo "Usage: sbatch --array=0-LAST search_array.sh SHARDS FOLDER SEARCH_ARGUMENTS..." >&2
  echo "where LAST is one less than SHARDS." >&2
  exit 2
fi

# The number of shards is an argument, not the size of the array, so that `--array=3,5` works.
shards=$1
folder=$2
shift 2
name=$SLURM_ARRAY_TASK_ID-of-$shards.shard

mkdir -p -- "$folder"
# A task that was killed outright could not remove its own partial file.
rm -f -- "$folder/.$name".*.partial
exec "${SUMSIFT:-sumsift}" search --shard "$SLURM_ARRAY_TASK_ID/$shards" \
  --output="$folder/$name" --skip-finished "$@"
