# Bash completion for tickyard. Commands, requests and flags come from its own --help.

# Prints the first word of each row under a heading of the help on standard input.
_tickyard_section() {
    sed -n "/^$1:/,/^\$/s/^  \([^ ]\+\).*/\1/p"
}

# Prints the values of a flag or a request that has only a few.
_tickyard_choices() {
    case $1 in
    --backend) echo auto io_uring epoll ;;
    --format | --log-format) echo text json ;;
    --log-level | log-level) echo debug info warning error ;;
    --sort) echo depth age busy type core match ;;
    --transport) echo tcp websocket ;;
    esac
}

_tickyard() {
    local program=${1/#\~\//$HOME/} word=$2 before=$3 help words
    # Bash splits --flag=value into three words.
    if [[ $before == = ]]; then before=${COMP_WORDS[COMP_CWORD - 2]}; fi

    if ((COMP_CWORD == 1)); then
        words=$("$program" --help 2>/dev/null | _tickyard_section '\(Commands\|Flags\)')
    else
        help=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null)
        if [[ $word == -* ]]; then
            words=$(_tickyard_section Flags <<<"$help")
        elif [[ $before == log-level || $help == *"  $before "[A-Z]* ]]; then
            words=$(_tickyard_choices "$before")
        else
            words=$(_tickyard_section Requests <<<"$help")
        fi
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}

# Where that offers nothing, Bash offers files.
complete -o default -F _tickyard tickyard
