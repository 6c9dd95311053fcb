# Bash completion for causal. Commands and options are read from --help, so they cannot go stale.

_causal_commands() {
  "$1" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p'
}

_causal_options() {
  "$1" "$2" --help 2>/dev/null | sed -En 's/^ +(-[[:alnum:]?], +)?(--[a-z][a-z0-9-]*).*/\2/p'
}

# Leaves COMPREPLY empty where a file is wanted: bash then completes its name.
_causal() {
  local causal=${COMP_WORDS[0]/#\~/$HOME} word=${COMP_WORDS[COMP_CWORD]} choices='' i
  COMPREPLY=()
  for ((i = 2; i < COMP_CWORD; i++)); do
    [[ ${COMP_WORDS[i]} == --- || ${COMP_WORDS[i]} == -- ]] || continue
    if declare -F _command_offset >/dev/null; then _command_offset $((i + 1)); fi
    return
  done
  if ((COMP_CWORD == 1)) || [[ ${COMP_WORDS[1]} == help ]]; then
    choices="$(_causal_commands "$causal") --help --version"
  elif [[ $word == -* ]]; then
    choices=$(_causal_options "$causal" "${COMP_WORDS[1]}")
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -o bashdefault -F _causal causal
