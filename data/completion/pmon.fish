# For pmon and perfmonitor. Options come from --help, and events from this machine.

function __pmon_events
    set -l pmon (string replace -r 'perfmonitor$' pmon -- (commandline -opc)[1])
    set -l head (string match -r '.*[,{]' -- (commandline -ct | string replace -r '^--[a-z-]+=' ''))
    $pmon list --raw-dump 2>/dev/null | while read -l name
        echo "$head$name"
    end
end

function __pmon_choices
    set -l words (commandline -opc)
    set -l command $words[1]
    if contains -- -- $words
        test $words[-1] = --; and __fish_complete_command
        return
    else if not string match -q '*perfmonitor' -- $command
        if test (count $words) -eq 1
            $command --help | string replace -rf '^  ([a-z]+) +' '$1\t'
            return
        end
        set -a command $words[2]
    end
    if string match -q -- '-*' (commandline -ct)
        $command --help | string replace -rf '^  (?:-., )?(--[a-z-]+)\S* +' '$1\t'
    else if contains -- $words[-1] encode list
        __pmon_events
    end
end

for program in pmon perfmonitor
    complete -c $program -e
    complete -c $program -a '(__pmon_choices)'
    complete -c $program -s e -l event -x -a '(__pmon_events)'
    complete -c $program -s p -l pid -x -a '(__fish_complete_pids)'
    complete -c $program -l host -x -a '(__fish_print_hostnames)'
end
complete -c pmon -n __fish_is_first_arg -f
complete -c pmon -n '__fish_seen_subcommand_from encode list' -f
complete -c pmon -n '__fish_seen_subcommand_from record' -l when -x -a '(__pmon_events)'
complete -c pmon -n '__fish_seen_subcommand_from record' -l format -x -a 'tsv csv jsonl'
complete -c pmon -n '__fish_seen_subcommand_from compare' -l fail-if -x -a '(__pmon_events)'
complete -c pmon -n '__fish_seen_subcommand_from profile' -l by -x -a 'program process thread module'
complete -c pmon -n '__fish_seen_subcommand_from profile' -l format -x -a 'table json folded pprof'
