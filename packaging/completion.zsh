#compdef texprobe
# Completion for texprobe. It reads the commands and options from --help, so it fits any version.

local program=${(Q)words[1]/#\~/$HOME} help line name meaning action
local -a entries match mbegin mend

if (( CURRENT == 2 )) || [[ $CURRENT == 3 && $words[2] == help ]]; then
    for line in ${(f)"$($program --help 2>/dev/null)"}; do
        [[ $line == (#b)'  '([a-z]##)'  '' '#([^ ]*) ]] && entries+=("$match[1]:$match[2]")
    done
    _describe -t commands command entries
    return
fi

help=$($program $words[2] --help 2>/dev/null) || return
for line in ${(f)${help##*$'\n'Options:$'\n'}}; do
    [[ $line == (#b)'  '(-[[:alpha:]]|)(,|)' '#(--[a-z-]##|)(' '|)([^ ]#)' '##([^ ]*) ]] || continue
    local letter=$match[1] long=$match[3] value=$match[5]
    meaning=${match[6]//(#m)[][:]/\\$MATCH}
    case $value in
    '') action= ;;
    DIR) action=':directory:_files -/' ;;
    sm_NN) action=":architecture:(${(j: :)${(f)$(nvcc --list-gpu-code 2>/dev/null)}})" ;;
    NAME) action=':compiler:(clang nvcc)' ;;
    PATTERN) action=':pattern: ' ;;
    N) action=':number: ' ;;
    *'|'*) action=":value:(${value//|/ })" ;;
    *) action=':file:_files' ;;
    esac
    [[ -n $letter ]] && entries+=("*$letter${value:++}[$meaning]$action")
    [[ -n $long ]] && entries+=("*$long${value:+=}[$meaning]$action")
done
[[ ${help%%$'\n'*} == *'[OPTIONS]' ]] || entries+=('*:file:_files')
shift words
(( CURRENT-- ))
_arguments -S $entries
