# shellcheck shell=bash
# Bash completion for eustall. Commands, options and their choices are read from --help, so they
# always match the program.

_eustall_offer() {
	mapfile -t COMPREPLY < <(compgen "$@" -- "$current")
}

# Leaves it to the shell, which knows about quoting, "~" and variables.
_eustall_offer_files() {
	compopt -o default
}

_eustall_offer_value() {
	case $1 in
	*FILE* | TRACE) _eustall_offer_files ;;
	DIR) compopt -o dirnames ;;
	DEVICE)
		# A trace does not know the nodes of its GPUs.
		if [[ ${COMP_WORDS[1]} == @(analyze|annotate|diff) ]]; then
			_eustall_offer -W all
		else
			_eustall_offer -W "$(compgen -G '/dev/dri/renderD*')"
		fi
		;;
	*[A-Z]*) ;;
	*) _eustall_offer -W "${1//|/ }" ;;
	esac
}

# The command to record, which starts at the given word.
_eustall_offer_command() {
	if declare -F _command_offset >/dev/null; then
		_command_offset "$1"
	elif (($1 == COMP_CWORD)) && [[ $current != */* ]]; then
		_eustall_offer -c
	else
		_eustall_offer_files
	fi
}

_eustall() {
	local program=${1/#\~\//$HOME/} current=$2 help line
	COMPREPLY=()

	if ((COMP_CWORD == 1)) || [[ ${COMP_WORDS[1]} == help ]]; then
		local words=
		[[ $current != -* ]] || words="--help --version"
		while IFS= read -r line; do
			[[ $line =~ ^\ \ ([a-z]+)\ \ +[A-Z] ]] && words+=" ${BASH_REMATCH[1]}"
		done < <("$program" --help 2>/dev/null)
		((COMP_CWORD > 2)) || _eustall_offer -W "$words"
		return
	fi

	help=$("$program" help "${COMP_WORDS[1]}" 2>/dev/null) || return
	local -A argument_of=()
	while IFS= read -r line; do
		[[ $line =~ ^\ \ ((-.),\ |\ {4})(--[a-z-]+)(\ ([^ ]+))? ]] || continue
		argument_of[${BASH_REMATCH[3]}]=${BASH_REMATCH[5]}
		[[ -z ${BASH_REMATCH[2]} ]] || argument_of[${BASH_REMATCH[2]}]=${BASH_REMATCH[5]}
	done <<<"$help"

	# Bash splits words at "=" and ":", so --control=fifo:a arrives as five.
	local index word argument='' operands_start=0
	for ((index = 2; index <= COMP_CWORD && !operands_start; index++)); do
		word=${COMP_WORDS[index]}
		if [[ $word == [=:] ]]; then
			argument=${argument:-FILE}
		elif ((index == COMP_CWORD)); then
			break
		elif [[ -n $argument ]]; then
			argument=
		elif [[ $word == -- ]]; then
			operands_start=$((index + 1))
		elif [[ $word == -* ]]; then
			argument=${argument_of[$word]:-}
		elif [[ ${help%%$'\n'*} == *COMMAND* ]]; then
			operands_start=$index
		fi
	done

	if [[ -n $argument ]]; then
		_eustall_offer_value "$argument"
	elif [[ $current == -* ]] && ((!operands_start)); then
		_eustall_offer -W "${!argument_of[*]}"
	elif [[ ${help%%$'\n'*} == *COMMAND* ]]; then
		_eustall_offer_command $((operands_start ? operands_start : COMP_CWORD))
	else
		_eustall_offer_files
	fi
}

complete -F _eustall eustall
