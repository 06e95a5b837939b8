#!/bin/bash
#SBATCH --job-name=sumsift
#
# Runs one search as a Slurm job array, a shard to a task:
#
#   sbatch --array=0-7 scripts/slurm/search_array.sh 8 FOLDER SEARCH_ARGUMENTS...
#   sumsift merge FOLDER/*.shard --output found.csv
#
# Or a program of your own, which is given three more arguments: the shard, their number, and its file.
#
#   sbatch --array=0-7 scripts/slurm/search_array.sh 8 FOLDER --run deno run -A sweep.ts
#
# Submit it again after a failure: a task whose shard is finished does not search again.
# SUMSIFT names the program to run, if it is not the `sumsift` on the PATH.
#
# Vulkan ignores CUDA_VISIBLE_DEVICES, and Deno takes the first GPU that Vulkan lists. So a task
# that can see GPUs other than its own hides them, or stops with status 2 if it cannot.
set -euo pipefail

sumsift=${SUMSIFT:-sumsift}

refuse() {
  printf '%s\n' "$@" "Or add --device cpu to search without a GPU." >&2
  exit 2
}

# Prints the value of --device among the arguments of a search.
device_in() {
  while [[ $# -gt 0 && $1 != -- ]]; do
    case $1 in
      --device) echo "${2:-}" ;;
      --device=*) echo "${1#*=}" ;;
    esac
    shift
  done
}

hide_all_gpus() {
  export DENO_WEBGPU_BACKEND=vulkan VK_DRIVER_FILES=/nonexistent VK_ICD_FILENAMES=/nonexistent
}

# Turns on Mesa's device-select layer, which works with any maker's Vulkan driver. Sumsift turns it
# off where XDG_RUNTIME_DIR is not set, and OpenGL would go round it.
enable_layer() {
  unset NODEVICE_SELECT MESA_VK_DEVICE_SELECT
  export DENO_WEBGPU_BACKEND=vulkan XDG_RUNTIME_DIR=${XDG_RUNTIME_DIR:-/nonexistent}
}

# Prints what the layer says, given the setting $1, as Sumsift looks for a GPU without opening it:
#     GPU 1: 10de:2330 "NVIDIA H100" discrete GPU 0000:3b:00.0
#   device-select: device_select_find_dri_prime_tag_default selected 1
ask_layer() (
  enable_layer
  export "${1?}"
  { "$sumsift" search - --target 1 --device gpu --explain <<<1 >/dev/null || true; } 2>&1
)

# Makes the layer hide every GPU but the one at the PCI address $1, and fails unless the layer
# confirms that. Mesa 22.3 takes the address and silently chooses another GPU.
select_gpu() {
  enable_layer
  export DRI_PRIME=pci-${1//[:.]/_} MESA_VK_DEVICE_SELECT_FORCE_DEFAULT_DEVICE=1
  local report chosen='dri_prime_tag_default selected ([0-9]+)'
  report=$(ask_layer MESA_VK_DEVICE_SELECT_DEBUG=1)
  [[ $report =~ $chosen ]] && grep -q "GPU ${BASH_REMATCH[1]}: .* $1\$" <<<"$report"
}

# Leaves Vulkan only GPUs that are among the arguments, which are indices or UUIDs.
keep_own_gpus() {
  local gpus count report index uuid bus address=
  if gpus=$(nvidia-smi --query-gpu=index,uuid,pci.bus_id --format=csv,noheader 2>/dev/null); then
    count=$(grep -c . <<<"$gpus" || true)
  else
    gpus=
    report=$(ask_layer MESA_VK_DEVICE_SELECT=list)
    [[ $report == *"selectable devices"* ]] ||
      refuse "This task cannot tell which GPUs it sees, so it takes none." \
        "Put nvidia-smi on the PATH, or install Mesa's device-select layer (mesa-vulkan-drivers)."
    count=$(grep -c '" discrete GPU' <<<"$report" || true)
  fi
  # The task has every GPU of the node, or ConstrainDevices=yes has hidden the others.
  if ((count <= $#)); then return; fi

  local problem="This task was assigned GPU $1, but sees $count GPUs"
  local remedy="Set ConstrainDevices=yes in Slurm's cgroup.conf, or submit with --gpus=$count."
  while IFS=', ' read -r index uuid bus; do
    # nvidia-smi writes 00000000:3B:00.0 for the PCI address 0000:3b:00.0.
    if [[ $1 == "$index" || $1 == "$uuid" ]]; then address=$(tr A-F a-f <<<"${bus#0000}"); fi
  done <<<"$gpus"
  [[ -n $address ]] || refuse "$problem, and nvidia-smi does not say which is its own." "$remedy"
  select_gpu "$address" ||
    refuse "$problem, and Vulkan cannot be held to the one at $address." "$remedy" \
      "Or install the device-select layer of Mesa 25.0 or later (mesa-vulkan-drivers)."
}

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

device=$(device_in "$@")
IFS=, read -ra assigned <<<"${CUDA_VISIBLE_DEVICES-${SLURM_JOB_GPUS:-}}"
case ${assigned[0]:-} in
  # These are the ways in which Slurm and CUDA say that there is no GPU.
  "" | NoDevFiles | -1)
    [[ $device != gpu ]] || refuse "This task was assigned no GPU. Submit it with --gpus=1." \
      "Where Slurm does not assign GPUs, set CUDA_VISIBLE_DEVICES to one that is yours."
    hide_all_gpus
    ;;
  *) if [[ $device == cpu ]]; then hide_all_gpus; else keep_own_gpus "${assigned[@]}"; fi ;;
esac

mkdir -p -- "$folder"
# A task that was killed outright could not remove its own partial file.
rm -f -- "$folder/.$name".*.partial
if [[ $1 == --run ]]; then exec "${@:2}" "$SLURM_ARRAY_TASK_ID" "$shards" "$folder/$name"; fi
exec "$sumsift" search --shard "$SLURM_ARRAY_TASK_ID/$shards" \
  --output="$folder/$name" --skip-finished "$@"
