# shellcheck shell=bash
# For pmon and perfmonitor. Options come from --help, and events from this machine.

_pmon_options() {
    LC_ALL=C "$@" --help 2>/dev/null | sed -nE 's/^  (-., )?(--[a-z-]+).*/\2/p'
}

# The shell ends a word at : = and @, and replaces only the last piece, which is $3.
_pmon_events() {
    local pmon=$1 word=$2 name names
    word=${word##*[\'\"]}
    local start=${word##*[,\{]}
    local head=${word%"$start"} kept=${word%"$3"}
    mapfile -t names < <("$pmon" list --raw-dump 2>/dev/null)
    for name in "${names[@]}"; do
        if [[ ${name,,} == "${start,,}"* ]]; then
            name=$head$name
            COMPREPLY+=("${name:${#kept}}")
        fi
    done
}

_pmon() {
    local program=$1 pmon=$1 line=${COMP_LINE:0:COMP_POINT} words
    read -ra words <<<"$line"
    [[ $line != *' ' ]] || words+=("")
    local word=${words[-1]} option=${words[-2]} command=("$program") choices=
    COMPREPLY=()
    if [[ ${program##*/} == perfmonitor ]]; then
        pmon=${program%perfmonitor}pmon
    elif ((${#words[@]} == 2)); then
        choices=$(LC_ALL=C "$pmon" --help | sed -nE 's/^  ([a-z]+) .*/\1/p')
    else
        command+=("${words[1]}")
    fi
    if [[ $word == --*=* ]]; then
        option=${word%%=*} word=${word#*=}
    fi
    if [[ " ${words[*]:0:${#words[@]}-1} " == *' -- '* ]]; then
        [[ $option != -- ]] || mapfile -t COMPREPLY < <(compgen -c -- "$word")
        return
    fi
    case $option in
    -e | --event | -M | --when | --fail-if | encode | list)
        [[ $word == -* ]] || _pmon_events "$pmon" "$word" "$2"
        ;;
    --by) choices="program process thread module" ;;
    --format)
        choices="tsv csv jsonl"
        [[ ${words[1]} != profile ]] || choices="table json folded pprof"
        ;;
    -p | --pid) choices=$(cd /proc && echo [0-9]*) ;;
    --host) choices=$(compgen -A hostname) ;;
    esac
    [[ $word != -* ]] || choices=$(_pmon_options "${command[@]}")
    [[ -z $choices ]] || mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _pmon pmon perfmonitor
