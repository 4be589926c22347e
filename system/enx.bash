# shellcheck shell=bash
# Completion for enx. The commands and their options come from its own --help.

_enx_units() {
	systemctl list-unit-files --type=service --no-legend 2>/dev/null | cut -d ' ' -f 1
}

_enx() {
	local word=$2 previous=$3 command=${COMP_WORDS[1]} choices
	if ((COMP_CWORD == 1)); then
		choices=$("$1" --help | sed -n 's/^  \([a-z]\+\) .*/\1/p')
	elif [[ $previous == --backend ]]; then
		choices="auto module user wrappers"
	elif [[ $previous == --children ]]; then
		choices="none inherit helpers all"
	elif [[ $previous == --kernel ]]; then
		choices=$(ls /lib/modules 2>/dev/null)
	elif [[ $word == -* ]]; then
		choices="--help $("$1" "$command" --help 2>/dev/null |
			sed 's/--\[no-\]\([a-z-]*\)/--\1 --no-\1/' | grep -o -- '--[a-z][a-z-]*' | sort -u)"
	elif [[ $previous == --@(root|store|profile|output|program|bundle) || $word == */* ]]; then
		return
	elif [[ $command == @(run|inspect|export) ]]; then
		choices=$(compgen -c -- "$word")
	elif [[ $command != @(apply|doctor|gc|survey|verify) ]]; then
		choices=$(_enx_units)
	fi
	# Not compgen -W, which would expand what is in a name.
	COMPREPLY=()
	while read -r choices; do
		[[ -z $choices || $choices != "$word"* ]] || COMPREPLY+=("$choices")
	done < <(tr ' ' '\n' <<<"$choices")
}

complete -o default -F _enx enx
