# Runs before the shell snippets of a page. It replaces the commands that would start the tests
# again, take minutes, or change the machine.
set -euo pipefail

# Tasks other than sumsift and demo need only exist. The demo runs once for all pages.
deno() {
  if [[ ${1:-} == task ]]; then
    local word task=
    for word in "${@:2}"; do
      if [[ $word != -* ]]; then
        task=$word
        break
      fi
    done
    if [[ " $SNIPPET_TASKS " != *" $task "* ]]; then
      echo "deno.json has no task \"$task\"." >&2
      return 1
    elif [[ $task == demo && ! -e $TMPDIR/demo_ran ]]; then
      touch "$TMPDIR/demo_ran"
    elif [[ $task != sumsift ]]; then
      return 0
    fi
  elif [[ ${1:-} == publish && " $* " != *" --dry-run "* ]]; then
    refuse deno "$@"
    return
  fi
  command deno "$@"
}

# `npx deno@VERSION` is the Deno that runs the tests, and must name the version that CI pins.
npx() {
  if [[ $1 == -y || $1 == --yes ]]; then shift; fi
  if [[ $1 != deno && $1 != "deno@$SNIPPET_DENO" ]]; then
    echo "npx should run deno@$SNIPPET_DENO, not $1." >&2
    return 1
  fi
  deno "${@:2}"
}

refuse() {
  echo "A test must not run \"$*\". Show it in a text block." >&2
  return 1
}
for name in .ci/run apt apt-get curl git npm sbatch scp ssh sudo wget; do
  eval "$name() { refuse $name \"\$@\"; }"
done
